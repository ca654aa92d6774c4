/* A plan's update: chooses and runs the loop for each of some tiles. See kernels/tile.h. */
#include "kernels/simd/names.h"
#include "kernels/simd/tile_fans.h"
#include "kernels/simd/tile_soup.h"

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

/* The tile's own points are read only if a lane is doubtful. Those of the next, which seldom needs
 * them, are read after the loop and not in it. */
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
