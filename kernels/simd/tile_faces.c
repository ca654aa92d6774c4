/* The summed vertices of a tile: its faces are added to them one by one. */
#include "kernels/simd/names.h"
#include "kernels/simd/scatter.h"
#include "kernels/simd/tile_points.h"

INLINE void add_batch(const nrm_job *job, const real *points, real *sums, const uint16_t *indices,
                      size_t size, size_t count, bool by_area) {
    nrm_input view = view_of(points);
    for (size_t first = 0; first < count; first += NRM_CHUNK, indices += NRM_CHUNK * size) {
        chunk all = {.positions = &view,
                     .faces = {(uintptr_t)points, sizeof(real), indices, true, size},
                     .targets = indices,
                     .count = count - first < NRM_CHUNK ? count - first : NRM_CHUNK,
                     .sums = (uintptr_t)sums};
        add_chunk(job, all, by_area, false);
    }
}

/* Most tiles have only a few such faces, and then clear only the sums that those name. */
static void clear_sums(const nrm_tile *tile, real *sums) {
    size_t fan_points = tile->fan_groups * NRM_GROUP;
    if (tile->owned_groups - tile->fan_groups > tile->owned_groups / 16) {
        memset(sums, 0, tile->point_groups * NRM_GROUP * sizeof(point));
        return;
    }
    memset(sums + fan_points * NRM_POINT_REALS, 0,
           (tile->owned_groups * NRM_GROUP - fan_points) * sizeof(point));
    const uint16_t *program = tile->faces;
    for (size_t batch = 0; batch < tile->batches; batch++) {
        size_t corners = program[0] * nrm_whole_groups(program[1]);
        for (program += 2; corners > 0; corners--) {
            store_point(sums + *program++, (point){0});
        }
    }
}

static void add_batches(const nrm_job *job, const nrm_tile *tile, const real *points, real *sums) {
    const uint16_t *program = tile->faces;
    bool by_area = job->options->weight == NRM_WEIGHT_AREA;
    clear_sums(tile, sums);
    for (size_t batch = 0; batch < tile->batches; batch++) {
        size_t size = *program++;
        size_t count = *program++;
        if (size == 2) {
            for (const uint16_t *pair = program; pair < program + 2 * count; pair += 2) {
                store_point(sums + pair[0],
                            load_point(sums + pair[0]) + load_point(sums + pair[1]));
            }
        } else if (size == 3 && by_area) { /* those that are degenerate, or back to back */
            add_batch(job, points, sums, program, 3, count, true);
        } else if (size == 4 && !by_area) { /* the commonest: most other faces lie inside rings */
            add_batch(job, points, sums, program, 4, count, false);
        } else {
            add_batch(job, points, sums, program, size, count, by_area);
        }
        program += nrm_whole_groups(count) * size;
    }
}

static size_t finish_summed(const nrm_job *job, const nrm_tile *tile, const real *sums) {
    writer output = writer_for(job);
    uint16_t undefined[STEPS];
    nrm_range places = {tile->fan_groups * NRM_GROUP, tile->owned_groups * NRM_GROUP};
    for (size_t first = places.begin; first < places.end; first += LANES) {
        unsigned doubtful;
        unsigned fallen = 0;
        wide bulk;
        wide3 sum = load_tile_points(sums, first, &bulk);
        if (job->product == NRM_PRODUCT_SUMS) {
            doubtful = write_sums(&output, sum, bulk, tile->targets + first, 0, LANES);
        } else {
            write_owned(&output, tile, first,
                        normalize_sums(job, &output, sum, bulk, &doubtful, &fallen));
        }
        while (doubtful) {
            size_t lane = take_lane(&doubtful);
            fallen |= (unsigned)finish_carefully(job, sums + nrm_point_offset(first + lane),
                                                 tile->targets[first + lane])
                      << lane;
        }
        undefined[first / LANES] = (uint16_t)fallen;
    }
    return count_undefined(tile, undefined, places);
}

/* The padding after the summed vertices has gathered nothing. */
static void pad_sums(const nrm_tile *tile, real *sums) {
    size_t end = tile->owned_groups * NRM_GROUP;
    for (size_t place = end - NRM_GROUP + 1; place < end; place++) {
        if (is_padding(tile, place)) {
            store_point(sums + nrm_point_offset(place),
                        load_point(sums + nrm_point_offset(place - 1)));
        }
    }
}

size_t KERNEL(tile_faces)(const nrm_job *job, const nrm_tile *tile, const void *points,
                          void *sums) {
    add_batches(job, tile, points, sums);
    pad_sums(tile, sums);
    return finish_summed(job, tile, sums);
}
