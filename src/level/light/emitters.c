/* Light from emissive faces. A small one is best found by aiming at it, and a large or near one by
 * chance, so the two ways are weighed by Veach's balance heuristic. A tree guides the aim to those
 * that are bright and near. */
#include "stage.h"

static double luminance_of(const level_job *job, const piece *part) {
    const nrm_material *material = &job->looks[part->look].material;
    const double luminance =
        nrm_largest_component(nrm_get_xyz(material->emissive, 0)) * material->emissive_strength;
    return luminance > 0 && !material->unlit ? fmin(luminance, BRIGHTEST) : 0;
}

bool nrm_emits(const level_job *job, const piece *part) {
    return luminance_of(job, part) > 0 && area_of_piece(job, part) > 0;
}

/* Returns where the second half starts, after sorting them along their longest axis. */
static size_t halve(const level_job *job, ranked *items, size_t count, nrm_box box) {
    const nrm_vector size = nrm_sub(box.high, box.low);
    const double longest = nrm_largest_component(size);
    for (size_t i = 0; i < count; i++) {
        const nrm_vector centre = centre_of_piece(job, piece_at(job, items[i].number));
        items[i].keys[0] = size.x == longest ? centre.x : size.y == longest ? centre.y : centre.z;
    }
    nrm_sort_ranked(items, count);
    return count / 2;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the count */
static void grow_branch(const level_job *job, ranked *items, size_t count, emitter_branch *branch) {
    nrm_box box = nrm_empty_box();
    for (size_t i = 0; i < count; i++) {
        const piece *part = piece_at(job, items[i].number);
        for (size_t corner = 0; corner < 3; corner++) {
            box = nrm_box_with(box, corner_of(job, part, corner));
        }
        branch->power += luminance_of(job, part) * area_of_piece(job, part);
    }
    branch->centre = nrm_box_centre(box);
    branch->radius = nrm_length(nrm_sub(box.high, branch->centre));
    if (count > 1) {
        const size_t half = halve(job, items, count, box);
        grow_branch(job, items, half, branch + 1);
        grow_branch(job, items + half, count - half, branch + 2 * half);
    }
}

bool nrm_find_emitters(stage *set) {
    const level_job *job = set->job;
    ranked *items = allocate(job, job->pieces.count, sizeof *items);
    for (uint32_t i = 0; items && i < job->pieces.count; i++) {
        items[set->emitter_count].number = i;
        set->emitter_count += nrm_emits(job, piece_at(job, i));
    }
    set->emitters = allocate(job, set->emitter_count, sizeof *set->emitters);
    set->branches = allocate(job, 2 * set->emitter_count, sizeof *set->branches);
    const bool allocated = items && set->emitters && set->branches;
    if (allocated && set->emitter_count) {
        grow_branch(job, items, set->emitter_count, set->branches);
    }
    for (uint32_t i = 0; allocated && i < set->emitter_count; i++) {
        set->emitters[i] = items[i].number;
        set->landings[items[i].number].emitter = i;
    }
    free(items);
    return allocated;
}

static double importance_of(const emitter_branch *branch, const lumel *own) {
    const nrm_vector to = nrm_sub(branch->centre, own->position);
    return nrm_dot(to, own->normal) > -branch->radius
               ? branch->power / nrm_larger(nrm_dot(to, to), branch->radius * branch->radius)
               : 0;
}

/* A way down the tree, either to a known emitter or as a draw from 0 to 1 leads. */
typedef struct descent {
    uint32_t emitter; /* at the start, NRM_NO_INDEX follows the draw */
    double draw;      /* at the end, what is left of it, from 0 to 1 again */
    double chance;
} descent;

static descent descend(const stage *set, const lumel *own, uint32_t goal, double draw) {
    descent way = {0, draw, 1};
    const emitter_branch *branch = set->branches;
    for (size_t count = set->emitter_count; count > 1;) {
        const size_t half = count / 2;
        const double first = importance_of(branch + 1, own);
        const double both = first + importance_of(branch + 2 * half, own);
        const double odds = both > 0 ? first / both : 0.5;
        const bool second =
            goal == NRM_NO_INDEX ? way.draw >= odds && odds < 1 : goal >= way.emitter + half;
        const double chance = second ? 1 - odds : odds;
        way = (descent){way.emitter + (uint32_t)(second * half),
                        (way.draw - second * odds) / chance, way.chance * chance};
        branch += second ? 2 * half : 1;
        count = second ? count - half : half;
    }
    return way;
}

/* What one ray brings that ends on an emitter, whichever way found it. */
static color weighed(const stage *set, const lumel *own, const ray *along, const piece *part,
                     const double weights[3], double chance) {
    const level_job *job = set->job;
    const look *surface = &job->looks[part->look];
    const double facing = -nrm_dot(along->direction, part->normal);
    const double leaving = surface->material.double_sided ? fabs(facing) : facing;
    const double arriving = nrm_dot(along->direction, own->normal);
    if (!(leaving > 0 && arriving > 0)) {
        return (color){0, 0, 0};
    }
    const double aimed = chance * along->end * along->end / (area_of_piece(job, part) * leaving);
    const double by_chance = is_see_through(surface) ? 0 : arriving / NRM_PI;
    return color_times(nrm_emission_on(job, part, weights),
                       arriving / nrm_larger(aimed + by_chance, 1e-6));
}

color nrm_land_on_emitter(const stage *set, const lumel *own, const ray *along,
                          const ray_hit *hit) {
    const descent way = descend(set, own, set->landings[hit->triangle].emitter, 0);
    return weighed(set, own, along, piece_at(set->job, hit->triangle), hit->weights, way.chance);
}

color nrm_aim_at_emitters(const stage *set, const lumel *own, size_t count, uint64_t seed) {
    const double offset = nrm_chance(seed);
    const double clearance = nrm_ray_clearance(set->rays);
    double across = nrm_chance(~seed);
    volley shots = {.count = 0};
    for (size_t i = 0; set->emitter_count && i < count; i++) {
        const descent way = descend(set, own, NRM_NO_INDEX, ((double)i + offset) / (double)count);
        const piece *part = piece_at(set->job, set->emitters[way.emitter]);
        const double depth = sqrt(way.draw < 1 ? way.draw : 1);
        across += across < 0.3819660112501051 ? 0.6180339887498949 : -0.3819660112501051;
        const double weights[3] = {1 - depth, depth * across, depth * (1 - across)};
        ray toward = ray_between(own->position, point_on(set->job, part, weights));
        const color gain = weighed(set, own, &toward, part, weights, way.chance);
        if (brightest_of(gain) > 0) {
            toward.end -= clearance / fabs(nrm_dot(toward.direction, part->normal));
            load(set, &shots, toward, gain);
        }
    }
    return nrm_fire(set, &shots);
}
