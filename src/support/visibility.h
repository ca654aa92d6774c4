/* Reading a level's tree and rows. This is inline so that the viewer can cull as the run time does,
 * without linking the library that holds the compiler. */
#ifndef NORMALIS_SUPPORT_VISIBILITY_H
#define NORMALIS_SUPPORT_VISIBILITY_H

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

static inline uint32_t leaf_holding(const nrm_level *level, const double point[3]) {
    uint32_t child = level->node_count && is_in_box(level, point) ? 0 : NRM_LEVEL_OUTSIDE;
    while (!(child & NRM_LEVEL_LEAF)) {
        const nrm_level_node *node = &level->nodes[child];
        const double *plane = node->plane;
        const double height = plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2];
        child = node->children[height + plane[3] < 0];
    }
    return child == NRM_LEVEL_OUTSIDE ? child : child & ~NRM_LEVEL_LEAF;
}

static inline const uint64_t *row_of(const nrm_level *level, uint32_t leaf) {
    return level->rows + level->leaves[leaf].cluster * row_words(level->cluster_count);
}

static inline bool sees_any(const nrm_level *level, uint32_t leaf, nrm_level_span clusters) {
    if (leaf >= level->leaf_count) {
        return true;
    }
    const uint64_t *row = row_of(level, leaf);
    for (size_t i = 0; i < clusters.count; i++) {
        if (has_bit(row, level->touched[clusters.first + i])) {
            return true;
        }
    }
    return false;
}

#endif
