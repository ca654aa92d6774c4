/* Writing PLY: from a model, or as its source's records with other normals. */
#include "ply.h"

#include <math.h>
#include <stdlib.h>

typedef struct ply_writer {
    writer *out;
    const nrm_model *model;
    bool mid_record;
    vertex_values normals;
    ply_type normal_type;
} ply_writer;

static bool is_ascii(const ply_writer *ply) {
    return ply->out->encoding == NRM_ENCODING_ASCII;
}

static void separate(ply_writer *ply) {
    if (ply->mid_record) {
        put_text(ply->out, " ");
    }
    ply->mid_record = true;
}

static void end_record(ply_writer *ply) {
    if (ply->mid_record) {
        put_newline(ply->out);
    }
    ply->mid_record = false;
}

static void put_value(ply_writer *ply, double value, ply_type type) {
    if (!is_ascii(ply)) {
        char bytes[sizeof value];
        nrm_ply_encode(bytes, value, type, ply->out->encoding);
        put_bytes(ply->out, bytes, nrm_ply_types[type].size);
        return;
    }
    separate(ply);
    if (type == PLY_DOUBLE) {
        nrm_put_number(ply->out, value);
    } else if (type == PLY_FLOAT) {
        nrm_put_float(ply->out, (float)value);
    } else {
        nrm_put_integer(ply->out, (int64_t)value);
    }
}

static void put_values(ply_writer *ply, const double *values, size_t count, ply_type type) {
    for (size_t i = 0; i < count; i++) {
        put_value(ply, values[i], type);
    }
}

/* Declares a property for each word of `names`. */
static void declare(writer *out, const char *kind, ply_type type, const char *names) {
    span name;
    while (next_word(&names, &name)) {
        put_text(out, "property ");
        put_text(out, kind);
        put_text(out, nrm_ply_types[type].name);
        put_text(out, " ");
        put_span(out, name);
        put_newline(out);
    }
}

static void declare_normals(ply_writer *ply) {
    if (ply->normals.values) {
        declare(ply->out, "", ply->normal_type, "nx ny nz");
    }
}

static void put_normal(ply_writer *ply, size_t vertex) {
    for (size_t axis = 0; ply->normals.values && axis < 3; axis++) {
        const double value = ply->normals.values[3 * vertex + axis];
        if (is_ascii(ply) && ply->normal_type == PLY_DOUBLE) {
            separate(ply);
            nrm_put_double(ply->out, value);
        } else {
            put_value(ply, value, ply->normal_type);
        }
    }
}

static ply_writer begin(writer *out, const nrm_model *model) {
    static const double up[3] = {0, 0, 1};
    const vertex_values normals = nrm_per_vertex(out->call, &model->mesh, &model->normals, 3, up);
    if (model->normals.values && !normals.values) {
        nrm_list_phrase(&out->losses, "normals that differ between corners");
    }
    return (ply_writer){out, model, false, normals, PLY_DOUBLE};
}

/* ---- From a model ---- */

/* How the model's other attributes will be stored. */
typedef struct ply_choices {
    vertex_values uvs;
    bool corner_uvs; /* as MeshLab's list on each face, so that a seam splits no vertex */
    size_t channels;
    ply_type color_type, index_type;
    const char *list;     /* how a list is declared */
    ply_type length_type; /* which that names */
} ply_choices;

/* Bytes, which every program reads, if the colours are 255ths to the six digits of a usual OBJ. */
static void choose_colors(const nrm_model *model, ply_choices *choices) {
    choices->channels = model->colors ? 3 : 0;
    choices->color_type = PLY_UCHAR;
    for (size_t i = 0; model->colors && i < 4 * model->mesh.vertex_count; i++) {
        const double value = model->colors[i];
        if (value < 0 || value > 1 || fabs(value - round(value * 255) / 255) > 1e-6) {
            choices->color_type = PLY_DOUBLE;
        }
        if (i % 4 == 3 && value != 1 && !isnan(value)) {
            choices->channels = 4;
        }
    }
}

static ply_choices choose(writer *out, const nrm_model *model) {
    static const double origin[2] = {0, 0};
    const nrm_mesh *mesh = &model->mesh;
    ply_choices choices = {.uvs = nrm_per_vertex(out->call, mesh, &model->uvs, 2, origin),
                           .index_type = mesh->vertex_count > INT32_MAX ? PLY_UINT : PLY_INT,
                           .list = "list uchar ",
                           .length_type = PLY_UCHAR};
    choices.corner_uvs = model->uvs.values && !choices.uvs.values;
    choose_colors(model, &choices);
    for (size_t face = 0; face < mesh->face_count; face++) {
        const size_t size = first_corner(mesh, face + 1) - first_corner(mesh, face);
        if (size * (choices.corner_uvs ? 2 : 1) > UINT8_MAX) {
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
    nrm_put_integer(out, (int64_t)ply->model->mesh.vertex_count);
    put_newline(out);
    declare(out, "", PLY_DOUBLE, "x y z");
    declare_normals(ply);
    declare(out, "", PLY_DOUBLE, choices->uvs.values ? "s t" : "");
    declare(out, "", choices->color_type, choices->channels ? "red green blue" : "");
    declare(out, "", choices->color_type, choices->channels == 4 ? "alpha" : "");
    put_text(out, "element face ");
    nrm_put_integer(out, (int64_t)ply->model->mesh.face_count);
    put_newline(out);
    declare(out, choices->list, choices->index_type, "vertex_indices");
    declare(out, choices->list, PLY_DOUBLE, choices->corner_uvs ? "texcoord" : "");
    put_text(out, "end_header\n");
}

static void put_vertex(ply_writer *ply, const ply_choices *choices, size_t vertex) {
    put_values(ply, ply->model->positions + 3 * vertex, 3, PLY_DOUBLE);
    put_normal(ply, vertex);
    if (choices->uvs.values) {
        put_values(ply, choices->uvs.values + 2 * vertex, 2, PLY_DOUBLE);
    }
    for (size_t channel = 0; channel < choices->channels; channel++) {
        double value = ply->model->colors[4 * vertex + channel];
        value = isnan(value) ? 1 : value;
        put_value(ply, choices->color_type == PLY_UCHAR ? round(value * 255) : value,
                  choices->color_type);
    }
    end_record(ply);
}

static void put_face(ply_writer *ply, const ply_choices *choices, size_t face) {
    static const double origin[2] = {0, 0};
    const nrm_mesh *mesh = &ply->model->mesh;
    const nrm_attribute *uvs = &ply->model->uvs;
    const size_t first = first_corner(mesh, face);
    const size_t end = first_corner(mesh, face + 1);
    put_value(ply, (double)(end - first), choices->length_type);
    for (size_t corner = first; corner < end; corner++) {
        put_value(ply, vertex_at(mesh, corner), choices->index_type);
    }
    if (choices->corner_uvs) {
        put_value(ply, (double)(2 * (end - first)), choices->length_type);
        for (size_t corner = first; corner < end; corner++) {
            const size_t uv = uvs->indices[corner];
            put_values(ply, uv == NRM_NO_INDEX ? origin : uvs->values + 2 * uv, 2, PLY_DOUBLE);
        }
    }
    end_record(ply);
}

void nrm_ply_write(writer *out, const nrm_model *model) {
    ply_writer ply = begin(out, model);
    const ply_choices choices = choose(out, model);
    nrm_lose_runs(out, model);
    put_header(&ply, &choices);
    for (size_t vertex = 0; vertex < model->mesh.vertex_count && writing(out); vertex++) {
        put_vertex(&ply, &choices, vertex);
    }
    for (size_t face = 0; face < model->mesh.face_count && writing(out); face++) {
        put_face(&ply, &choices, face);
    }
    free(choices.uvs.owned);
    free(ply.normals.owned);
}

/* ---- From the source ---- */

typedef struct ply_rewriter {
    ply_writer to;
    const nrm_source *source;
    const char *at;
    const ply_property *normals_after; /* NULL if the source's normals stay */
} ply_rewriter;

static bool is_replaced(const ply_rewriter *ply, const ply_property *property) {
    return ply->normals_after && property->role >= PLY_NX && property->role <= PLY_NZ;
}

/* Text can say more than its declared type holds, and binary must not round that away. */
static ply_type written_type(const ply_rewriter *ply, const ply_property *property) {
    return property->exceeds_float && !is_ascii(&ply->to) ? PLY_DOUBLE : property->type;
}

/* New normals take the place of the old, or follow the position, and are as precise as either. */
static void place_normals(ply_rewriter *ply, const ply_element *vertices) {
    bool replacing = false;
    ply->to.normal_type = PLY_FLOAT;
    for (size_t i = 0; i < vertices->property_count; i++) {
        const ply_property *property = &vertices->properties[i];
        if (property->role > PLY_NZ) {
            continue;
        }
        ply->normals_after = replacing ? ply->normals_after : property;
        replacing = replacing || property->role >= PLY_NX;
        if (property->type == PLY_DOUBLE) {
            ply->to.normal_type = PLY_DOUBLE;
        }
    }
}

/* Copies the header up to `part`, and drops `part` for the caller to replace. */
static void cut_header(ply_rewriter *ply, span part) {
    put_span(ply->to.out, (span){ply->at, part.begin});
    ply->at = part.end;
}

static void rewrite_header(ply_rewriter *ply, const ply_layout *layout) {
    writer *out = ply->to.out;
    ply->at = layout->header.begin;
    cut_header(ply, layout->format_word);
    put_text(out, nrm_ply_encoding_name(out->encoding));
    for (size_t e = 0; e < layout->element_count; e++) {
        for (size_t i = 0; i < layout->elements[e].property_count; i++) {
            const ply_property *property = &layout->elements[e].properties[i];
            if (is_replaced(ply, property)) {
                cut_header(ply, property->line);
            } else if (written_type(ply, property) != property->type) {
                cut_header(ply, property->type_word);
                put_text(out, nrm_ply_types[PLY_DOUBLE].name);
            }
            if (property == ply->normals_after) {
                cut_header(ply, (span){property->line.end, property->line.end});
                declare_normals(&ply->to);
            }
        }
    }
    cut_header(ply, (span){layout->header.end, layout->header.end});
}

/* The reader has checked every value, so taking one cannot fail. */
static span take(ply_rewriter *ply, ply_type type) {
    span value;
    if (ply->source->encoding == NRM_ENCODING_ASCII) {
        next_word(&ply->at, &value);
    } else {
        value = (span){ply->at, ply->at + nrm_ply_types[type].size};
        ply->at = value.end;
    }
    return value;
}

static double value_of(const ply_rewriter *ply, span stored, ply_type type) {
    double value;
    int64_t integer;
    if (ply->source->encoding != NRM_ENCODING_ASCII) {
        return nrm_ply_decode(stored.begin, type, ply->source->encoding);
    }
    if (type < PLY_FLOAT && parse_integer(stored, &integer)) {
        return (double)integer;
    }
    nrm_parse_decimal(stored, &value);
    return value;
}

static void copy_value(ply_rewriter *ply, span stored, ply_type type, ply_type new_type) {
    if (ply->source->encoding != ply->to.out->encoding) {
        put_value(&ply->to, value_of(ply, stored, type), new_type);
    } else if (is_ascii(&ply->to)) {
        separate(&ply->to);
        nrm_put_with_points(ply->to.out, stored);
    } else {
        put_span(ply->to.out, stored);
    }
}

static void rewrite_record(ply_rewriter *ply, const ply_element *element, size_t record) {
    ply->at = ply->source->encoding == NRM_ENCODING_ASCII ? next_record(ply->at) : ply->at;
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        size_t length = 1;
        if (property->is_list) {
            const span stored = take(ply, property->length_type);
            length = (size_t)value_of(ply, stored, property->length_type);
            copy_value(ply, stored, property->length_type, property->length_type);
        }
        for (size_t item = 0; item < length; item++) {
            const span stored = take(ply, property->type);
            if (!is_replaced(ply, property)) {
                copy_value(ply, stored, property->type, written_type(ply, property));
            }
        }
        if (property == ply->normals_after) {
            put_normal(&ply->to, record);
        }
    }
    if (element->has_surplus) {
        nrm_list_phrase(&ply->to.out->losses, PLY_SURPLUS);
        ply->at = statement_end(ply->at);
    }
    end_record(&ply->to);
}

void nrm_ply_rewrite(writer *out, const nrm_model *model) {
    const nrm_source *source = model->source;
    const ply_layout *layout = source->layout;
    ply_rewriter ply = {.to = begin(out, model), .source = source};
    out->newline = newline_of(layout->header.begin);
    if (!same_attribute(&model->normals, &source->model.normals)) {
        place_normals(&ply, layout->vertices);
    }
    rewrite_header(&ply, layout);
    const bool same_values = source->encoding == out->encoding && !source->decimal_commas;
    for (size_t i = 0; i < layout->element_count; i++) {
        const ply_element *element = &layout->elements[i];
        if (!element->property_count ||
            (same_values && !(ply.normals_after && element == layout->vertices))) {
            put_span(out, element->data);
            continue;
        }
        ply.at = element->data.begin;
        for (size_t record = 0; record < element->count && writing(out); record++) {
            rewrite_record(&ply, element, record);
        }
    }
    free(ply.to.normals.owned);
}
