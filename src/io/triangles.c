/* A model's faces as triangles. */
#include "model.h"

#include <normalis/tangents.h>

#include <stdlib.h>

/* Texture coordinates choose a quad's diagonal. Where there are none, any that are all equal do. */
static nrm_status cut_faces(const nrm_model *model, nrm_options threads, uint32_t *corners) {
    const nrm_mesh *mesh = &model->mesh;
    const nrm_attribute *uvs = &model->uvs;
    const size_t count =
        uvs->indices ? nrm_first_corner(mesh, mesh->face_count) : mesh->vertex_count;
    const bool borrowed = uvs->values && !uvs->indices;
    double(*own)[2] = borrowed ? NULL : calloc(count, sizeof *own);
    if (!borrowed && !own) {
        return NRM_ERROR_MEMORY;
    }
    for (size_t corner = 0; own && uvs->values && corner < count; corner++) {
        if (uvs->indices[corner] != NRM_NO_INDEX) {
            memcpy(own[corner], uvs->values + 2 * (size_t)uvs->indices[corner], sizeof *own);
        }
    }
    const nrm_tangent_source source = {.positions = nrm_input_f64(model->positions),
                                       .uvs = nrm_input_uv_f64(own ? *own : uvs->values, 0),
                                       .uvs_per_corner = uvs->indices};
    const nrm_status status = nrm_tangent_triangles(mesh, &source, corners, &threads, NULL);
    free(own);
    return status;
}

/* Whether the two halves of a quad that is cut from corner `a` to corner `c` face the same way. */
static bool halves_agree(nrm_vector a, nrm_vector b, nrm_vector c, nrm_vector d) {
    const nrm_vector diagonal = nrm_rescaled(nrm_sub(c, a));
    return nrm_dot(nrm_cross(nrm_rescaled(nrm_sub(b, a)), diagonal),
                   nrm_cross(diagonal, nrm_rescaled(nrm_sub(d, a)))) > 0;
}

/* MikkTSpace takes the shorter diagonal, even one that lies outside the quad. */
static void mend_quad(const nrm_model *model, size_t first, uint32_t corners[6]) {
    static const uint32_t cuts[2][6] = {{0, 1, 2, 0, 2, 3}, {0, 1, 3, 1, 2, 3}};
    nrm_vector at[4];
    for (size_t i = 0; i < 4; i++) {
        at[i] = position_at(model, first + i);
    }
    const bool even = halves_agree(at[0], at[1], at[2], at[3]);
    const bool odd = halves_agree(at[1], at[2], at[3], at[0]);
    for (size_t i = 0; even != odd && i < 6; i++) {
        corners[i] = (uint32_t)first + cuts[odd][i];
    }
}

static void finish_faces(const nrm_model *model, uint32_t *corners, uint32_t *faces) {
    const nrm_mesh *mesh = &model->mesh;
    for (size_t face = 0; face < mesh->face_count; face++) {
        const size_t size = size_of_face(mesh, face);
        if (size == 4) {
            mend_quad(model, nrm_first_corner(mesh, face), corners);
        }
        for (size_t i = 2; i < size; i++, corners += 3) {
            if (is_reversed(model, face)) {
                const uint32_t second = corners[1];
                corners[1] = corners[2];
                corners[2] = second;
            }
            *faces++ = (uint32_t)face;
        }
    }
}

static nrm_status triangulate(const nrm_model *model, nrm_options threads,
                              nrm_triangulation *triangles) {
    const nrm_mesh *mesh = &model->mesh;
    const size_t count = nrm_first_corner(mesh, mesh->face_count) - 2 * mesh->face_count;
    const bool has_polygons = count > mesh->face_count;
    if (!has_polygons && (!model->reversed || !count)) {
        *triangles =
            (nrm_triangulation){.mesh = nrm_triangles(mesh->indices, count, mesh->vertex_count)};
        return NRM_OK;
    }
    uint32_t *corners = calloc(count, 7 * sizeof *corners); /* then the indices and the faces */
    if (!corners) {
        return NRM_ERROR_MEMORY;
    }
    for (size_t i = 0; !has_polygons && i < 3 * count; i++) {
        corners[i] = (uint32_t)i;
    }
    const nrm_status status = has_polygons ? cut_faces(model, threads, corners) : NRM_OK;
    if (status != NRM_OK) {
        free(corners);
        return status;
    }
    uint32_t *indices = corners + 3 * count;
    uint32_t *faces = indices + 3 * count;
    finish_faces(model, corners, faces);
    for (size_t i = 0; i < 3 * count; i++) {
        indices[i] = vertex_at(mesh, corners[i]);
    }
    *triangles =
        (nrm_triangulation){nrm_triangles(indices, count, mesh->vertex_count), corners, faces};
    return NRM_OK;
}

bool nrm_triangulate(io_call *call, const nrm_model *model, nrm_triangulation *triangles) {
    *triangles = (nrm_triangulation){0};
    return nrm_core_succeeded(call, triangulate(model, nrm_threads_of(call), triangles));
}

nrm_status nrm_model_triangulate(const nrm_model *model, nrm_triangulation *triangles) {
    if (!triangles) {
        return NRM_ERROR_ARGUMENT;
    }
    *triangles = (nrm_triangulation){0};
    return nrm_model_fault(model) ? NRM_ERROR_ARGUMENT
                                  : triangulate(model, (nrm_options){0}, triangles);
}

void nrm_triangulation_release(nrm_triangulation *triangles) {
    if (triangles) {
        free((void *)triangles->corners);
        *triangles = (nrm_triangulation){0};
    }
}
