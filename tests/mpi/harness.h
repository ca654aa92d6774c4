/* The MPI tests are one plain program, because Criterion's forked workers are not ranks. */
#ifndef NORMALIS_TESTS_MPI_HARNESS_H
#define NORMALIS_TESTS_MPI_HARNESS_H

#include <normalis/mpi.h>

extern int rank, ranks;

/* What is being tried, for the message of a failure. */
extern char context[200];

/* Ends the whole job if the condition is false on this rank. */
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *condition);

void test_results(void);
void test_errors(void);
void test_traffic(void);
void test_single_thread(void);

#endif
