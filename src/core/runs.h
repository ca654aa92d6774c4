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
    bool finds_ranges; /* and so checks indices; otherwise a range may be the whole mesh's */
    size_t total;      /* of what `visit` returned */
    bool met_bad_index;
    nrm_array also; /* for runs that stream */
    size_t reached; /* the end of the last run's range */
} nrm_walk;

/* Removes the first run from some faces of one size. */
static inline nrm_range nrm_take_run(const nrm_mesh *mesh, nrm_range *faces) {
    size_t size = mesh->face_size;
    /* A soup has so many sums that only one chunk's stay in the first-level cache. */
    bool is_short = size > NRM_WIDE_FACE_LIMIT || mesh->vertex_count >= 2 * mesh->face_count;
    size_t most = NRM_CHUNK * (is_short ? 1 : NRM_WIDE_FACE_LIMIT / size);
    size_t first = faces->begin;
    faces->begin = nrm_range_size(*faces) < most ? faces->end : first + most;
    return (nrm_range){first, faces->begin};
}

/* Visits each of `faces` once, in an order that depends on nothing else. Only the indices of faces
 * of one size can be left to be checked on the way. */
void nrm_walk_faces(nrm_walk *walk, nrm_range faces);

#endif
