/* Writing STL: from a model, or as its source with other facet normals and winding. */
#include "stl.h"

#include <stdlib.h>

typedef float facet_normal[3];

/* Zero for a face without area, which is how STL says that there is none. NULL after a failure. */
static facet_normal *find_normals(writer *out, const nrm_model *model, const nrm_mesh *mesh) {
    facet_normal *normals = nrm_large_array(mesh->face_count, sizeof *normals);
    const nrm_face_output faces = {.normals = nrm_output_f32(normals ? *normals : NULL)};
    const nrm_status status = normals ? nrm_face_normals(mesh, nrm_input_f64(model->positions),
                                                         faces, &(nrm_options){.threads = 1}, NULL)
                                      : NRM_ERROR_MEMORY;
    if (!nrm_core_succeeded(out->call, status)) {
        free(normals);
        return NULL;
    }
    return normals;
}

/* Adding zero turns -0 into 0. */
static void put_normal(writer *out, const facet_normal normal, float sign) {
    const bool text = out->encoding == NRM_ENCODING_ASCII;
    for (size_t axis = 0; axis < 3; axis++) {
        if (text) {
            put_text(out, " ");
            nrm_put_float(out, sign * normal[axis] + 0);
        } else {
            put_binary_float(out, sign * normal[axis] + 0);
        }
    }
}

/* The only normals that STL can hold are one for each face. */
static void lose_normals(writer *out, const nrm_model *model) {
    const nrm_mesh *mesh = &model->mesh;
    bool flat = model->normals.indices;
    for (size_t face = 0, corner = 0; flat && face < mesh->face_count; face++) {
        while (flat && corner < nrm_first_corner(mesh, face + 1)) {
            flat = model->normals.indices[corner++] == face;
        }
    }
    if (model->normals.values && !flat) {
        nrm_list_phrase(&out->losses, "vertex normals");
    }
}

/* ---- From a model ---- */

typedef struct stl_writer {
    writer *out;
    const nrm_model *model;
    nrm_triangulation triangles;
    facet_normal *normals;
} stl_writer;

static const double *corner_position(const stl_writer *stl, size_t corner) {
    return stl->model->positions + 3 * (size_t)vertex_at(&stl->triangles.mesh, corner);
}

static void lose_unused_vertices(writer *out, const nrm_mesh *mesh) {
    bool *used = calloc(mesh->vertex_count + 1, sizeof *used);
    if (!used) {
        nrm_fail_memory(out->call);
        return;
    }
    for (size_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        used[vertex_at(mesh, corner)] = true;
    }
    if (memchr(used, false, mesh->vertex_count)) {
        nrm_list_phrase(&out->losses, "vertices that no face uses");
    }
    free(used);
}

static const char *part_name(const nrm_run *run) {
    return run->object ? run->object : run->group;
}

/* In text, the names of parts become those of solids. */
static void list_losses(const stl_writer *stl) {
    writer *out = stl->out;
    const nrm_model *model = stl->model;
    const bool text = out->encoding == NRM_ENCODING_ASCII;
    lose_normals(out, model);
    if (model->uvs.values) {
        nrm_list_phrase(&out->losses, "texture coordinates");
    }
    if (model->colors) {
        nrm_list_phrase(&out->losses, "vertex colours");
    }
    if (model->face_colors && text) {
        nrm_list_phrase(&out->losses, FACE_COLORS);
    }
    for (size_t i = 0; i < model->run_count; i++) {
        nrm_run unsaid = model->runs[i];
        if (text) {
            *(unsaid.object ? &unsaid.object : &unsaid.group) = NULL;
        }
        nrm_lose_runs(out, &(nrm_model){.runs = &unsaid, .run_count = 1});
    }
    lose_unused_vertices(out, &stl->triangles.mesh);
}

/* Nothing in a name may end its line, or pass for a keyword with programs that go word by word. */
static void put_solid(writer *out, const char *keyword, const char *name) {
    static const char *const keywords[] = {"facet", "vertex", "loop", "solid"};
    bool one_word = false;
    for (size_t i = 0; name && i < COUNT_OF(keywords); i++) {
        one_word = one_word || strcasestr(name, keywords[i]);
    }
    put_text(out, keyword);
    put_text(out, name ? " " : "");
    for (const char *at = name; at && *at; at++) {
        put_bytes(out, (unsigned char)*at < ' ' + one_word ? "_" : at, 1);
    }
    put_text(out, name && span_is((span){name, name + strlen(name)}, "facet") ? "_\n" : "\n");
}

static void put_text_facet(const stl_writer *stl, size_t triangle) {
    writer *out = stl->out;
    put_text(out, "facet normal");
    put_normal(out, stl->normals[triangle], 1);
    put_text(out, "\n outer loop\n");
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        put_text(out, "  vertex");
        nrm_put_numbers(out, corner_position(stl, corner), 3, nrm_put_number);
        put_newline(out);
    }
    put_text(out, " endloop\nendfacet\n");
}

static void write_text(const stl_writer *stl) {
    const nrm_model *model = stl->model;
    const size_t count = stl->triangles.mesh.face_count;
    const char *name = NULL;
    const char *wanted = NULL;
    stl->out->expected = 220 * count;
    for (size_t triangle = 0, run = 0; triangle < count && writing(stl->out); triangle++) {
        const size_t face = nrm_triangle_face(&stl->triangles, triangle);
        for (; run < model->run_count && model->runs[run].first_face <= face; run++) {
            wanted = part_name(&model->runs[run]);
        }
        if (!triangle || (wanted != name && !(wanted && name && strcmp(wanted, name) == 0))) {
            if (triangle) {
                put_solid(stl->out, "endsolid", name);
            }
            put_solid(stl->out, "solid", wanted);
        }
        name = wanted;
        put_text_facet(stl, triangle);
    }
    put_text(stl->out, count ? "" : "solid\n");
    put_solid(stl->out, "endsolid", name);
}

/* As VisCAM has it. */
static unsigned color_word(writer *out, const double *color) {
    if (isnan(color[0])) {
        return 0;
    }
    unsigned word = STL_COLOR_BIT;
    bool exact = color[3] == 1;
    for (unsigned i = 0; i < 3; i++) {
        const double level = round(fmin(fmax(color[i], 0), 1) * STL_CHANNEL_MOST);
        word |= (unsigned)level << 5 * (2 - i);
        exact = exact && fabs(level / STL_CHANNEL_MOST - color[i]) < 0.5 / 255;
    }
    if (!exact) {
        nrm_list_phrase(&out->losses, "face colours beyond 15 bits");
    }
    return word;
}

static void write_binary(const stl_writer *stl) {
    static const char title[STL_TITLE_SIZE] = "Binary STL written by Normalis";
    writer *out = stl->out;
    const size_t count = stl->triangles.mesh.face_count;
    const double *colors = stl->model->face_colors;
    out->expected = STL_FACET_SIZE * count;
    put_bytes(out, title, sizeof title);
    put_word(out, (uint32_t)count);
    for (size_t triangle = 0; triangle < count && writing(out); triangle++) {
        put_normal(out, stl->normals[triangle], 1);
        for (size_t i = 0; i < 9; i++) {
            put_binary_float(out, (float)corner_position(stl, 3 * triangle + i / 3)[i % 3]);
        }
        const size_t face = nrm_triangle_face(&stl->triangles, triangle);
        const unsigned word = colors ? color_word(out, colors + 4 * face) : 0;
        put_bytes(out, (const uint8_t[]){word & 0xFF, word >> 8}, 2);
    }
}

void nrm_stl_write(writer *out, const nrm_model *model) {
    stl_writer stl = {.out = out, .model = model};
    const bool text = out->encoding == NRM_ENCODING_ASCII;
    if (nrm_triangulate(out->call, model, &stl.triangles) &&
        (text || nrm_check_narrowing(out, model, &stl.triangles.mesh,
                                     "write ASCII STL (--encoding ascii) or another format")) &&
        (stl.normals = find_normals(out, model, &stl.triangles.mesh))) {
        list_losses(&stl);
        (text ? write_text : write_binary)(&stl);
    }
    free(stl.normals);
    nrm_triangulation_release(&stl.triangles);
}

/* ---- From the source ---- */

typedef struct stl_rewriter {
    writer *out;
    const nrm_model *model;
    facet_normal *normals; /* NULL if the source's stay */
    const char *copied;    /* the text before this has been written or dropped */
    span *corners;         /* the numbers of a reversed face's; NULL if there is none */
} stl_rewriter;

static void rewrite_binary(const stl_rewriter *stl) {
    writer *out = stl->out;
    const nrm_model *model = stl->model;
    const char *facet = model->source->bytes + STL_HEADER_SIZE;
    put_bytes(out, model->source->bytes, STL_TITLE_SIZE);
    put_word(out, (uint32_t)model->mesh.face_count);
    for (size_t face = 0; stl->normals && face < model->mesh.face_count && writing(out); face++) {
        char *copy = memcpy(room_for(out, STL_FACET_SIZE), facet, STL_FACET_SIZE);
        const bool reversed = is_reversed(model, face);
        for (size_t axis = 0; axis < 3; axis++) {
            store_float(copy + 4 * axis, (reversed ? -1.0F : 1.0F) * stl->normals[face][axis] + 0,
                        NRM_ENCODING_LITTLE_ENDIAN);
        }
        for (size_t i = 1; reversed && i < 3; i++) {
            memcpy(copy + STL_VECTOR_SIZE * (1 + i), facet + STL_VECTOR_SIZE * (4 - i),
                   STL_VECTOR_SIZE);
        }
        out->used += STL_FACET_SIZE;
        facet += STL_FACET_SIZE;
    }
    put_span(out, (span){facet, model->source->bytes + model->source->size});
}

/* The numbers of the next vertex. The reader has made sure that there is one. */
static span take_vertex(const char **cursor) {
    span word;
    span numbers;
    while (nrm_stl_next(cursor, &word, &numbers) != STL_VERTEX) {
    }
    for (size_t axis = 0; axis < 3; axis++) {
        next_word(cursor, &word);
    }
    return (span){numbers.begin, *cursor};
}

static void rewrite_corners(stl_rewriter *stl, size_t face, const char *at) {
    const bool reversed = stl->corners && is_reversed(stl->model, face);
    const size_t size = size_of_face(&stl->model->mesh, face);
    const char *ahead = at;
    for (size_t i = 0; reversed && i < size; i++) {
        stl->corners[i] = take_vertex(&ahead);
    }
    for (size_t i = 0; i < size; i++) {
        const span numbers = take_vertex(&at);
        cut_out(stl->out, &stl->copied, numbers);
        nrm_put_with_points(stl->out,
                            reversed ? stl->corners[written_place(stl->model, face, i)] : numbers);
    }
}

static void rewrite_text(stl_rewriter *stl) {
    const nrm_source *source = stl->model->source;
    stl->copied = source->bytes;
    for (size_t face = 0; face < stl->model->mesh.face_count && writing(stl->out); face++) {
        const span normal = ((const span *)source->layout)[face];
        if (stl->normals) {
            cut_out(stl->out, &stl->copied, normal);
            put_text(stl->out, normal.begin[-1] == 'T' ? " NORMAL" : " normal");
            put_normal(stl->out, stl->normals[face], is_reversed(stl->model, face) ? -1 : 1);
        }
        if (is_reversed(stl->model, face) || source->decimal_commas) {
            rewrite_corners(stl, face, normal.end);
        }
    }
    put_span(stl->out, (span){stl->copied, source->bytes + source->size});
}

void nrm_stl_rewrite(writer *out, const nrm_model *model) {
    stl_rewriter stl = {out, model, .corners = nrm_corner_spans(out->call, model)};
    if (model->normals.values || stl.corners) {
        stl.normals = find_normals(out, model, &model->mesh);
    }
    lose_normals(out, model);
    out->expected = model->source->size;
    if (out->encoding == NRM_ENCODING_ASCII) {
        rewrite_text(&stl);
    } else {
        rewrite_binary(&stl);
    }
    free(stl.normals);
    free(stl.corners);
}
