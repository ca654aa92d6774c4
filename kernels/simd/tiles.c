/* A plan's update: the normals of the vertices that some tiles own. See kernels/tile.h. */
#include "kernels/simd/fans.h"
#include "kernels/simd/names.h"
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

/* Where the first corners of a soup's triangles lie, from the one of this number on. */
static inline size_t soup_place(size_t triangle) {
    return triangle / NRM_GROUP * 3 * NRM_GROUP + triangle % NRM_GROUP;
}

/* As run_fans, with one normal for all three corners of each triangle. */
INLINE bool run_soup(turn now, uint16_t doubtful[STEPS]) {
    size_t count = now.tile.fan_groups * NRM_GROUP / 3;
    double raw_factor = nrm_area_factor(now.job->options, 3);
    pipeline held = {0};
    for (size_t first = 0; first <= count || 3 * first < now.next.count; first += LANES) {
        for (size_t corner = 0; corner < 3; corner++) {
            read_ahead(&now, 3 * first + corner * LANES, RINGS_PLAIN);
        }
        for (size_t corner = 0; corner < 3 && first - LANES < count; corner++) {
            size_t place = soup_place(first - LANES) + corner * NRM_GROUP;
            write_lanes(&now.output, held.normals, now.tile.targets + place, 0, LANES);
        }
        if (first < count) {
            size_t place = soup_place(first);
            facet face =
                as_sum(thin_triangle(load_tile_points(now.points, place, NULL),
                                     load_tile_points(now.points, place + NRM_GROUP, NULL),
                                     load_tile_points(now.points, place + 2 * NRM_GROUP, NULL))
                           .face);
            unsigned lanes;
            held.normals =
                normalize(&now.output, face.cross, face.bulk * splat(SLIVER), raw_factor, &lanes);
            for (size_t corner = 0; corner < 3; corner++) {
                doubtful[(place + corner * NRM_GROUP) / LANES] = (uint16_t)lanes;
            }
            held.any_doubtful |= lanes;
        }
    }
    return held.any_doubtful != 0;
}

/* The commonest call. */
static bool is_packed(const turn *now) {
    return now->next.layout == LAYOUT_PACKED && now->output.layout == LAYOUT_PACKED &&
           !now->output.unnormalized && now->output.sign > 0;
}

/* The same turn, with what is_packed() says of it as constants. */
INLINE turn as_packed(turn now) {
    now.next.layout = LAYOUT_PACKED;
    now.output.layout = LAYOUT_PACKED;
    now.next.view.stride = now.output.view.stride = 3 * sizeof(real);
    now.output.unnormalized = false;
    now.output.sign = 1;
    return now;
}

static bool packed_fans_by_area(const turn *now, uint16_t doubtful[STEPS]) {
    return run_fans(as_packed(*now), doubtful, NRM_WEIGHT_AREA, RINGS_OF_AREAS, false);
}

static bool soup(const turn *now, uint16_t doubtful[STEPS]) {
    return is_packed(now) ? run_soup(as_packed(*now), doubtful) : run_soup(*now, doubtful);
}

static bool runs_in_place(const turn *now, const nrm_tile *tile) {
    return HAS_WINDOWS && tile->sources && is_packed(now);
}

#if HAS_WINDOWS
static void read_tile(const nrm_job *job, reader input) {
    for (size_t place = 0; place < input.count; place += LANES) {
        read_lanes(job, &input, place);
    }
}

/* The tile's own points are read only if a lane is doubtful. */
static bool fans_in_place(const turn *given, uint16_t doubtful[STEPS]) {
    turn now = as_packed(*given);
    now.next.count = 0;
    bool has_doubts = run_fans(now, doubtful, NRM_WEIGHT_AREA, RINGS_IN_PLACE, false);
    if (has_doubts) {
        read_tile(given->job, reader_for(given->job, &given->tile, given->points));
    }
    read_tile(given->job, given->next);
    return has_doubts;
}
#endif

static fan_loop *loop_for(const turn *now) {
    nrm_weight weight = now->job->options->weight;
    if (now->job->product == NRM_PRODUCT_SUMS) {
        return weight == NRM_WEIGHT_AREA && (!HAS_WINDOWS || now->tile.windowed) ? sums_by_area
                                                                                 : any_sums;
    }
    if (now->tile.has_short_rings) {
        return now->tile.is_soup ? soup : short_fans;
    }
#if HAS_WINDOWS
    if (runs_in_place(now, &now->tile)) {
        return fans_in_place;
    }
    if (!now->tile.windowed && weight == NRM_WEIGHT_AREA) {
        return fans_without_windows;
    }
#endif
    static fan_loop *const loops[] = {fans_by_area, fans_by_count, fans_by_angle, fans_by_angle,
                                      fans_by_max};
    return weight == NRM_WEIGHT_AREA && is_packed(now) ? packed_fans_by_area : loops[weight];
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
        if (next < count && runs_in_place(&now, &tiles[next])) {
            now.next.count = 0;
        }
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
