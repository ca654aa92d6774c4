/* Writes the wheels of kernels/wheel.h, and sets them side by side. */
#ifndef NORMALIS_CORE_SURFACE_RACK_H
#define NORMALIS_CORE_SURFACE_RACK_H

#include "kernels/chart.h"

/* A wheel while it is written. Points past its capacity are only counted. */
typedef struct nrm_draft {
    uint32_t *points;
    double *factors;
    size_t capacity, stride, length;
} nrm_draft;

static inline void nrm_draft_point(nrm_draft *wheel, uint32_t point, double factor) {
    if (wheel->length < wheel->capacity) {
        wheel->points[wheel->length * wheel->stride] = point;
        wheel->factors[wheel->length * wheel->stride] = factor;
    }
    wheel->length++;
}

/* Scales the steps of a tangent's wheel by a power of two, so that the largest is near 1. */
void nrm_level_steps(nrm_draft wheel, double largest);

static inline nrm_draft nrm_rack_lane(nrm_rack *rack, size_t lane) {
    return (nrm_draft){rack->points + lane, rack->factors + lane, NRM_WHEEL_LIMIT, NRM_GROUP, 0};
}

/* Pads the first `count` wheels, which have `width` factors a point, and fills the other lanes.
 * The first rows may be `padded` already. */
nrm_wheels nrm_close_rack(nrm_rack *rack, size_t count, size_t width, size_t padded,
                          size_t position_count);

/* Fills the spare lanes of a group's vertices and places. */
static inline void nrm_close_group(nrm_surface_group *group) {
    for (size_t lane = group->count; lane < NRM_GROUP; lane++) {
        group->vertices[lane] = group->vertices[lane - 1];
        group->places[lane] = group->places[lane - 1];
    }
}

#endif
