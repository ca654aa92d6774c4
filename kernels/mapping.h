/* What a conversion or a transform asks of the kernels. */
#ifndef NORMALIS_KERNELS_MAPPING_H
#define NORMALIS_KERNELS_MAPPING_H

#include "kernels/job.h"

/* The largest entry of a linear map is within a few powers of two of 2 to this power, which leaves
 * the most room for small entries beside it. */
#define NRM_MAP_EXPONENT 500

/* A matrix of which only the proportions matter. */
typedef struct nrm_linear_map {
    nrm_vector columns[3];
    double lengths[3]; /* of the columns */
} nrm_linear_map;

typedef struct nrm_mapping {
    nrm_tangent_input from;
    nrm_tangent_output to;
    double sign;               /* multiplies the signs of tangents; 0 for normals */
    const nrm_linear_map *map; /* NULL for a conversion */
    double epsilon;            /* of the coarser of the matrix and the call */
    const double *fallback;
} nrm_mapping;

/* The careful path, and the reference: writes the result for one element that has been read, with
 * the sign as it is given. Returns 1 if that is the fallback. */
size_t nrm_map_carefully(const nrm_mapping *mapping, size_t index, nrm_vector value, double sign);

#endif
