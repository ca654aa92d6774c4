/* What a call asks of the kernels, and the thresholds that all of them share. */
#ifndef NORMALIS_KERNELS_JOB_H
#define NORMALIS_KERNELS_JOB_H

#include <float.h>

#include "kernels/view.h"

/* Bytes that will be wanted soon. */
typedef struct nrm_span {
    uintptr_t start;
    size_t size;
} nrm_span;

#define NRM_SPANS 3

/* What a job writes to `normals`. */
typedef enum nrm_product {
    NRM_PRODUCT_NORMALS,
    NRM_PRODUCT_SUMS, /* points in its precision, side by side: see <normalis/solver.h> */
    NRM_PRODUCT_AREAS /* unnormalised sums with a nodal area in every component; not from a plan */
} nrm_product;

typedef struct nrm_job {
    nrm_input positions;
    nrm_output normals;
    size_t position_count;
    const nrm_options *options;
    nrm_format precision;     /* that the call computes in */
    const nrm_span *upcoming; /* optional: NRM_SPANS for a kernel to prefetch as it works */
    nrm_product product;
} nrm_job;

/* Larger faces take the careful path. */
#define NRM_WIDE_FACE_LIMIT 16

/* A face is a sliver when its cross product is less than this part of its squared edges. */
#define NRM_SLIVER_F32 0x1p-10
#define NRM_SLIVER_F64 0x1p-20

/* A cross product is noise within this many epsilons of the product of its edges. */
#define NRM_FLAT_EPSILONS 8

/* Each sum carries a bulk: what its terms would add up to if nothing cancelled, inside a cross
 * product or between faces. The sum is noise within this many epsilons of its bulk. */
#define NRM_NOISE_EPSILONS 4

/* The factor that turns the cross product of a face of `corners` corners into an area weight. */
static inline double nrm_area_factor(const nrm_options *options, size_t corners) {
    return options->unnormalized ? 0.5 / (double)corners : 0.5;
}

/* Whether a face without area adds the little that it has. Loads must balance over a closed
 * surface, to which even a flat sliver belongs. */
static inline bool nrm_keeps_slivers(const nrm_options *options, nrm_product product) {
    return product != NRM_PRODUCT_NORMALS && options->unnormalized &&
           options->weight == NRM_WEIGHT_AREA;
}

#endif
