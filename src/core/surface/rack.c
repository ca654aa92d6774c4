/* Writes the wheels of kernels/wheel.h, and sets them side by side. */
#include "src/core/surface/rack.h"

#include <math.h>

void nrm_level_steps(const nrm_draft *wheel, double largest) {
    int exponent;
    (void)frexp(largest, &exponent);
    for (size_t point = 1; point < wheel->length && point < wheel->capacity; point++) {
        double *step = &wheel->factors[point * wheel->stride];
        *step = ldexp(*step, -exponent);
    }
}

nrm_wheels nrm_close_rack(nrm_rack *rack, size_t count, size_t width, size_t position_count) {
    size_t length = 0;
    for (size_t lane = 0; lane < count; lane++) {
        length = rack->lengths[lane] > length ? rack->lengths[lane] : length;
    }
    for (size_t lane = 0; lane < count; lane++) {
        for (size_t point = rack->lengths[lane]; point < length; point++) {
            rack->points[point * NRM_GROUP + lane] = rack->points[lane];
            rack->factors[width * point * NRM_GROUP + lane] = 0;
            rack->factors[(width * point + width - 1) * NRM_GROUP + lane] = 0;
        }
    }
    for (size_t lane = count; lane < NRM_GROUP; lane++) {
        for (size_t at = lane; at < length * NRM_GROUP; at += NRM_GROUP) {
            rack->points[at] = rack->points[at - 1];
        }
        for (size_t at = lane; at < width * length * NRM_GROUP; at += NRM_GROUP) {
            rack->factors[at] = rack->factors[at - 1];
        }
    }
    uint32_t last = (uint32_t)position_count - 1;
    unsigned has_last = 0;
    for (size_t at = 0; at < length * NRM_GROUP; at++) {
        has_last |= rack->points[at] == last;
    }
    return (nrm_wheels){rack->points, rack->factors, (uint32_t)length, has_last};
}
