/* Structural triangles for tests, and what brute force says about them. */
#ifndef NORMALIS_TESTS_SCENES_H
#define NORMALIS_TESTS_SCENES_H

#include "src/level/space.h"

#include <criterion/criterion.h>

typedef struct scene {
    nrm_vector *corners;
    size_t count; /* of triangles */
} scene;

void add_triangle(scene *built, nrm_vector a, nrm_vector b, nrm_vector c);

/* The side of a box at the low (0) or high (1) end of an axis, facing in or out. */
void add_side(scene *built, nrm_box box, int axis, int end, bool inward);
void add_box(scene *built, nrm_box box, bool inward);

/* Rooms and corridors of unit cubes, on a floor of `side` by `side`. Sets the volume of their air.
 */
scene dungeon(size_t side, uint64_t seed, double *volume);

/* Turns it off every axis, scales it and moves it. */
void skew(scene *built, double scale, double distance);

nrm_space *divided(scene built, int threads);

static inline uint32_t leaf_at(const nrm_level *level, nrm_vector point) {
    return nrm_level_leaf_at(level, (double[]){point.x, point.y, point.z});
}

nrm_vector random_point(const nrm_level *level, uint64_t *seed);
nrm_vector random_air(const nrm_level *level, uint64_t *seed);

/* The first triangle in the list that the segment meets, or the count. */
size_t find_blocker(scene built, nrm_vector from, nrm_vector to);

/* Fails unless hulls are closed and convex, and portals pair up. Returns the area of the hulls that
 * is not portal, and sets their volume, both measured from their points. */
double check_leaves(const nrm_level *level, double *volume);

/* Fails if a clear segment joins hidden leaves, or the rows are not symmetric. Returns the share of
 * pairs of points that are marked hidden. */
double check_visibility(scene built, const nrm_level *level, size_t clear_segments);

#endif
