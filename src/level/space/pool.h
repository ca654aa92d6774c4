/* Memory that is freed all at once, or back to a mark. A failure jumps, so that the geometry need
 * not check each of its many small allocations. */
#ifndef NORMALIS_LEVEL_POOL_H
#define NORMALIS_LEVEL_POOL_H

#include <setjmp.h>
#include <stddef.h>

enum { ESCAPE_MEMORY = 1, ESCAPE_INTRICATE };

typedef struct pool {
    struct block *first, *current;
    size_t used; /* of the current block */
    jmp_buf *escape;
} pool;

void *nrm_pool_take(pool *memory, size_t count, size_t size);
void *nrm_pool_take_zeroed(pool *memory, size_t count, size_t size);
void nrm_pool_free(pool *memory);

/* A mark is a copy of the pool. */
static inline void rewind_pool(pool *memory, pool mark) {
    memory->current = mark.current;
    memory->used = mark.used;
}

/* An array with `count` items, moved if need be so that it has room for one more. */
void *nrm_pool_grow(pool *memory, void *items, size_t count, size_t size);

#define TAKE(memory, count, type) ((type *)nrm_pool_take(memory, count, sizeof(type)))
#define TAKE_ZEROED(memory, count, type) ((type *)nrm_pool_take_zeroed(memory, count, sizeof(type)))

/* For an array that has only ever grown by this. */
#define PUSH(memory, items, count, ...)                                                            \
    ((items) = nrm_pool_grow(memory, items, count, sizeof *(items)),                               \
     (items)[count] = (__VA_ARGS__), (count)++)

#endif
