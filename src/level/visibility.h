/* A level's box, and its rows of bits. */
#ifndef NORMALIS_LEVEL_VISIBILITY_H
#define NORMALIS_LEVEL_VISIBILITY_H

#include <normalis/level.h>

static inline size_t row_words(size_t cluster_count) {
    return (cluster_count + 63) / 64;
}

static inline bool has_bit(const uint64_t *row, size_t bit) {
    return row[bit / 64] >> bit % 64 & 1;
}

static inline bool is_in_box(const nrm_level *level, const double point[3]) {
    bool inside = true;
    for (size_t axis = 0; axis < 3; axis++) {
        inside &= point[axis] >= level->low[axis] && point[axis] <= level->high[axis];
    }
    return inside;
}

#endif
