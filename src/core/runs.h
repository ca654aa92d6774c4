/* Presents faces of any index type and any mixture of sizes as the runs that kernels take. */
#ifndef NORMALIS_CORE_RUNS_H
#define NORMALIS_CORE_RUNS_H

#include "kernels/kernels.h"

typedef size_t nrm_run_visitor(const void *context, const nrm_run *run);

/* Visits each of `faces` once, in an order that depends on nothing else. Returns the sum of what
 * the visitor returns. */
size_t nrm_visit_runs(const nrm_mesh *mesh, nrm_range faces, nrm_run_visitor *visit,
                      const void *context);

#endif
