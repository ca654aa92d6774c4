/* Adds up the threads' buffers, a chunk of vertices at a time. */
#ifndef NORMALIS_KERNELS_SIMD_TOTALS_H
#define NORMALIS_KERNELS_SIMD_TOTALS_H

#include "kernels/simd/load.h"

#define CHUNK ((size_t)128)

/* The caller's own sums can be a buffer, so they have no alignment. */
static inline const char *sums_at(const nrm_buffer *buffer, size_t vertex) {
    return (const char *)(buffer->sums + vertex * sizeof(point));
}

static inline nrm_range overlap(nrm_range a, nrm_range b) {
    return (nrm_range){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

/* The sums of a chunk of vertices, padded to whole vectors: in place if one buffer has them all. */
static inline const void *chunk_sums(const nrm_buffer *buffers, size_t buffer_count,
                                     nrm_range chunk, real *restrict scratch) {
    size_t count = chunk.end - chunk.begin;
    size_t contributions = 0;
    const nrm_buffer *whole = NULL;
    for (const nrm_buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        nrm_range shared = overlap(buffer->vertices, chunk);
        contributions += shared.begin < shared.end;
        whole = shared.begin + count == shared.end ? buffer : whole;
    }
    size_t padded = (count + LANES - 1) / LANES * LANES;
    if (whole && contributions == 1 && chunk.begin + padded <= whole->vertices.end) {
        return sums_at(whole, chunk.begin);
    }
    memset(scratch, 0, padded * sizeof(point));
    if (whole && contributions == 1) { /* adding it to zero would lose the sign of a zero */
        return memcpy(scratch, sums_at(whole, chunk.begin), count * sizeof(point));
    }
    for (const nrm_buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        nrm_range shared = overlap(buffer->vertices, chunk);
        if (shared.begin < shared.end) {
            const char *sums = sums_at(buffer, shared.begin);
            real *total = scratch + NRM_POINT_REALS * (shared.begin - chunk.begin);
            for (size_t i = 0; i < NRM_POINT_REALS * (shared.end - shared.begin); i++) {
                total[i] += load_real(sums, i * sizeof(real));
            }
        }
    }
    return scratch;
}

/* The same where vertices share sums, each being kept at the first vertex of its group. */
static inline const void *group_sums(const nrm_buffer *buffers, size_t buffer_count,
                                     const uint32_t *groups, nrm_range chunk,
                                     real *restrict scratch) {
    memset(scratch, 0, CHUNK * sizeof(point));
    for (const nrm_buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        real *total = scratch;
        for (size_t vertex = chunk.begin; vertex < chunk.end; vertex++, total += NRM_POINT_REALS) {
            if (groups[vertex] - buffer->vertices.begin < nrm_range_size(buffer->vertices)) {
                store_point(total, load_point(total) + load_point(sums_at(buffer, groups[vertex])));
            }
        }
    }
    return scratch;
}

/* The last of several buffers, if it has all the chunk's sums and their padding. Adding it in the
 * loop that normalises lets its lines come from the other core meanwhile. */
INLINE const char *last_sums(const nrm_buffer *buffers, size_t buffer_count, nrm_range chunk) {
    const nrm_buffer *last = &buffers[buffer_count - 1];
    return buffer_count > 1 && buffers->vertices.end > chunk.begin &&
                   last->vertices.begin <= chunk.begin && chunk.begin + CHUNK <= last->vertices.end
               ? sums_at(last, chunk.begin)
               : NULL;
}

typedef struct chunk_totals {
    const char *rest;
    const char *last; /* optional, and still to be added */
} chunk_totals;

INLINE chunk_totals find_totals(const nrm_buffer *buffers, size_t buffer_count,
                                const uint32_t *groups, nrm_range chunk, real *scratch) {
    if (groups) {
        return (chunk_totals){group_sums(buffers, buffer_count, groups, chunk, scratch), NULL};
    }
    const char *last = last_sums(buffers, buffer_count, chunk);
    return (chunk_totals){chunk_sums(buffers, buffer_count - !!last, chunk, scratch), last};
}

/* LANES totals in a row, from `place` in the chunk. Asks for those of the next chunk too. */
INLINE staging load_totals(chunk_totals totals, size_t place) {
    staging sums;
    UNROLL for (size_t row = 0; row < 4; row++) {
        size_t offset = place * sizeof(point) + row * sizeof(wide);
        size_t next = offset + CHUNK * sizeof(point);
        sums.rows[row] = load(totals.rest + offset);
        __builtin_prefetch((const char *)((uintptr_t)totals.rest + next));
        if (totals.last) {
            sums.rows[row] += load(totals.last + offset);
            __builtin_prefetch((const char *)((uintptr_t)totals.last + next));
        }
    }
    return sums;
}

#endif
