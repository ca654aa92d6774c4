/* Direct light from points, spots and suns, by the formulas of KHR_lights_punctual. */
#include "stage.h"

enum { VIEWPOINTS = 4 }; /* in each texel, so that the edges of shadows are smooth */

typedef struct lamp {
    nrm_vector position, direction;
    color intensity;
    double squared_range;
    double cone_scale, cone_offset; /* a cosine times one plus the other is 1 at the inner cone */
    uint32_t leaf;
    bool is_sun;
} lamp;

typedef struct lamp_job {
    const lamp *lamps;
    color *illuminance;
} lamp_job;

static uint32_t leaf_at(const stage *set, nrm_vector point) {
    return nrm_level_leaf_at(nrm_level_of(set->job->space), (double[]){point.x, point.y, point.z});
}

static lamp lamp_of(const stage *set, const nrm_light *light) {
    lamp made = {.position = nrm_get_xyz(light->position, 0),
                 .direction = nrm_direction(nrm_get_xyz(light->direction, 0)),
                 .intensity = color_times(color_of(light->color), light->intensity),
                 .squared_range = light->range > 0 ? light->range * light->range : INFINITY,
                 .cone_offset = 1,
                 .is_sun = light->type == NRM_LIGHT_SUN};
    made.leaf = made.is_sun ? NRM_LEVEL_OUTSIDE : leaf_at(set, made.position);
    if (light->type == NRM_LIGHT_SPOT) {
        made.cone_scale = 1 / fmax(cos(light->inner_cone) - cos(light->outer_cone), 0.001);
        made.cone_offset = -cos(light->outer_cone) * made.cone_scale;
    }
    return made;
}

/* The illuminance without shadows, for an intensity of 1. */
static double falloff(const stage *set, const lamp *source, nrm_vector point, nrm_vector normal) {
    if (source->is_sun) {
        return -nrm_dot(normal, source->direction);
    }
    const nrm_vector to = nrm_sub(source->position, point);
    const double square = nrm_dot(to, to);
    if (!(square < source->squared_range && nrm_dot(to, normal) > 0)) {
        return 0;
    }
    const nrm_vector toward = nrm_divide(to, sqrt(square));
    const double cone =
        source->cone_offset - source->cone_scale * nrm_dot(toward, source->direction);
    const double within_cone = cone < 1 ? nrm_larger(cone, 0) : 1;
    const double reach = square / source->squared_range;
    /* A lamp that is very near lights the whole texel, not its centre alone. */
    return nrm_dot(toward, normal) * within_cone * within_cone * (1 - reach * reach) /
           nrm_larger(square, 0.1 * set->texel * set->texel);
}

/* The last is above the lumel. It serves lamps that its normal faces and its piece does not, or the
 * edge of the shade on a curved surface would show each facet. Any that a face hides from the lumel
 * falls back on it. */
static void find_viewpoints(const stage *set, const lumel *own, nrm_vector points[VIEWPOINTS + 1]) {
    static const double offsets[VIEWPOINTS + 1][2] = {
        {0.125, 0.375}, {0.375, -0.125}, {-0.125, -0.375}, {-0.375, 0.125}, {0, 0}};
    const piece *part = piece_at(set->job, own->piece);
    const chart *flat = chart_at(set->job, part->chart);
    const nrm_vector along = nrm_direction(nrm_cross(flat->axes[1], part->normal));
    const nrm_vector across = nrm_cross(part->normal, along);
    ray rays[VIEWPOINTS + 1];
    for (size_t i = 0; i <= VIEWPOINTS; i++) {
        points[i] = nrm_add_scaled(own->position, along, offsets[i][0] / flat->density);
        points[i] = nrm_add_scaled(points[i], across, offsets[i][1] / flat->density);
        points[i] = nrm_add_scaled(points[i], part->normal, i < VIEWPOINTS ? 0 : 2 * own->bulge);
        rays[i] = ray_between(own->position, points[i]);
        rays[i].end += set->margin;
    }
    double shares[VIEWPOINTS + 1];
    nrm_find_shadows(set, rays, VIEWPOINTS + 1, shares);
    for (size_t i = 0; i <= VIEWPOINTS; i++) {
        points[i] = shares[i] == 1 ? points[i] : own->position;
    }
}

static ray ray_to_lamp(const stage *set, nrm_vector from, const lamp *source) {
    if (source->is_sun) {
        return (ray){from, nrm_scale(source->direction, -1), 0, INFINITY};
    }
    ray toward = ray_between(from, source->position);
    toward.end -= nrm_ray_clearance(set->rays); /* it may be fixed to a face */
    return toward;
}

static double share_of(const stage *set, const lamp *source, uint32_t leaf, nrm_vector point,
                       nrm_vector normal) {
    return nrm_level_sees(nrm_level_of(set->job->space), leaf, source->leaf)
               ? falloff(set, source, point, normal)
               : 0;
}

double nrm_usual_lamp_count(const stage *set) {
    enum { PROBES = 64, PASSED_FOR_ONE = 32 /* lamps that cost as much to rule out */ };
    const level_job *job = set->job;
    const double stride = nrm_total_area(job) / PROBES;
    double due = stride / 2;
    double reaching = 0;
    for (size_t i = 0; i < job->pieces.count; i++) {
        const piece *part = piece_at(job, i);
        due -= area_of_piece(job, part);
        if (due > 0) {
            continue;
        }
        const double probes = floor(-due / stride) + 1;
        due += probes * stride;
        const nrm_vector point = nrm_add_scaled(centre_of_piece(job, part), part->normal,
                                                0.01 * sqrt(area_of_piece(job, part)));
        const uint32_t leaf = leaf_at(set, point);
        for (size_t k = 0; k < set->lighting->light_count; k++) {
            const lamp source = lamp_of(set, &set->lighting->lights[k]);
            reaching += share_of(set, &source, leaf, point, part->normal) > 0 ? probes : 0;
        }
    }
    return reaching / PROBES + (double)set->lighting->light_count / PASSED_FOR_ONE;
}

static void shine_on(const stage *set, void *context, size_t number) {
    const lamp_job *work = context;
    const lumel *own = &set->lumels[number];
    const uint32_t leaf = leaf_at(set, own->position);
    const nrm_vector front = piece_at(set->job, own->piece)->normal;
    const nrm_vector surface = nrm_add_scaled(own->position, front, -set->margin);
    nrm_vector viewpoints[VIEWPOINTS + 1];
    find_viewpoints(set, own, viewpoints);
    volley shots = {.count = 0};
    for (size_t lamp_number = 0; lamp_number < set->lighting->light_count; lamp_number++) {
        const lamp *source = &work->lamps[lamp_number];
        const double share = share_of(set, source, leaf, surface, own->normal);
        for (size_t i = 0; share > 0 && i < VIEWPOINTS; i++) {
            const ray shot = ray_to_lamp(set, viewpoints[i], source);
            load(set, &shots,
                 nrm_dot(shot.direction, front) > 0
                     ? shot
                     : ray_to_lamp(set, viewpoints[VIEWPOINTS], source),
                 color_times(source->intensity, fmin(share, 1e15) / VIEWPOINTS));
        }
    }
    work->illuminance[number] = nrm_fire(set, &shots);
}

bool nrm_shine_lamps(const stage *set, color *illuminance) {
    const size_t count = set->lighting->light_count;
    lamp *lamps = allocate(set->job, count, sizeof *lamps);
    size_t strays = 0;
    size_t first_stray = 0;
    for (size_t i = 0; lamps && i < count; i++) {
        lamps[i] = lamp_of(set, &set->lighting->lights[i]);
        if (!lamps[i].is_sun && lamps[i].leaf == NRM_LEVEL_OUTSIDE && !strays++) {
            first_stray = i;
        }
    }
    const nrm_level *level = nrm_level_of(set->job->space);
    if (strays && level->leaf_count && !level->leak_count) {
        const nrm_vector at = lamps[first_stray].position;
        nrm_warn(set->job->call,
                 "%zu of the lights are not in the level's air, and may light nothing; the first "
                 "is at (%.6g, %.6g, %.6g)",
                 strays, at.x, at.y, at.z);
    }
    const bool shone = lamps && (!count || nrm_for_lumels(set, "Direct light", shine_on,
                                                          &(lamp_job){lamps, illuminance}));
    free(lamps);
    return shone;
}
