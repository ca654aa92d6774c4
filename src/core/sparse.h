/* Calls on a few of many vertices: their elements are gathered, worked on side by side, and
 * scattered back. */
#ifndef NORMALIS_CORE_SPARSE_H
#define NORMALIS_CORE_SPARSE_H

#include <normalis/solver.h>

#include "src/core/call.h"

typedef nrm_status nrm_dense_call(const nrm_call *call, const nrm_mesh *mesh,
                                  nrm_workspace *workspace);

/* Gives `dense` a copy of the mesh that has only the vertices which its faces use. */
nrm_status nrm_run_sparse(const nrm_call *call, const nrm_mesh *mesh, nrm_workspace *workspace,
                          nrm_dense_call *dense);

/* A view of results in `memory`, of the job's format. Each takes a point in f64 at most. */
nrm_output nrm_dense_results(const nrm_job *job, void *memory);

/* Copies each element of such a view, in a range, to the job's result of its listed vertex. */
void nrm_scatter_results(const nrm_job *job, nrm_output dense, const nrm_list *list,
                         nrm_range range);

/* How many elements ahead a loop over scattered ones prefetches. */
#define NRM_SCATTERED_AHEAD ((size_t)24)

#endif
