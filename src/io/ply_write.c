/* Writing PLY from a model. */
#include "ply_output.h"

#include <math.h>
#include <stdlib.h>

/* How the model's other attributes will be stored. */
typedef struct ply_choices {
    vertex_values uvs;
    bool corner_uvs; /* as MeshLab's list on each face, so that a seam splits no vertex */
    color_needs colors, face_colors;
    ply_type index_type;
    const char *list;     /* how a list is declared */
    ply_type length_type; /* which that names */
} ply_choices;

/* Bytes where they will do, since every program reads those. */
static ply_type color_type(color_needs needs) {
    return needs.bytes ? PLY_UCHAR : PLY_DOUBLE;
}

static void declare_color(writer *out, color_needs needs) {
    nrm_ply_declare(out, "", color_type(needs), needs.channels ? "red green blue" : "");
    nrm_ply_declare(out, "", color_type(needs), needs.channels == 4 ? "alpha" : "");
}

static void put_color(ply_writer *ply, color_needs needs, const double *colors, size_t item) {
    for (size_t channel = 0; channel < needs.channels; channel++) {
        const double value = isnan(colors[4 * item + channel]) ? 1 : colors[4 * item + channel];
        nrm_ply_put_value(ply, needs.bytes ? round(value * 255) : value, color_type(needs));
    }
}

static ply_choices choose(const ply_writer *ply) {
    const nrm_model *model = ply->model;
    static const double origin[2] = {0, 0};
    const nrm_mesh *mesh = &model->mesh;
    ply_choices choices = {.uvs = nrm_per_vertex(ply->out->call, mesh, &model->uvs, 2, origin),
                           .index_type = index_type_of(ply),
                           .list = "list uchar ",
                           .length_type = PLY_UCHAR};
    choices.corner_uvs = model->uvs.values && !choices.uvs.values;
    choices.colors = nrm_color_needs(model->colors, mesh->vertex_count);
    choices.face_colors = nrm_color_needs(model->face_colors, mesh->face_count);
    for (size_t face = 0; face < mesh->face_count; face++) {
        if (size_of_face(mesh, face) * (choices.corner_uvs ? 2 : 1) > UINT8_MAX) {
            choices.list = "list uint ";
            choices.length_type = PLY_UINT;
        }
    }
    return choices;
}

static void put_header(ply_writer *ply, const ply_choices *choices) {
    writer *out = ply->out;
    put_text(out, "ply\nformat ");
    put_text(out, nrm_ply_encoding_name(out->encoding));
    put_text(out, " 1.0\nelement vertex ");
    nrm_put_integer(out, (int64_t)ply->vertices.count);
    put_newline(out);
    nrm_ply_declare(out, "", PLY_DOUBLE, "x y z");
    nrm_ply_declare_normals(ply);
    nrm_ply_declare(out, "", PLY_DOUBLE, choices->uvs.values ? "s t" : "");
    declare_color(out, choices->colors);
    put_text(out, "element face ");
    nrm_put_integer(out, (int64_t)ply->model->mesh.face_count);
    put_newline(out);
    nrm_ply_declare(out, choices->list, choices->index_type, "vertex_indices");
    nrm_ply_declare(out, choices->list, PLY_DOUBLE, choices->corner_uvs ? "texcoord" : "");
    declare_color(out, choices->face_colors);
    put_text(out, "end_header\n");
}

static void put_vertex(ply_writer *ply, const ply_choices *choices, size_t written) {
    const size_t vertex = original_of(&ply->vertices, written);
    nrm_ply_put_values(ply, ply->model->positions + 3 * vertex, 3, PLY_DOUBLE);
    nrm_ply_put_normal(ply, written);
    if (choices->uvs.values) {
        nrm_ply_put_values(ply, choices->uvs.values + 2 * vertex, 2, PLY_DOUBLE);
    }
    put_color(ply, choices->colors, ply->model->colors, vertex);
    end_record(ply);
}

static void put_corners(ply_writer *ply, const ply_choices *choices, size_t face, size_t size) {
    const uint32_t *vertices = ply->vertices.indices + nrm_first_corner(&ply->model->mesh, face);
    const nrm_encoding encoding = ply->out->encoding;
    if (is_ascii(ply) || choices->length_type != PLY_UCHAR || is_reversed(ply->model, face)) {
        nrm_ply_put_value(ply, (double)size, choices->length_type);
        for (size_t i = 0; i < size; i++) {
            nrm_ply_put_value(ply, vertices[written_place(ply->model, face, i)],
                              choices->index_type);
        }
        return;
    }
    char *bytes = room_for(ply->out, 1 + size * sizeof *vertices);
    ply->out->used += 1 + size * sizeof *vertices;
    *bytes = (char)size;
    for (size_t i = 0; i < size; i++) {
        store_word(bytes + 1 + i * sizeof *vertices, vertices[i], encoding);
    }
}

static void put_face(ply_writer *ply, const ply_choices *choices, size_t face) {
    static const double origin[2] = {0, 0};
    const nrm_model *model = ply->model;
    const nrm_attribute *uvs = &model->uvs;
    const size_t size = size_of_face(&model->mesh, face);
    put_corners(ply, choices, face, size);
    if (choices->corner_uvs) {
        nrm_ply_put_value(ply, (double)(2 * size), choices->length_type);
        for (size_t i = 0; i < size; i++) {
            const size_t uv = uvs->indices[written_corner(model, face, i)];
            nrm_ply_put_values(ply, uv == NRM_NO_INDEX ? origin : uvs->values + 2 * uv, 2,
                               PLY_DOUBLE);
        }
    }
    put_color(ply, choices->face_colors, model->face_colors, face);
    end_record(ply);
}

void nrm_ply_write(writer *out, const nrm_model *model) {
    ply_writer ply = nrm_ply_begin(out, model);
    const ply_choices choices = choose(&ply);
    nrm_lose_runs(out, model);
    put_header(&ply, &choices);
    for (size_t vertex = 0; vertex < ply.vertices.count && writing(out); vertex++) {
        put_vertex(&ply, &choices, vertex);
    }
    for (size_t face = 0; face < model->mesh.face_count && writing(out); face++) {
        put_face(&ply, &choices, face);
    }
    free(choices.uvs.owned);
    nrm_free_copies(&ply.vertices);
}
