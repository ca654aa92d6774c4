/* A file in memory, and the arrays that a format's reader builds from it. */
#ifndef NORMALIS_IO_SOURCE_H
#define NORMALIS_IO_SOURCE_H

#include "call.h"
#include "decimal.h"

typedef struct array {
    void *items;
    size_t count, capacity;
} array;

typedef struct attribute_arrays {
    array values;  /* a vector of doubles an item */
    array indices; /* uint32_t; empty while no corner has one */
} attribute_arrays;

enum { SOURCE_PADDING = 8 };

struct nrm_source {
    const struct file_format *format; /* NULL for a model that was made, and not read */
    char *bytes; /* followed by a NUL, and SOURCE_PADDING bytes in all that may be read */
    size_t size;
    nrm_encoding encoding;
    bool decimal_commas;
    nrm_up_axis up;
    double unit;        /* in metres. Both are zero where the file does not say */
    void *layout;       /* where the format found things, for its `rewrite` */
    array allocations;  /* void *: the layout, names, and whatever else is freed with the source */
    array neighbours;   /* the other files that have been loaded */
    phrase_list extras; /* what the file holds and a model does not */

    array positions, colors, face_colors, indices, face_ends, runs;
    size_t even_faces,
        even_size; /* the first faces, of one size; they stand for empty `face_ends` */
    attribute_arrays uvs, lightmap_uvs, normals, tangents;
    array materials, lights;
    nrm_model model; /* as it was handed out */
};

typedef struct reader {
    io_call *call;
    nrm_source *source;
    const char *binary;  /* places from here on are given as offsets; NULL if all is text */
    bool decimal_points; /* some number had one */
    span grouped_number; /* the first like "1,234", whose comma might separate thousands */
    bool warned_of_position;
    size_t steps; /* vertices and faces, counted to pace the reports of progress */
} reader;

#define READING "Reading"
#define POINTS_AND_LINES "points and lines"
#define DRAWING_UNIT "the drawing's unit"

/* ---- input.c ---- */

bool nrm_load(reader *in);

/* The threads that a file of this many bytes is worth. */
nrm_options nrm_reading_threads(const reader *in, size_t size);

/* Removes a byte-order mark, and turns UTF-16 and UTF-32 into UTF-8. */
bool nrm_decode_text(reader *in);

/* Checks that the file is text from `from` on, so that only its end is a NUL. */
bool nrm_require_text(reader *in, const char *from);

/* Report a cause with the line or the offset of `place`, which points into the source's bytes. */
PRINTF_LIKE(3) bool nrm_fail_at(reader *in, const char *place, const char *format, ...);
PRINTF_LIKE(3) void nrm_warn_at(const reader *in, const char *place, const char *format, ...);

/* Notes which decimal mark the number has. nrm_read_number also reports a failure. */
bool nrm_parse_number(reader *in, span word, double *value);
bool nrm_read_number(reader *in, span word, double *value);

/* Takes the next word if it follows on the line and is an ordinary number, as nearly all are. It is
 * a short cut, so after `false` the caller goes the long way, by next_word. */
static inline bool take_plain_number(reader *in, const char **cursor, double *value) {
    const char *end = nrm_scan_decimal(past_spaces(*cursor), value, &in->decimal_points);
    if (!end || !is_gap(*end)) {
        return false;
    }
    *cursor = end;
    return true;
}

/* Keeps the first `room` of the numbers up to the statement's end, and counts them all. */
bool nrm_read_numbers(reader *in, const char **cursor, double *values, size_t room, size_t *count);

/* Once all is read: refuses a file whose commas could mean two things. */
bool nrm_check_commas(reader *in);

/* ---- source.c. Whatever fails has reported why. ---- */

/* Makes room for at least `count` more items. */
bool nrm_reserve(reader *in, array *list, size_t count, size_t item_size);

/* Makes room at once for what a header declares, which the caller has checked against the file's
 * size. */
bool nrm_expect(reader *in, size_t vertex_count, size_t face_count);

static inline bool append(reader *in, array *list, const void *item, size_t item_size) {
    if (list->count == list->capacity && !nrm_reserve(in, list, 1, item_size)) {
        return false;
    }
    memcpy((char *)list->items + list->count++ * item_size, item, item_size);
    return true;
}

static inline bool add_corner(reader *in, uint32_t vertex) {
    return append(in, &in->source->indices, &vertex, sizeof vertex);
}

/* Zeroed memory that lives as long as the source. */
void *nrm_source_allocate(reader *in, size_t size);

/* `color` is RGBA, or NULL. */
bool nrm_add_vertex(reader *in, const char *place, const double position[3], const double *color);

/* Gives `corner` an index. Corners that were passed over get NRM_NO_INDEX. */
bool nrm_index_corner(reader *in, attribute_arrays *attribute, size_t corner, uint32_t index);

/* A reader that draws on other files has places that say nothing of how far it is. */
static inline void take_step(reader *in, const char *place) {
    const uintptr_t offset = (uintptr_t)place - (uintptr_t)in->source->bytes;
    if (++in->steps % 65536 == 0 && offset < in->source->size) {
        nrm_progress(in->call, READING, (double)offset / (double)in->source->size);
    }
}

/* Makes a face of the corners added since the last one. */
bool nrm_end_face(reader *in, const char *place);

/* Likewise, but while all faces are triangles it only counts them, and `face_ends` stays empty. */
static inline bool end_any_face(reader *in, const char *place) {
    nrm_source *source = in->source;
    if (source->face_ends.count || source->indices.count != 3 * (source->even_faces + 1) ||
        source->indices.count > NRM_MAX_COUNT) {
        return nrm_end_face(in, place);
    }
    source->even_size = 3;
    source->even_faces++;
    take_step(in, place);
    return true;
}

static inline size_t faces_so_far(const nrm_source *source) {
    return source->face_ends.count ? source->face_ends.count - 1 : source->even_faces;
}

/* Gives an RGBA colour to a face after all that have one. */
bool nrm_color_face(reader *in, size_t face, const double color[4]);

/* Some scanners write colours as bytes where fractions belong. Brings those into 0 to 1. */
void nrm_scale_byte_colors(array *colors);

/* Fills in the source's model from its arrays. If no face was ended, all are triangles. */
bool nrm_finish_source(reader *in);

void nrm_free_source(nrm_source *source);

/* ---- weld.c ---- */

/* Makes one vertex of those from `first_vertex` on that have equal positions, and renumbers the
 * corners from `first_corner` on, which must be all that name them. The first of each stays, with
 * its colour. `parts` is NULL, or has a number for each of those vertices, and then only those of
 * one part are welded. Texture coordinates and normals must be given by corner, if at all.
 *
 * It needs some 80 bytes for each vertex. To save memory and time, weld each few thousand as they
 * are read, and what remains of them all at the end. */
bool nrm_weld_source(reader *in, size_t first_vertex, size_t first_corner, const uint32_t *parts);

#endif
