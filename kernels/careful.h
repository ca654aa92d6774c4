/* The cold path: whatever a vector kernel cannot vouch for is done again here, one face at a time,
 * in double and rescaled by a power of two. It is compiled once, so every instruction set gets the
 * same bits from it. */
#ifndef NORMALIS_KERNELS_CAREFUL_H
#define NORMALIS_KERNELS_CAREFUL_H

#include "kernels/job.h"

typedef struct nrm_sum {
    nrm_vector vector;
    double bulk; /* see NRM_NOISE_EPSILONS; NaN beside a non-finite position */
} nrm_sum;

typedef struct nrm_face {
    const nrm_input *positions;
    nrm_corners corners;
    nrm_vector normal;
    double area;
    double bulk; /* of the unit normal: zero without area, NaN with a non-finite position */

    /* The row of coincident corners last measured, so that a long one is walked once. */
    size_t row_start, row_length;
    double row_measure;
} nrm_face;

nrm_face nrm_careful_face(const nrm_job *job, const nrm_input *positions, nrm_corners corners);

/* A corner's angle, or Max's weight, on a face with area. Corners in a row at one position share
 * one measure equally; the face's row is then this corner's. */
double nrm_careful_measure(const nrm_job *job, nrm_face *face, size_t corner);

/* Adds what one corner of `face` gives to its vertex. */
void nrm_careful_add(const nrm_job *job, nrm_face *face, size_t corner, nrm_sum *sum);

/* Whether a sum has a direction, in a range where underflow and overflow have not bent it. */
bool nrm_careful_is_defined(const nrm_job *job, const nrm_sum *sum);

/* Writes the normal that `sum` stands for, and returns 1 if that is the fallback. A job of sums
 * gets the sum itself, and 1 if it is not finite. */
size_t nrm_careful_finish(const nrm_job *job, const nrm_sum *sum, size_t index);

/* Writes a face's results, and returns 1 if its normal is the fallback. */
size_t nrm_careful_face_normal(const nrm_job *job, nrm_corners corners,
                               const nrm_face_output *output, size_t index);

#endif
