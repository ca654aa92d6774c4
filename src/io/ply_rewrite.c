/* Writing PLY as its source's records, with other normals and winding. */
#include "ply_output.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct ply_rewriter {
    ply_writer to;
    const nrm_source *source;
    const char *at;
    const ply_property *normals_after; /* NULL if the source's normals stay */
    bool new_faces;                    /* some are reversed, or name copies of vertices */
    size_t face;                       /* the next */
    span *corners;                     /* of a reversed face's list; NULL if there is none */
    phrase_list unreversed;            /* lists that may belong to corners, or may not */
} ply_rewriter;

static bool is_replaced(const ply_rewriter *ply, const ply_property *property) {
    return ply->normals_after && property->role >= PLY_NX && property->role <= PLY_NZ;
}

/* A strip that is cut grows longer, and needs -1. */
static ply_type written_length_type(const ply_rewriter *ply, const ply_property *property) {
    const bool cut = ply->new_faces && property->role == PLY_STRIPS;
    return cut && property->length_type < PLY_INT ? PLY_INT : property->length_type;
}

static ply_type written_type(const ply_rewriter *ply, const ply_property *property) {
    if (ply->new_faces && (property->role == PLY_CORNERS || property->role == PLY_STRIPS)) {
        const double last = (double)ply->to.vertices.count - 1;
        const bool fits =
            property->role == PLY_CORNERS && last <= nrm_ply_types[property->type].highest;
        return fits ? property->type : index_type_of(&ply->to);
    }
    /* Text can say more than its declared type holds, and binary must not round that away. */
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

static void cut_header(ply_rewriter *ply, span part) {
    cut_out(ply->to.out, &ply->at, part);
}

static void retype(ply_rewriter *ply, span word, ply_type type, ply_type new_type) {
    if (new_type != type) {
        cut_header(ply, word);
        put_text(ply->to.out, nrm_ply_types[new_type].name);
    }
}

static void rewrite_header(ply_rewriter *ply, const ply_layout *layout) {
    writer *out = ply->to.out;
    ply->at = layout->header.begin;
    cut_header(ply, layout->format_word);
    put_text(out, nrm_ply_encoding_name(out->encoding));
    for (size_t e = 0; e < layout->element_count; e++) {
        if (&layout->elements[e] == layout->vertices && ply->to.vertices.originals) {
            cut_header(ply, layout->vertices->count_word);
            nrm_put_integer(out, (int64_t)ply->to.vertices.count);
        }
        for (size_t i = 0; i < layout->elements[e].property_count; i++) {
            const ply_property *property = &layout->elements[e].properties[i];
            if (is_replaced(ply, property)) {
                cut_header(ply, property->line);
            } else {
                retype(ply, property->length_word, property->length_type,
                       written_length_type(ply, property));
                retype(ply, property->type_word, property->type, written_type(ply, property));
            }
            if (property == ply->normals_after) {
                cut_header(ply, (span){property->line.end, property->line.end});
                nrm_ply_declare_normals(&ply->to);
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
        return decode_value(stored.begin, type, ply->source->encoding);
    }
    if (type < PLY_FLOAT && parse_integer(stored, &integer)) {
        return (double)integer;
    }
    nrm_parse_decimal(stored, &value);
    return value;
}

static void copy_value(ply_rewriter *ply, span stored, ply_type type, ply_type new_type) {
    if (ply->source->encoding != ply->to.out->encoding || new_type != type) {
        nrm_ply_put_value(&ply->to, value_of(ply, stored, type), new_type);
        return;
    }
    if (is_ascii(&ply->to)) {
        separate(&ply->to);
    }
    if (ply->source->decimal_commas) {
        nrm_put_with_points(ply->to.out, stored);
    } else {
        put_span(ply->to.out, stored);
    }
}

static size_t take_length(ply_rewriter *ply, const ply_property *property) {
    const ply_type type = property->length_type;
    return property->is_list ? (size_t)value_of(ply, take(ply, type), type) : 1;
}

static size_t copy_length(ply_rewriter *ply, const ply_property *property) {
    if (!property->is_list) {
        return 1;
    }
    const span stored = take(ply, property->length_type);
    copy_value(ply, stored, property->length_type, property->length_type);
    return (size_t)value_of(ply, stored, property->length_type);
}

static void copy_items(ply_rewriter *ply, const ply_property *property, size_t count) {
    for (size_t item = 0; item < count; item++) {
        copy_value(ply, take(ply, property->type), property->type, written_type(ply, property));
    }
}

static void skip_items(ply_rewriter *ply, const ply_property *property, size_t count) {
    for (size_t item = 0; item < count; item++) {
        take(ply, property->type);
    }
}

/* ---- Faces that change ---- */

static void rewrite_corners(ply_rewriter *ply, const ply_property *property) {
    const size_t size = copy_length(ply, property);
    skip_items(ply, property, size);
    for (size_t i = 0; i < size; i++) {
        const size_t corner = written_corner(ply->to.model, ply->face, i);
        nrm_ply_put_value(&ply->to, ply->to.vertices.indices[corner], written_type(ply, property));
    }
}

/* Only its name can tell that a list belongs to the corners: three numbers on a triangle may as
 * well be one vector. These names are MeshLab's. */
static void reverse_list(ply_rewriter *ply, const ply_property *property) {
    const size_t size = size_of_face(&ply->to.model->mesh, ply->face);
    const size_t length = copy_length(ply, property);
    const bool known = property->role == PLY_CORNER_UVS ||
                       (span_is(property->name, "color") && length >= 3 * size);
    if (!known || length % size) {
        if (length && length % size == 0) {
            char phrase[64];
            (void)snprintf(phrase, sizeof phrase, "'%.*s'", QUOTED(property->name));
            nrm_list_phrase(&ply->unreversed, phrase);
        }
        copy_items(ply, property, length);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        ply->corners[i].begin = ply->at;
        skip_items(ply, property, length / size);
    }
    const char *end = ply->at;
    for (size_t i = 0; i < size; i++) {
        ply->at = ply->corners[written_place(ply->to.model, ply->face, i)].begin;
        copy_items(ply, property, length / size);
    }
    ply->at = end;
}

static bool is_face_normal(const ply_property *property) {
    const span name = property->name;
    return property->type >= PLY_FLOAT &&
           (span_is(name, "nx") || span_is(name, "ny") || span_is(name, "nz"));
}

static void reverse_property(ply_rewriter *ply, const ply_property *property) {
    if (property->is_list) {
        reverse_list(ply, property);
    } else if (is_face_normal(property)) {
        const double value = value_of(ply, take(ply, property->type), property->type);
        nrm_ply_put_value(&ply->to, 0 - value,
                          is_ascii(&ply->to) && property->exceeds_float
                              ? PLY_DOUBLE
                              : written_type(ply, property));
    } else {
        copy_items(ply, property, 1);
    }
}

/* A list of strips must be counted before it is written. */
typedef struct strip_output {
    ply_writer *to; /* NULL while counting */
    ply_strip last;
    size_t count;
} strip_output;

static void put_strip_index(strip_output *strips, uint32_t vertex) {
    uint32_t unused[3];
    advance_strip(&strips->last, vertex, unused);
    strips->last.length *= vertex != NRM_NO_INDEX;
    strips->count++;
    if (strips->to) {
        const ply_type type = index_type_of(strips->to);
        nrm_ply_put_value(strips->to, type == PLY_INT ? (int32_t)vertex : (double)vertex, type);
    }
}

/* Continues the strip if the triangle fits its end. A repeated vertex makes a new one start odd. */
static void put_strip_triangle(strip_output *strips, uint32_t older, uint32_t newer,
                               uint32_t vertex, bool odd) {
    const ply_strip *last = &strips->last;
    if (!last->length || last->older != older || last->newer != newer || last->length % 2 != odd) {
        if (last->length) {
            put_strip_index(strips, NRM_NO_INDEX);
        }
        if (odd) {
            put_strip_index(strips, older);
        }
        put_strip_index(strips, older);
        put_strip_index(strips, newer);
    }
    put_strip_index(strips, vertex);
}

static void walk_strips(ply_rewriter *ply, const ply_property *property, strip_output *strips) {
    const nrm_model *model = ply->to.model;
    ply_strip read = {0};
    for (size_t left = take_length(ply, property); left; left--) {
        const double index = value_of(ply, take(ply, property->type), property->type);
        const bool odd = read.length % 2;
        uint32_t unused[3];
        if (is_restart(index)) {
            read.length = 0;
            put_strip_index(strips, NRM_NO_INDEX);
        } else if (advance_strip(&read, (uint32_t)index, unused)) {
            const uint32_t *corners =
                ply->to.vertices.indices + nrm_first_corner(&model->mesh, ply->face);
            put_strip_triangle(strips, corners[odd], corners[!odd], corners[2],
                               odd != is_reversed(model, ply->face));
            ply->face++;
        }
    }
}

static void rewrite_strips(ply_rewriter *ply, const ply_property *property) {
    const char *list = ply->at;
    const size_t face = ply->face;
    strip_output counted = {0};
    walk_strips(ply, property, &counted);
    nrm_ply_put_value(&ply->to, (double)counted.count, written_length_type(ply, property));
    ply->at = list;
    ply->face = face;
    walk_strips(ply, property, &(strip_output){.to = &ply->to});
}

/* ---- Records and elements ---- */

static void start_record(ply_rewriter *ply) {
    ply->at = ply->source->encoding == NRM_ENCODING_ASCII ? next_record(ply->at) : ply->at;
}

/* Looks ahead, since other properties may precede the corners. */
static bool is_point_or_line(ply_rewriter *ply, const ply_element *element) {
    const char *record = ply->at;
    const ply_property *property = element->properties;
    for (; property->role != PLY_CORNERS; property++) {
        skip_items(ply, property, take_length(ply, property));
    }
    const size_t size = take_length(ply, property);
    ply->at = record;
    return size < 3;
}

static void rewrite_record(ply_rewriter *ply, const ply_element *element, size_t record) {
    start_record(ply);
    const bool is_face =
        has_role(element, PLY_CORNERS) && !(element->has_lines && is_point_or_line(ply, element));
    const bool reversed = is_face && is_reversed(ply->to.model, ply->face);
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        if (is_replaced(ply, property)) {
            take(ply, property->type);
        } else if (ply->new_faces && is_face && property->role == PLY_CORNERS) {
            rewrite_corners(ply, property);
        } else if (ply->new_faces && property->role == PLY_STRIPS) {
            rewrite_strips(ply, property);
        } else if (reversed) {
            reverse_property(ply, property);
        } else {
            copy_items(ply, property, copy_length(ply, property));
        }
        if (property == ply->normals_after) {
            nrm_ply_put_normal(&ply->to, record);
        }
    }
    ply->face += is_face;
    if (element->has_surplus) {
        nrm_list_phrase(&ply->to.out->losses, PLY_SURPLUS);
        ply->at = statement_end(ply->at);
    }
    end_record(&ply->to);
}

static void skip_record(ply_rewriter *ply, const ply_element *element) {
    start_record(ply);
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        skip_items(ply, property, take_length(ply, property));
    }
}

/* Copies are in the order of their originals, so one more walk over the records finds them all. */
static void append_copies(ply_rewriter *ply, const ply_element *vertices) {
    ply->at = vertices->data.begin;
    size_t record = 0;
    for (size_t copy = vertices->count; copy < ply->to.vertices.count && writing(ply->to.out);
         copy++) {
        for (; record < original_of(&ply->to.vertices, copy); record++) {
            skip_record(ply, vertices);
        }
        const char *original = ply->at;
        rewrite_record(ply, vertices, copy);
        ply->at = original;
    }
}

/* Binary vertices of one size, in which one stretch of bytes is replaced, need no walk over their
 * values. Returns whether they are such. */
static bool splice_normals(ply_rewriter *ply, const ply_element *vertices) {
    size_t size = 0;
    size_t before = 0;
    size_t after = 0; /* where the stretch ends */
    for (size_t i = 0; i < vertices->property_count; i++) {
        const ply_property *property = &vertices->properties[i];
        const bool replaced = is_replaced(ply, property);
        const size_t end = size + nrm_ply_types[property->type].size;
        if (property->is_list || (replaced && property != ply->normals_after && after != size)) {
            return false;
        }
        before = property != ply->normals_after ? before : replaced ? size : end;
        after = replaced || property == ply->normals_after ? end : after;
        size = end;
    }
    for (size_t i = 0; i < ply->to.vertices.count && writing(ply->to.out); i++) {
        const char *record = vertices->data.begin + size * original_of(&ply->to.vertices, i);
        put_bytes(ply->to.out, record, before);
        nrm_ply_put_normal(&ply->to, i);
        if (after < size) {
            put_bytes(ply->to.out, record + after, size - after);
        }
    }
    return true;
}

static void rewrite_element(ply_rewriter *ply, const ply_element *element) {
    writer *out = ply->to.out;
    const bool is_vertices = has_role(element, PLY_X);
    const bool has_faces = has_role(element, PLY_CORNERS) || has_role(element, PLY_STRIPS);
    const bool changes = ply->source->encoding != out->encoding || ply->source->decimal_commas ||
                         (is_vertices && ply->normals_after) || (has_faces && ply->new_faces);
    if (!element->property_count || !changes) {
        put_span(out, element->data);
        return;
    }
    if (is_vertices && ply->normals_after && !is_ascii(&ply->to) &&
        ply->source->encoding == out->encoding && splice_normals(ply, element)) {
        return;
    }
    ply->at = element->data.begin;
    for (size_t record = 0; record < element->count && writing(out); record++) {
        rewrite_record(ply, element, record);
    }
    if (is_vertices) {
        append_copies(ply, element);
    }
}

void nrm_ply_rewrite(writer *out, const nrm_model *model) {
    const nrm_source *source = model->source;
    const ply_layout *layout = source->layout;
    ply_rewriter ply = {.to = nrm_ply_begin(out, model),
                        .source = source,
                        .corners = nrm_corner_spans(out->call, model)};
    ply.new_faces = ply.corners || ply.to.vertices.originals;
    out->newline = newline_of(layout->header.begin);
    if (!same_attribute(&model->normals, &source->model.normals)) {
        place_normals(&ply, layout->vertices);
    }
    rewrite_header(&ply, layout);
    for (size_t i = 0; i < layout->element_count; i++) {
        rewrite_element(&ply, &layout->elements[i]);
    }
    if (writing(out)) {
        nrm_warn_of_list(out->call, "on reversed faces, these lists keep their order",
                         &ply.unreversed);
    }
    free(ply.corners);
    nrm_free_copies(&ply.to.vertices);
}
