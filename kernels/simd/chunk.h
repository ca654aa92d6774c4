/* Cuts a run of the caller's faces into chunks, in each of which one way of loading serves. */
#ifndef NORMALIS_KERNELS_SIMD_CHUNK_H
#define NORMALIS_KERNELS_SIMD_CHUNK_H

#include "kernels/simd/prefetch.h"

/* Gathers LANES faces from any view, reading nothing but the positions. */
static __attribute__((noinline, unused)) void
gather_exactly(const nrm_input *view, const uint32_t *indices, size_t face_size, wide3 corners[]) {
    bool is_adjacent =
        view->format == REAL_FORMAT && nrm_is_adjacent(view->x, view->y, view->z, sizeof(real));
    for (size_t corner = 0; corner < face_size; corner++) {
        if (is_adjacent) {
            block faces = {(uintptr_t)view->x, view->stride, indices, false, face_size};
            corners[corner] = gather_points(&faces, corner, true);
            continue;
        }
        point points[LANES];
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            points[lane] = read_point(view, indices[lane * face_size + corner]);
        }
        corners[corner] = xyz_of(points);
    }
}

/* Makes LANES faces of fewer, by adding faces that have one vertex at every corner. Each takes its
 * vertex from a different place, so that their additions of zero do not wait for each other. */
static inline const uint32_t *pad_faces(const uint32_t *indices, size_t face_size, size_t count,
                                        uint32_t *padded) {
    memcpy(padded, indices, count * face_size * sizeof *indices);
    for (size_t face = count; face < LANES; face++) {
        for (size_t corner = 0; corner < face_size; corner++) {
            padded[face * face_size + corner] = padded[face - count];
        }
    }
    return padded;
}

/* A cache line holds more than so many f32 positions. */
#define SAMPLED_CORNERS PER_PRECISION(4, 2)

INLINE void prefetch_sample(const block *faces, nrm_array also) {
    const uint32_t *indices = (const uint32_t *)faces->indices + NRM_LOOK_AHEAD * faces->face_size;
    _Pragma("GCC unroll 4") for (size_t i = 0; i < LANES * faces->face_size; i += SAMPLED_CORNERS) {
        __builtin_prefetch((const void *)(faces->points + indices[i] * faces->stride));
        __builtin_prefetch((const void *)(also.start + indices[i] * also.stride), 0, 2);
    }
}

/* Up to NRM_CHUNK faces of one size, padded to whole vectors with faces that have no area. */
typedef struct chunk {
    const nrm_input *positions;
    block faces;         /* their corners as positions, and the points that hold those */
    const void *targets; /* the same corners as sums */
    size_t count;
    uintptr_t sums;
    bool exact; /* there are no points that can be loaded */
    bool looks_ahead;
    const nrm_array *streams; /* the run's `also`, if it streams */
    prefetcher *ahead;        /* optional: for what follows the job */
    bool masked;              /* its points are loaded with masks */
    bool is_paged;            /* as in nrm_buffer */
} chunk;

/* Where the sum of a vertex, or of a tile's point, lies. */
INLINE char *sum_of(const chunk *all, size_t index) {
    uintptr_t sums = all->is_paged ? nrm_page_of(all->sums, index) : all->sums;
    return (char *)(sums + index * (all->faces.narrow ? sizeof(real) : sizeof(point)));
}

/* Prefetches for the faces that follow the LANES at `indices`: their indices, and with
 * `looks_ahead` their points, and their sums if there are any. */
INLINE void prefetch_faces(const chunk *all, const uint32_t *indices) {
    const block *faces = &all->faces;
    size_t count = LANES * faces->face_size;
    for (size_t i = 0; i < count; i += 16) {
        __builtin_prefetch((const void *)((uintptr_t)(indices + i) +
                                          NRM_CHUNK * NRM_WIDE_FACE_LIMIT * sizeof *indices));
    }
    if (all->looks_ahead) {
        indices += NRM_LOOK_AHEAD * faces->face_size;
        _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++) {
            uintptr_t position = faces->points + indices[i] * faces->stride;
            __builtin_prefetch((const void *)position);
            __builtin_prefetch((const void *)(position + sizeof(point) - 1));
            if (all->sums) {
                __builtin_prefetch(sum_of(all, indices[i]));
            }
        }
    }
}

INLINE const void *corners_from(const chunk *all, const void *indices, size_t face) {
    size_t index_size = all->faces.narrow ? sizeof(uint16_t) : sizeof(uint32_t);
    return (const char *)indices + face * all->faces.face_size * index_size;
}

INLINE void gather_from(const chunk *all, size_t first, wide3 corners[]) {
    block faces = all->faces;
    faces.indices = corners_from(all, faces.indices, first);
    if (all->exact) {
        gather_exactly(all->positions, faces.indices, faces.face_size, corners);
        return;
    }
    if (all->masked) {
        UNROLL for (size_t corner = 0; corner < faces.face_size; corner++) {
            corners[corner] = gather_points(&faces, corner, true);
        }
        return;
    }
    if (!faces.narrow) {
        prefetch_faces(all, faces.indices);
    }
    if (all->streams) {
        prefetch_sample(&faces, *all->streams);
    }
    gather_corners(&faces, corners);
}

/* The same chunk, with what a loop knows of it as constants. */
INLINE chunk known_chunk(const chunk *given, size_t face_size, bool exact) {
    block faces = {given->faces.points, given->faces.stride, given->faces.indices, false,
                   face_size};
    return (chunk){
        given->positions,   faces,          given->targets, given->count, given->sums, exact,
        given->looks_ahead, given->streams, given->ahead,   false,        false};
}

typedef struct chunker {
    const nrm_run *run;
    bool has_points;
    /* Loading a point reads one real too many, which the mesh's last position may not have. */
    bool minds_last;
    uint32_t last;
    bool masks_all; /* masked loads cost its loop less than a search for the last position */
    bool is_ragged; /* a chunk of a vector or more may end in part of one, without padding */
    size_t first;   /* the chunk's place in the run */
    chunk now;
    uint32_t padded[2][LANES * NRM_WIDE_FACE_LIMIT];
} chunker;

/* `buffer` is NULL for faces that add to no sums. */
INLINE void start_chunks(chunker *cut, const nrm_job *job, const nrm_run *run,
                         const nrm_buffer *buffer) {
    bool copied = buffer && buffer->has_points;
    cut->run = run;
    cut->has_points = copied || nrm_positions_are_points(job);
    cut->minds_last = !copied && !run->lacks_last_vertex;
    cut->last = (uint32_t)job->position_count - 1;
    cut->masks_all = false;
    cut->is_ragged = false;
    cut->first = 0;
    cut->now = (chunk){.positions = &job->positions,
                       .faces = {.points = copied ? buffer->points : (uintptr_t)job->positions.x,
                                 .stride = copied ? sizeof(point) : job->positions.stride,
                                 .face_size = run->face_size},
                       .sums = buffer ? buffer->sums : 0,
                       .looks_ahead = run->looks_ahead,
                       .streams = run->streams ? &run->also : NULL};
}

/* Ends the chunk before any face that names the last position, or makes it one exact vector. With
 * masks, exact loads are quick enough for all of it. */
INLINE void mind_last(chunker *cut) {
    chunk *now = &cut->now;
    size_t size = now->faces.face_size;
    size_t padded_count = now->count < LANES ? LANES : now->count;
    now->exact = cut->masks_all || holds_index(now->faces.indices, padded_count * size, cut->last);
    if (HAS_MASKED_POINTS || !now->exact) {
        return;
    }
    size_t safe = 0;
    while (!holds_index(corners_from(now, now->faces.indices, safe), LANES * size, cut->last)) {
        safe += LANES;
    }
    now->exact = safe == 0;
    now->count = safe > 0 ? safe : now->count < LANES ? now->count : LANES;
}

INLINE bool next_chunk(chunker *cut) {
    const nrm_run *run = cut->run;
    chunk *now = &cut->now;
    cut->first += now->count;
    size_t left = run->face_count - cut->first;
    if (left == 0) {
        return false;
    }
    now->count = left < LANES ? left : left < NRM_CHUNK ? left / LANES * LANES : NRM_CHUNK;
    if (cut->is_ragged && (HAS_MASKED_POINTS || !cut->minds_last) && left <= NRM_CHUNK) {
        now->count = left;
    }
    now->faces.indices = corners_from(now, run->corners.indices, cut->first);
    now->targets = corners_from(now, run->sums.indices, cut->first);
    if (left < LANES) {
        bool same = now->targets == now->faces.indices;
        now->faces.indices = pad_faces(now->faces.indices, run->face_size, left, cut->padded[0]);
        now->targets = same ? now->faces.indices
                            : pad_faces(now->targets, run->face_size, left, cut->padded[1]);
        now->looks_ahead = false;
        now->streams = NULL;
    }
    now->exact = !cut->has_points;
    if (cut->has_points && cut->minds_last) {
        mind_last(cut);
    }
    return true;
}

#endif
