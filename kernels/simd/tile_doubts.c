/* The fan vertices of a tile whose first sums were doubtful. */
#include "kernels/simd/fans.h"
#include "kernels/simd/names.h"
#include "kernels/simd/tile_points.h"

/* Writes the chosen lanes, as sums or as normals. */
static void write_chosen(const nrm_job *job, const uint32_t *targets, facet results,
                         unsigned lanes) {
    real reals[4][LANES];
    memcpy(reals, &results, sizeof reals);
    uint32_t listed[LANES];
    size_t count = 0;
    for (; lanes; count++) {
        size_t lane = take_lane(&lanes);
        listed[count] = targets[lane];
        for (size_t component = 0; component < 4; component++) {
            reals[component][count] = reals[component][lane];
        }
    }
    memcpy(&results, reals, sizeof reals);
    writer output = writer_for(job);
    if (job->product == NRM_PRODUCT_SUMS) {
        write_sums(&output, results.cross, results.bulk, listed, 0, count);
    } else if (count > 0) {
        write_lanes(&output, results.cross, listed, 0, count);
    }
}

#if NRM_KERNEL_PRECISION == 32
/* As sum_areas, in double, which needles, caps and folds need. Its bulk lets it pass only if it is
 * more than faces without area could make. */
INLINE facet sum_areas_again(const rings *fan) {
    wide3 rows[NRM_RING_LIMIT];
    wide3 from = neighbours(fan, 0);
    wide spoke = reach(sub(from, fan->centre));
    wide radius = spoke;
    wide edges = splat(0);
    wide longest = splat(0);
    for (size_t row = 1; row <= fan->length; row++) {
        rows[row - 1] = from;
        wide3 to = neighbours(fan, row < fan->length ? row : 0);
        wide next = reach(sub(to, fan->centre));
        wide rim = reach(sub(to, from));
        wide greater = maximum(spoke, next);
        wide product = minimum(spoke, next) * minimum(greater, rim);
        edges += product;
        longest += choose(less(splat(0), product), maximum(greater, rim), splat(0));
        radius = maximum(radius, next);
        from = to;
        spoke = next;
    }
    wide coordinate = reach(fan->centre) + radius;
    wide3 cross = exact_cross(rows, fan->length);
    wide unless_finite = taxicab(sub(fan->centre, fan->centre));
    return (facet){cross, flatness(coordinate, edges, longest) * splat(BULK_OF_REACHES / SLIVER) +
                              splat(2) * taxicab(cross) + unless_finite};
}
#else
INLINE facet sum_areas_again(const rings *fan) {
    return sum_triangles(NULL, true, fan, start_triangles(fan, false), NULL);
}
#endif

/* Settles what it can of one vector's `doubtful` lanes, and returns those that got the fallback. */
INLINE unsigned settle(const nrm_job *job, const nrm_tile *tile, const writer *output,
                       const rings *fan, size_t first, unsigned *doubtful) {
    const nrm_options *options = job->options;
    unsigned undecided = 0;
    bool by_area = options->weight == NRM_WEIGHT_AREA;
    facet sum = by_area ? sum_areas_again(fan) : (facet){0};
    mask kept = is_sound(dot(sum.cross, sum.cross), sum.bulk * splat(SLIVER));
    /* Only a whole polygon can be judged to have no area. */
    if (!tile->throughs && *doubtful & ~lanes_of(kept)) {
        sum = choose_facet(
            kept, sum, sum_triangles(options, false, fan, start_triangles(fan, false), &undecided));
        undecided &= ~lanes_of(kept);
    }
    double factor = by_area ? nrm_area_factor(options, tile->face_size) : 1;
    unsigned unsound;
    facet results = {normalize(output, sum.cross, sum.bulk * splat(SLIVER), factor, &unsound),
                     sum.bulk};
    unsigned fallen = 0;
    if (job->product == NRM_PRODUCT_SUMS) {
        results = scale_facet(sum, splat(factor));
    } else if (unsound & *doubtful) { /* perhaps no face has area, as in a part scaled to nothing */
        wide total = taxicab(sum.cross) + sum.bulk;
        wide if_finite = choose(less(total, splat(INFINITY)), total, splat(1));
        fallen = fall_back(job, less(splat(0), if_finite), &results.cross);
    }
    unsigned settled = *doubtful & ~undecided & (~unsound | fallen);
    if (settled == ALL_LANES && job->product != NRM_PRODUCT_SUMS) {
        write_owned(output, tile, first, results.cross);
    } else {
        write_chosen(job, tile->targets + first, results, settled);
    }
    *doubtful &= ~settled;
    return fallen & settled;
}

size_t KERNEL(redo_fans)(const nrm_job *job, const nrm_tile *tile, const void *points,
                         const uint16_t doubtful[]) {
    nrm_input view = view_of(points);
    writer output = writer_for(job);
    const uint16_t *program = tile->rings;
    const uint16_t *throughs = tile->throughs;
    uint16_t undefined[STEPS];
    nrm_range places = {0, tile->fan_groups * NRM_GROUP};
    for (size_t first = 0; first < places.end; first += LANES) {
        nrm_group group = tile->groups[first / NRM_GROUP];
        unsigned lanes = doubtful[first / LANES];
        unsigned fallen = 0;
        if (lanes) {
            rings fan = rings_at(points, program, group, first, tile->windowed);
            fallen = settle(job, tile, &output, &fan, first, &lanes);
        }
        while (lanes) {
            size_t lane = take_lane(&lanes);
            rings fan = rings_at(points, program, group, first, tile->windowed);
            nrm_sum sum = sum_carefully(job, tile, &view, &fan, throughs, first + lane);
            fallen |= (unsigned)nrm_careful_finish(job, &sum, tile->targets[first + lane]) << lane;
        }
        undefined[first / LANES] = (uint16_t)fallen;
        if ((first + LANES) % NRM_GROUP == 0) {
            program += nrm_program_length(group, tile->windowed);
            throughs = throughs ? throughs + group.ring_length : NULL;
        }
    }
    return count_undefined(tile, undefined, places);
}
