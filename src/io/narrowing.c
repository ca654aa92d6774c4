/* What rounding its positions to 32-bit floats would do to a mesh. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>

/* A face thinner than either is a line but for rounding, so that there is nothing to collapse. */
static const double sliver = 1e-5;   /* of its length */
static const double noise = 0x1p-46; /* of its coordinates */

/* Of the mesh's size. A mesh round the origin moves by a thirtieth of this. */
static const double visible_shift = 1e-6;

typedef struct narrowing {
    float *positions;
    double shift; /* the largest; infinite if a float cannot hold some coordinate */
    nrm_box box;
} narrowing;

static void narrow(const nrm_model *model, narrowing *result) {
    for (size_t i = 0; i < 3 * model->mesh.vertex_count; i++) {
        const double exact = model->positions[i];
        result->positions[i] = (float)exact;
        if (isfinite(exact)) {
            result->shift = nrm_larger(result->shift, fabs(exact - result->positions[i]));
        }
    }
    result->box = nrm_empty_box();
    for (size_t vertex = 0; vertex < model->mesh.vertex_count; vertex++) {
        result->box = nrm_box_with(result->box, nrm_get_xyz(model->positions, vertex));
    }
}

static bool has_width(const nrm_model *model, const nrm_mesh *mesh, size_t face, double area) {
    const size_t first = nrm_first_corner(mesh, face);
    const nrm_vector origin = nrm_get_xyz(model->positions, vertex_at(mesh, first));
    double length = 0;
    for (size_t i = 1; i < size_of_face(mesh, face); i++) {
        const nrm_vector corner = nrm_get_xyz(model->positions, vertex_at(mesh, first + i));
        length = nrm_larger(length, nrm_length(nrm_sub(corner, origin)));
    }
    return 2 * area > length * nrm_larger(sliver * length, noise * nrm_largest_component(origin));
}

/* Counts the faces that lose their area or turn over, a block at a time. */
static size_t count_collapsed(writer *out, const nrm_model *model, const nrm_mesh *mesh,
                              const float *narrowed) {
    enum { BLOCK = 512 };
    nrm_vector before[BLOCK];
    nrm_vector after[BLOCK];
    double areas[BLOCK];
    const nrm_face_output exact = {.normals = nrm_output_f64(&before->x), .areas = areas};
    const nrm_face_output rounded = {.normals = nrm_output_f64(&after->x)};
    size_t count = 0;
    for (size_t first = 0; first < mesh->face_count; first += BLOCK) {
        nrm_mesh block = *mesh;
        block.face_count = mesh->face_count - first < BLOCK ? mesh->face_count - first : BLOCK;
        if (mesh->face_offsets) {
            block.face_offsets = (const uint32_t *)mesh->face_offsets + first;
        } else {
            block.indices = (const uint32_t *)mesh->indices + nrm_first_corner(mesh, first);
        }
        if (!nrm_core_succeeded(out->call, nrm_face_normals(&block, nrm_input_f64(model->positions),
                                                            exact, NULL, NULL)) ||
            !nrm_core_succeeded(out->call, nrm_face_normals(&block, nrm_input_f32(narrowed),
                                                            rounded, NULL, NULL))) {
            break;
        }
        for (size_t i = 0; i < block.face_count; i++) {
            count +=
                nrm_dot(before[i], after[i]) <= 0 && has_width(model, mesh, first + i, areas[i]);
        }
    }
    return count;
}

bool nrm_check_narrowing(writer *out, const nrm_model *model, const nrm_mesh *mesh,
                         const char *advice) {
    narrowing result = {.positions = calloc(mesh->vertex_count + 1, 3 * sizeof(float))};
    if (!result.positions) {
        return nrm_fail_memory(out->call);
    }
    narrow(model, &result);
    const size_t collapsed =
        result.shift > 0 ? count_collapsed(out, model, mesh, result.positions) : 0;
    free(result.positions);
    if (isinf(result.shift)) {
        return nrm_fail(out->call, NRM_IO_ERROR_CONTENT,
                        "a coordinate is too large for the format's 32-bit floats; %s", advice);
    }
    if (collapsed) {
        return nrm_fail(out->call, NRM_IO_ERROR_CONTENT,
                        "the format's 32-bit floats would move vertices by up to %.2g and collapse "
                        "%zu of %zu faces; %s, or move the mesh nearer the origin",
                        result.shift, collapsed, mesh->face_count, advice);
    }
    if (result.shift >
        visible_shift * nrm_largest_component(nrm_sub(result.box.high, result.box.low))) {
        char phrase[64];
        (void)snprintf(phrase, sizeof phrase, "precision (vertices move by up to %.2g)",
                       result.shift);
        nrm_list_phrase(&out->losses, phrase);
    }
    return writing(out);
}
