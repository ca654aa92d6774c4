/* A chain of blocks, of which those after the current one are spare. */
#include "pool.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 1 << 20 };

typedef struct block {
    struct block *next;
    size_t size;
    char bytes[];
} block;

void *nrm_pool_take(pool *memory, size_t count, size_t size) {
    const size_t wanted = (count * size + 7) / 8 * 8;
    if (!memory->current || memory->current->size - memory->used < wanted) {
        block **link = memory->current ? &memory->current->next : &memory->first;
        if (!*link || (*link)->size < wanted) {
            const size_t room = wanted > BLOCK_SIZE ? wanted : BLOCK_SIZE;
            block *fresh = malloc(sizeof *fresh + room);
            if (!fresh) {
                longjmp(*memory->escape, ESCAPE_MEMORY);
            }
            fresh->next = *link;
            fresh->size = room;
            *link = fresh;
        }
        memory->current = *link;
        memory->used = 0;
    }
    memory->used += wanted;
    return memory->current->bytes + memory->used - wanted;
}

void *nrm_pool_take_zeroed(pool *memory, size_t count, size_t size) {
    return memset(nrm_pool_take(memory, count, size), 0, count * size);
}

void *nrm_pool_grow(pool *memory, void *items, size_t count, size_t size) {
    if (count & (count - 1)) {
        return items;
    }
    void *larger = nrm_pool_take(memory, count ? 2 * count : 1, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void nrm_pool_free(pool *memory) {
    for (block *next; memory->first; memory->first = next) {
        next = memory->first->next;
        free(memory->first);
    }
    memory->current = NULL;
}
