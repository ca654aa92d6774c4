/* Scratch memory that is taken piece by piece and released at once. */
#include "src/core/split/arena.h"

#include <string.h>

void *nrm_take(nrm_arena *arena, size_t count, size_t size) {
    size_t needed = count * size + NRM_CACHE_LINE;
    if (needed > arena->size - arena->used) {
        size_t block_size =
            sizeof *arena->block + (needed > arena->block_size ? needed : arena->block_size);
        void **block = nrm_allocate(&arena->allocator, block_size, 1);
        if (!block) {
            return NULL;
        }
        *block = arena->block;
        arena->block = block;
        arena->used = sizeof *block;
        arena->size = block_size;
    }
    char *memory = (char *)arena->block + arena->used;
    arena->used += needed;
    return memory + -(uintptr_t)memory % NRM_CACHE_LINE;
}

void *nrm_take_filled(nrm_arena *arena, size_t count, size_t size, int byte) {
    void *memory = nrm_take(arena, count, size);
    return memory ? memset(memory, byte, count * size) : NULL;
}

void nrm_arena_rewind(nrm_arena *arena, const nrm_arena *mark) {
    while (arena->block != mark->block) {
        void **block = arena->block;
        arena->block = *block;
        nrm_release(&arena->allocator, block);
    }
    *arena = *mark;
}

void nrm_arena_destroy(nrm_arena *arena) {
    nrm_arena_rewind(arena, &(nrm_arena){.allocator = arena->allocator});
}

static void *take_bytes(void *arena, size_t size) {
    return nrm_take(arena, size, 1);
}

static void keep(void *arena, void *memory) {
    (void)arena;
    (void)memory;
}

nrm_allocator nrm_arena_allocator(nrm_arena *arena) {
    return (nrm_allocator){take_bytes, keep, arena};
}
