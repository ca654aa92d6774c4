/* The cold path of tangents and authored normals: wheels that need more range or more digits. */
#include "kernels/plane.h"
#include "kernels/wheel.h"

static double noise_of(const nrm_job *job) {
    return NRM_WHEEL_NOISE * (job->precision == NRM_FORMAT_F32 ? FLT_EPSILON : DBL_EPSILON);
}

static nrm_vector spoke_of(const nrm_job *job, const nrm_wheel *wheel, size_t point) {
    return nrm_sub(nrm_read_vector(&job->positions, wheel->points[point * wheel->stride]),
                   nrm_read_vector(&job->positions, wheel->points[0]));
}

/* A power of two that brings the longest spoke to a safe size, or zero if one is not finite. */
static double rescaling_of(const nrm_job *job, const nrm_wheel *wheel) {
    double longest = 0;
    for (size_t point = 1; point < wheel->length; point++) {
        nrm_vector spoke = spoke_of(job, wheel, point);
        if (!nrm_is_finite(spoke)) {
            return 0;
        }
        longest = nrm_larger(longest, nrm_largest_component(spoke));
    }
    return nrm_rescaling(longest);
}

typedef struct spoke {
    nrm_vector flat;
    double size; /* before it was projected */
    double step;
} spoke;

/* What a corner adds to the tangent, with its angle in z. */
static nrm_vector corner_term(spoke first, spoke second, double noise) {
    nrm_vector tangent =
        nrm_sub(nrm_scale(first.flat, second.step), nrm_scale(second.flat, first.step));
    double bulk = first.size * fabs(second.step) + second.size * fabs(first.step);
    if (first.size == 0 || second.size == 0 || nrm_largest_component(tangent) <= noise * bulk) {
        return (nrm_vector){0};
    }
    /* MikkTSpace gives a right angle to an edge that lies along the normal. */
    bool upright = nrm_largest_component(first.flat) <= noise * first.size ||
                   nrm_largest_component(second.flat) <= noise * second.size;
    double angle = upright ? NRM_PI / 2
                           : nrm_angle_between(nrm_rescaled(first.flat), nrm_rescaled(second.flat));
    (void)nrm_make_unit(&tangent);
    return (nrm_vector){tangent.x * angle, tangent.y * angle, angle};
}

static nrm_direction tangent_of(const nrm_job *job, nrm_wheel wheel, nrm_vector normal) {
    if (!nrm_make_unit(&normal)) {
        return (nrm_direction){{1, 0, 0}, true};
    }
    nrm_plane plane = nrm_plane_of(normal);
    double factor = rescaling_of(job, &wheel);
    nrm_vector sum = {0};
    spoke last = {0};
    for (size_t point = 1; point < wheel.length && factor > 0; point++) {
        nrm_vector edge = nrm_scale(spoke_of(job, &wheel, point), factor);
        spoke next = {nrm_into_plane(&plane, edge), nrm_largest_component(edge),
                      wheel.factors[point * wheel.stride]};
        sum = nrm_add(sum, corner_term(last, next, noise_of(job)));
        last = next;
    }
    nrm_vector tangent = nrm_out_of_plane(&plane, sum);
    bool defined = nrm_length(tangent) > noise_of(job) * sum.z && nrm_make_unit(&tangent);
    return (nrm_direction){defined ? tangent : plane.x, !defined};
}

nrm_direction nrm_careful_tangent(nrm_surface_job *work, const nrm_surface_group *group,
                                  size_t lane, nrm_vector normal) {
    const nrm_wheel *wheel = group->long_wheels ? group->long_wheels[lane] : NULL;
    if (!wheel) {
        return tangent_of(work->job, nrm_wheel_at(&group->tangents, lane), normal);
    }
    if (wheel != work->last_long) {
        work->last_long = wheel;
        work->last_tangent = tangent_of(work->job, *wheel, normal);
    }
    return work->last_tangent;
}

nrm_direction nrm_careful_turn(const nrm_surface_job *work, const nrm_surface_group *group,
                               size_t lane) {
    const nrm_job *job = work->job;
    nrm_wheel wheel = nrm_wheel_at(&group->turns, lane);
    nrm_vector normal = nrm_read_vector(&work->normals, group->places[lane]);
    double sine = wheel.factors[0];
    double cosine = wheel.factors[wheel.stride];
    if (!nrm_make_unit(&normal) || (sine == 0 && cosine == 0)) {
        return (nrm_direction){group->authored[lane], true};
    }
    nrm_plane plane = nrm_plane_of(normal);
    double factor = rescaling_of(job, &wheel);
    nrm_vector sum = {0};
    double bulk = 0;
    for (size_t point = 1; point < wheel.length && factor > 0; point++) {
        const double *factors = wheel.factors + 2 * point * wheel.stride;
        nrm_vector weight = {factors[0], factors[wheel.stride], 0};
        nrm_vector edge = nrm_scale(spoke_of(job, &wheel, point), factor);
        sum = nrm_add(sum, nrm_complex_product(nrm_into_plane(&plane, edge), weight));
        bulk += nrm_largest_component(edge) * nrm_largest_component(weight);
    }
    if (nrm_largest_component(sum) <= noise_of(job) * bulk || !nrm_make_unit(&sum)) {
        return (nrm_direction){nrm_scale(normal, cosine < 0 ? -1 : 1), sine != 0};
    }
    nrm_vector lean = nrm_out_of_plane(&plane, nrm_scale(sum, sine));
    return (nrm_direction){nrm_add(nrm_scale(normal, cosine), lean), false};
}
