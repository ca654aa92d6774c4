/* Giving each vertex a copy for every further vector that its corners have. */
#include "copies.h"

#include <stdlib.h>

/* The vertex, or its copy, that last took one of the attribute's vectors. */
typedef struct taker {
    uint32_t original_plus_one, vertex;
} taker;

static bool same_vector(const vertex_copies *copies, size_t a, size_t b) {
    const double *values = copies->attribute.values;
    size_t same = 0;
    while (a != b && same < copies->width &&
           values[copies->width * a + same] == values[copies->width * b + same]) {
        same++;
    }
    return a == b || same == copies->width;
}

/* Gives each vertex the vector of its first corner, and returns how many corners differ from it. */
static size_t take_first_vectors(const nrm_mesh *mesh, const vertex_copies *copies) {
    uint32_t *chosen = copies->vectors;
    size_t differing = 0;
    memset(chosen, 0xff, mesh->vertex_count * sizeof *chosen);
    for (size_t corner = 0; corner < nrm_first_corner(mesh, mesh->face_count); corner++) {
        const uint32_t vector = copies->attribute.indices[corner];
        uint32_t *first = &chosen[vertex_at(mesh, corner)];
        *first = *first == NRM_NO_INDEX ? vector : *first;
        differing += vector != NRM_NO_INDEX && !same_vector(copies, vector, *first);
    }
    return differing;
}

/* Chains the corners that need a copy from their vertices' `heads`, through their own indices. */
static void chain_corners(const nrm_mesh *mesh, vertex_copies *copies, uint32_t *heads) {
    memset(heads, 0xff, mesh->vertex_count * sizeof *heads);
    for (size_t corner = nrm_first_corner(mesh, mesh->face_count); corner--;) {
        const uint32_t vector = copies->attribute.indices[corner];
        const uint32_t vertex = vertex_at(mesh, corner);
        copies->owned_indices[corner] = vertex;
        if (vector != NRM_NO_INDEX && !same_vector(copies, vector, copies->vectors[vertex])) {
            copies->owned_indices[corner] = heads[vertex];
            heads[vertex] = (uint32_t)corner;
        }
    }
}

/* Corners share a copy if they name one vector, or if one repeats the value of the one before, as
 * the two halves of a flat quad do. Comparing every pair would be quadratic in the valence. */
static void copy_vertex(vertex_copies *copies, uint32_t vertex, uint32_t corner, taker *takers) {
    const size_t first_copy = copies->count;
    while (corner != NRM_NO_INDEX) {
        const uint32_t vector = copies->attribute.indices[corner];
        if (takers[vector].original_plus_one != vertex + 1) {
            if (copies->count == first_copy ||
                !same_vector(copies, vector, copies->vectors[copies->count - 1])) {
                copies->originals[copies->count - copies->original_count] = vertex;
                copies->vectors[copies->count++] = vector;
            }
            takers[vector] = (taker){vertex + 1, (uint32_t)copies->count - 1};
        }
        const uint32_t next = copies->owned_indices[corner];
        copies->owned_indices[corner] = takers[vector].vertex;
        corner = next;
    }
}

static void make_copies(io_call *call, const nrm_mesh *mesh, vertex_copies *copies, size_t most) {
    uint32_t *vectors = reallocarray(copies->vectors, mesh->vertex_count + most, sizeof *vectors);
    copies->vectors = vectors ? vectors : copies->vectors;
    copies->originals = calloc(most, sizeof *copies->originals);
    copies->owned_indices = calloc(nrm_first_corner(mesh, mesh->face_count), sizeof(uint32_t));
    uint32_t *heads = calloc(mesh->vertex_count, sizeof *heads);
    taker *takers = calloc(copies->attribute.count, sizeof *takers);
    if (!vectors || !copies->originals || !copies->owned_indices || !heads || !takers) {
        nrm_fail_memory(call);
    } else {
        chain_corners(mesh, copies, heads);
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            copy_vertex(copies, vertex, heads[vertex], takers);
        }
        copies->indices = copies->owned_indices;
    }
    if (copies->count > NRM_MAX_COUNT) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the seams need more than %u vertices",
                 NRM_MAX_COUNT);
    }
    free(heads);
    free(takers);
}

vertex_copies nrm_copy_for(io_call *call, const nrm_mesh *mesh, const nrm_attribute *attribute,
                           size_t width) {
    const size_t count = mesh->vertex_count;
    vertex_copies copies = {.attribute = *attribute,
                            .width = width,
                            .original_count = count,
                            .count = count,
                            .indices = mesh->indices};
    if (!attribute->values || !attribute->indices) {
        return copies;
    }
    copies.vectors = calloc(count + 1, sizeof *copies.vectors);
    if (!copies.vectors) {
        nrm_fail_memory(call);
        return copies;
    }
    const size_t differing = take_first_vectors(mesh, &copies);
    if (differing) {
        make_copies(call, mesh, &copies, differing);
    }
    return copies;
}

void nrm_free_copies(vertex_copies *copies) {
    free(copies->originals);
    free(copies->vectors);
    free(copies->owned_indices);
}
