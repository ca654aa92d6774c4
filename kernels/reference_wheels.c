/* The reference path for tangents and authored normals: docs/tangents.md, one corner at a time, in
 * space and in double. It shares the kernels' data and the caller's formats, and no arithmetic. */
#include "kernels/plane.h"
#include "kernels/reference_vector.h"
#include "kernels/wheel.h"

static vector read(const nrm_input *view, size_t index) {
    nrm_vector value = nrm_read_vector(view, index);
    return (vector){value.x, value.y, value.z};
}

static nrm_direction result(vector value, bool undefined) {
    return (nrm_direction){{value.x, value.y, value.z}, undefined};
}

static double noise(const nrm_job *job) {
    return NRM_WHEEL_NOISE * (job->precision == NRM_FORMAT_F64 ? DBL_EPSILON : FLT_EPSILON);
}

static bool has_direction(vector a) {
    return is_usable(a) && largest_component(a) >= DBL_MIN;
}

static vector unit(vector a) {
    return divide(a, length(a));
}

static vector project(vector a, vector normal) {
    return subtract(a, multiply(normal, dot(a, normal)));
}

/* The x axis, turned with the z axis, or with its opposite, onto the normal by the shortest arc. */
static vector perpendicular(vector normal) {
    vector pole = {0, 0, normal.z < NRM_PLANE_JUMP ? -1 : 1};
    vector middle = add(normal, pole);
    return subtract((vector){1, 0, 0}, multiply(middle, normal.x / dot(middle, pole)));
}

static vector spoke(const nrm_job *job, const nrm_wheel *wheel, size_t point) {
    return subtract(read(&job->positions, wheel->points[point * wheel->stride]),
                    read(&job->positions, wheel->points[0]));
}

static bool is_finite_wheel(const nrm_job *job, const nrm_wheel *wheel) {
    for (size_t point = 0; point < wheel->length; point++) {
        if (!is_usable(read(&job->positions, wheel->points[point * wheel->stride]))) {
            return false;
        }
    }
    return true;
}

static double projected_angle(const nrm_job *job, vector first, vector second, vector normal) {
    vector a = project(unit(first), normal);
    vector b = project(unit(second), normal);
    if (length(a) <= noise(job) || length(b) <= noise(job)) {
        return FULL_TURN / 4;
    }
    return atan2(length(cross(a, b)), dot(a, b));
}

static nrm_direction tangent(const nrm_job *job, const nrm_wheel *wheel, vector normal) {
    if (!has_direction(normal)) {
        return result((vector){1, 0, 0}, true);
    }
    normal = unit(normal);
    vector sum = {0};
    double angles = 0;
    size_t count = is_finite_wheel(job, wheel) ? wheel->length : 0;
    for (size_t point = 2; point < count; point++) {
        vector first = spoke(job, wheel, point - 1);
        vector second = spoke(job, wheel, point);
        vector minuend = multiply(first, wheel->factors[point * wheel->stride]);
        vector subtrahend = multiply(second, wheel->factors[(point - 1) * wheel->stride]);
        vector term = project(subtract(minuend, subtrahend), normal);
        if (has_direction(first) && has_direction(second) &&
            length(term) > noise(job) * (length(minuend) + length(subtrahend))) {
            double angle = projected_angle(job, first, second, normal);
            sum = add(sum, multiply(unit(term), angle));
            angles += angle;
        }
    }
    bool defined = length(sum) > noise(job) * angles;
    return result(defined ? unit(project(sum, normal)) : perpendicular(normal), !defined);
}

static nrm_direction turn(const nrm_job *job, const nrm_wheel *wheel, vector normal,
                          nrm_vector authored) {
    double sine = wheel->factors[0];
    double cosine = wheel->factors[wheel->stride];
    if (!has_direction(normal) || (sine == 0 && cosine == 0)) {
        return (nrm_direction){authored, true};
    }
    vector lean = {0};
    double bulk = 0;
    size_t count = is_finite_wheel(job, wheel) ? wheel->length : 0;
    for (size_t point = 1; point < count; point++) {
        vector edge = spoke(job, wheel, point);
        double along = wheel->factors[2 * point * wheel->stride];
        double across = wheel->factors[(2 * point + 1) * wheel->stride];
        lean = add(lean, multiply(project(edge, normal), along));
        lean = add(lean, multiply(cross(normal, edge), across));
        bulk += length(edge) * hypot(along, across);
    }
    if (length(lean) <= noise(job) * bulk) {
        return result(multiply(normal, cosine < 0 ? -1 : 1), sine != 0);
    }
    return result(add(multiply(normal, cosine), multiply(unit(lean), sine)), false);
}

static nrm_direction lane_tangent(nrm_surface_job *work, const nrm_surface_group *group,
                                  size_t lane, vector normal) {
    const nrm_wheel *shared = group->long_wheels ? group->long_wheels[lane] : NULL;
    if (!shared || shared != work->last_long) {
        nrm_wheel wheel = shared ? *shared : nrm_wheel_at(&group->tangents, lane);
        work->last_tangent = tangent(work->job, &wheel, normal);
        work->last_long = shared;
    }
    return work->last_tangent;
}

nrm_undefined_lanes nrm_reference_surface(nrm_surface_job *work, const nrm_surface_group *group) {
    nrm_undefined_lanes undefined = {0};
    for (size_t lane = 0; lane < group->count; lane++) {
        vector normal = read(&work->normals, group->places[lane]);
        if (group->turns.length > 0) {
            nrm_wheel wheel = nrm_wheel_at(&group->turns, lane);
            nrm_direction turned = turn(work->job, &wheel, normal, group->authored[lane]);
            undefined.normals |= (uint16_t)(turned.undefined << lane);
            normal = (vector){turned.vector.x, turned.vector.y, turned.vector.z};
        } else if (work->job->normals.x && !has_direction(normal)) {
            const double *fallback = work->job->options->fallback;
            undefined.normals |= (uint16_t)(1U << lane);
            normal = (vector){fallback[0], fallback[1], fallback[2]};
        }
        if (work->job->normals.x) {
            nrm_write_vector(&work->job->normals, group->vertices[lane],
                             result(normal, false).vector);
        }
        if (work->tangents.directions.x) {
            nrm_direction found = lane_tangent(work, group, lane, normal);
            undefined.tangents |= (uint16_t)(found.undefined << lane);
            nrm_write_tangent(&work->tangents, group->vertices[lane], found.vector,
                              group->tangents.factors[lane]);
        }
    }
    return undefined;
}
