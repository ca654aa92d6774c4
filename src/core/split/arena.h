/* Scratch memory that is taken piece by piece and released at once. One large block also lets
 * malloc keep its pages between calls, where many would be faulted in again each time. */
#ifndef NORMALIS_CORE_SPLIT_ARENA_H
#define NORMALIS_CORE_SPLIT_ARENA_H

#include "src/core/memory.h"

/* Set `allocator` and `block_size`, and zero the rest. A copy of an arena marks a place in it. */
typedef struct nrm_arena {
    nrm_allocator allocator;
    size_t block_size; /* the least to ask the allocator for */
    void **block;      /* the newest; each begins with the address of the one before */
    size_t used, size;
} nrm_arena;

/* On a cache line's boundary. NULL only on failure. */
void *nrm_take(nrm_arena *arena, size_t count, size_t size);
/* The same, with every byte set to `byte`. */
void *nrm_take_filled(nrm_arena *arena, size_t count, size_t size, int byte);

/* Gives back all that was taken since `mark` was copied from the arena. */
void nrm_arena_rewind(nrm_arena *arena, const nrm_arena *mark);
void nrm_arena_destroy(nrm_arena *arena);

/* Takes from the arena, and releases nothing. */
nrm_allocator nrm_arena_allocator(nrm_arena *arena);

#endif
