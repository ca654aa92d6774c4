/* Writes the wheels of kernels/wheel.h, and sets them side by side. */
#include "src/core/surface/rack.h"

#include <math.h>

void nrm_level_steps(nrm_draft wheel, double largest) {
    int exponent;
    (void)frexp(largest, &exponent);
    double factor = ldexp(1, exponent < DBL_MIN_EXP ? -DBL_MIN_EXP : -exponent);
    for (size_t point = 1; point < wheel.length && point < wheel.capacity; point++) {
        wheel.factors[point * wheel.stride] *= factor;
    }
}

/* A row at a time and with masks, since the lanes' lengths vary at random. */
static void pad_row(nrm_rack *rack, uint32_t point, size_t width) {
    typedef int32_t four __attribute__((vector_size(16), may_alias));
    four *ends = (four *)(rack->points + point * NRM_GROUP);
    four *factors = (four *)(rack->factors + width * point * NRM_GROUP);
    for (size_t i = 0; i < NRM_GROUP / 4; i++) {
        four kept = (int32_t)point < ((const four *)rack->lengths)[i];
        ends[i] = (ends[i] & kept) | (((const four *)rack->points)[i] & ~kept);
        for (size_t at = 2 * i; at < width * NRM_GROUP / 2; at += NRM_GROUP / 2) {
            factors[at] &= (four){kept[0], kept[0], kept[1], kept[1]};
            factors[at + 1] &= (four){kept[2], kept[2], kept[3], kept[3]};
        }
    }
}

nrm_wheels nrm_close_rack(nrm_rack *rack, size_t count, size_t width, size_t padded,
                          size_t position_count) {
    uint32_t length = 0;
    uint32_t shortest = NRM_WHEEL_LIMIT;
    for (size_t lane = 0; lane < count; lane++) {
        length = rack->lengths[lane] > length ? rack->lengths[lane] : length;
        shortest = rack->lengths[lane] < shortest ? rack->lengths[lane] : shortest;
    }
    for (size_t point = shortest > padded ? shortest : padded; point < length; point++) {
        pad_row(rack, (uint32_t)point, width);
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
    return (nrm_wheels){rack->points, rack->factors, length, has_last};
}
