/* What one rank keeps between frames. */
#ifndef NORMALIS_MPI_PLAN_H
#define NORMALIS_MPI_PLAN_H

#include "exchange.h"

struct nrm_mpi_plan {
    nrm_team team;
    bool defers_errors;
    size_t vertex_count, face_count;
    bool skips_unused;
    nrm_options options; /* for the border, where no vertex is skipped; the workspace is ours */

    /* Of all this rank's faces. It is right for the vertices that are not shared. */
    nrm_plan *local;
    nrm_border border;
    nrm_plan *border_plan;
    nrm_exchange exchange;

    /* For each of the border's vertices, with room for f64. */
    void *sums;
    void *results;
};

#endif
