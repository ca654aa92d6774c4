/* Geomview's OFF: what its reader and its writers share. */
#ifndef NORMALIS_IO_OFF_H
#define NORMALIS_IO_OFF_H

#include "binary.h"
#include "formats.h"

/* What the letters before "OFF" say that a vertex has, after its position and in this order. */
typedef struct off_kind {
    bool normals, colors, uvs;
    bool homogeneous; /* a fourth coordinate divides the others */
    bool dimension;   /* the header states it */
} off_kind;

typedef struct off_layout {
    off_kind kind;
    span keyword;                 /* empty if there is none */
    span vertex_count;            /* in the header */
    bool lined;                   /* each vertex has a line of its own */
    size_t face_count;            /* points and lines too */
    const char *vertices, *faces; /* where the header ends, and where the vertices do */
} off_layout;

static inline size_t position_size(off_kind kind) {
    return 3 + (size_t)kind.homogeneous;
}

/* Of a vertex in numbers, where the end of its line does not say how long its colour is. */
static inline size_t vertex_size(off_kind kind) {
    return position_size(kind) + (kind.normals ? 3 : 0) + (kind.colors ? 4 : 0) +
           (kind.uvs ? 2 : 0);
}

/* Takes the next word on any line. */
static inline bool next_token(const char **cursor, span *word) {
    *cursor = next_record(*cursor);
    return next_word(cursor, word);
}

/* Sets the source's layout and encoding, and checks the counts against the file's size. */
bool nrm_off_read_header(reader *in, size_t *vertex_count);

bool nrm_off_recognises(span bytes);
bool nrm_off_read(reader *in);
void nrm_off_write(writer *out, const nrm_model *model);
void nrm_off_rewrite(writer *out, const nrm_model *model);

#endif
