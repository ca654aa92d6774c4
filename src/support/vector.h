/* Scalar vectors in double: the one vocabulary of all code that is not a kernel's hot loop. */
#ifndef NORMALIS_SUPPORT_VECTOR_H
#define NORMALIS_SUPPORT_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#define NRM_PI 3.14159265358979323846

typedef struct nrm_vector {
    double x, y, z;
} nrm_vector;

static inline nrm_vector nrm_add(nrm_vector a, nrm_vector b) {
    return (nrm_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline nrm_vector nrm_sub(nrm_vector a, nrm_vector b) {
    return (nrm_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline nrm_vector nrm_scale(nrm_vector a, double factor) {
    return (nrm_vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline nrm_vector nrm_divide(nrm_vector a, double divisor) {
    return (nrm_vector){a.x / divisor, a.y / divisor, a.z / divisor};
}

static inline double nrm_dot(nrm_vector a, nrm_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline nrm_vector nrm_cross(nrm_vector a, nrm_vector b) {
    return (nrm_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double nrm_length(nrm_vector a) {
    return sqrt(nrm_dot(a, a));
}

static inline bool nrm_is_finite(nrm_vector a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline bool nrm_equal(nrm_vector a, nrm_vector b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline double nrm_larger(double a, double b) {
    return a > b ? a : b;
}

static inline double nrm_largest_component(nrm_vector a) {
    return nrm_larger(fabs(a.x), nrm_larger(fabs(a.y), fabs(a.z)));
}

/* A power of two that brings a finite `magnitude` to where its fourth power is safe. */
static inline double nrm_rescaling(double magnitude) {
    if (magnitude > 0x1p-100 && magnitude < 0x1p100) {
        return 1;
    }
    int exponent;
    (void)frexp(magnitude, &exponent);
    return ldexp(1, exponent < -1000 ? 1000 : exponent > 1000 ? -1000 : -exponent);
}

/* A vector of the same direction that is safe to square. */
static inline nrm_vector nrm_rescaled(nrm_vector a) {
    return nrm_scale(a, nrm_rescaling(nrm_largest_component(a)));
}

#endif
