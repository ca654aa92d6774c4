/* Disjoint sets of numbers, as an array in which each leads to the next and a root to itself. */
#ifndef NORMALIS_SUPPORT_SETS_H
#define NORMALIS_SUPPORT_SETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline void nrm_count_up(uint32_t numbers[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (uint32_t)i;
    }
}

static inline bool nrm_counts_up(const uint32_t numbers[], size_t count) {
    uint32_t differences = 0;
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        differences |= numbers[i] ^ i;
    }
    return differences == 0;
}

static inline uint32_t nrm_root(uint32_t sets[], uint32_t member) {
    while (sets[member] != member) {
        member = sets[member] = sets[sets[member]];
    }
    return member;
}

/* The lesser root leads the union. */
static inline void nrm_unite(uint32_t sets[], uint32_t a, uint32_t b) {
    a = nrm_root(sets, a);
    b = nrm_root(sets, b);
    sets[a < b ? b : a] = a < b ? a : b;
}

/* Makes each member lead straight to its root. */
static inline void nrm_flatten(uint32_t sets[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        sets[i] = nrm_root(sets, (uint32_t)i);
    }
}

#endif
