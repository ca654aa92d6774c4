/* nrm_normals on a mesh with a band. Each thread owns a range of the vertices, and its buffer
 * slides along them: a sum is finished while it is still in the cache, and none is shared. */
#ifndef NORMALIS_CORE_SWEEP_H
#define NORMALIS_CORE_SWEEP_H

#include "src/core/call.h"

/* Returns false, having done nothing, if the mesh has no band. Otherwise it sets `status`. */
bool nrm_sweep(const nrm_call *call, const nrm_mesh *mesh, nrm_workspace *workspace,
               nrm_status *status);

#endif
