/* Converts or transforms one vector, in double and at any scale. */
#include "kernels/mapping.h"

#include "kernels/vector.h"

static bool can_hold(nrm_format format, nrm_vector value) {
    double largest = nrm_largest_component(value);
    return format == NRM_FORMAT_F32 ? largest <= FLT_MAX
                                    : largest > 0 || !nrm_is_octahedral(format);
}

/* Returns false if the result would be rounding noise, or bent by underflow. */
static bool transform(const nrm_mapping *mapping, nrm_vector *value) {
    const nrm_linear_map *map = mapping->map;
    nrm_vector v = nrm_rescaled(*value);
    nrm_vector sum =
        nrm_add(nrm_add(nrm_scale(map->columns[0], v.x), nrm_scale(map->columns[1], v.y)),
                nrm_scale(map->columns[2], v.z));
    double bulk =
        map->lengths[0] * fabs(v.x) + map->lengths[1] * fabs(v.y) + map->lengths[2] * fabs(v.z);
    double largest = nrm_largest_component(sum);
    if (largest < 0x1p-500) {
        return false;
    }
    double factor = nrm_rescaling(largest);
    sum = nrm_scale(sum, factor);
    double length = nrm_length(sum);
    *value = nrm_divide(sum, length);
    return length / factor > NRM_NOISE_EPSILONS * mapping->epsilon * bulk;
}

size_t nrm_map_carefully(const nrm_mapping *mapping, size_t index, nrm_vector value, double sign) {
    bool defined =
        nrm_is_finite(value) && (mapping->map ? transform(mapping, &value)
                                              : can_hold(mapping->to.directions.format, value));
    const double *fallback = mapping->fallback;
    nrm_write_tangent(&mapping->to, index,
                      defined ? value : (nrm_vector){fallback[0], fallback[1], fallback[2]}, sign);
    return !defined;
}
