/* Models for baking, built from patches of parametric surfaces. */
#ifndef NORMALIS_TESTS_BAKE_SURFACES_H
#define NORMALIS_TESTS_BAKE_SURFACES_H

#include "io/scratch.h"
#include "src/support/geometry.h"

/* Zeroed, it is empty. Each patch has vertices of its own, and is a run. */
typedef struct surface {
    nrm_model model;
    double *positions, *normals, *uvs;
    uint32_t *indices;
    nrm_run runs[32];
} surface;

typedef struct patch patch;

/* The point and the normal for s and t from 0 to 1. */
typedef void patch_shape(const patch *of, double s, double t, nrm_vector *point,
                         nrm_vector *normal);

struct patch {
    const char *name;
    patch_shape *shape; /* NULL: origin + s * across + t * along */
    nrm_vector origin, across, along;
    nrm_vector normal; /* of a flat patch, if it is not the true one */
    double radius;
    size_t cells;          /* along each side; 0 means 1 */
    double uv[2], span[2]; /* the UV of s = t = 0, and the way from there to s = t = 1 */
};

void add_patch(surface *to, patch added);
void release_surface(surface *done);

/* A square from (left, 0, z) to (right, 1, z) that faces up, with UVs equal to x and y. */
patch sheet(const char *name, double left, double right, double z);

/* The same, with a stored normal whose x is `tag`, by which it can be told in a map. */
patch tagged_sheet(const char *name, double left, double right, double z, double tag);

/* The same patch, seen from behind. */
patch turned_over(patch front);

/* A cube of half-width `radius` with hard edges, or a ball on the same six charts. */
void add_cube(surface *to, double radius);
void add_ball(surface *to, nrm_vector centre, double radius, size_t cells);

/* A ball of radius 1 with poles, on one chart. */
void add_globe(surface *to, size_t cells);

double degrees_between(nrm_vector a, nrm_vector b);

#endif
