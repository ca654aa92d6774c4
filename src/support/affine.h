/* Affine maps of space. */
#ifndef NORMALIS_SUPPORT_AFFINE_H
#define NORMALIS_SUPPORT_AFFINE_H

#include "vector.h"

#include <normalis/transform.h>

/* Where the axes and the origin go. */
typedef struct affine {
    nrm_vector x, y, z, origin;
} affine;

#define IDENTITY_AFFINE ((affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

static inline nrm_vector move_direction(const affine *map, nrm_vector v) {
    return nrm_add(nrm_add(nrm_scale(map->x, v.x), nrm_scale(map->y, v.y)), nrm_scale(map->z, v.z));
}

static inline nrm_vector move_point(const affine *map, nrm_vector point) {
    return nrm_add(move_direction(map, point), map->origin);
}

static inline nrm_matrix matrix_of(const affine *map) {
    return (nrm_matrix){{{map->x.x, map->y.x, map->z.x},
                         {map->x.y, map->y.y, map->z.y},
                         {map->x.z, map->y.z, map->z.z}},
                        .from_f32 = false};
}

/* `inner` is applied first. */
static inline affine compose_affine(const affine *outer, const affine *inner) {
    return (affine){move_direction(outer, inner->x), move_direction(outer, inner->y),
                    move_direction(outer, inner->z), move_point(outer, inner->origin)};
}

#endif
