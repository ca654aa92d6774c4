/* The run-time questions to a level. */
#include "format.h"

uint32_t nrm_level_leaf_at(const nrm_level *level, const double point[3]) {
    return leaf_holding(level, point);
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
