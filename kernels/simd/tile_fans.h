/* The loop over a tile's fan vertices, which also reads the next tile. */
#ifndef NORMALIS_KERNELS_SIMD_TILE_FANS_H
#define NORMALIS_KERNELS_SIMD_TILE_FANS_H

#include "kernels/simd/fans.h"
#include "kernels/simd/prefetch.h"
#include "kernels/simd/tile_points.h"

typedef enum ring_form { RINGS_PLAIN, RINGS_IN_WINDOWS, RINGS_IN_PLACE, RINGS_SHORT } ring_form;

#define RINGS_OF_AREAS (HAS_WINDOWS ? RINGS_IN_WINDOWS : RINGS_PLAIN)

/* What one pass of the loop over tiles has in hand. */
typedef struct turn {
    const nrm_job *job;
    nrm_tile tile;
    real *points;
    reader next; /* of the tile after it */
    writer output;
    prefetcher *ahead;
} turn;

/* Normalises one vector of sums, and writes the one before. */
typedef struct pipeline {
    facet sum;
    wide3 normals;
    unsigned any_doubtful;
} pipeline;

/* A job of sums has nothing to normalise, and writes them at once. */
INLINE void advance_sums(const turn *now, pipeline *held, size_t place, double factor,
                         uint16_t doubtful[STEPS]) {
    if (place - LANES < now->tile.fan_groups * NRM_GROUP) {
        facet sum = held->sum;
        unsigned lanes =
            lanes_of(is_sound(dot(sum.cross, sum.cross), sum.bulk * splat(SLIVER))) ^ ALL_LANES;
        write_sums(&now->output, scale(sum.cross, splat(factor)), sum.bulk * splat(factor),
                   now->tile.targets + place - LANES, 0, LANES);
        doubtful[place / LANES - 1] = (uint16_t)lanes;
        held->any_doubtful |= lanes;
    }
}

INLINE void advance(const turn *now, pipeline *held, size_t place, double raw_factor,
                    uint16_t doubtful[STEPS], bool keeps_sums) {
    if (keeps_sums) {
        advance_sums(now, held, place, raw_factor, doubtful);
        return;
    }
    size_t count = now->tile.fan_groups * NRM_GROUP;
    if (place - 2 * LANES < count) {
        write_owned(&now->output, &now->tile, place - 2 * LANES, held->normals);
    }
    if (place - LANES < count) {
        unsigned lanes;
        held->normals = normalize(&now->output, held->sum.cross, held->sum.bulk * splat(SLIVER),
                                  raw_factor, &lanes);
        doubtful[place / LANES - 1] = (uint16_t)lanes;
        held->any_doubtful |= lanes;
    }
}

/* Some lines of one of the plan's lists, a few groups on, which the CPU brings too late from the
 * outer caches. */
INLINE void prefetch_list(const void *list, size_t lines) {
    UNROLL for (size_t line = 8; line < 8 + lines; line++) {
        __builtin_prefetch((const void *)((uintptr_t)list + line * LINE));
    }
}

INLINE void read_ahead(const turn *now, size_t place, ring_form form) {
    if (now->ahead->steps > 0) {
        prefetch_step(now->job, now->ahead);
    }
    if (place < now->next.count) {
        if (form == RINGS_SHORT) {
            read_row(now->job, &now->next, place);
        } else {
            read_lanes(now->job, &now->next, place);
        }
    }
}

INLINE rings load_rings(const turn *now, const uint16_t *program, const uint32_t **sources,
                        size_t place, ring_form form) {
    nrm_group group = now->tile.groups[place / NRM_GROUP];
#if HAS_WINDOWS
    if (form == RINGS_IN_PLACE) {
        const uint32_t *offsets = *sources;
        *sources += NRM_GROUP + group.extras;
        prefetch_list(program, 3);
        prefetch_list(offsets, 3);
        return rings_in_place(now->next.view.x, offsets, program, group);
    }
#endif
    (void)sources;
    if (form == RINGS_IN_WINDOWS) {
        prefetch_list(program, 3);
        prefetch_list((const void *)((uintptr_t)now->next.vertices + place * sizeof(uint32_t)), 1);
    }
    return rings_at(now->points, program, group, place, form == RINGS_IN_WINDOWS);
}

/* The fan vertices of a tile, while the next tile's positions are read. Each step reads, writes,
 * normalises and sums a different vector of vertices, so that none of the four waits for another.
 * Returns whether any lane is doubtful. */
INLINE bool run_fans(turn now, uint16_t doubtful[STEPS], nrm_weight weight, ring_form form,
                     bool keeps_sums) {
    bool windowed = form == RINGS_IN_WINDOWS || form == RINGS_IN_PLACE;
    bool by_area = weight == NRM_WEIGHT_AREA;
    double raw_factor = by_area ? nrm_area_factor(now.job->options, now.tile.face_size) : 1;
    const uint16_t *program = now.tile.rings;
    size_t count = now.tile.fan_groups * NRM_GROUP;
    size_t end = count + 2 * LANES > now.next.count ? count + 2 * LANES : now.next.count;
    const uint32_t *sources = now.tile.sources;
    pipeline held = {0};
    for (size_t place = 0; place < count; place += LANES) {
        read_ahead(&now, place, form);
        nrm_group group = now.tile.groups[place / NRM_GROUP];
        /* The writes and the roots come between the loads and their use. */
        rings fan = load_rings(&now, program, &sources, place, form);
        first_triangles start =
            form == RINGS_SHORT ? start_triangles(&fan, group.is_open) : (first_triangles){0};
        advance(&now, &held, place, raw_factor, doubtful, keeps_sums);
        held.sum = form == RINGS_SHORT ? sum_triangles(NULL, true, &fan, start, NULL)
                   : by_area           ? sum_areas(&fan, keeps_sums)
                                       : sum_corners(&fan, weight);
        program += (place + LANES) % NRM_GROUP ? 0 : nrm_program_length(group, windowed);
    }
    for (size_t place = count; place < end; place += LANES) {
        read_ahead(&now, place, form);
        advance(&now, &held, place, raw_factor, doubtful, keeps_sums);
    }
    return held.any_doubtful != 0;
}

#endif
