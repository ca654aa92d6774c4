/* What other parts of the core need to know of nrm_normals. */
#ifndef NORMALIS_CORE_NORMALS_H
#define NORMALIS_CORE_NORMALS_H

#include "src/core/call.h"

/* A workspace of this size, in whole cache lines, serves any call on one thread without growing. */
size_t nrm_serial_workspace_size(const nrm_mesh *mesh);

/* Does the job of a bound call, on a mesh that has passed nrm_check_mesh. */
nrm_status nrm_run_once(const nrm_call *call, const nrm_mesh *mesh);

/* nrm_normals, prefetching the spans on its way. */
nrm_status nrm_normals_before(const nrm_span upcoming[], const nrm_mesh *mesh, nrm_input positions,
                              nrm_output normals, const nrm_options *options, nrm_report *report);

#endif
