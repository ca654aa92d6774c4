/* Memory through the caller's allocator. */
#ifndef NORMALIS_CORE_MEMORY_H
#define NORMALIS_CORE_MEMORY_H

#include <normalis/normalis.h>

#define NRM_CACHE_LINE ((size_t)64)

/* A copy of `given`, or malloc's if that is NULL. */
nrm_allocator nrm_allocator_or_default(const nrm_allocator *given);

/* NULL only on failure, even for no elements. */
void *nrm_allocate(const nrm_allocator *allocator, size_t count, size_t size);
void *nrm_allocate_zeroed(const nrm_allocator *allocator, size_t count, size_t size);

/* Accepts NULL. */
void nrm_release(const nrm_allocator *allocator, void *memory);

struct nrm_workspace {
    nrm_allocator allocator;
    void *memory;
    size_t size;
    nrm_workspace *next; /* for a later step, whose need is not known until this one is used */
};

/* `size` bytes on a cache line's boundary, or NULL. What the workspace held is lost. */
void *nrm_workspace_reserve(nrm_workspace *workspace, size_t size);

/* The workspace's `next`, made if need be, or NULL. */
nrm_workspace *nrm_workspace_next(nrm_workspace *workspace);

/* Releases all that a workspace on the stack holds. */
void nrm_workspace_empty(nrm_workspace *workspace);

#endif
