/* Normalis: reading and writing mesh files. docs/formats.md says what each format keeps.
 *
 * Calls print nothing, ignore the host's locale, and are safe from many threads at once. */
#ifndef NORMALIS_IO_H
#define NORMALIS_IO_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Models ---- */

#define NRM_NO_INDEX UINT32_MAX

/* Packed vectors on a mesh. `values` is NULL when the model has none. */
typedef struct nrm_attribute {
    const double *values;
    size_t count;            /* of vectors */
    const uint32_t *indices; /* a vector, or NRM_NO_INDEX, for each corner; NULL: one per vertex */
} nrm_attribute;

/* What the faces from `first_face` to the next run's have in common. Names may be NULL. */
typedef struct nrm_run {
    size_t first_face;
    const char *object;
    const char *group;
    const char *material;
    uint32_t smoothing_group; /* 0: none */
    bool faceted;             /* there is none because the file says so, as OBJ's "s off" does */
} nrm_run;

/* The file that a model came from. It owns the arrays that nrm_model_read hands out. */
typedef struct nrm_source nrm_source;

/* A mesh in terms that every format shares. To change a field, point it at an array of your own.
 * A model may also be built from nothing, with a NULL source. */
typedef struct nrm_model {
    nrm_mesh mesh;           /* 32-bit indices and offsets, from 0 */
    const double *positions; /* xyz */
    const double *colors;    /* RGBA from 0 to 1 for each vertex, or NULL; NaN: no colour */
    nrm_attribute uvs;       /* uv, with v pointing up the image */
    nrm_attribute normals;   /* xyz */
    const nrm_run *runs;     /* in the order of their faces; those read start at face 0 */
    size_t run_count;
    /* For each face, or NULL. Such a face is written with its first corner first and the others in
     * reverse, each with all that belongs to it. The other fields keep the order of `mesh`. */
    const bool *reversed;
    unsigned first_number; /* what the file calls its first vertex: 0 or 1 */
    nrm_source *source;
} nrm_model;

/* A model's face f has the corners from nrm_first_corner(f) up to nrm_first_corner(f + 1). */
static inline size_t nrm_first_corner(const nrm_mesh *mesh, size_t face) {
    return mesh->face_offsets ? ((const uint32_t *)mesh->face_offsets)[face]
                              : face * mesh->face_size;
}

/* Which of the attribute's vectors a corner of a model's mesh has, or NRM_NO_INDEX. */
static inline uint32_t nrm_vector_at(const nrm_mesh *mesh, const nrm_attribute *attribute,
                                     size_t corner) {
    if (!attribute->values) {
        return NRM_NO_INDEX;
    }
    return (attribute->indices ? attribute->indices : (const uint32_t *)mesh->indices)[corner];
}

/* ---- Options and errors ---- */

typedef enum nrm_encoding {
    NRM_ENCODING_AUTO = 0, /* the source's if its format is the same, else the format's usual one */
    NRM_ENCODING_ASCII,
    NRM_ENCODING_LITTLE_ENDIAN,
    NRM_ENCODING_BIG_ENDIAN
} nrm_encoding;

/* Zeroed options, or NULL, give the defaults. */
typedef struct nrm_io_options {
    const char *format;    /* "obj" or "ply", in any case; NULL goes by the file */
    nrm_encoding encoding; /* for writing */
    void (*warn)(void *context, const char *message); /* one line, without its newline */
    bool (*cancelled)(void *context); /* asked now and then while writing; true abandons the file */
    void *context;
} nrm_io_options;

typedef enum nrm_io_status {
    NRM_IO_OK = 0,
    NRM_IO_ERROR_ARGUMENT, /* a null pointer, an inconsistent model, an unknown format */
    NRM_IO_ERROR_SYSTEM,   /* the file cannot be opened, read or written; or the write was cancelled
                            */
    NRM_IO_ERROR_CONTENT,  /* the file is malformed, or past a limit */
    NRM_IO_ERROR_MEMORY
} nrm_io_status;

typedef struct nrm_io_error {
    char message[1024]; /* one line: the file, the line or the offset, and the cause */
} nrm_io_error;

/* ---- Calls. `options` and `error` may be NULL. ---- */

/* After an error *model is zeroed. */
NRM_API nrm_io_status nrm_model_read(const char *path, const nrm_io_options *options,
                                     nrm_model *model, nrm_io_error *error);

/* A model that differs from its source only in its normals, its smoothing groups and `reversed`,
 * written in the source's format, keeps everything that the file held. Otherwise one warning names
 * what is left out. Where a format has one normal for each vertex, a vertex whose corners differ
 * gets copies, which follow the last vertex.
 *
 * A regular file is replaced in one step, and after an error is as it was. A path without an
 * extension, such as /dev/stdout, takes the source's format. */
NRM_API nrm_io_status nrm_model_write(const char *path, const nrm_model *model,
                                      const nrm_io_options *options, nrm_io_error *error);

/* Whether `path` and `options` ask for a format and an encoding that can be written. It touches no
 * file, so a mistake can be found before long work. */
NRM_API nrm_io_status nrm_check_target(const char *path, const nrm_io_options *options,
                                       nrm_io_error *error);

/* Frees the source, and zeroes the model. Accepts NULL. */
NRM_API void nrm_model_release(nrm_model *model);

#ifdef __cplusplus
}
#endif

#endif
