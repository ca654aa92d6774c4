/* Memory through the caller's allocator, and workspaces. */
#include "src/core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

static void *default_allocate(void *context, size_t size) {
    (void)context;
    char *memory = malloc(size);
#ifdef MADV_HUGEPAGE
    /* With small pages, faults and address translation would cost more than the arithmetic. */
    if (memory && size >= 2 * HUGE_PAGE) {
        size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
        madvise(memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

static void default_release(void *context, void *memory) {
    (void)context;
    free(memory);
}

nrm_allocator nrm_allocator_or_default(const nrm_allocator *given) {
    return given ? *given : (nrm_allocator){default_allocate, default_release, NULL};
}

void *nrm_allocate(const nrm_allocator *allocator, size_t count, size_t size) {
    return allocator->allocate(allocator->context, count ? count * size : 1);
}

void *nrm_allocate_zeroed(const nrm_allocator *allocator, size_t count, size_t size) {
    void *memory = nrm_allocate(allocator, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void nrm_release(const nrm_allocator *allocator, void *memory) {
    if (memory) {
        allocator->release(allocator->context, memory);
    }
}

nrm_status nrm_workspace_create(const nrm_allocator *allocator, nrm_workspace **workspace) {
    nrm_allocator chosen = nrm_allocator_or_default(allocator);
    if (workspace) {
        *workspace = NULL;
    }
    if (!workspace || !chosen.allocate || !chosen.release) {
        return NRM_ERROR_ARGUMENT;
    }
    *workspace = nrm_allocate(&chosen, 1, sizeof **workspace);
    if (!*workspace) {
        return NRM_ERROR_MEMORY;
    }
    **workspace = (nrm_workspace){.allocator = chosen};
    return NRM_OK;
}

void nrm_workspace_destroy(nrm_workspace *workspace) {
    for (nrm_workspace *next; workspace; workspace = next) {
        nrm_allocator allocator = workspace->allocator;
        next = workspace->next;
        nrm_release(&allocator, workspace->memory);
        nrm_release(&allocator, workspace);
    }
}

void nrm_workspace_empty(nrm_workspace *workspace) {
    nrm_release(&workspace->allocator, workspace->memory);
    nrm_workspace_destroy(workspace->next);
}

nrm_workspace *nrm_workspace_next(nrm_workspace *workspace) {
    if (!workspace->next) {
        (void)nrm_workspace_create(&workspace->allocator, &workspace->next);
    }
    return workspace->next;
}

void *nrm_workspace_reserve(nrm_workspace *workspace, size_t size) {
    size += NRM_CACHE_LINE;
    if (size > workspace->size) {
        nrm_release(&workspace->allocator, workspace->memory);
        workspace->memory = nrm_allocate(&workspace->allocator, size, 1);
        workspace->size = workspace->memory ? size : 0;
    }
    char *memory = workspace->memory;
    return memory ? memory + -(uintptr_t)memory % NRM_CACHE_LINE : NULL;
}
