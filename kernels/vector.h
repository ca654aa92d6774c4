/* The angle between scalar vectors, with the kernels' own arctangent. */
#ifndef NORMALIS_KERNELS_VECTOR_H
#define NORMALIS_KERNELS_VECTOR_H

#include "kernels/view.h"

/* Both must be safe to square: see nrm_rescaled. */
double nrm_angle_between(nrm_vector a, nrm_vector b);

#endif
