/* A plan's update: the normals of the vertices that some tiles own. See kernels/tile.h. */
#include "kernels/simd/fans.h"
#include "kernels/simd/names.h"
#include "kernels/simd/prefetch.h"
#include "kernels/simd/tile_points.h"

typedef enum ring_form { RINGS_PLAIN, RINGS_IN_WINDOWS, RINGS_SHORT } ring_form;

#define RINGS_OF_AREAS (HAS_WINDOWS ? RINGS_IN_WINDOWS : RINGS_PLAIN)

/* What one pass of the loop over tiles has in hand. */
typedef struct turn {
    const nrm_job *job;
    nrm_tile tile;
    const real *points;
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

/* The plan's lists for a few groups on, which the CPU brings too late from the outer caches. */
INLINE void prefetch_lists(const uint16_t *program, const uint32_t *vertices, size_t place) {
    UNROLL for (size_t line = 8; line < 11; line++) {
        __builtin_prefetch((const void *)((uintptr_t)program + line * LINE));
    }
    __builtin_prefetch((const void *)((uintptr_t)vertices + place * sizeof *vertices + 4 * LINE));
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

/* The fan vertices of a tile, while the next tile's positions are read. Each step reads, writes,
 * normalises and sums a different vector of vertices, so that none of the four waits for another.
 * Returns whether any lane is doubtful. */
INLINE bool run_fans(turn now, uint16_t doubtful[STEPS], nrm_weight weight, ring_form form,
                     bool keeps_sums) {
    bool windowed = form == RINGS_IN_WINDOWS;
    bool by_area = weight == NRM_WEIGHT_AREA;
    double raw_factor = by_area ? nrm_area_factor(now.job->options, now.tile.face_size) : 1;
    const uint16_t *program = now.tile.rings;
    size_t count = now.tile.fan_groups * NRM_GROUP;
    size_t end = count + 2 * LANES > now.next.count ? count + 2 * LANES : now.next.count;
    pipeline held = {0};
    for (size_t place = 0; place < count; place += LANES) {
        read_ahead(&now, place, form);
        nrm_group group = now.tile.groups[place / NRM_GROUP];
        if (windowed) {
            prefetch_lists(program, now.next.vertices, place);
        }
        rings fan = rings_at(now.points, program, group, place, windowed);
        advance(&now, &held, place, raw_factor, doubtful, keeps_sums);
        held.sum = form == RINGS_SHORT ? sum_triangles(NULL, true, &fan, group.is_open, NULL)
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

/* Each loop is a function of its own, so that each has all the registers. */
typedef bool fan_loop(const turn *now, uint16_t doubtful[STEPS]);

#define FAN_LOOP(name, weight, form, keeps_sums)                                                   \
    static __attribute__((noinline)) bool name(const turn *now, uint16_t doubtful[STEPS]) {        \
        return run_fans(*now, doubtful, weight, form, keeps_sums);                                 \
    }

FAN_LOOP(fans_by_area, NRM_WEIGHT_AREA, RINGS_OF_AREAS, false)
FAN_LOOP(fans_by_count, NRM_WEIGHT_UNIFORM, RINGS_PLAIN, false)
FAN_LOOP(fans_by_max, NRM_WEIGHT_MAX, RINGS_PLAIN, false)
FAN_LOOP(fans_by_angle,
         now->job->options->weight == NRM_WEIGHT_ANGLE ? NRM_WEIGHT_ANGLE : NRM_WEIGHT_AREA_ANGLE,
         RINGS_PLAIN, false)
FAN_LOOP(sums_by_area, NRM_WEIGHT_AREA, RINGS_OF_AREAS, true)
FAN_LOOP(any_sums, now->job->options->weight, RINGS_PLAIN, true)
FAN_LOOP(short_fans, NRM_WEIGHT_AREA, RINGS_SHORT, false)
#if HAS_WINDOWS
FAN_LOOP(fans_without_windows, NRM_WEIGHT_AREA, RINGS_PLAIN, false)
#endif

/* The commonest call, with its layouts as constants. */
static bool packed_fans_by_area(const turn *given, uint16_t doubtful[STEPS]) {
    turn now = *given;
    now.next.layout = LAYOUT_PACKED;
    now.output.layout = LAYOUT_PACKED;
    now.next.view.stride = now.output.view.stride = 3 * sizeof(real);
    now.output.unnormalized = false;
    now.output.sign = 1;
    return run_fans(now, doubtful, NRM_WEIGHT_AREA, RINGS_OF_AREAS, false);
}

static fan_loop *loop_for(const turn *now) {
    nrm_weight weight = now->job->options->weight;
    if (now->job->product == NRM_PRODUCT_SUMS) {
        return weight == NRM_WEIGHT_AREA && (!HAS_WINDOWS || now->tile.windowed) ? sums_by_area
                                                                                 : any_sums;
    }
    if (now->tile.has_short_rings) {
        return short_fans;
    }
#if HAS_WINDOWS
    if (!now->tile.windowed && weight == NRM_WEIGHT_AREA) {
        return fans_without_windows;
    }
#endif
    static fan_loop *const loops[] = {fans_by_area, fans_by_count, fans_by_angle, fans_by_angle,
                                      fans_by_max};
    bool packed = now->next.layout == LAYOUT_PACKED && now->output.layout == LAYOUT_PACKED &&
                  !now->output.unnormalized && now->output.sign > 0;
    return weight == NRM_WEIGHT_AREA && packed ? packed_fans_by_area : loops[weight];
}

size_t KERNEL(tiles)(const nrm_job *job, const nrm_tile *tiles, size_t count) {
    static const nrm_tile none = {.face_size = 3, .windowed = HAS_WINDOWS};
    _Alignas(64) real buffers[2][NRM_TILE_POINTS * NRM_POINT_REALS];
    uint16_t doubtful[STEPS];
    prefetcher ahead;
    turn now = {.job = job, .output = writer_for(job), .ahead = &ahead};
    size_t undefined = 0;
    for (size_t next = 0; next <= count; next++) {
        real *spare = buffers[next % 2];
        now.tile = next > 0 ? tiles[next - 1] : none;
        now.points = buffers[1 - next % 2];
        if (now.tile.batches) {
            undefined += KERNEL(tile_faces)(job, &now.tile, now.points, spare);
        }
        now.next = reader_for(job, next < count ? &tiles[next] : &none, spare);
        if (next + 2 < count && tiles[next].prefetched) {
            ahead = prefetcher_for(job, &tiles[next + 1], &tiles[next + 2], now.next.count / LANES);
        } else if (next == count && job->upcoming && now.tile.fan_groups > 0) {
            ahead = prefetcher_after(job, now.tile.fan_groups * NRM_GROUP / LANES);
        } else {
            ahead.steps = 0;
        }
        if (loop_for(&now)(&now, doubtful)) {
            undefined += KERNEL(redo_fans)(job, &now.tile, now.points, doubtful);
        }
        if (job->product == NRM_PRODUCT_SUMS) {
            copy_sums(job->normals.x, &now.tile);
        } else if (now.tile.copy_count > 0) {
            write_copies(&now.output, &now.tile);
        }
    }
    return undefined;
}
