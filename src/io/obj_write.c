/* Writing Wavefront OBJ: from a model, or as its source's text with other normals and winding. */
#include "neighbours.h"
#include "obj.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_vectors(writer *out, const char *keyword, const nrm_attribute *attribute,
                        size_t width, void (*put)(writer *, double)) {
    for (size_t i = 0; attribute->values && i < attribute->count && writing(out); i++) {
        put_text(out, keyword);
        nrm_put_numbers(out, attribute->values + width * i, width, put);
        put_newline(out);
    }
}

static void put_normals(writer *out, const nrm_model *model) {
    put_vectors(out, "vn", &model->normals, 3, nrm_put_double);
}

/* Completes a corner that stands as "v" or "v/vt". */
static void put_normal_index(writer *out, const nrm_model *model, size_t corner, bool has_uv) {
    const uint32_t normal = nrm_vector_at(&model->mesh, &model->normals, corner);
    if (normal != NRM_NO_INDEX) {
        put_bytes(out, "//", has_uv ? 1 : 2);
        nrm_put_integer(out, (int64_t)normal + 1);
    }
}

static void put_smoothing(writer *out, const nrm_run *run, const nrm_run *previous) {
    if (same_smoothing(run, previous)) {
        return;
    }
    if (run->smoothing_group) {
        put_text(out, "s ");
        nrm_put_integer(out, run->smoothing_group);
    } else {
        put_text(out, "s off");
    }
    put_newline(out);
}

/* ---- From a model ---- */

static void put_vertices(writer *out, const nrm_model *model) {
    for (size_t vertex = 0; vertex < model->mesh.vertex_count && writing(out); vertex++) {
        put_text(out, "v");
        nrm_put_numbers(out, model->positions + 3 * vertex, 3, nrm_put_number);
        const double *color = model->colors ? model->colors + 4 * vertex : NULL;
        if (color && !isnan(color[0])) {
            nrm_put_numbers(out, color, 3, nrm_put_number);
            if (color[3] != 1) {
                nrm_list_phrase(&out->losses, "vertex alpha");
            }
        }
        put_newline(out);
    }
}

/* Nothing in a name may end its line or continue it onto the next. */
static void put_name(writer *out, const char *keyword, const char *name, const char *previous) {
    if (strcmp(name ? name : "", previous ? previous : "") == 0) {
        return;
    }
    put_text(out, keyword);
    put_text(out, name ? " " : "");
    for (const char *at = name; at && *at; at++) {
        put_bytes(out, (unsigned char)*at < ' ' || is_continuation(at) ? "_" : at, 1);
    }
    put_newline(out);
}

static void put_run(writer *out, const nrm_run *run, const nrm_run *previous) {
    put_name(out, "o", run->object, previous->object);
    put_name(out, "g", run->group, previous->group);
    put_name(out, "usemtl", run->material, previous->material);
    put_smoothing(out, run, previous);
}

static void put_face(writer *out, const nrm_model *model, size_t face) {
    const nrm_mesh *mesh = &model->mesh;
    put_text(out, "f");
    for (size_t i = 0; i < size_of_face(mesh, face); i++) {
        const size_t corner = written_corner(model, face, i);
        const uint32_t uv = nrm_vector_at(mesh, &model->uvs, corner);
        put_text(out, " ");
        nrm_put_integer(out, (int64_t)vertex_at(mesh, corner) + 1);
        if (uv != NRM_NO_INDEX) {
            put_text(out, "/");
            nrm_put_integer(out, (int64_t)uv + 1);
        }
        put_normal_index(out, model, corner, uv != NRM_NO_INDEX);
    }
    put_newline(out);
}

void nrm_obj_write(writer *out, const nrm_model *model) {
    put_vertices(out, model);
    put_vectors(out, "vt", &model->uvs, 2, nrm_put_number);
    put_normals(out, model);
    nrm_run current = {0};
    size_t next = 0;
    for (size_t face = 0; face < model->mesh.face_count && writing(out); face++) {
        for (; next < model->run_count && model->runs[next].first_face <= face; next++) {
            put_run(out, &model->runs[next], &current);
            current = model->runs[next];
        }
        put_face(out, model, face);
    }
}

/* ---- From the source ---- */

typedef struct rewriter {
    writer *out;
    const nrm_model *model;
    const obj_layout *layout;
    phrase_list lost_libraries;
    const char *at;
    const char *copied; /* the text before this has been written or dropped */
    bool new_normals, new_smoothing;
    size_t face, run; /* the next of each */
    span *words;      /* of a reversed face; NULL if there is none */
} rewriter;

static void cut(rewriter *obj, span part) {
    cut_out(obj->out, &obj->copied, part);
}

/* What follows "v" or "v/vt" in a corner. */
static span normal_part(span word, bool *has_uv) {
    const char *at = word.begin;
    while (at < word.end && *at != '/') {
        at++;
    }
    *has_uv = at + 1 < word.end && at[1] != '/';
    if (*has_uv) {
        do {
            at++;
        } while (at < word.end && *at != '/');
    }
    return (span){at, word.end};
}

/* The corners change places, and the spaces between them stay. */
static void rewrite_face(rewriter *obj) {
    const nrm_model *model = obj->model;
    const size_t face = obj->face++;
    const bool reversed = is_reversed(model, face);
    const size_t size = size_of_face(&model->mesh, face);
    const char *ahead = obj->at;
    for (size_t i = 0; reversed && i < size; i++) {
        next_word(&ahead, &obj->words[i]);
    }
    for (size_t i = 0; (reversed || obj->new_normals) && i < size; i++) {
        span word;
        bool has_uv;
        next_word(&obj->at, &word);
        const span moved = reversed ? obj->words[written_place(model, face, i)] : word;
        cut(obj, word);
        if (obj->new_normals) {
            put_span(obj->out, (span){moved.begin, normal_part(moved, &has_uv).begin});
            put_normal_index(obj->out, model, written_corner(model, face, i), has_uv);
        } else {
            put_span(obj->out, moved);
        }
    }
}

static void drop_normal_indices(rewriter *obj) {
    span word;
    while (next_word(&obj->at, &word)) {
        bool has_uv;
        const span old = normal_part(word, &has_uv);
        cut(obj, old);
        if (span_size(old) && is_digit(old.end[-1])) {
            nrm_list_phrase(&obj->out->losses, "normals of points, lines and free-form surfaces");
        }
    }
}

/* New smoothing groups are stated just before the first face that they apply to. */
static void start_run(rewriter *obj, const char *line) {
    const nrm_run *runs = obj->model->runs;
    if (obj->run < obj->model->run_count && runs[obj->run].first_face == obj->face) {
        cut(obj, (span){line, line});
        put_smoothing(obj->out, &runs[obj->run], obj->run ? &runs[obj->run - 1] : &(nrm_run){0});
        obj->run++;
    }
}

/* The statement lists files, or names one that has spaces. */
static void check_libraries(rewriter *obj) {
    const char *input = obj->layout->path;
    const char *output = obj->out->call->path;
    const char *at = obj->at;
    span whole = {skip_blanks(at), skip_blanks(at)};
    bool lost = false;
    for (span word; next_word(&at, &word); whole.end = word.end) {
        lost = lost || nrm_is_left_behind(word, input, output);
    }
    if (lost && nrm_is_left_behind(whole, input, output)) {
        char phrase[64];
        (void)snprintf(phrase, sizeof phrase, "'%.*s'", QUOTED(whole));
        nrm_list_phrase(&obj->lost_libraries, phrase);
    }
}

static bool has_three_words(const char *at) {
    span word;
    size_t count = 0;
    while (count < 3 && next_word(&at, &word)) {
        count++;
    }
    return count == 3;
}

static void rewrite_statement(rewriter *obj) {
    const char *line = obj->at;
    span keyword;
    next_word(&obj->at, &keyword);
    obj_kind kind = nrm_obj_kind(keyword);
    if (kind == OBJ_FACE && obj->layout->has_lines && !has_three_words(obj->at)) {
        kind = OBJ_ELEMENT;
    }
    if (kind == OBJ_FACE) {
        if (obj->new_smoothing) {
            start_run(obj, line);
        }
        rewrite_face(obj);
    } else if (kind == OBJ_ELEMENT && obj->new_normals) {
        drop_normal_indices(obj);
    } else if (kind == OBJ_OTHER && span_is(keyword, "mtllib")) {
        check_libraries(obj);
    }
    const span rest = {obj->at, statement_end(obj->at)};
    obj->at = next_line(rest.end);
    if ((obj->new_normals && kind == OBJ_NORMAL) || (obj->new_smoothing && kind == OBJ_SMOOTHING)) {
        cut(obj, (span){line, obj->at});
    } else if (obj->model->source->decimal_commas &&
               (kind == OBJ_VERTEX || kind == OBJ_UV || kind == OBJ_NORMAL)) {
        cut(obj, rest);
        nrm_put_with_points(obj->out, rest);
    }
}

void nrm_obj_rewrite(writer *out, const nrm_model *model) {
    const nrm_source *source = model->source;
    rewriter obj = {.out = out,
                    .model = model,
                    .layout = source->layout,
                    .at = source->bytes,
                    .copied = source->bytes,
                    .new_normals = !same_attribute(&model->normals, &source->model.normals),
                    .words = nrm_corner_spans(out->call, model)};
    for (size_t i = 0; i < model->run_count; i++) {
        obj.new_smoothing |= !same_smoothing(&model->runs[i], &source->model.runs[i]);
    }
    out->newline = newline_of(source->bytes);
    while (writing(out)) {
        if (obj.new_normals && obj.at == obj.layout->normals_place) {
            cut(&obj, (span){obj.at, obj.at});
            if (!*obj.at) { /* the last line may be unfinished, or continued onto nothing */
                put_text(out, ends_line(obj.at[-1]) ? "" : out->newline);
                put_newline(out);
            }
            put_normals(out, model);
        }
        if (!*obj.at) {
            break;
        }
        rewrite_statement(&obj);
    }
    cut(&obj, (span){obj.at, obj.at});
    if (writing(out)) {
        nrm_warn_of_list(out->call,
                         "its materials will be missing until these libraries, which are named "
                         "from the input's folder, are copied to this one with their images",
                         &obj.lost_libraries);
    }
    free(obj.words);
}
