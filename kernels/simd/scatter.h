/* Adds faces to the sums of their corners, for nrm_normals and for a tile's summed vertices. */
#ifndef NORMALIS_KERNELS_SIMD_SCATTER_H
#define NORMALIS_KERNELS_SIMD_SCATTER_H

#include "kernels/simd/chunk.h"
#include "kernels/simd/faces.h"

INLINE void add_to_sum(const chunk *all, size_t index, point term) {
    char *sum = sum_of(all, index);
    store_point(sum, load_point(sum) + term);
}

INLINE void add_term(const block *faces, bool by_area, const terms *added, const chunk *all,
                     size_t lane, point term) {
    _Pragma("GCC unroll 4") for (size_t corner = 0; corner < faces->face_size; corner++) {
        add_to_sum(all, corner_index(faces, lane, corner),
                   by_area ? term : term * added->factors[corner][lane]);
    }
}

INLINE void add_terms(const block *faces, bool by_area, const terms *added, const chunk *all) {
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        add_term(faces, by_area, added, all, lane, lane_point(&added->points, lane));
    }
}

INLINE void add_last_terms(const block *faces, bool by_area, const terms *added, const chunk *all,
                           size_t count) {
    staging points = added->points;
    _Pragma("GCC unroll 1") for (size_t lane = LANES - count; lane < LANES; lane++) {
        add_term(faces, by_area, added, all, lane, load_point(staged_point(&points, lane)));
    }
}

/* `targets` are the face's corners again, as sums. */
static __attribute__((noinline, unused)) void
add_carefully(const nrm_job *job, const nrm_input *positions, nrm_corners corners,
              nrm_corners targets, bool narrow, bool is_paged, uintptr_t sums) {
    chunk all = {.faces.narrow = narrow, .sums = sums, .is_paged = is_paged};
    nrm_face face = nrm_careful_face(job, positions, corners);
    for (size_t corner = 0; corner < corners.count; corner++) {
        nrm_sum sum = {0};
        nrm_careful_add(job, &face, corner, &sum);
        point term = {(real)sum.vector.x, (real)sum.vector.y, (real)sum.vector.z, (real)sum.bulk};
        add_to_sum(&all, nrm_corner_vertex(&targets, corner), term);
    }
}

INLINE void add_doubtful(const nrm_job *job, const chunk *all, const uint16_t doubtful[]) {
    bool narrow = all->faces.narrow;
    nrm_corners corners = {.count = all->faces.face_size,
                           .type = narrow ? NRM_INDEX_U16 : NRM_INDEX_U32};
    nrm_corners targets = corners;
    for (size_t first = 0; first < all->count; first += LANES) {
        for (unsigned lanes = *doubtful++ & first_lanes(all->count - first); lanes;) {
            size_t face = first + take_lane(&lanes);
            corners.indices = corners_from(all, all->faces.indices, face);
            targets.indices = corners_from(all, all->targets, face);
            add_carefully(job, all->positions, corners, targets, narrow, all->is_paged, all->sums);
        }
    }
}

/* Each step gathers the next faces between computing these and adding them, so that the additions
 * do not wait for the arithmetic. A last part of a vector is gathered with the faces before it, and
 * added without them. Doubtful faces come last, in one order at any width. */
INLINE void add_chunk(const nrm_job *job, chunk all, bool by_area, bool areas_alone) {
    size_t size = all.faces.face_size;
    real area_factor = (real)nrm_area_factor(job->options, size);
    block targets = all.faces;
    uint16_t doubtful[NRM_CHUNK / LANES];
    unsigned any = 0;
    size_t last = all.count > LANES ? all.count - LANES : 0;
    wide3 corners[NRM_WIDE_FACE_LIMIT];
    gather_from(&all, 0, corners);
    for (size_t first = 0; first < all.count; first += LANES) {
        if (all.ahead && all.ahead->steps > 0) {
            prefetch_step(job, all.ahead);
        }
        terms added;
        unsigned lanes =
            areas_alone ? compute_areas(corners, size, area_factor, &added)
                        : compute_terms(job->options, by_area, corners, size, area_factor, &added);
        if (__builtin_expect(first > last, 0)) {
            any |= doubtful[first / LANES] = (uint16_t)(lanes >> (first - last));
            targets.indices = corners_from(&all, all.targets, last);
            add_last_terms(&targets, by_area, &added, &all, all.count - first);
            break;
        }
        any |= doubtful[first / LANES] = (uint16_t)lanes;
        if (first < last) {
            gather_from(&all, first + LANES < last ? first + LANES : last, corners);
        }
        targets.indices = corners_from(&all, all.targets, first);
        add_terms(&targets, by_area, &added, &all);
    }
    if (any) {
        add_doubtful(job, &all, doubtful);
    }
}

#endif
