/* The run-time questions to a level. */
#include "format.h"

uint32_t nrm_level_leaf_at(const nrm_level *level, const double point[3]) {
    uint32_t child = level->node_count && is_in_box(level, point) ? 0 : NRM_LEVEL_OUTSIDE;
    while (!(child & NRM_LEVEL_LEAF)) {
        const nrm_level_node *node = &level->nodes[child];
        const double *plane = node->plane;
        const double height = plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2];
        child = node->children[height + plane[3] < 0];
    }
    return child == NRM_LEVEL_OUTSIDE ? child : child & ~NRM_LEVEL_LEAF;
}

static const uint64_t *row_of(const nrm_level *level, uint32_t leaf) {
    return level->rows + level->leaves[leaf].cluster * row_words(level->cluster_count);
}

static bool sees_any(const nrm_level *level, uint32_t leaf, nrm_level_span clusters) {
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

bool nrm_level_sees(const nrm_level *level, uint32_t leaf, uint32_t other) {
    return leaf >= level->leaf_count || other >= level->leaf_count ||
           has_bit(row_of(level, leaf), level->leaves[other].cluster);
}

bool nrm_level_sees_group(const nrm_level *level, uint32_t leaf, size_t group) {
    return group < level->group_count && sees_any(level, leaf, level->groups[group].clusters);
}

size_t nrm_level_faces_from(const nrm_level *level, const double point[3], uint32_t *faces,
                            size_t capacity) {
    const uint32_t leaf = nrm_level_leaf_at(level, point);
    size_t count = 0;
    for (size_t group = 0; group < level->group_count; group++) {
        if (!nrm_level_sees_group(level, leaf, group)) {
            continue;
        }
        const nrm_level_span held = level->groups[group].faces;
        for (uint32_t face = held.first; face - held.first < held.count; face++) {
            if (sees_any(level, leaf, level->faces[face]) && count++ < capacity) {
                faces[count - 1] = face;
            }
        }
    }
    return count;
}
