/* What the tests of splitting share. */
#ifndef NORMALIS_TESTS_CORE_SPLITTING_H
#define NORMALIS_TESTS_CORE_SPLITTING_H

#include "arrays.h"
#include "posed.h"

#include <math.h>
#include <string.h>

static inline nrm_sharing creased(double degrees) {
    return (nrm_sharing){.shading = NRM_SHADING_CREASED, .crease_angle = DEGREES(degrees)};
}

static inline nrm_sharing welded(double degrees) {
    nrm_sharing sharing = creased(degrees);
    sharing.weld = true;
    return sharing;
}

static inline uint32_t vertex_at(const nrm_split *split, size_t corner) {
    return ((const uint32_t *)split->mesh.indices)[corner];
}

static inline uint32_t group_of(const nrm_split *split, uint32_t vertex) {
    return split->mesh.normal_groups ? split->mesh.normal_groups[vertex] : vertex;
}

static inline bool share(const nrm_split *split, size_t a, size_t b) {
    return group_of(split, vertex_at(split, a)) == group_of(split, vertex_at(split, b));
}

static inline size_t normal_count(const test_mesh *mesh, nrm_sharing sharing) {
    nrm_split *split = split_of(mesh, sharing);
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < split->mesh.vertex_count; vertex++) {
        count += group_of(split, vertex) == vertex;
    }
    nrm_split_destroy(split);
    return count;
}

static inline bool same_map(const void *a, const void *b, size_t count) {
    return a && b ? memcmp(a, b, count * sizeof(uint32_t)) == 0 : a == b;
}

/* Destroys the second. */
static inline void expect_same_split(const nrm_split *a, nrm_split *b, size_t corner_count) {
    size_t count = a->mesh.vertex_count;
    REQUIRE(count == b->mesh.vertex_count &&
                same_map(a->mesh.indices, b->mesh.indices, corner_count) &&
                same_map(a->mesh.normal_groups, b->mesh.normal_groups, count) &&
                same_map(a->mesh.position_indices, b->mesh.position_indices, count),
            "the splits differ");
    nrm_split_destroy(b);
}

/* Gives half of the corners a twin of their vertex. */
static inline test_mesh with_twins(test_mesh mesh) {
    uint32_t count = (uint32_t)mesh.vertex_count;
    for (size_t vertex = 0; vertex < count; vertex++) {
        point at = mesh.points[vertex];
        mesh_add_vertex(&mesh, at.xyz[0], at.xyz[1], at.xyz[2]);
    }
    uint64_t seed = 5;
    for (size_t corner = 0; corner < mesh.corner_count; corner++) {
        mesh.indices[corner] += random_between(&seed, 0, 1) < 0.5 ? count : 0;
    }
    mesh_scatter(&mesh, 6);
    return mesh;
}

static inline point *normals_of(const nrm_mesh *mesh, const void *positions) {
    point *normals = resize_array(NULL, mesh->vertex_count, sizeof *normals);
    cr_assert_eq(
        nrm_normals(mesh, nrm_input_f64(positions), nrm_output_f64(normals->xyz), NULL, NULL),
        NRM_OK);
    return normals;
}

#endif
