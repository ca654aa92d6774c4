/* The caller's array of sums. */
#ifndef NORMALIS_CORE_SUMS_H
#define NORMALIS_CORE_SUMS_H

#include <normalis/solver.h>

#include "kernels/view.h"

/* What is wrong with an array of `count` sums, or NULL. */
const char *nrm_sums_fault(nrm_sums sums, size_t count);

/* Of one vertex's. */
static inline size_t nrm_sum_size(nrm_sums sums) {
    return NRM_SUM_REALS * nrm_format_size(sums.format);
}

#endif
