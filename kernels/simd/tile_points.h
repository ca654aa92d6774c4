/* A tile's traffic with the caller's arrays: positions in, and normals out. */
#ifndef NORMALIS_KERNELS_SIMD_TILE_POINTS_H
#define NORMALIS_KERNELS_SIMD_TILE_POINTS_H

#include "kernels/simd/finish.h"

/* For the careful path: a view that a program's offsets index. */
static inline nrm_input view_of(const real *points) {
    return (nrm_input){points, points + 1, points + 2, sizeof(real), REAL_FORMAT};
}

/* Copies a tile's positions to its points, LANES at a time. */
typedef struct reader {
    nrm_input view;
    layout layout;
    const uint32_t *vertices;
    const nrm_group *groups;
    size_t count;
    real *points;
} reader;

INLINE reader reader_for(const nrm_job *job, const nrm_tile *tile, real *points) {
    return (reader){.view = job->positions,
                    .layout = layout_of(job->positions),
                    .vertices = tile->positions,
                    .groups = tile->groups,
                    .count = tile->point_groups * NRM_GROUP,
                    .points = points};
}

INLINE void store_tile_points(real *first, const point points[LANES]) {
#if NRM_KERNEL_WIDTH == 512
    UNROLL for (size_t row = 0; row < 4; row++) {
        store(first + row * NRM_GROUP, join_points(points + row));
    }
#else
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        store_point(first + nrm_point_offset(lane), points[lane]);
    }
#endif
}

INLINE void read_exactly(const nrm_input *view, const uint32_t *vertices, real *first) {
    nrm_input copy = *view;
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        store_point(first + nrm_point_offset(lane), read_point(&copy, vertices[lane]));
    }
}

INLINE void read_lanes(const nrm_job *job, const reader *input, size_t place) {
    const uint32_t *vertices = input->vertices + place;
    real *first = input->points + nrm_point_offset(place);
    nrm_input view = input->view;
    point points[LANES];
    nrm_group group = input->groups[place / NRM_GROUP];
    if (input->layout == LAYOUT_ADJACENT) { /* another thread may be writing what follows z */
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            points[lane] = load_xyz((const char *)view.x + vertices[lane] * view.stride);
        }
        store_tile_points(first, points);
    } else if (input->layout == LAYOUT_PACKED && __builtin_expect(!group.has_last, 1)) {
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            points[lane] = load_point((const char *)view.x + vertices[lane] * view.stride);
        }
        store_tile_points(first, points);
    } else if (input->layout != LAYOUT_SOA) {
        read_exactly(&job->positions, vertices, first);
    } else if (group.consecutive) {
        copy_soa_points(&view, vertices[0], first, true);
    } else {
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            store_point(first + nrm_point_offset(lane),
                        read_xyz(&view, vertices[lane] * sizeof(real)));
        }
    }
}

/* The same, for a loop whose tiles are mostly in a row. */
INLINE void read_row(const nrm_job *job, const reader *input, size_t place) {
#if NRM_KERNEL_WIDTH == 512
    if (input->layout == LAYOUT_PACKED && input->groups[place / NRM_GROUP].consecutive) {
        staging staged;
        wide3 xyz =
            load_packed((const char *)input->view.x + input->vertices[place] * input->view.stride);
        stage_points(&staged, xyz, xyz.z);
        UNROLL for (size_t row = 0; row < 4; row++) {
            store(input->points + nrm_point_offset(place) + row * NRM_GROUP, staged.rows[row]);
        }
        return;
    }
#endif
    read_lanes(job, input, place);
}

INLINE void write_owned(const writer *output, const nrm_tile *tile, size_t place, wide3 normals) {
    if (tile->groups[place / NRM_GROUP].consecutive) {
        write_consecutive(output, normals, tile->targets[place]);
    } else {
        write_lanes(output, normals, tile->targets + place, 0, LANES);
    }
}

/* Gives the normals just written to the vertices that share them. */
INLINE void write_copies(const writer *output, const nrm_tile *tile) {
    nrm_output view = output->view;
    bool is_adjacent = output->layout <= LAYOUT_ADJACENT;
    for (const nrm_copy *copy = tile->copies, *end = copy + tile->copy_count; copy < end; copy++) {
        nrm_copy pair = *copy;
        if (is_adjacent) {
            memcpy((char *)view.x + pair.target * view.stride,
                   (const char *)view.x + pair.source * view.stride, 3 * sizeof(real));
        } else {
            nrm_copy_element(&view, pair.source, pair.target);
        }
    }
}

/* The same for a job of sums. */
static inline void copy_sums(char *sums, const nrm_tile *tile) {
    for (size_t i = 0; i < tile->copy_count; i++) {
        store_point(sums + tile->copies[i].target * sizeof(point),
                    load_point(sums + tile->copies[i].source * sizeof(point)));
    }
}

/* Padding repeats the point before it. */
static inline bool is_padding(const nrm_tile *tile, size_t place) {
    return place > 0 && tile->targets[place] == tile->targets[place - 1];
}

#define STEPS (NRM_TILE_POINTS / LANES)

/* How many vertices got the fallback, from the lanes that did in each vector of these places.
 * Padding is written as its original is, which it overwrites, but is not counted. */
static inline size_t count_undefined(const nrm_tile *tile, const uint16_t undefined[STEPS],
                                     nrm_range places) {
    size_t count = 0;
    for (size_t first = places.begin; first < places.end; first += LANES) {
        for (unsigned lanes = undefined[first / LANES]; lanes;) {
            count += !is_padding(tile, first + take_lane(&lanes));
        }
    }
    for (size_t copy = 0, place = 0; count > 0 && copy < tile->copy_count; copy++) {
        while (tile->targets[place] != tile->copies[copy].source) {
            place++;
        }
        if (place - places.begin < nrm_range_size(places)) {
            count += undefined[place / LANES] >> place % LANES & 1;
        }
    }
    return count;
}

#endif
