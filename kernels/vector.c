/* The scalar angle, through the kernels' own arctangent: libm's differs between machines. */
#include "kernels/vector.h"

#define NRM_KERNEL_WIDTH 128
#define NRM_KERNEL_PRECISION 64
#include "kernels/wide/arctangent.h"

double nrm_angle_between(nrm_vector a, nrm_vector b) {
    return angle_of(splat(nrm_length(nrm_cross(a, b))), splat(nrm_dot(a, b)))[0];
}
