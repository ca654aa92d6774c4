/* Huge pages for memory that is about to be filled. With small ones, each faulted in by itself, the
 * faults would take a third of a command's time. */
#ifndef NORMALIS_SUPPORT_PAGES_H
#define NORMALIS_SUPPORT_PAGES_H

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Takes a block from malloc, or NULL, and returns it. Advice on all its pages leaves a mapping in
 * one piece, so that it can still grow without being copied. */
static inline void *nrm_with_huge_pages(void *block) {
    const size_t size = malloc_usable_size(block);
    const size_t before = (uintptr_t)block % (size_t)getpagesize();
    if (size >= 4 << 20) {
        (void)madvise((char *)block - before, before + size, MADV_HUGEPAGE);
    }
    return block;
}

#endif
