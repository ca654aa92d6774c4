/* A mesh as a plan sees it: its topology, and which of its vertices share a position or a normal.
 */
#ifndef NORMALIS_CORE_SHARING_H
#define NORMALIS_CORE_SHARING_H

#include "src/core/topology.h"

typedef struct nrm_sharers {
    /* Vertices that have both one position and one normal are one vertex in it. */
    nrm_topology topology;
    const uint32_t *positions; /* the mesh's position_indices */
    /* Both NULL without normal groups. A group's leader is a vertex with faces, if it has any, and
     * heads the list of the others. */
    uint32_t *leaders;
    uint32_t *next;
} nrm_sharers;

/* Returns false for want of memory. Either way nrm_sharers_destroy must follow. */
bool nrm_sharers_create(nrm_sharers *sharing, const nrm_mesh *mesh, nrm_allocator allocator);
void nrm_sharers_destroy(nrm_sharers *sharing);

/* Lists each normal group from its first vertex on, ending in NRM_NONE. Returns `next`. */
uint32_t *nrm_link_sharers(const nrm_mesh *mesh, uint32_t next[]);

static inline uint32_t nrm_position_of(const nrm_sharers *sharing, size_t vertex) {
    return sharing->positions ? sharing->positions[vertex] : (uint32_t)vertex;
}

static inline uint32_t nrm_leader_of(const nrm_sharers *sharing, size_t vertex) {
    return sharing->leaders ? sharing->leaders[vertex] : (uint32_t)vertex;
}

static inline uint32_t nrm_next_sharer(const nrm_sharers *sharing, size_t vertex) {
    return sharing->next ? sharing->next[vertex] : NRM_NONE;
}

/* The number of corners of the faces at a leader and at all its group. */
static inline size_t nrm_group_corners(const nrm_sharers *sharing, uint32_t leader) {
    const nrm_topology *topology = &sharing->topology;
    size_t corners = 0;
    for (uint32_t vertex = leader; vertex != NRM_NONE; vertex = nrm_next_sharer(sharing, vertex)) {
        nrm_range at = nrm_corners_at(topology, vertex);
        corners += nrm_range_size(at) * topology->face_size;
        for (size_t i = at.begin; topology->face_starts && i < at.end; i++) {
            corners += nrm_range_size(
                nrm_face_corners(topology, nrm_face_of(topology, topology->vertex_corners[i])));
        }
    }
    return corners;
}

#endif
