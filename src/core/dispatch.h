/* Chooses the kernels for this CPU. */
#ifndef NORMALIS_CORE_DISPATCH_H
#define NORMALIS_CORE_DISPATCH_H

#include "kernels/kernels.h"

/* The set that `wanted` stands for here, or NRM_ISA_AUTO if it cannot run. */
nrm_isa nrm_resolve_isa(nrm_isa wanted);

/* For a resolved set. The reference path gets the baseline's, with which it checks indices. */
const nrm_kernels *nrm_kernels_for(nrm_isa isa, nrm_format precision);

static inline nrm_surface_function *nrm_surface_kernel(nrm_isa isa, nrm_format precision) {
    return isa == NRM_ISA_REFERENCE ? nrm_reference_surface
                                    : nrm_kernels_for(isa, precision)->surface;
}

#endif
