/* The two paths of the shape derivatives. */
#ifndef NORMALIS_CORE_DERIVATIVES_H
#define NORMALIS_CORE_DERIVATIVES_H

#include "src/core/call.h"

/* `work` has the caller's views. */
nrm_status nrm_reference_derivative(const nrm_call *call, const nrm_mesh *mesh, nrm_derivation work,
                                    nrm_workspace *workspace);

/* This may point the call's job at copies of them. */
nrm_status nrm_vector_derivative(nrm_call *call, const nrm_mesh *mesh, nrm_derivation work,
                                 nrm_workspace *workspace);

#endif
