/* Copies a heightfield's rows into a small ring, as reals and with a sample more at each end, so
 * that one loop serves every format and every kind of edge. */
#ifndef NORMALIS_KERNELS_SIMD_HEIGHT_ROWS_H
#define NORMALIS_KERNELS_SIMD_HEIGHT_ROWS_H

#include "kernels/heightfield.h"
#include "kernels/wide/wide.h"

/* A strip is at most this wide, so that its rows stay in the first cache. */
#define STRIP ((size_t)1088)

/* Room for four rows of such a strip, or for more of a narrower one. */
#define RING (4 * (LANES + STRIP + LANES))

/* What the loops are specialised for. */
typedef struct form {
    bool horn, y_up;
    bool large; /* the normals will not stay in the cache */
} form;

typedef struct strip {
    const nrm_height_job *job;
    nrm_range columns;
    form form;
    bool gapless;            /* the output is, and the strip is wide enough for its loops */
    size_t pitch, ring_rows; /* the second is a power of two */
    /* For each column: 2 where its difference spans one cell rather than two, else 1. */
    _Alignas(wide) real stretches[STRIP + LANES];
    real ring[LANES + RING]; /* after each row: LANES to spare, and the sample before the next */
} strip;

INLINE real *row_of(strip *now, ptrdiff_t row) {
    return now->ring + ((size_t)row & (now->ring_rows - 1)) * now->pitch + LANES;
}

INLINE real height_in(const char *row, size_t column, nrm_height_format format) {
    return format <= NRM_HEIGHT_F64 ? (real)nrm_read_height(row, column, format)
                                    : (real)nrm_read_whole_height(row, column, format);
}

#define LANES_OF(type) type __attribute__((vector_size(LANES * sizeof(type))))

/* Integers widen a step at a time, since gcc would otherwise take them one by one. */
INLINE wide load_heights(const char *from, nrm_height_format format) {
    if (format == NRM_HEIGHT_F64) {
        return load(from);
    }
    if (format == NRM_HEIGHT_F32) {
        LANES_OF(float) floats;
        memcpy(&floats, from, sizeof floats);
        return (wide) __builtin_convertvector(floats, LANES_OF(real));
    }
    LANES_OF(uint16_t) halves;
    if (format == NRM_HEIGHT_U8) {
        LANES_OF(uint8_t) bytes;
        memcpy(&bytes, from, sizeof bytes);
        halves = __builtin_convertvector(bytes, LANES_OF(uint16_t));
    } else {
        memcpy(&halves, from, sizeof halves);
    }
    LANES_OF(int32_t) whole;
    UNROLL for (size_t i = 0; i < LANES; i++) {
        whole[i] = format == NRM_HEIGHT_I16 ? (int16_t)halves[i] : halves[i];
    }
    return (wide) __builtin_convertvector(whole, LANES_OF(real));
}

/* The last lanes may overlap those before. */
INLINE void copy_heights(real *to, const char *from, size_t count, nrm_height_format format) {
    if (count < LANES) {
        for (size_t i = 0; i < count; i++) {
            to[i] = height_in(from, i, format);
        }
        return;
    }
    size_t size = nrm_height_size(format);
    size_t last = count - LANES;
    for (size_t i = 0; i < last; i += LANES) {
        store(to + i, load_heights(from + i * size, format));
    }
    store(to + last, load_heights(from + last * size, format));
}

/* The zone of one column of a row of zones, moved to that column. */
INLINE nrm_height_zone column_of(const nrm_height_job *job, size_t down, ptrdiff_t column) {
    size_t across = nrm_zone_of(job, 0, column);
    nrm_height_zone zone = job->zones[down][across];
    if (across == 1) {
        zone.first += (size_t)column * nrm_height_size(job->format);
    }
    return zone;
}

INLINE real height_beside(const nrm_height_job *job, nrm_height_zone zone, ptrdiff_t column,
                          ptrdiff_t row, nrm_height_format format) {
    return zone.first ? height_in(zone.first + (size_t)row * zone.row_stride, 0, format)
                      : (real)nrm_height_at(job, column, row);
}

INLINE void copy_rows_as(strip *now, ptrdiff_t row, ptrdiff_t end, nrm_height_format format) {
    const nrm_height_job *job = now->job;
    ptrdiff_t first = (ptrdiff_t)now->columns.begin;
    size_t width = nrm_range_size(now->columns);
    while (row < end) {
        size_t down = nrm_zone_of(job, 1, row);
        ptrdiff_t zone_end = down == 1 ? (ptrdiff_t)job->size[1] : row + 1;
        nrm_height_zone left = column_of(job, down, first - 1);
        nrm_height_zone own = column_of(job, down, first);
        nrm_height_zone right = column_of(job, down, first + (ptrdiff_t)width);
        for (; row < end && row < zone_end; row++) {
            real *to = row_of(now, row);
            /* Lanes past the end are computed, and must hold nothing that raises an exception. */
            store(to + width, splat(0));
            copy_heights(to, own.first + (size_t)row * own.row_stride, width, format);
            to[-1] = height_beside(job, left, first - 1, row, format);
            to[width] = height_beside(job, right, first + (ptrdiff_t)width, row, format);
        }
    }
}

static __attribute__((noinline)) void copy_rows(strip *now, ptrdiff_t row, ptrdiff_t end) {
    switch (now->job->format) {
    case NRM_HEIGHT_F32:
        copy_rows_as(now, row, end, NRM_HEIGHT_F32);
        break;
    case NRM_HEIGHT_U8:
        copy_rows_as(now, row, end, NRM_HEIGHT_U8);
        break;
    case NRM_HEIGHT_U16:
        copy_rows_as(now, row, end, NRM_HEIGHT_U16);
        break;
    case NRM_HEIGHT_I16:
        copy_rows_as(now, row, end, NRM_HEIGHT_I16);
        break;
    default:
        copy_rows_as(now, row, end, PER_PRECISION(NRM_HEIGHT_F32, NRM_HEIGHT_F64));
    }
}

#endif
