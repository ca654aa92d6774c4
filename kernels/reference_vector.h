/* The reference path's own vectors. */
#ifndef NORMALIS_KERNELS_REFERENCE_VECTOR_H
#define NORMALIS_KERNELS_REFERENCE_VECTOR_H

#include <float.h>
#include <math.h>
#include <stdbool.h>

#define FULL_TURN 6.283185307179586476925

typedef struct vector {
    double x, y, z;
} vector;

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline vector add(vector a, vector b) {
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vector subtract(vector a, vector b) {
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vector multiply(vector a, double factor) {
    return (vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline vector divide(vector a, double divisor) {
    return (vector){a.x / divisor, a.y / divisor, a.z / divisor};
}

static inline double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline bool equal(vector a, vector b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline double largest_component(vector a) {
    return larger(fabs(a.x), larger(fabs(a.y), fabs(a.z)));
}

/* Whether a product of two such numbers is far from both ends of double's range. */
static inline bool is_moderate(double magnitude) {
    return magnitude > 0x1p-200 && magnitude < 0x1p200;
}

static inline double length(vector a) {
    return is_moderate(largest_component(a)) ? sqrt(dot(a, a)) : hypot(hypot(a.x, a.y), a.z);
}

/* False for infinities and NaNs, and for numbers so large that a difference could overflow. */
static inline bool is_usable(vector a) {
    const double limit = DBL_MAX / 8;
    return isless(fabs(a.x), limit) && isless(fabs(a.y), limit) && isless(fabs(a.z), limit);
}

#endif
