/* Makes one allocation fail, in a test that links failing_allocations. */
#ifndef NORMALIS_TESTS_FAILING_H
#define NORMALIS_TESTS_FAILING_H

/* Counts down; the allocation that takes it to zero fails. */
extern _Thread_local long until_failure;

#endif
