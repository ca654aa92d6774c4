/* Choosing between the surfaces that lie along a ray.
 *
 * The high mesh alone cannot tell a strap on an arm, which is wanted, from the next finger, which
 * is not. The low mesh can: the finger has a low surface of its own, and the strap has none. */
#include "project.h"

/* How many surfaces a ray may pass because they belong elsewhere. */
enum { MOST_PASSED = 8 };

/* The line through one sample. Heights along it count from `point`. */
typedef struct line {
    nrm_vector point, up;
    const texel_sample *sample;
    double top; /* where the search goes on from */
    uint32_t set;
    bool below_back; /* it has passed the back of a surface that lies under the low one */
    landing *result;
    landing outermost; /* if that was passed over */
} line;

/* Rays that are cast together, each on behalf of a line. */
typedef struct volley {
    size_t count;
    line *lines[TEXEL_BATCH_SIZE];
    ray rays[TEXEL_BATCH_SIZE];
    ray_hit *hits; /* room for as many */
} volley;

static void load(volley *rays, line *owner, nrm_vector origin, nrm_vector direction,
                 double length) {
    rays->lines[rays->count] = owner;
    rays->rays[rays->count++] = (ray){origin, direction, 0, length};
}

static void load_along(volley *rays, line *owner, double from, double to) {
    load(rays, owner, nrm_add_scaled(owner->point, owner->up, from),
         nrm_scale(owner->up, to < from ? -1 : 1), fabs(to - from));
}

/* Empties the volley, and returns how many hits it has left in it. */
static size_t fire(volley *rays, const ray_scene *scene, bool fronts_only) {
    const size_t count = rays->count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const ray_query query = {rays->lines[first]->set, true, fronts_only};
        while (end < count && rays->lines[end]->set == query.set) {
            end++;
        }
        nrm_rays_nearest(scene, query, rays->rays + first, end - first, rays->hits + first);
    }
    rays->count = 0;
    return count;
}

static bool was_hit(const volley *rays, size_t i) {
    return rays->hits[i].triangle != NRM_NO_INDEX;
}

static inline void land(const bake_job *job, const line *owner, const ray_hit *hit, double height) {
    const nrm_vector normal = mapped_normal_at(&job->high, hit->triangle, hit->weights);
    *owner->result = (landing){nrm_dot(normal, normal) > 0, owner->result->met_back, hit->triangle,
                               height, normal};
}

typedef struct selection {
    size_t count;
    line *lines[TEXEL_BATCH_SIZE];
} selection;

/* Lands each line on the first front below its top. Most meet no back, and need no filter. */
static void descend(const bake_job *job, const selection *chosen, volley *rays) {
    for (size_t i = 0; i < chosen->count; i++) {
        line *owner = chosen->lines[i];
        owner->result->found = false;
        if (owner->top > -job->distance) {
            load_along(rays, owner, owner->top, -job->distance);
        }
    }
    for (int pass = 0; pass < 2; pass++) {
        const size_t count = fire(rays, job->high_scene, pass == 1);
        for (size_t i = 0; i < count; i++) {
            line *owner = rays->lines[i];
            if (!was_hit(rays, i)) {
                continue;
            }
            const double height = owner->top - rays->hits[i].distance;
            if (rays->hits[i].front || pass == 1) {
                land(job, owner, &rays->hits[i], height);
            } else {
                owner->result->met_back = true;
                owner->below_back |= height < 0;
                load_along(rays, owner, owner->top, -job->distance);
            }
        }
    }
}

/* Rounding can let a ray through the very vertex that it is aimed at, or past a border that both
 * meshes share. So a line that has found nothing tries again, a hair nearer its triangle's middle.
 */
static void descend_beside(const bake_job *job, const selection *chosen, volley *rays) {
    static const double middle[3] = {1.0 / 3, 1.0 / 3, 1.0 / 3};
    selection lost;
    lost.count = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        line *owner = chosen->lines[i];
        if (!owner->result->found || owner->below_back) {
            const nrm_vector way = nrm_sub(
                mapped_position_at(job->low, owner->sample->triangle, middle), owner->point);
            owner->point = nrm_add_scaled(owner->point, nrm_direction(way), job->clearance);
            owner->below_back = false;
            lost.lines[lost.count++] = owner;
        }
    }
    descend(job, &lost, rays);
}

/* Whether two lines run from one triangle in one texel to one triangle. */
static bool run_together(const line *a, const line *b) {
    return a->result->triangle == b->result->triangle && a->sample->x == b->sample->x &&
           a->sample->y == b->sample->y && a->sample->triangle == b->sample->triangle;
}

/* Keeps those lines that have landed above, on a surface with some other piece of the low mesh less
 * than half as far from it, and moves their tops past it. Lines that run together share a ray. */
static void keep_foreign(const bake_job *job, selection *chosen, volley *rays) {
    size_t ray_of[TEXEL_BATCH_SIZE];
    size_t above = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        line *owner = chosen->lines[i];
        const landing *at = owner->result;
        if (!(at->found && at->height > 4 * job->clearance)) {
            continue;
        }
        if (!rays->count || !run_together(owner, rays->lines[rays->count - 1])) {
            const nrm_vector point = nrm_add_scaled(owner->point, owner->up, at->height);
            const nrm_vector normal = nrm_direction(at->normal);
            load(rays, owner, nrm_add_scaled(point, normal, at->height / 2), nrm_scale(normal, -1),
                 at->height);
        }
        ray_of[above] = rays->count - 1;
        chosen->lines[above++] = owner;
    }
    (void)fire(rays, job->low_scene, true);
    chosen->count = 0;
    for (size_t i = 0; i < above; i++) {
        line *owner = chosen->lines[i];
        if (was_hit(rays, ray_of[i])) {
            owner->outermost = owner->outermost.found ? owner->outermost : *owner->result;
            owner->top = owner->result->height - job->clearance;
            chosen->lines[chosen->count++] = owner;
        }
    }
}

/* Takes back each landing that lies beyond another surface of the low mesh. */
static void drop_screened(const bake_job *job, const selection *chosen, volley *rays) {
    for (size_t i = 0; i < chosen->count; i++) {
        const landing *at = chosen->lines[i]->result;
        if (at->found && fabs(at->height) > 4 * job->clearance) {
            load_along(rays, chosen->lines[i], copysign(2 * job->clearance, at->height),
                       at->height);
        }
    }
    const size_t count = fire(rays, job->low_scene, false);
    for (size_t i = 0; i < count; i++) {
        rays->lines[i]->result->found = !was_hit(rays, i);
    }
}

static void find_outermost(const bake_job *job, line *lines, size_t count, volley *rays) {
    selection chosen;
    chosen.count = count;
    for (size_t i = 0; i < count; i++) {
        chosen.lines[i] = &lines[i];
    }
    descend(job, &chosen, rays);
    descend_beside(job, &chosen, rays);
    for (int passed = 0; !job->settings.cage && chosen.count && passed < MOST_PASSED; passed++) {
        keep_foreign(job, &chosen, rays);
        descend(job, &chosen, rays);
    }

    /* A ray that falls through a hole comes out of the far side, and may then land on anything. */
    chosen.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (lines[i].below_back) {
            chosen.lines[chosen.count++] = &lines[i];
        }
    }
    drop_screened(job, &chosen, rays);

    /* A fillet in a corner is nearer to the other face, and yet all that there is. */
    chosen.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lines[i].result->found && lines[i].outermost.found) {
            *lines[i].result = lines[i].outermost;
            chosen.lines[chosen.count++] = &lines[i];
        }
    }
    drop_screened(job, &chosen, rays);
}

/* Only the first surface on each side counts. Nothing outside a cage does. */
static void find_nearest(const bake_job *job, line *lines, size_t count, volley *rays) {
    selection lost;
    lost.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lines[i].result->found) {
            lost.lines[lost.count++] = &lines[i];
        }
    }
    for (int side = -1; side <= (job->settings.cage ? -1 : 1); side += 2) {
        for (size_t i = 0; i < lost.count; i++) {
            const landing *at = lost.lines[i]->result;
            load_along(rays, lost.lines[i], -side * job->clearance,
                       side * (at->found ? fabs(at->height) : job->limit));
        }
        const size_t fired = fire(rays, job->high_scene, false);
        for (size_t i = 0; i < fired; i++) {
            const ray_hit *hit = &rays->hits[i];
            if (was_hit(rays, i) && hit->front == (side < 0)) {
                land(job, rays->lines[i], hit, side * (hit->distance - job->clearance));
            }
        }
        drop_screened(job, &lost, rays);
    }
}

/* The corners of the low mesh's triangle, which neighbouring samples mostly share. */
typedef struct footing {
    uint32_t triangle, set;
    nrm_vector points[3], aims[3];
} footing;

static void step_onto(const bake_job *job, uint32_t triangle, footing *at) {
    at->triangle = triangle;
    at->set = job->low_sets ? job->low_sets[triangle] : 0;
    for (size_t i = 0; i < 3; i++) {
        at->points[i] = mapped_position(job->low, 3 * (size_t)triangle + i);
        at->aims[i] = nrm_get_xyz(job->aims, 3 * (size_t)triangle + i);
    }
}

/* Field by field, since copying a whole line stalls on the stores that have just made it. */
static void start_line(const footing *at, const texel_sample *sample, landing *result,
                       line *started) {
    const double *weights = sample->weights;
    started->point = weighted_sum(at->points[0], at->points[1], at->points[2], weights);
    started->up = weighted_sum(at->aims[0], at->aims[1], at->aims[2], weights);
    started->sample = sample;
    started->set = at->set;
    started->below_back = false;
    started->result = result;
    started->outermost.found = false;
    *result = (landing){0};
}

void nrm_project(const bake_job *job, const texel_sample *samples, size_t count,
                 landing *landings) {
    line lines[TEXEL_BATCH_SIZE];
    ray_hit hits[TEXEL_BATCH_SIZE];
    volley rays;
    rays.hits = hits;
    rays.count = 0;
    footing at = {.triangle = NRM_NO_INDEX};
    for (size_t i = 0; i < count; i++) {
        if (samples[i].triangle != at.triangle) {
            step_onto(job, samples[i].triangle, &at);
        }
        start_line(&at, &samples[i], &landings[i], &lines[i]);
    }
    /* In a loop of their own, the roots and divisions of several lines overlap. */
    for (size_t i = 0; i < count; i++) {
        const nrm_vector aim = lines[i].up;
        const nrm_vector up = nrm_direction(aim);
        lines[i].up = up;
        lines[i].top = job->settings.cage ? nrm_dot(aim, up) + job->clearance : job->distance;
    }
    if (job->distance > 0) {
        find_outermost(job, lines, count, &rays);
    }
    if (job->limit > 0) {
        find_nearest(job, lines, count, &rays);
    }
}
