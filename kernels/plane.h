/* The plane of a normal, in double, for cold paths. */
#ifndef NORMALIS_KERNELS_PLANE_H
#define NORMALIS_KERNELS_PLANE_H

#include "kernels/vector.h"

/* Right-handed unit axes. */
typedef struct nrm_plane {
    nrm_vector x, y, normal;
} nrm_plane;

/* Makes a vector of any length a unit one, unless it is zero or not finite. */
static inline bool nrm_make_unit(nrm_vector *vector) {
    if (!nrm_is_finite(*vector) || nrm_largest_component(*vector) == 0) {
        return false;
    }
    nrm_vector safe = nrm_rescaled(*vector);
    *vector = nrm_divide(safe, nrm_length(safe));
    return true;
}

/* The z of a unit normal at which its plane's axes jump. They must somewhere, and an undefined
 * tangent is one of them, so this is far from the normals of walls, floors and diagonals. */
#define NRM_PLANE_JUMP (-0.359375)

/* The axes of Duff and others, "Building an Orthonormal Basis, Revisited", 2017, but for that. */
static inline nrm_plane nrm_plane_of(nrm_vector unit) {
    double side = unit.z < NRM_PLANE_JUMP ? -1 : 1;
    double factor = -1 / (side + unit.z);
    double product = unit.x * unit.y * factor;
    return (nrm_plane){{1 + side * unit.x * unit.x * factor, side * product, -side * unit.x},
                       {product, side + unit.y * unit.y * factor, -unit.y},
                       unit};
}

/* The coordinates of a vector's projection; z is zero. */
static inline nrm_vector nrm_into_plane(const nrm_plane *plane, nrm_vector vector) {
    return (nrm_vector){nrm_dot(vector, plane->x), nrm_dot(vector, plane->y), 0};
}

static inline nrm_vector nrm_out_of_plane(const nrm_plane *plane, nrm_vector flat) {
    return nrm_add(nrm_scale(plane->x, flat.x), nrm_scale(plane->y, flat.y));
}

/* The product of x + iy and its like. */
static inline nrm_vector nrm_complex_product(nrm_vector a, nrm_vector b) {
    return (nrm_vector){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x, 0};
}

#endif
