/* The inside of a plan, and the steps that make one. Steps that return a bool return false for want
 * of memory.
 *
 * A plan is a list of units, each of which writes its own vertices from the positions alone: first
 * its tiles, then its loners in batches; or, for the reference path, blocks of vertices. */
#ifndef NORMALIS_CORE_PLAN_H
#define NORMALIS_CORE_PLAN_H

#include "kernels/reference.h"
#include "src/core/call.h"
#include "src/core/sharing.h"

/* The loners in a batch, and the vertices in a block. */
#define NRM_UNIT_VERTICES ((size_t)1024)

/* A plan for the reference path: a copy of the mesh, and the faces that add to each block of
 * vertices, so that the sums of one block at a time fit on the stack. */
typedef struct nrm_reference_plan {
    nrm_mesh mesh;
    uint32_t *next_sharers;
    size_t *block_starts; /* places in `block_faces` */
    uint32_t *block_faces;
} nrm_reference_plan;

/* The vertices that a unit writes. Only plans with a surface or partial updates list them. */
typedef struct nrm_unit {
    size_t count;
    uint32_t *vertices;
    uint16_t *places; /* of each one's normal among the unit's; a normal group has one place */
    nrm_range span;   /* of `vertices` */
    const void *surface;
} nrm_unit;

struct nrm_plan {
    nrm_options options;
    nrm_allocator allocator;
    struct nrm_kept *kept; /* everything that nrm_plan_keep gave out */
    size_t size;
    size_t vertex_count;
    size_t position_count;
    size_t corner_count;
    /* The mesh has UVs or authored normals. Each unit then computes its normals into an array on
     * the stack, and its surface makes the caller's outputs from those. */
    bool has_surface;
    bool has_uvs;

    /* For f32 and for f64. Only kernels for f32 in 512 bits take windowed tiles; for any other
     * instruction set the two lists are one. */
    nrm_tile *tiles[2];
    size_t tile_count;
    nrm_loners loners;
    nrm_reference_plan reference;

    size_t unit_count;
    nrm_unit *units;
    /* For partial updates: the units that read each position. */
    size_t *reader_starts;
    uint32_t *readers;
};

/* A copy of a list with more room, or NULL. */
void *nrm_plan_grow(nrm_plan *plan, const void *list, size_t count, size_t capacity, size_t size);

/* Memory that lasts as long as the plan, or NULL. */
void *nrm_plan_keep(nrm_plan *plan, size_t count, size_t size);

/* The plan's size if it kept so many bytes more. */
size_t nrm_plan_size_with(const nrm_plan *plan, size_t size);

/* What a vertex is to the steps below. */
typedef enum nrm_role { NRM_FREE, NRM_LONER, NRM_PLACED } nrm_role;

/* Makes the plan's loners, and leaves NRM_FREE only the leaders that tiles must own. */
bool nrm_plan_loners(nrm_plan *plan, const nrm_sharers *sharing, uint8_t roles[]);

/* Cuts those into tiles. */
bool nrm_plan_tiles(nrm_plan *plan, const nrm_sharers *sharing, uint8_t roles[]);

bool nrm_plan_reference(nrm_plan *plan, const nrm_mesh *mesh, const nrm_sharers *sharing);

/* Makes room for `capacity` units, where the plan lists them, keeping those that it has. */
bool nrm_reserve_units(nrm_plan *plan, size_t capacity);

/* Adds a unit, and where the plan lists them lists its vertices from its leaders, by place;
 * NRM_NONE marks a place without one. */
bool nrm_plan_unit(nrm_plan *plan, const nrm_sharers *sharing, const uint32_t leaders[],
                   size_t place_count);

bool nrm_plan_readers(nrm_plan *plan, const nrm_sharers *sharing);

/* Checks a frame and binds the call to it. */
nrm_status nrm_begin_update(nrm_call *call, const nrm_plan *plan, const nrm_frame *frame,
                            nrm_report *report);

/* Runs some units on this thread, and returns how many results got the fallback. */
size_t nrm_run_units(const nrm_plan *plan, const nrm_call *call, const nrm_frame *frame,
                     nrm_range units);

size_t nrm_run_reference_block(const nrm_plan *plan, const nrm_job *job, size_t block,
                               nrm_reference_memory *memory);

/* How many threads an update of so many corners is worth. */
size_t nrm_update_threads(const nrm_options *options, size_t corner_count);

/* Runs every unit, on as many threads as they are worth, and completes the report. */
void nrm_run_plan(const nrm_plan *plan, const nrm_call *call, const nrm_frame *frame);

/* Whether no unit writes a leader's group. */
static inline bool nrm_is_skipped(const nrm_plan *plan, const nrm_sharers *sharing,
                                  uint32_t leader) {
    return plan->options.skip_unused && nrm_group_corners(sharing, leader) == 0;
}

static inline bool nrm_lists_units(const nrm_plan *plan) {
    return plan->has_surface || plan->options.partial_updates;
}

#endif
