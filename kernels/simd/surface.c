/* Writes a group's normals, turned if they are authored, and its tangents. See kernels/wheel.h. */
#include "kernels/simd/names.h"
#include "kernels/simd/wheels.h"

static void set_lane(wide3 *vectors, size_t lane, nrm_vector value) {
    vectors->x[lane] = (real)value.x;
    vectors->y[lane] = (real)value.y;
    vectors->z[lane] = (real)value.z;
}

INLINE void read_normals(const nrm_input *view, const uint32_t *places, wide3 *normals) {
    if (view->format == REAL_FORMAT) {
        gather_exactly(view, places, 1, normals);
        return;
    }
    *normals = (wide3){0};
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < LANES; lane++) {
        set_lane(normals, lane, nrm_read_vector(view, places[lane]));
    }
}

/* These three return the lanes whose results are undefined. */
INLINE unsigned replace_undefined(const nrm_job *job, wide3 *normals) {
    unsigned undefined = lanes_of(less(dot(*normals, *normals), splat(0.5)));
    for (unsigned lanes = undefined; lanes;) {
        const double *fallback = job->options->fallback;
        set_lane(normals, take_lane(&lanes), (nrm_vector){fallback[0], fallback[1], fallback[2]});
    }
    return undefined;
}

static unsigned turn_lanes(const nrm_surface_job *work, const nrm_surface_group *group,
                           size_t first, wide3 *normals) {
    lane_wheels wheels = wheels_at(work->job, &group->turns, first, *normals);
    *normals = wheel_turns(&wheels);
    unsigned undefined = 0;
    for (unsigned lanes = wheels.doubtful; lanes;) {
        size_t lane = take_lane(&lanes);
        nrm_direction turned = nrm_careful_turn(work, group, first + lane);
        set_lane(normals, lane, turned.vector);
        undefined |= (unsigned)turned.undefined << lane;
    }
    return undefined;
}

static unsigned tangent_lanes(nrm_surface_job *work, const nrm_surface_group *group, size_t first,
                              const wide3 *normals, wide3 *tangents) {
    lane_wheels wheels = wheels_at(work->job, &group->tangents, first, *normals);
    unsigned undefined;
    *tangents = wheel_tangents(&wheels, &undefined);
    for (size_t lane = 0; group->long_wheels && lane < LANES; lane++) {
        undefined &= ~((unsigned)(group->long_wheels[first + lane] != NULL) << lane);
    }
    for (unsigned lanes = wheels.doubtful & ~undefined; lanes;) {
        size_t lane = take_lane(&lanes);
        nrm_vector normal = {normals->x[lane], normals->y[lane], normals->z[lane]};
        nrm_direction tangent = nrm_careful_tangent(work, group, first + lane, normal);
        set_lane(tangents, lane, tangent.vector);
        undefined |= (unsigned)tangent.undefined << lane;
    }
    return undefined;
}

nrm_undefined_lanes KERNEL(surface)(nrm_surface_job *work, const nrm_surface_group *group) {
    unsigned replaced = 0;
    unsigned tangents = 0;
    for (size_t first = 0; first < group->count; first += LANES) {
        const uint32_t *vertices = group->vertices + first;
        wide3 normals;
        read_normals(&work->normals, group->places + first, &normals);
        if (group->turns.length > 0) {
            replaced |= turn_lanes(work, group, first, &normals) << first;
        } else if (work->job->normals.x) {
            replaced |= replace_undefined(work->job, &normals) << first;
        }
        if (work->job->normals.x) {
            writer output = writer_to(&work->job->normals);
            write_lanes(&output, normals, vertices, 0, LANES);
        }
        if (work->tangents.directions.x) {
            wide3 directions;
            tangents |= tangent_lanes(work, group, first, &normals, &directions) << first;
            write_tangent_lanes(&work->tangents, directions,
                                load_factors(group->tangents.factors + first), vertices, 0, LANES);
        }
    }
    unsigned used = (1U << group->count) - 1;
    return (nrm_undefined_lanes){(uint16_t)(replaced & used), (uint16_t)(tangents & used)};
}

INLINE void spread_lanes(const real *table, const uint32_t *entries,
                         const nrm_tangent_output *output, size_t first, size_t count) {
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        size_t entry = entries[first + (lane < count ? lane : 0)];
        points[lane] = load_point(table + NRM_POINT_REALS * entry);
    }
    wide parts[4];
    points_to_lanes(points, parts);
    write_tangent_lanes(output, (wide3){parts[0], parts[1], parts[2]}, parts[3], NULL, first,
                        count);
}

void KERNEL(spread_tangents)(const void *table, const uint32_t *entries,
                             const nrm_tangent_output *output, nrm_range range) {
    size_t first = range.begin;
    for (; first + LANES <= range.end; first += LANES) {
        spread_lanes(table, entries, output, first, LANES);
    }
    if (first < range.end) {
        spread_lanes(table, entries, output, first, range.end - first);
    }
}
