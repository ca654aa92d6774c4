/* Results that hand the caller lists of faces or vertices. */
#ifndef NORMALIS_CORE_SPLIT_LISTS_H
#define NORMALIS_CORE_SPLIT_LISTS_H

#include <normalis/surface.h>

/* The elements whose marks have a bit set, and the list that is to name them. */
typedef struct nrm_selection {
    const uint8_t *marks;
    size_t count;
    unsigned bit;
    nrm_list *list;
} nrm_selection;

/* Fills in the lists, and returns a copy of the structure that holds them, in one block with their
 * numbers. NULL for want of memory. */
void *nrm_publish(const nrm_allocator *allocator, const void *result, size_t size,
                  const nrm_selection selections[], size_t selection_count);

/* Releases such a copy. Accepts NULL. */
void nrm_withdraw(void *result);

#endif
