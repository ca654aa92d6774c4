/* Fetches into the cache what the tiles to come will need, a little at each step of the tile in
 * hand. Their vertices are too scattered for the CPU to foresee. */
#ifndef NORMALIS_KERNELS_SIMD_PREFETCH_H
#define NORMALIS_KERNELS_SIMD_PREFETCH_H

#include "kernels/simd/load.h"

#define LINE ((size_t)64)

typedef struct prefetcher {
    size_t steps; /* that are left */
    const uint32_t *landmark, *landmarks_end;
    size_t landmarks_a_step;
    bool with_normals;
    size_t stream_count;
    nrm_span streams[NRM_SPANS]; /* each with the size of one step */
} prefetcher;

INLINE nrm_span stream_of(nrm_span whole, size_t steps) {
    return (nrm_span){whole.start, (whole.size + steps * LINE - 1) / (steps * LINE) * LINE};
}

/* For what follows the job. */
INLINE prefetcher prefetcher_after(const nrm_job *job, size_t steps) {
    prefetcher ahead = {.steps = steps, .stream_count = NRM_SPANS};
    for (size_t i = 0; i < NRM_SPANS; i++) {
        ahead.streams[i] = stream_of(job->upcoming[i], steps);
    }
    return ahead;
}

/* Where a tile that is in a row lies in a view. The CPU finds the other two arrays of SoA. */
INLINE nrm_span stream_in(nrm_input view, const nrm_tile *tile, size_t steps) {
    size_t first = tile->positions[NRM_GROUP * (tile->owned_groups > 1)];
    return stream_of((nrm_span){(uintptr_t)view.x + first * view.stride,
                                tile->owned_groups * NRM_GROUP * view.stride},
                     steps);
}

/* For the positions and normals of one tile, and the plan of the next, over at most `steps`. */
INLINE prefetcher prefetcher_for(const nrm_job *job, const nrm_tile *tile, const nrm_tile *next,
                                 size_t steps) {
    nrm_span plan = stream_of((nrm_span){(uintptr_t)next->landmarks, next->size}, steps);
    if (tile->in_a_row) {
        return (prefetcher){.steps = steps,
                            .stream_count = NRM_SPANS,
                            .streams = {plan, stream_in(job->positions, tile, steps),
                                        stream_in(nrm_as_input(job->normals), tile, steps)}};
    }
    /* Between the landmarks of a wider view lie lines that they miss. */
    size_t stride =
        job->positions.stride > job->normals.stride ? job->positions.stride : job->normals.stride;
    bool by_landmarks = tile->landmark_count > 0 && stride * NRM_LANDMARK_REACH <= LINE;
    const uint32_t *list = by_landmarks ? tile->landmarks : tile->positions;
    size_t count = by_landmarks ? tile->landmark_count : tile->point_groups * NRM_GROUP;
    return (prefetcher){.steps = steps,
                        .landmark = list,
                        .landmarks_end = list + count,
                        .landmarks_a_step = (count + steps - 1) / steps,
                        /* Stores that share no lines overlap as well without it. */
                        .with_normals = tile->landmark_count > 0,
                        .stream_count = 1,
                        .streams = {plan}};
}

INLINE void prefetch_at(const void *first, size_t offset) {
    __builtin_prefetch((const char *)first + offset);
}

INLINE void prefetch_view(nrm_input view, const uint32_t *landmark, const uint32_t *end) {
    bool soa = !nrm_is_together(view.x, view.y, view.z, view.format);
    for (; landmark < end; landmark++) {
        size_t offset = *landmark * view.stride;
        prefetch_at(view.x, offset);
        if (soa) {
            prefetch_at(view.y, offset);
            prefetch_at(view.z, offset);
        } else { /* the element may lie across two lines */
            prefetch_at(view.x, offset + sizeof(point) - 1);
        }
    }
}

INLINE void prefetch_step(const nrm_job *job, prefetcher *ahead) {
    ahead->steps--;
    for (nrm_span *stream = ahead->streams; stream < ahead->streams + ahead->stream_count;
         stream++) {
        for (size_t offset = 0; offset < stream->size; offset += LINE) {
            prefetch_at((const char *)stream->start, offset);
        }
        stream->start += stream->size;
    }
    if (!ahead->landmark) {
        return;
    }
    size_t left = (size_t)(ahead->landmarks_end - ahead->landmark);
    const uint32_t *end =
        ahead->landmark + (left < ahead->landmarks_a_step ? left : ahead->landmarks_a_step);
    prefetch_view(job->positions, ahead->landmark, end);
    if (ahead->with_normals) {
        prefetch_view(nrm_as_input(job->normals), ahead->landmark, end);
    }
    ahead->landmark = end;
}

#endif
