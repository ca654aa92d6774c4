/* Points in packed arrays, directions and boxes, for the libraries above the core. */
#ifndef NORMALIS_SUPPORT_GEOMETRY_H
#define NORMALIS_SUPPORT_GEOMETRY_H

#include "vector.h"

/* Element `index` of xyzxyz... */
static inline nrm_vector nrm_get_xyz(const double *xyz, size_t index) {
    return (nrm_vector){xyz[3 * index], xyz[3 * index + 1], xyz[3 * index + 2]};
}

static inline void nrm_set_xyz(double *xyz, size_t index, nrm_vector a) {
    xyz[3 * index] = a.x;
    xyz[3 * index + 1] = a.y;
    xyz[3 * index + 2] = a.z;
}

static inline nrm_vector get_floats(const float *xyz) {
    return (nrm_vector){xyz[0], xyz[1], xyz[2]};
}

static inline void set_floats(float *xyz, nrm_vector a) {
    xyz[0] = (float)a.x;
    xyz[1] = (float)a.y;
    xyz[2] = (float)a.z;
}

/* a + factor b */
static inline nrm_vector nrm_add_scaled(nrm_vector a, nrm_vector b, double factor) {
    return nrm_add(a, nrm_scale(b, factor));
}

/* Of unit length at any scale; zero if `a` is zero or not finite. */
static inline nrm_vector nrm_direction(nrm_vector a) {
    const double square = nrm_dot(a, a);
    if (__builtin_expect(square > 0x1p-198 && square < 0x1p198, 1)) {
        return nrm_divide(a, sqrt(square));
    }
    const nrm_vector safe = nrm_is_finite(a) ? nrm_rescaled(a) : (nrm_vector){0, 0, 0};
    const double length = nrm_length(safe);
    return length > 0 ? nrm_divide(safe, length) : (nrm_vector){0, 0, 0};
}

typedef struct nrm_box {
    nrm_vector low, high;
} nrm_box;

static inline nrm_box nrm_empty_box(void) {
    return (nrm_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

/* A point that is not finite is passed over. */
static inline nrm_box nrm_box_with(nrm_box box, nrm_vector a) {
    if (!nrm_is_finite(a)) {
        return box;
    }
    return (nrm_box){
        {-nrm_larger(-box.low.x, -a.x), -nrm_larger(-box.low.y, -a.y),
         -nrm_larger(-box.low.z, -a.z)},
        {nrm_larger(box.high.x, a.x), nrm_larger(box.high.y, a.y), nrm_larger(box.high.z, a.z)}};
}

static inline nrm_vector nrm_box_centre(nrm_box box) {
    return nrm_add(nrm_scale(box.low, 0.5), nrm_scale(box.high, 0.5));
}

#endif
