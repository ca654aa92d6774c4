/* The memory that a shape derivative works in: buffers, adjoints, and copies of its views. */
#ifndef NORMALIS_CORE_DERIVATIVES_MEMORY_H
#define NORMALIS_CORE_DERIVATIVES_MEMORY_H

#include <stdatomic.h>

#include "src/core/buffers.h"

/* More threads than this share copies and adjoints, since each would make all of its own. */
#define NRM_PRIVATE_COPIES 4

typedef struct nrm_derivative {
    nrm_call *call;
    const nrm_mesh *mesh;
    nrm_mesh ungrouped; /* a gradient is summed at each vertex, not at its group's first */
    nrm_derivation work;
    size_t threads;
    atomic_size_t undefined_faces;
    nrm_buffers sums;   /* of the normals */
    nrm_buffers totals; /* of the derivatives */

    /* Arrays of points, where the call needs them. */
    uintptr_t copies[2];    /* of the positions and the motion, if kernels cannot load those */
    size_t copy_spacing;    /* from one thread's copies to the next's; zero if all share them */
    uintptr_t pairs;        /* in their place, if the work is paired: see nrm_derivation */
    uintptr_t adjoints;     /* the gradient with respect to each vertex's sum */
    size_t adjoint_spacing; /* as copy_spacing */
    uintptr_t folded;       /* what has been added up through one of the mesh's maps */
} nrm_derivative;

static inline nrm_output nrm_points_of(const nrm_derivative *state, uintptr_t first) {
    return nrm_points_at(first, state->call->job.precision);
}

/* Given the call, the mesh and the work, sizes and places all the rest, and makes the copies. */
nrm_status nrm_prepare_derivative(nrm_derivative *state, nrm_workspace *workspace);

/* The work as one thread sees it, through its own copies. */
nrm_derivation nrm_work_of(const nrm_derivative *state, size_t part);

#endif
