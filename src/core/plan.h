/* The inside of a plan, and the steps that make one. Each step returns false for want of memory. */
#ifndef NORMALIS_CORE_PLAN_H
#define NORMALIS_CORE_PLAN_H

#include "src/core/topology.h"

/* A plan for the reference path: a copy of the mesh, and the faces that touch each block of
 * vertices, so that the sums of one block at a time fit on the stack. */
typedef struct nrm_reference_plan {
    nrm_mesh mesh;
    size_t *block_starts; /* places in `block_faces` */
    uint32_t *block_faces;
} nrm_reference_plan;

struct nrm_plan {
    nrm_options options;
    nrm_allocator allocator;
    struct nrm_kept *kept; /* everything that nrm_plan_keep gave out */
    size_t size;
    size_t vertex_count;
    size_t corner_count;

    /* For f32 and for f64. Only kernels for f32 in 512 bits take windowed tiles; for any other
     * instruction set the two lists are one. */
    nrm_tile *tiles[2];
    size_t tile_count;
    nrm_loners loners;
    nrm_reference_plan reference;
};

/* Memory that lasts as long as the plan, or NULL. */
void *nrm_plan_keep(nrm_plan *plan, size_t count, size_t size);

/* Makes the plan's loners, and sets `taken` for each. */
bool nrm_plan_loners(nrm_plan *plan, const nrm_topology *topology, bool taken[]);

/* Cuts the vertices that are not `taken` into tiles. */
bool nrm_plan_tiles(nrm_plan *plan, const nrm_topology *topology, bool taken[]);

bool nrm_plan_reference(nrm_plan *plan, const nrm_topology *topology);
size_t nrm_run_reference_plan(const nrm_plan *plan, const nrm_job *job);

#endif
