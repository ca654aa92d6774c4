/* Reading the vertices and faces of an OFF file. */
#include "off.h"
#include "records.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_NUMBERS = 16 };

/* A colour such as "1 0 0" is red, unless other colours in the file are bytes. */
typedef struct doubtful_color {
    array *colors;
    size_t item, channels;
} doubtful_color;

typedef struct off_reader {
    reader *in;
    off_layout *layout;
    const char *at, *end;
    size_t vertex_count;
    const char *noun; /* these three say where it is */
    size_t record, record_count;
    bool has_bytes;
    array doubtful;
} off_reader;

static bool fail_short(off_reader *off) {
    return nrm_fail_at(off->in, off->at, "the file ends before %s %zu of %zu is complete",
                       off->noun, off->record + 1, off->record_count);
}

static bool take_binary(off_reader *off) {
    if (off->end - off->at < 4) {
        return fail_short(off);
    }
    off->at += 4;
    return true;
}

/* Takes numbers wherever the lines break. */
static bool read_stream(off_reader *off, double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        span word;
        if (off->in->binary) {
            if (!take_binary(off)) {
                return false;
            }
            values[i] = float_at(off->at - 4, NRM_ENCODING_BIG_ENDIAN);
        } else if (!(next_token(&off->at, &word) ? nrm_read_number(off->in, word, &values[i])
                                                 : fail_short(off))) {
            return false;
        }
    }
    return true;
}

static bool read_any_integer(off_reader *off, int64_t *value) {
    if (off->in->binary) {
        *value = take_binary(off) ? (int32_t)word_at(off->at - 4, NRM_ENCODING_BIG_ENDIAN) : 0;
        return off->in->call->status == NRM_IO_OK;
    }
    span word;
    double number;
    if (!next_token(&off->at, &word)) {
        return fail_short(off);
    }
    if (!nrm_parse_decimal(word, &number) || !(fabs(number) < 0x1p53) || number != floor(number)) {
        return nrm_fail_at(off->in, word.begin, "'%.*s' in face %zu is not a whole number",
                           QUOTED(word), off->record + 1);
    }
    *value = (int64_t)number;
    return true;
}

static inline bool read_integer(off_reader *off, int64_t *value) {
    return (!off->in->binary && take_plain_integer(&off->at, value)) ||
           read_any_integer(off, value);
}

/* Whether the `count` words that follow the first `skipped` at `at` are all integers. */
static bool are_integers(const char *at, size_t skipped, size_t count) {
    bool all = true;
    for (size_t i = 0; i < skipped + count; i++) {
        span word;
        int64_t integer;
        next_token(&at, &word);
        all = all && (i < skipped || parse_integer(word, &integer));
    }
    return all;
}

/* A colour as it stands in a record: `count` numbers that follow the first `skipped` at `place`. */
typedef struct stored_color {
    const double *values;
    size_t count, skipped;
    const char *place;
} stored_color;

/* Sets RGBA, from 0 to 1. The numbers are bytes if any is above 1. */
static bool scale_color(off_reader *off, stored_color stored, doubtful_color owner,
                        double rgba[4]) {
    rgba[3] = 1;
    memcpy(rgba, stored.values, stored.count * sizeof *rgba);
    const bool above_one = rgba[0] > 1 || rgba[1] > 1 || rgba[2] > 1;
    const bool integers =
        !above_one && !off->in->binary && are_integers(stored.place, stored.skipped, stored.count);
    const bool bytes = above_one || (integers && rgba[3] > 1);
    for (size_t i = 0; i < stored.count; i++) {
        rgba[i] /= bytes || rgba[i] > 1 ? 255 : 1;
    }
    off->has_bytes |= bytes;
    owner.channels = stored.count;
    return bytes || !integers || append(off->in, &off->doubtful, &owner, sizeof owner);
}

static void settle_doubts(const off_reader *off) {
    const doubtful_color *each = off->doubtful.items;
    for (size_t i = 0; off->has_bytes && i < off->doubtful.count; i++) {
        for (size_t channel = 0; channel < each[i].channels; channel++) {
            ((double *)each[i].colors->items)[4 * each[i].item + channel] /= 255;
        }
    }
}

/* Whether there is a colour of three or four numbers. One number picks from a viewer's own table.
 */
static bool has_color(off_reader *off, stored_color stored) {
    if (stored.count == 1) {
        nrm_list_phrase(&off->in->source->extras, "colour map indices");
    } else if (stored.count == 2 || stored.count > 4) {
        nrm_fail_at(off->in, stored.place, "%s %zu has %zu numbers where a colour belongs",
                    off->noun, off->record + 1, stored.count);
    }
    return stored.count == 3 || stored.count == 4;
}

static bool take_vertex(off_reader *off, double *values, size_t *count) {
    off_kind kind = off->layout->kind;
    if (!off->layout->lined) {
        *count = vertex_size(kind);
        return read_stream(off, values, *count);
    }
    kind.colors = false;
    off->at = next_record(off->at);
    if (!nrm_read_numbers(off->in, &off->at, values, MOST_NUMBERS, count)) {
        return false;
    }
    return *count >= vertex_size(kind) ||
           (*off->at ? nrm_fail_at(off->in, off->at, "vertex %zu needs %zu numbers, and has %zu",
                                   off->record + 1, vertex_size(kind), *count)
                     : fail_short(off));
}

static bool read_vertex(off_reader *off) {
    reader *in = off->in;
    const off_kind kind = off->layout->kind;
    const char *place = in->binary ? off->at : next_record(off->at);
    double values[MOST_NUMBERS];
    double rgba[4];
    size_t count;
    if (!take_vertex(off, values, &count)) {
        return false;
    }
    for (size_t axis = 0; kind.homogeneous && axis < 3; axis++) {
        values[axis] /= values[3];
    }
    const size_t before = position_size(kind) + (kind.normals ? 3 : 0);
    const stored_color color = {values + before, count - before - (kind.uvs ? 2 : 0), before,
                                place};
    if (!kind.colors && color.count) {
        nrm_list_phrase(&in->source->extras, "further numbers of vertices");
    }
    const bool colored = kind.colors && has_color(off, color);
    const doubtful_color owner = {.colors = &in->source->colors, .item = off->record};
    return in->call->status == NRM_IO_OK && (!colored || scale_color(off, color, owner, rgba)) &&
           nrm_add_vertex(in, place, values, colored ? rgba : NULL) &&
           (!kind.normals || append(in, &in->source->normals.values, values + position_size(kind),
                                    3 * sizeof *values)) &&
           (!kind.uvs ||
            append(in, &in->source->uvs.values, values + before + (kind.colors ? color.count : 0),
                   2 * sizeof *values));
}

/* In text a face's colour is the rest of its line. In binary a count precedes it. */
static bool read_face_color(off_reader *off, bool is_face) {
    reader *in = off->in;
    if (!in->binary && ends_line(*off->at)) {
        return true;
    }
    double values[4];
    double rgba[4];
    stored_color color = {.values = values, .place = off->at};
    int64_t count = 0;
    if (in->binary ? !read_integer(off, &count) ||
                         !read_stream(off, values, count >= 0 && count <= 4 ? (size_t)count : 0)
                   : !nrm_read_numbers(in, &off->at, values, 4, &color.count)) {
        return false;
    }
    color.count += (uint32_t)count;
    if (!has_color(off, color) || !is_face) {
        return in->call->status == NRM_IO_OK;
    }
    const doubtful_color owner = {&in->source->face_colors, faces_so_far(in->source) - 1, 0};
    return scale_color(off, color, owner, rgba) &&
           nrm_color_face(in, faces_so_far(in->source) - 1, rgba);
}

static bool read_face(off_reader *off) {
    reader *in = off->in;
    const char *place = off->at = in->binary ? off->at : next_record(off->at);
    int64_t size = 0;
    if (!read_integer(off, &size)) {
        return false;
    }
    if (size < 1) {
        return nrm_fail_at(in, place, "a face cannot have %" PRId64 " corners", size);
    }
    const bool is_face = size >= 3;
    for (int64_t i = 0, vertex = 0; i < size; i++) {
        if (!read_integer(off, &vertex)) {
            return false;
        }
        if ((uint64_t)vertex >= off->vertex_count) {
            return nrm_fail_at(in, in->binary ? off->at - 4 : off->at,
                               "a face names vertex %" PRId64
                               ", but the file has %zu, counted from 0",
                               vertex, off->vertex_count);
        }
        if (is_face && !add_corner(in, (uint32_t)vertex)) {
            return false;
        }
    }
    if (!is_face) {
        nrm_list_phrase(&in->source->extras, POINTS_AND_LINES);
    }
    return (!is_face || nrm_end_face(in, place)) && read_face_color(off, is_face);
}

/* Colours and a fourth coordinate need more thought than a plain record gets. */
static size_t take_plain_vertices(off_reader *off) {
    const off_kind kind = off->layout->kind;
    ply_property numbers[PLY_V + 1];
    ply_element vertices = {.count = off->vertex_count, .properties = numbers};
    for (ply_role role = PLY_X; role <= PLY_V; role++) {
        if (role <= PLY_Z || (role <= PLY_NZ ? kind.normals : kind.uvs)) {
            numbers[vertices.property_count++] = (ply_property){.type = PLY_DOUBLE, .role = role};
            vertices.roles |= 1U << role;
        }
    }
    return off->layout->lined && !kind.colors && !kind.homogeneous
               ? nrm_take_plain_vertices(off->in, &off->at, &vertices)
               : 0;
}

static size_t take_plain_faces(off_reader *off) {
    const ply_property corners = {.type = PLY_INT, .length_type = PLY_INT};
    return off->in->binary ? 0
                           : nrm_take_plain_faces(off->in, &off->at, off->layout->face_count,
                                                  &corners, off->vertex_count);
}

static bool read_records(off_reader *off, const char *noun, size_t count,
                         size_t (*take_plain)(off_reader *), bool (*read)(off_reader *)) {
    off->noun = noun;
    off->record_count = count;
    for (off->record = take_plain(off); off->record < count; off->record++) {
        if (!read(off)) {
            return false;
        }
    }
    return off->in->call->status == NRM_IO_OK;
}

/* Files of polyhedra go on to list their edges, two numbers a line. Anything else means that a
 * count is wrong, and a part of the mesh unread. */
static bool check_end(off_reader *off) {
    const char *at = off->in->binary ? off->at + strspn(off->at, " \r\n") : next_record(off->at);
    while (at < off->end) {
        const char *line = at;
        span words[3];
        if (off->in->binary || !are_integers(at, 0, 2) || !next_word(&at, &words[0]) ||
            !next_word(&at, &words[1]) || next_word(&at, &words[2])) {
            return nrm_fail_at(off->in, line,
                               "there is more data than the header's counts declare");
        }
        nrm_list_phrase(&off->in->source->extras, "edges");
        at = next_record(at);
    }
    return true;
}

static bool read_body(reader *in, size_t vertex_count, bool lined) {
    off_layout *layout = in->source->layout;
    off_reader off = {in, layout, layout->vertices, in->source->bytes + in->source->size,
                      .vertex_count = vertex_count};
    layout->lined = lined;
    bool done = nrm_expect(in, vertex_count, layout->face_count) &&
                read_records(&off, "vertex", vertex_count, take_plain_vertices, read_vertex);
    layout->faces = off.at;
    done = done && read_records(&off, "face", layout->face_count, take_plain_faces, read_face) &&
           check_end(&off);
    if (done) {
        settle_doubts(&off);
    }
    free(off.doubtful.items);
    return done;
}

/* Geomview takes vertices wherever the lines break, but nearly every file has one a line, and many
 * rely on that for colours of three numbers. So that is tried first, and its error is the one told.
 */
static bool read_again_as_stream(reader *in, size_t vertex_count) {
    nrm_source *source = in->source;
    array *const lists[] = {&source->positions,  &source->indices,        &source->face_ends,
                            &source->uvs.values, &source->normals.values, &source->colors,
                            &source->face_colors};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        free(lists[i]->items);
        *lists[i] = (array){0};
    }
    source->even_faces = 0;
    source->extras = (phrase_list){0};
    io_call *first = in->call;
    io_call second = {.path = first->path, .options = first->options};
    in->call = &second;
    const bool done = read_body(in, vertex_count, false);
    in->call = first;
    if (done || second.status == NRM_IO_ERROR_MEMORY) {
        first->status = NRM_IO_OK;
        if (first->error) {
            first->error->message[0] = '\0';
        }
        return done || nrm_fail_memory(first);
    }
    return false;
}

bool nrm_off_read(reader *in) {
    size_t vertex_count;
    if (!nrm_off_read_header(in, &vertex_count)) {
        return false;
    }
    const bool done = read_body(in, vertex_count, !in->binary) ||
                      (!in->binary && in->call->status == NRM_IO_ERROR_CONTENT &&
                       read_again_as_stream(in, vertex_count));
    const nrm_source *source = in->source;
    if (memchr(source->bytes, '#',
               in->binary ? (size_t)(in->binary - source->bytes) : source->size)) {
        nrm_list_phrase(&in->source->extras, "comments");
    }
    return done;
}
