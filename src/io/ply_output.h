/* What the two PLY writers share: values, declarations, and vertices with one normal each. */
#ifndef NORMALIS_IO_PLY_OUTPUT_H
#define NORMALIS_IO_PLY_OUTPUT_H

#include "copies.h"
#include "ply_binary.h"

typedef struct ply_writer {
    writer *out;
    const nrm_model *model;
    bool mid_record;
    vertex_copies vertices;
    ply_type normal_type;
} ply_writer;

static inline bool is_ascii(const ply_writer *ply) {
    return ply->out->encoding == NRM_ENCODING_ASCII;
}

static inline void separate(ply_writer *ply) {
    if (ply->mid_record) {
        put_text(ply->out, " ");
    }
    ply->mid_record = true;
}

static inline void end_record(ply_writer *ply) {
    if (ply->mid_record) {
        put_newline(ply->out);
    }
    ply->mid_record = false;
}

static inline ply_type index_type_of(const ply_writer *ply) {
    return ply->vertices.count > INT32_MAX ? PLY_UINT : PLY_INT;
}

/* The caller frees its `vertices`. */
ply_writer nrm_ply_begin(writer *out, const nrm_model *model);

/* Declares a property for each word of `names`. */
void nrm_ply_declare(writer *out, const char *kind, ply_type type, const char *names);
void nrm_ply_declare_normals(ply_writer *ply);

void nrm_ply_print_normal(ply_writer *ply, const double *normal);
void nrm_ply_print_value(ply_writer *ply, double value, ply_type type);

/* Up to a vector's worth. */
static inline void nrm_ply_put_values(ply_writer *ply, const double *values, size_t count,
                                      ply_type type) {
    writer *out = ply->out;
    const nrm_encoding encoding = out->encoding;
    if (encoding == NRM_ENCODING_ASCII) {
        for (size_t i = 0; i < count; i++) {
            nrm_ply_print_value(ply, values[i], type);
        }
        return;
    }
    const size_t size = nrm_ply_types[type].size;
    char *bytes = room_for(out, count * sizeof *values);
    out->used += count * size;
    for (size_t i = 0; i < count; i++) {
        encode_value(bytes + i * size, values[i], type, encoding);
    }
}

static inline void nrm_ply_put_value(ply_writer *ply, double value, ply_type type) {
    nrm_ply_put_values(ply, &value, 1, type);
}

static inline void nrm_ply_put_normal(ply_writer *ply, size_t vertex) {
    const double *normal = nrm_vector_of(&ply->vertices, vertex);
    if (normal && ply->normal_type == PLY_FLOAT) {
        nrm_ply_put_values(ply, normal, 3, PLY_FLOAT);
    } else if (normal && is_ascii(ply)) {
        nrm_ply_print_normal(ply, normal);
    } else if (normal) {
        nrm_ply_put_values(ply, normal, 3, PLY_DOUBLE);
    }
}

#endif
