/* nrm_compare. */
#include "kernels/vector.h"
#include "src/core/call.h"

static double difference_of(nrm_vector a, nrm_vector b) {
    if (!nrm_is_finite(a) || !nrm_is_finite(b)) {
        return NRM_PI;
    }
    if (nrm_equal(a, b)) {
        return 0;
    }
    if (nrm_largest_component(a) == 0 || nrm_largest_component(b) == 0) {
        return NRM_PI;
    }
    return nrm_angle_between(nrm_rescaled(a), nrm_rescaled(b));
}

nrm_status nrm_compare(nrm_input a, nrm_input b, size_t count, nrm_difference *difference) {
    if (!difference || nrm_direction_fault(a, count) || nrm_direction_fault(b, count)) {
        return NRM_ERROR_ARGUMENT;
    }
    *difference = (nrm_difference){0};
    for (size_t i = 0; i < count; i++) {
        double angle = difference_of(nrm_read_vector(&a, i), nrm_read_vector(&b, i));
        if (angle > difference->angle) {
            *difference = (nrm_difference){angle, i};
        }
    }
    return NRM_OK;
}
