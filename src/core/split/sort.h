/* Sorting in place. The C library's qsort allocates behind the caller's back. */
#ifndef NORMALIS_CORE_SPLIT_SORT_H
#define NORMALIS_CORE_SPLIT_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct nrm_entry {
    uint64_t key, value;
} nrm_entry;

/* By key, then by value. */
void nrm_sort(nrm_entry entries[], size_t count);

/* A key that sorts as `number` does. */
static inline uint64_t nrm_ordered(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* The end of the run of equal keys that begins at `begin`. */
static inline size_t nrm_run_end(const nrm_entry entries[], size_t begin, size_t count) {
    size_t end = begin + 1;
    while (end < count && entries[end].key == entries[begin].key) {
        end++;
    }
    return end;
}

#endif
