/* Presents faces of any index type and any mixture of sizes as the runs that kernels take. */
#ifndef NORMALIS_CORE_RUNS_H
#define NORMALIS_CORE_RUNS_H

#include "src/core/call.h"

typedef struct nrm_walk {
    const nrm_call *call;
    const nrm_mesh *mesh;
    /* Gets a few chunks of faces at a time, and the range of the sums that they add to. */
    size_t (*visit)(const void *context, const nrm_run *run, nrm_range touched);
    const void *context;
    bool finds_ranges; /* and so checks indices; otherwise every range is the whole mesh's */
    size_t total;      /* of what `visit` returned */
    bool met_bad_index;
} nrm_walk;

/* Visits each of `faces` once, in an order that depends on nothing else. Only plain indices of
 * faces of one size can be left to be checked on the way. */
void nrm_walk_faces(nrm_walk *walk, nrm_range faces);

#endif
