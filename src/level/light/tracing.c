/* Rays among a level's pieces, and the loop that casts them for each lumel. */
#include "stage.h"

#include <normalis/parallel.h>

#include <stdatomic.h>

enum { OPAQUE_SET, SEE_THROUGH_SET, SET_COUNT };
enum { BATCH = 128 }; /* lumels */

typedef struct loop {
    const stage *set;
    const char *name;
    lumel_task *task;
    void *context;
    atomic_bool cancelled;
} loop;

/* The callbacks hear from one worker only. */
static void run_batch(void *context, size_t batch, size_t worker) {
    loop *work = context;
    const stage *set = work->set;
    const io_call *call = set->job->call;
    if (worker == 0 && work->name) {
        nrm_progress(call, work->name, (double)(batch * BATCH) / (double)set->count);
    }
    if (worker == 0 && call->options.cancelled && call->options.cancelled(call->options.context)) {
        work->cancelled = true;
    }
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH && i < set->count && !work->cancelled;
         i++) {
        work->task(set, work->context, i);
    }
}

bool nrm_for_lumels(const stage *set, const char *name, lumel_task *task, void *context) {
    loop work = {set, name, task, context, false};
    nrm_for_each(&set->job->call->options.computing, (set->count + BATCH - 1) / BATCH, run_batch,
                 &work);
    return !work.cancelled || nrm_fail(set->job->call, NRM_IO_ERROR_SYSTEM, "cancelled");
}

bool nrm_build_rays(stage *set) {
    const level_job *job = set->job;
    const size_t count = job->pieces.count;
    uint32_t *triangles = allocate(job, 4 * count, sizeof *triangles);
    if (!triangles) {
        return false;
    }
    uint32_t *sets = triangles + 3 * count;
    for (size_t i = 0; i < count; i++) {
        const piece *part = piece_at(job, i);
        memcpy(triangles + 3 * i, part->points, sizeof part->points);
        sets[i] = is_see_through(&job->looks[part->look]) ? SEE_THROUGH_SET : OPAQUE_SET;
        set->any_see_through |= sets[i] == SEE_THROUGH_SET;
    }
    const ray_geometry geometry = {
        job->points.items, job->points.count, triangles, count, set->any_see_through ? sets : NULL,
        SET_COUNT};
    nrm_ray_scene_destroy(set->rays);
    set->rays = nrm_ray_scene_create(job->call, &geometry);
    free(triangles);
    return set->rays;
}

static void turn_to_fronts(const stage *set, const ray *rays, size_t count, ray_hit *hits) {
    const double clearance = nrm_ray_clearance(set->rays);
    ray again[PACKET];
    size_t lanes[PACKET];
    size_t backs = 0;
    for (size_t i = 0; i < count; i++) {
        if (hits[i].triangle != NRM_NO_INDEX && !hits[i].front) {
            const double slope =
                fabs(nrm_dot(rays[i].direction, piece_at(set->job, hits[i].triangle)->normal));
            const double slack = clearance / nrm_larger(slope, 0.01);
            again[backs] = (ray){rays[i].origin, rays[i].direction,
                                 nrm_larger(hits[i].distance - slack, 0), hits[i].distance + slack};
            lanes[backs++] = i;
        }
    }
    ray_hit fronts[PACKET];
    if (backs) {
        nrm_rays_nearest(set->rays, (ray_query){.fronts_only = true}, again, backs, fronts);
    }
    for (size_t i = 0; i < backs; i++) {
        ray_hit *hit = &hits[lanes[i]];
        if (fronts[i].triangle != NRM_NO_INDEX &&
            nrm_dot(piece_at(set->job, fronts[i].triangle)->normal,
                    piece_at(set->job, hit->triangle)->normal) < -0.99) {
            *hit = fronts[i];
        }
    }
}

void nrm_trace(const stage *set, const ray *rays, size_t count, ray_hit *hits) {
    nrm_rays_nearest(set->rays, (ray_query){.set = OPAQUE_SET}, rays, count, hits);
    turn_to_fronts(set, rays, count, hits);
}

double nrm_transmission(const stage *set, ray along) {
    enum { MOST_LAYERS = 16 };
    double share = 1;
    for (size_t layer = 0; set->any_see_through && share > 0 && layer < MOST_LAYERS; layer++) {
        ray_hit hit;
        nrm_rays_nearest(set->rays, (ray_query){.set = SEE_THROUGH_SET}, &along, 1, &hit);
        if (hit.triangle == NRM_NO_INDEX) {
            break;
        }
        share *= 1 - nrm_opacity_on(set->job, piece_at(set->job, hit.triangle), hit.weights);
        along.start = hit.distance + nrm_ray_clearance(set->rays);
    }
    return share;
}

void nrm_find_shadows(const stage *set, const ray *rays, size_t count, double *shares) {
    bool blocked[PACKET];
    nrm_rays_blocked(set->rays, (ray_query){.set = OPAQUE_SET}, rays, count, blocked);
    for (size_t i = 0; i < count; i++) {
        shares[i] = blocked[i] ? 0 : set->any_see_through ? nrm_transmission(set, rays[i]) : 1;
    }
}

color nrm_fire(const stage *set, volley *shots) {
    double shares[PACKET];
    nrm_find_shadows(set, shots->rays, shots->count, shares);
    for (size_t i = 0; i < shots->count; i++) {
        shots->sum = color_plus(shots->sum, shots->gains[i], shares[i]);
    }
    shots->count = 0;
    return shots->sum;
}

double nrm_chance(uint64_t seed) {
    for (int round = 0; round < 3; round++) {
        seed = ((seed + 1) ^ seed >> 32) * 0x9e3779b97f4a7c15U;
    }
    return (double)(seed >> 11) * 0x1p-53;
}

/* At right angles to the normal and to each other. */
static void find_axes(nrm_vector normal, double angle, nrm_vector axes[2]) {
    const nrm_vector other = fabs(normal.x) < 0.7 ? (nrm_vector){1, 0, 0} : (nrm_vector){0, 1, 0};
    const nrm_vector first = nrm_direction(nrm_cross(normal, other));
    axes[0] = nrm_add_scaled(nrm_scale(first, cos(angle)), nrm_cross(normal, first), sin(angle));
    axes[1] = nrm_cross(normal, axes[0]);
}

spiral nrm_begin_spiral(nrm_vector origin, nrm_vector normal, size_t count, uint64_t seed) {
    spiral fan = {origin, normal, .step = 1 / (double)count, .turn = {1, 0}};
    fan.offset = nrm_chance(~seed) * fan.step;
    find_axes(normal, 2 * NRM_PI * nrm_chance(seed), fan.axes);
    return fan;
}

void nrm_next_rays(spiral *fan, ray *rays, size_t count) {
    static const double golden_turn[2] = {-0.7373688780783197, 0.6754902942615238};
    for (size_t i = 0; i < count; i++) {
        const double radius = sqrt(fan->offset);
        const double x = fan->turn[0];
        const double y = fan->turn[1];
        const nrm_vector outward = nrm_add_scaled(nrm_scale(fan->axes[0], x), fan->axes[1], y);
        const nrm_vector up = nrm_scale(fan->normal, sqrt(nrm_larger(1 - fan->offset, 0)));
        rays[i] = (ray){fan->origin, nrm_add_scaled(up, outward, radius), 0, INFINITY};
        fan->offset += fan->step;
        fan->turn[0] = x * golden_turn[0] - y * golden_turn[1];
        fan->turn[1] = x * golden_turn[1] + y * golden_turn[0];
    }
}
