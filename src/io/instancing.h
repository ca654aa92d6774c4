/* For formats that place copies of their meshes: the transforms, and the limits on copying. */
#ifndef NORMALIS_IO_INSTANCING_H
#define NORMALIS_IO_INSTANCING_H

#include "src/support/vector.h"

#include <normalis/transform.h>

/* What a file's copies may come to in all. The corners are those of 100 million triangles. */
enum { DEEPEST_NESTING = 256, MOST_COPIED_CORNERS = 300000000, MOST_COPIES = 100000000 };

/* As doubles, the counts of a bomb cannot overflow. */
typedef struct expansion {
    double vertices, corners, copies;
} expansion;

static inline void add_expansion(expansion *sum, expansion more, double times) {
    sum->vertices += times * more.vertices;
    sum->corners += times * more.corners;
    sum->copies += times * more.copies;
}

/* The limit that is passed, as words for a message, or NULL. */
static inline const char *passed_limit(expansion size) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    add_expansion(&size, size, 1e4); /* a file just within the limits would end the search */
#endif
    return size.copies > MOST_COPIES             ? "100 million copies"
           : size.corners > MOST_COPIED_CORNERS  ? "300 million corners"
           : size.vertices > MOST_COPIED_CORNERS ? "300 million vertices"
                                                 : NULL;
}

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
