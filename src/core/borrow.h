/* nrm_normals on a large mesh without a workspace. Fresh pages can cost more than the arithmetic,
 * so the widest buffer keeps three quarters of its sums in the caller's output. */
#ifndef NORMALIS_CORE_BORROW_H
#define NORMALIS_CORE_BORROW_H

#include "src/core/buffers.h"

/* Whether it can be done and is worth doing, for buffers of `size` bytes in all. */
bool nrm_should_borrow(const nrm_buffers *work, size_t size);

/* Places, fills and reduces the buffers, to the same bits as in memory of their own. */
nrm_status nrm_borrow_output(nrm_buffers *work, nrm_workspace *workspace);

#endif
