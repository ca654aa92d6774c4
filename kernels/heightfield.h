/* What a heightfield asks of the kernels. */
#ifndef NORMALIS_KERNELS_HEIGHTFIELD_H
#define NORMALIS_KERNELS_HEIGHTFIELD_H

#include <normalis/terrain.h>

#include "kernels/kernels.h"

/* Along each axis, a sample is in zone 0 before the grid, 1 within it and 2 after it. */
typedef struct nrm_height_zone {
    const char *first;
    size_t row_stride; /* 0 before and after the grid's rows */
} nrm_height_zone;

struct nrm_height_job {
    /* The grid and the ring of samples round it, by row and then by column. Where nothing lies
     * beyond an edge, the ring repeats the edge. A corner's `first` is NULL if only it is missing.
     */
    nrm_height_zone zones[3][3];
    size_t size[2];     /* columns, then rows, as in all these pairs */
    bool is_open[2][2]; /* nothing lies before the grid; nothing lies after it */
    nrm_height_format format;
    /* What makes a slope of the difference across two cells; in Horn's method, of four such. */
    double factors[2];
    bool horn, y_up;

    nrm_output normals;
    size_t row_length;
    size_t origin; /* row * row_length + column, for the output's first element */
    bool is_large; /* the call writes more than a cache holds */
    const double *fallback;
};

static inline size_t nrm_height_size(nrm_height_format format) {
    return format == NRM_HEIGHT_F64   ? 8
           : format == NRM_HEIGHT_F32 ? 4
                                      : 1 + (format != NRM_HEIGHT_U8);
}

static inline int32_t nrm_read_whole_height(const char *first, size_t index,
                                            nrm_height_format format) {
    size_t size = nrm_height_size(format);
    uint32_t bits = nrm_read_piece(first, index * size, size);
    return format == NRM_HEIGHT_I16 ? (int16_t)bits : (int32_t)bits;
}

static inline double nrm_read_height(const char *first, size_t index, nrm_height_format format) {
    if (format > NRM_HEIGHT_F64) {
        return nrm_read_whole_height(first, index, format);
    }
    nrm_format real = format == NRM_HEIGHT_F64 ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
    return nrm_read_number(first, index * nrm_format_size(real), real);
}

/* For a place from -1 to the axis's size. */
static inline size_t nrm_zone_of(const nrm_height_job *job, size_t axis, ptrdiff_t place) {
    return (size_t)(place >= 0) + (place >= (ptrdiff_t)job->size[axis]);
}

static inline bool nrm_is_one_sided(const nrm_height_job *job, size_t axis, size_t place) {
    return (place == 0 && job->is_open[axis][0]) ||
           (place + 1 == job->size[axis] && job->is_open[axis][1]);
}

/* A sample of the grid or of its ring. */
double nrm_height_at(const nrm_height_job *job, ptrdiff_t column, ptrdiff_t row);

/* The careful path, and the reference: in double, and at any steepness. */
nrm_height_function nrm_heightfield_carefully;

#endif
