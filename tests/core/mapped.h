/* Test meshes with normals and UVs, and the calls that give their tangents. */
#ifndef NORMALIS_TESTS_CORE_MAPPED_H
#define NORMALIS_TESTS_CORE_MAPPED_H

#include "arrays.h"
#include "posed.h"
#include "seams.h"

#include <normalis/tangents.h>

typedef struct mapped {
    test_mesh mesh;
    point *normals, *uvs; /* for each vertex */
    uint32_t *groups;     /* or NULL */
} mapped;

typedef enum mapping {
    MAP_WARPED,   /* smooth, of x and y */
    MAP_MIRRORED, /* the same, folded back and forth */
    MAP_COARSE    /* a few whole numbers at random, so that many triangles have no area in UV */
} mapping;

/* Takes over the mesh, rounds it to f32, and gives it its own normals. */
mapped mapped_from(test_mesh mesh, mapping mapping);
void mapped_destroy(mapped *shape);

/* Cut at random into vertices that keep their normal groups, and then split for its tangents. */
mapped mapped_for_plan(test_mesh mesh, mapping mapping, cutting cutting);

/* Splits it where its tangents differ. */
void split_mapped(mapped *shape);

/* Its arrays in one format, each against a guard page. */
typedef struct views {
    array positions, normals, uvs;
    nrm_tangent_source source;
    nrm_mesh mesh; /* with its groups, its rest pose and its UVs */
} views;

views views_of(const mapped *shape, nrm_format format);
void views_destroy(views *made);

/* The results of a call, which must succeed. */
typedef struct frames {
    size_t count, undefined;
    point *normals; /* from a plan only */
    point *tangents;
    double *signs;
} frames;

frames tangents_once(const mapped *shape, nrm_format format, nrm_options options);
frames frames_from(const array *normals, const array *tangents, size_t undefined);

/* With the shape's UVs if it has any, and its normals as authored ones if asked. */
nrm_plan *plan_of(const mapped *shape, bool authored, nrm_format format, nrm_options options);
frames update_frames(const nrm_plan *plan, const test_mesh *pose, nrm_format format, bool tangents);
bool frames_identical(const frames *a, const frames *b);
void frames_destroy(frames *results);

/* Requires unit tangents in the planes of their normals, and signs. `indices` may be NULL. */
void expect_unit_frames(const frames *results, const point *normals, const uint32_t *indices);

/* Shears the mesh, and raises waves on it. */
void bend(test_mesh *mesh, double amount);

/* In radians, for well-shaped faces. */
double tangent_bound(nrm_format format);

double point_dot(point a, point b);
point point_cross(point a, point b);
point point_combination(double p, point a, double q, point b);

#endif
