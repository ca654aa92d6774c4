/* Writing OFF: from a model, or as its source with other normals and winding. */
#include "copies.h"
#include "off.h"

#include <stdlib.h>

static bool is_text(const writer *out) {
    return out->encoding == NRM_ENCODING_ASCII;
}

static void put_keyword(writer *out, off_kind kind) {
    put_text(out, kind.uvs ? "ST" : "");
    put_text(out, kind.colors ? "C" : "");
    put_text(out, kind.normals ? "N" : "");
    put_text(out, kind.homogeneous ? "4" : "");
    put_text(out, kind.dimension ? "nOFF" : "OFF");
}

static void put_count(writer *out, const char *before, size_t count) {
    if (is_text(out)) {
        put_text(out, before);
        nrm_put_integer(out, (int64_t)count);
    } else {
        put_word(out, (uint32_t)count);
    }
}

static void put_values(writer *out, const double *values, size_t count,
                       void (*put)(writer *, double)) {
    if (values && is_text(out)) {
        nrm_put_numbers(out, values, count, put);
    }
    for (size_t i = 0; values && !is_text(out) && i < count; i++) {
        put_binary_float(out, (float)values[i]);
    }
}

static void put_corners(writer *out, const nrm_model *model, size_t face, const uint32_t *indices) {
    for (size_t i = 0; i < size_of_face(&model->mesh, face); i++) {
        put_count(out, " ", indices[written_corner(model, face, i)]);
    }
}

/* ---- From a model ---- */

typedef struct off_writer {
    writer *out;
    const nrm_model *model;
    vertex_copies normals; /* of the model's vertices */
    vertex_copies uvs;     /* of those, with their copies */
    bool byte_colors;
} off_writer;

/* A point tells a fraction from a byte. */
static void put_fraction(writer *out, double value) {
    nrm_put_number(out, value);
    put_text(out, value == floor(value) ? ".0" : "");
}

static void put_color(const off_writer *off, const double *color) {
    const bool bytes = off->byte_colors && is_text(off->out);
    double rgba[4];
    for (size_t i = 0; i < 4; i++) {
        const double value = isnan(color[i]) ? 1 : fmin(fmax(color[i], 0), 1);
        rgba[i] = bytes ? round(255 * value) : value;
        if (color[i] < 0 || color[i] > 1) {
            nrm_list_phrase(&off->out->losses, "colours outside 0 to 1");
        }
    }
    put_values(off->out, rgba, 4, bytes ? nrm_put_number : put_fraction);
}

static void put_vertex(const off_writer *off, size_t written) {
    writer *out = off->out;
    const nrm_model *model = off->model;
    const size_t shaded = original_of(&off->uvs, written);
    const size_t vertex = original_of(&off->normals, shaded);
    const double *position = model->positions + 3 * vertex;
    if (is_text(out)) {
        nrm_put_number(out, *position++);
    }
    put_values(out, position, is_text(out) ? 2 : 3, nrm_put_number);
    put_values(out, nrm_vector_of(&off->normals, shaded), 3, nrm_put_double);
    if (model->colors) {
        put_color(off, model->colors + 4 * vertex);
    }
    put_values(out, nrm_vector_of(&off->uvs, model->uvs.indices ? written : vertex), 2,
               nrm_put_number);
    put_text(out, is_text(out) ? "\n" : "");
}

static void put_face(const off_writer *off, size_t face) {
    writer *out = off->out;
    const nrm_model *model = off->model;
    const bool colored = model->face_colors && !isnan(model->face_colors[4 * face]);
    put_count(out, "", size_of_face(&model->mesh, face));
    put_corners(out, model, face, off->uvs.indices);
    if (!is_text(out)) {
        put_word(out, colored ? 4 : 0);
    }
    if (colored) {
        put_color(off, model->face_colors + 4 * face);
    }
    put_text(out, is_text(out) ? "\n" : "");
}

void nrm_off_write(writer *out, const nrm_model *model) {
    const nrm_mesh *mesh = &model->mesh;
    if (!is_text(out) && !nrm_check_narrowing(out, model, mesh, "write ASCII (--encoding ascii)")) {
        return;
    }
    off_writer off = {out, model, nrm_copy_vertices(out->call, model),
                      .byte_colors = nrm_color_needs(model->colors, mesh->vertex_count).bytes &&
                                     nrm_color_needs(model->face_colors, mesh->face_count).bytes};
    nrm_mesh shaded = *mesh;
    shaded.indices = off.normals.indices;
    shaded.vertex_count = off.normals.count;
    off.uvs = nrm_copy_for(out->call, &shaded, &model->uvs, 2);
    nrm_lose_runs(out, model);
    put_keyword(out, (off_kind){model->normals.values, model->colors, .uvs = model->uvs.values});
    put_text(out, is_text(out) ? "" : " BINARY\n");
    put_count(out, "\n", off.uvs.count);
    put_count(out, " ", mesh->face_count);
    put_count(out, " ", 0);
    put_text(out, is_text(out) ? "\n" : "");
    for (size_t vertex = 0; vertex < off.uvs.count && writing(out); vertex++) {
        put_vertex(&off, vertex);
    }
    for (size_t face = 0; face < mesh->face_count && writing(out); face++) {
        put_face(&off, face);
    }
    nrm_free_copies(&off.normals);
    nrm_free_copies(&off.uvs);
}

/* ---- From the source. The reader has checked every number, so taking one cannot fail. ---- */

typedef struct off_rewriter {
    writer *out;
    const nrm_model *model;
    const off_layout *layout;
    vertex_copies vertices;
    const char *at;
    const char *copied; /* the bytes before this have been written or dropped */
} off_rewriter;

/* Numbers get a point for a decimal comma, and comments keep theirs. */
static void copy(const off_rewriter *off, span part) {
    while (off->model->source->decimal_commas && part.begin < part.end) {
        const char *comment = memchr(part.begin, '#', span_size(part));
        nrm_put_with_points(off->out, (span){part.begin, comment ? comment : part.end});
        part.begin = comment ? line_end(comment) : part.end;
        put_span(off->out, (span){comment ? comment : part.end, part.begin});
    }
    put_span(off->out, part);
}

static void cut(off_rewriter *off, span part) {
    copy(off, (span){off->copied, part.begin});
    off->copied = part.end;
}

/* The next `count` numbers, with all that precedes the first. */
static span take(off_rewriter *off, size_t count) {
    const char *begin = off->at;
    const char *at = is_text(off->out) ? begin : begin + 4 * count;
    for (size_t left = is_text(off->out) ? count : 0; left; left--) {
        span word;
        if (!skip_plain_word(&at)) {
            next_token(&at, &word);
        }
    }
    return (span){begin, off->at = at};
}

static size_t take_count(off_rewriter *off) {
    const char *number = take(off, 1).begin;
    double value;
    if (!is_text(off->out)) {
        return word_at(number, NRM_ENCODING_BIG_ENDIAN);
    }
    nrm_parse_decimal((span){next_record(number), off->at}, &value);
    return (size_t)value;
}

/* Passes a vertex, and returns where its normal is or would be. */
static span take_vertex(off_rewriter *off) {
    const off_kind kind = off->layout->kind;
    const size_t normal_size = kind.normals ? 3 : 0;
    take(off, position_size(kind));
    const span normal = take(off, normal_size);
    if (off->layout->lined) {
        off->at = statement_end(off->at);
    } else {
        take(off, vertex_size(kind) - position_size(kind) - normal_size);
    }
    return normal;
}

static void put_normal(const off_rewriter *off, size_t vertex) {
    put_values(off->out, nrm_vector_of(&off->vertices, vertex), 3, nrm_put_double);
}

/* Copies are in the order of their originals, so one more walk over the vertices finds them all. */
static void append_copies(off_rewriter *off) {
    const vertex_copies *vertices = &off->vertices;
    const char *last = off->layout->lined ? line_end(off->at) : off->at;
    span record = {0};
    span normal = {0};
    cut(off, (span){last, last});
    off->at = off->layout->vertices;
    for (size_t i = vertices->original_count, passed = 0; i < vertices->count && writing(off->out);
         i++) {
        for (; passed <= original_of(vertices, i); passed++) {
            record.begin = is_text(off->out) ? next_record(off->at) : off->at;
            normal = take_vertex(off);
            record.end = off->at;
        }
        put_text(off->out, is_text(off->out) ? off->out->newline : "");
        copy(off, (span){record.begin, normal.begin});
        put_normal(off, i);
        copy(off, (span){normal.end, record.end});
    }
}

static void rewrite_vertices(off_rewriter *off) {
    const off_layout *layout = off->layout;
    off_kind kind = layout->kind;
    kind.normals = off->model->normals.values;
    cut(off, layout->keyword);
    put_keyword(off->out, kind);
    put_text(off->out, is_digit(*layout->keyword.end) || !span_size(layout->keyword)
                           ? off->out->newline
                           : "");
    cut(off, layout->vertex_count);
    put_count(off->out, "", off->vertices.count);
    /* With other numbers in them, lines that break anywhere could pass for a vertex each. A first
     * line of one number cannot. */
    if (is_text(off->out) && !layout->lined && off->vertices.original_count) {
        off->at = layout->vertices;
        const char *end = take(off, 1).end;
        cut(off, (span){end, end});
        put_text(off->out, off->out->newline);
    }
    off->at = layout->vertices;
    for (size_t i = 0; i < off->vertices.original_count && writing(off->out); i++) {
        cut(off, take_vertex(off));
        put_normal(off, i);
    }
    append_copies(off);
}

static void rewrite_faces(off_rewriter *off) {
    off->at = off->layout->faces;
    for (size_t i = 0, face = 0; i < off->layout->face_count && writing(off->out); i++) {
        const size_t size = take_count(off);
        const span corners = take(off, size);
        if (size >= 3) {
            cut(off, corners);
            put_corners(off->out, off->model, face++, off->vertices.indices);
        }
        if (is_text(off->out)) {
            off->at = statement_end(off->at);
        } else {
            take(off, take_count(off));
        }
    }
}

void nrm_off_rewrite(writer *out, const nrm_model *model) {
    const nrm_source *source = model->source;
    off_rewriter off = {out, model, source->layout, nrm_copy_vertices(out->call, model),
                        .copied = source->bytes};
    out->newline = newline_of(source->bytes);
    if (writing(out) && !same_attribute(&model->normals, &source->model.normals)) {
        rewrite_vertices(&off);
    }
    if (model->reversed || off.vertices.originals) {
        rewrite_faces(&off);
    }
    copy(&off, (span){off.copied, source->bytes + source->size});
    nrm_free_copies(&off.vertices);
}
