/* The wheels that a plan keeps for its vertices, made from the rest pose. */
#ifndef NORMALIS_CORE_SURFACE_PLAN_H
#define NORMALIS_CORE_SURFACE_PLAN_H

#include "src/core/surface.h"
#include "src/core/surface/fans.h"

typedef struct nrm_rest {
    nrm_plan *plan;
    nrm_welded welded;
    const nrm_mesh *mesh;
    nrm_input computed; /* the plan's own normals at rest, and zero where they are undefined */

    /* With authored normals: those, of unit length. */
    nrm_vector *authored;
    nrm_topology groups; /* of the normal groups */

    /* With UVs. */
    nrm_fans fans;
    uint32_t *entries; /* of each vertex, or NRM_NONE for one without a corner */
    bool *follows_fan; /* for each vertex: whether it can walk its fan each frame */
    uint32_t *anchors; /* for each normal group: its best tip, or NRM_NONE */
} nrm_rest;

static inline uint32_t nrm_group_of(const nrm_rest *rest, size_t vertex) {
    return rest->mesh->normal_groups ? rest->mesh->normal_groups[vertex] : (uint32_t)vertex;
}

static inline uint32_t nrm_position_at(const nrm_rest *rest, size_t vertex) {
    return rest->mesh->position_indices ? rest->mesh->position_indices[vertex] : (uint32_t)vertex;
}

/* False for want of memory. */
bool nrm_prepare_turns(nrm_rest *rest);

/* Writes a vertex's turning wheel, which is never long. */
void nrm_draft_turn(const nrm_rest *rest, size_t vertex, nrm_draft *wheel);

/* Fails if a vertex's corners differ in tangent. */
nrm_status nrm_prepare_tangents(nrm_rest *rest);

/* Writes a vertex's tangent wheel. It can be long only if the vertex follows its fan. */
void nrm_draft_tangent(const nrm_rest *rest, size_t vertex, nrm_draft *wheel);

#endif
