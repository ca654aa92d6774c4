/* The tangent frame at a point of a triangle, and directions into and out of it. */
#include "src/support/geometry.h"

#include <float.h>
#include <normalis/normal_map.h>

static nrm_vector vector_of(const double xyz[3]) {
    return nrm_get_xyz(xyz, 0);
}

nrm_tangent_frame nrm_tangent_frame_at(const nrm_frame_corner corners[3], const double weights[3],
                                       nrm_frame_convention convention) {
    nrm_vector tangent = {0};
    nrm_vector bitangent = {0};
    nrm_vector normal = {0};
    double sign = 0;
    for (size_t i = 0; i < 3; i++) {
        tangent = nrm_add_scaled(tangent, vector_of(corners[i].tangent), weights[i]);
        normal = nrm_add_scaled(normal, vector_of(corners[i].normal), weights[i]);
        sign += corners[i].sign * weights[i];
    }
    if (convention == NRM_FRAME_THREE_JS) {
        for (size_t i = 0; i < 3; i++) {
            const nrm_vector own = nrm_direction(
                nrm_cross(vector_of(corners[i].normal), vector_of(corners[i].tangent)));
            bitangent = nrm_add_scaled(bitangent, own, corners[i].sign * weights[i]);
        }
        tangent = nrm_direction(tangent);
        bitangent = nrm_direction(bitangent);
        normal = nrm_direction(normal);
    } else {
        bitangent = nrm_scale(nrm_cross(normal, tangent), sign < 0 ? -1 : 1);
    }
    return (nrm_tangent_frame){{tangent.x, tangent.y, tangent.z},
                               {bitangent.x, bitangent.y, bitangent.z},
                               {normal.x, normal.y, normal.z}};
}

void nrm_normal_to_object_space(const nrm_tangent_frame *frame, const double from[3],
                                double to[3]) {
    nrm_vector sum = nrm_scale(vector_of(frame->tangent), from[0]);
    sum = nrm_add_scaled(sum, vector_of(frame->bitangent), from[1]);
    sum = nrm_add_scaled(sum, vector_of(frame->normal), from[2]);
    nrm_set_xyz(to, 0, nrm_direction(sum));
}

static nrm_vector dots(nrm_vector x, nrm_vector y, nrm_vector z, nrm_vector direction) {
    return (nrm_vector){nrm_dot(x, direction), nrm_dot(y, direction), nrm_dot(z, direction)};
}

/* By Cramer's rule. The result is normalised, so only the determinant's sign matters. */
bool nrm_normal_to_tangent_space(const nrm_tangent_frame *frame, const double from[3],
                                 double to[3]) {
    const nrm_vector t = vector_of(frame->tangent);
    const nrm_vector b = vector_of(frame->bitangent);
    const nrm_vector n = vector_of(frame->normal);
    const double determinant = nrm_dot(t, nrm_cross(b, n));
    const double noise = 8 * DBL_EPSILON * sqrt(nrm_dot(t, t) * nrm_dot(b, b) * nrm_dot(n, n));
    const nrm_vector solution = nrm_direction(
        nrm_scale(dots(nrm_cross(b, n), nrm_cross(n, t), nrm_cross(t, b), vector_of(from)),
                  determinant < 0 ? -1 : 1));
    const bool exists = fabs(determinant) > noise && nrm_dot(solution, solution) > 0;
    nrm_set_xyz(to, 0, exists ? solution : (nrm_vector){0, 0, 1});
    return exists;
}

void nrm_light_to_tangent_space(const nrm_tangent_frame *frame, const double from[3],
                                double to[3]) {
    nrm_set_xyz(to, 0,
                dots(vector_of(frame->tangent), vector_of(frame->bitangent),
                     vector_of(frame->normal), vector_of(from)));
}
