/* Meshes cut along seams. */
#include "seams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COPIES = 3 };

void *filled(size_t count, size_t size) {
    void *memory = malloc(count * size + 1);
    cr_assert_not_null(memory);
    return memset(memory, 0xff, count * size);
}

float *narrowed(const test_mesh *mesh) {
    float *xyz = filled(3 * mesh->vertex_count, sizeof *xyz);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        xyz[i] = (float)mesh->points[i / 3].xyz[i % 3];
    }
    return xyz;
}

/* Which of a vertex's copies a face uses. */
static size_t side_of(const test_mesh *whole, size_t face, cutting cutting, uint64_t *seed) {
    const double *first = whole->points[whole->indices[whole->offsets[face]]].xyz;
    double island = fabs(floor(first[0] / 7) + floor(first[1] / 5));
    if (cutting == CUT_ISLANDS && island < 1e6) {
        return (size_t)island % COPIES;
    }
    return cutting == CUT_AT_RANDOM ? (size_t)random_between(seed, 0, COPIES) : 0;
}

seamed cut_seams(const test_mesh *whole, cutting cutting) {
    size_t room = whole->vertex_count + whole->corner_count;
    seamed cut = {.mesh = mesh_copy(whole), .source_count = whole->vertex_count};
    uint32_t *sources = filled(room, sizeof *sources);
    uint32_t *copies = filled(COPIES * whole->vertex_count, sizeof *copies);
    for (uint32_t vertex = 0; vertex < whole->vertex_count; vertex++) {
        sources[vertex] = copies[(size_t)COPIES * vertex] = vertex;
    }
    uint64_t seed = 3;
    for (size_t face = 0; face < whole->face_count; face++) {
        size_t side = side_of(whole, face, cutting, &seed);
        for (size_t corner = whole->offsets[face]; corner < whole->offsets[face + 1]; corner++) {
            uint32_t source = whole->indices[corner];
            uint32_t *copy = &copies[(size_t)COPIES * source + side];
            if (*copy == UINT32_MAX || cutting == CUT_EVERY_CORNER) {
                const double *xyz = whole->points[source].xyz;
                *copy = mesh_add_vertex(&cut.mesh, xyz[0], xyz[1], xyz[2]);
                sources[*copy] = source;
            }
            cut.mesh.indices[corner] = *copy;
        }
    }
    size_t count = cut.mesh.vertex_count;
    uint32_t *numbers = random_permutation(count, 5);
    mesh_relabel(&cut.mesh, numbers);
    cut.sources = filled(count, sizeof *cut.sources);
    cut.groups = filled(count, sizeof *cut.groups);
    for (size_t vertex = 0; vertex < count; vertex++) {
        cut.sources[numbers[vertex]] = sources[vertex];
    }
    uint32_t *firsts = memset(copies, 0xff, whole->vertex_count * sizeof *firsts);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        uint32_t *first = &firsts[cut.sources[vertex]];
        cut.groups[vertex] = *first = *first == UINT32_MAX ? vertex : *first;
    }
    free(numbers);
    free(copies);
    free(sources);
    return cut;
}

void seamed_destroy(seamed *cut) {
    mesh_destroy(&cut->mesh);
    free(cut->sources);
    free(cut->groups);
}

nrm_mesh seamed_connectivity(const seamed *cut, bool by_source) {
    nrm_mesh mesh = mesh_connectivity(&cut->mesh);
    mesh.normal_groups = cut->groups;
    mesh.position_indices = by_source ? cut->sources : NULL;
    mesh.position_count = cut->source_count;
    return mesh;
}
