/* The wrappers through which the linker sends the libraries' allocations. */
#include "failing.h"

#include <stddef.h>

_Thread_local long until_failure;

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *memory, size_t count, size_t size);

void *__wrap_malloc(size_t size) {
    return --until_failure ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return --until_failure ? __real_calloc(count, size) : NULL;
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size) {
    return --until_failure ? __real_reallocarray(memory, count, size) : NULL;
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */
