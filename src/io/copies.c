/* Giving each vertex a copy for every further normal that its corners have. */
#include "copies.h"

#include <stdlib.h>

/* The vertex, or its copy, that last took one of the model's normals. */
typedef struct taker {
    uint32_t original_plus_one, vertex;
} taker;

static bool same_normal(const nrm_attribute *normals, size_t a, size_t b) {
    const double *x = normals->values + 3 * a;
    const double *y = normals->values + 3 * b;
    return a == b || (x[0] == y[0] && x[1] == y[1] && x[2] == y[2]);
}

/* Gives each vertex the normal of its first corner, and returns how many corners differ from it. */
static size_t take_first_normals(const nrm_model *model, uint32_t *chosen) {
    const nrm_mesh *mesh = &model->mesh;
    size_t differing = 0;
    memset(chosen, 0xff, mesh->vertex_count * sizeof *chosen);
    for (size_t corner = 0; corner < nrm_first_corner(mesh, mesh->face_count); corner++) {
        const uint32_t normal = model->normals.indices[corner];
        uint32_t *first = &chosen[vertex_at(mesh, corner)];
        *first = *first == NRM_NO_INDEX ? normal : *first;
        differing += normal != NRM_NO_INDEX && !same_normal(&model->normals, normal, *first);
    }
    return differing;
}

/* Chains the corners that need a copy from their vertices' `heads`, through their own indices. */
static void chain_corners(const nrm_model *model, vertex_copies *copies, uint32_t *heads) {
    const nrm_mesh *mesh = &model->mesh;
    memset(heads, 0xff, mesh->vertex_count * sizeof *heads);
    for (size_t corner = nrm_first_corner(mesh, mesh->face_count); corner--;) {
        const uint32_t normal = model->normals.indices[corner];
        const uint32_t vertex = vertex_at(mesh, corner);
        copies->owned_indices[corner] = vertex;
        if (normal != NRM_NO_INDEX &&
            !same_normal(&model->normals, normal, copies->normals[vertex])) {
            copies->owned_indices[corner] = heads[vertex];
            heads[vertex] = (uint32_t)corner;
        }
    }
}

/* Corners share a copy if they name one normal, or if one repeats the value of the one before, as
 * the two halves of a flat quad do. Comparing every pair would be quadratic in the valence. */
static void copy_vertex(const nrm_attribute *normals, vertex_copies *copies, uint32_t vertex,
                        uint32_t corner, taker *takers) {
    const size_t first_copy = copies->count;
    while (corner != NRM_NO_INDEX) {
        const uint32_t normal = normals->indices[corner];
        if (takers[normal].original_plus_one != vertex + 1) {
            if (copies->count == first_copy ||
                !same_normal(normals, normal, copies->normals[copies->count - 1])) {
                copies->originals[copies->count - copies->original_count] = vertex;
                copies->normals[copies->count++] = normal;
            }
            takers[normal] = (taker){vertex + 1, (uint32_t)copies->count - 1};
        }
        const uint32_t next = copies->owned_indices[corner];
        copies->owned_indices[corner] = takers[normal].vertex;
        corner = next;
    }
}

static void make_copies(io_call *call, const nrm_model *model, vertex_copies *copies, size_t most) {
    const nrm_mesh *mesh = &model->mesh;
    uint32_t *normals = reallocarray(copies->normals, mesh->vertex_count + most, sizeof *normals);
    copies->normals = normals ? normals : copies->normals;
    copies->originals = calloc(most, sizeof *copies->originals);
    copies->owned_indices = calloc(nrm_first_corner(mesh, mesh->face_count), sizeof(uint32_t));
    uint32_t *heads = calloc(mesh->vertex_count, sizeof *heads);
    taker *takers = calloc(model->normals.count, sizeof *takers);
    if (!normals || !copies->originals || !copies->owned_indices || !heads || !takers) {
        nrm_fail_memory(call);
    } else {
        chain_corners(model, copies, heads);
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            copy_vertex(&model->normals, copies, vertex, heads[vertex], takers);
        }
        copies->indices = copies->owned_indices;
    }
    if (copies->count > NRM_MAX_COUNT) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the normals need more than %u vertices",
                 NRM_MAX_COUNT);
    }
    free(heads);
    free(takers);
}

vertex_copies nrm_copy_vertices(io_call *call, const nrm_model *model) {
    const size_t count = model->mesh.vertex_count;
    vertex_copies copies = {
        .original_count = count, .count = count, .indices = model->mesh.indices};
    if (!model->normals.values || !model->normals.indices) {
        return copies;
    }
    copies.normals = calloc(count + 1, sizeof *copies.normals);
    if (!copies.normals) {
        nrm_fail_memory(call);
        return copies;
    }
    const size_t differing = take_first_normals(model, copies.normals);
    if (differing) {
        make_copies(call, model, &copies, differing);
    }
    return copies;
}

void nrm_free_copies(vertex_copies *copies) {
    free(copies->originals);
    free(copies->normals);
    free(copies->owned_indices);
}

const double *nrm_normal_of(const vertex_copies *copies, const nrm_attribute *normals,
                            size_t vertex) {
    static const double up[3] = {0, 0, 1};
    const size_t normal = copies->normals ? copies->normals[vertex] : vertex;
    if (!normals->values) {
        return NULL;
    }
    return normal == NRM_NO_INDEX ? up : normals->values + 3 * normal;
}
