/* Casting rays at triangles. Results are the same on any thread count. */
#ifndef NORMALIS_BAKE_RAYS_H
#define NORMALIS_BAKE_RAYS_H

#include "src/io/call.h"
#include "src/support/vector.h"

/* Immutable: many threads may cast at one scene at once. */
typedef struct ray_scene ray_scene;

typedef struct ray_geometry {
    const double *positions; /* xyz */
    size_t vertex_count;
    const uint32_t *triangles; /* three vertices each; one with a non-finite corner is never hit */
    size_t triangle_count;
    /* Optional, for each triangle: the set that it is in. A query sees one set. A triangle whose
     * number is not below `set_count` is in none. */
    const uint32_t *sets;
    size_t set_count;
} ray_geometry;

/* Keeps no pointer into the geometry. NULL after an error. */
ray_scene *nrm_ray_scene_create(io_call *call, const ray_geometry *geometry);

/* Accepts NULL. */
void nrm_ray_scene_destroy(ray_scene *scene);

/* Rays are traced in single precision, about the centre of the triangles. A ray that starts on a
 * surface must leave it by this distance, a few millionths of the scene, not to hit it again. */
double nrm_ray_clearance(const ray_scene *scene);

/* The points origin + t * direction, for t from `start` to `end`. One that is not finite, has no
 * direction or ends before it starts hits nothing; but `end` may be INFINITY. */
typedef struct ray {
    nrm_vector origin;
    nrm_vector direction; /* of unit length */
    double start;         /* not negative */
    double end;
} ray;

typedef struct ray_hit {
    uint32_t triangle; /* NRM_NO_INDEX: there was none, and the rest means nothing */
    bool front;        /* the triangle winds counter-clockwise as the ray sees it */
    double distance;
    double weights[3]; /* of the triangle's corners */
} ray_hit;

/* Zeroed, it suits scattered rays at both sides of everything. */
typedef struct ray_query {
    size_t set;
    bool coherent;    /* rays next to each other in the array run side by side: a hint for speed */
    bool fronts_only; /* rays pass through the backs of triangles */
} ray_query;

/* No ray slips through an edge that two triangles share; one that is aimed at a vertex, to within
 * rounding, may. Neither call allocates, or can fail. */
void nrm_rays_nearest(const ray_scene *scene, ray_query query, const ray *rays, size_t count,
                      ray_hit *hits);
void nrm_rays_blocked(const ray_scene *scene, ray_query query, const ray *rays, size_t count,
                      bool *blocked);

#endif
