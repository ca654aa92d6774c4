/* A mesh as a plan sees it: its topology, and which of its vertices share a position or a normal.
 */
#include "src/core/sharing.h"

#include "src/core/memory.h"

/* Of a group with more positions than this, the rest stay separate vertices: slower, and as right.
 */
#define POSITIONS_REMEMBERED 8

uint32_t *nrm_link_sharers(const nrm_mesh *mesh, uint32_t next[]) {
    memset(next, 0xff, mesh->vertex_count * sizeof *next);
    for (size_t vertex = mesh->vertex_count; vertex-- > 0;) {
        uint32_t first = mesh->normal_groups[vertex];
        if (first != vertex) {
            next[vertex] = next[first];
            next[first] = (uint32_t)vertex;
        }
    }
    return next;
}

/* Maps each vertex of a group to the first one at its position. */
static void find_twins(const nrm_sharers *sharing, uint32_t first, uint32_t twins[]) {
    uint32_t distinct[POSITIONS_REMEMBERED];
    size_t count = 0;
    for (uint32_t vertex = first; vertex != NRM_NONE; vertex = sharing->next[vertex]) {
        size_t i = 0;
        while (i < count && sharing->positions[distinct[i]] != sharing->positions[vertex]) {
            i++;
        }
        twins[vertex] = i < count ? distinct[i] : vertex;
        if (i == count && count < POSITIONS_REMEMBERED) {
            distinct[count++] = vertex;
        }
    }
}

/* Moves the group's first vertex with faces to the head of its list. */
static void choose_leader(nrm_sharers *sharing, uint32_t first) {
    uint32_t *next = sharing->next;
    uint32_t leader = first;
    uint32_t before = NRM_NONE;
    while (next[leader] != NRM_NONE &&
           nrm_range_size(nrm_corners_at(&sharing->topology, leader)) == 0) {
        before = leader;
        leader = next[leader];
    }
    if (leader != first) {
        next[before] = next[leader];
        next[leader] = first;
    }
    for (uint32_t vertex = leader; vertex != NRM_NONE; vertex = next[vertex]) {
        sharing->leaders[vertex] = leader;
    }
}

bool nrm_sharers_create(nrm_sharers *sharing, const nrm_mesh *mesh, nrm_allocator allocator) {
    *sharing = (nrm_sharers){.topology.allocator = allocator, .positions = mesh->position_indices};
    const uint32_t *groups = mesh->normal_groups;
    if (!groups) {
        return nrm_topology_create(&sharing->topology, mesh, allocator);
    }
    sharing->leaders = nrm_allocate(&allocator, mesh->vertex_count, sizeof(uint32_t));
    sharing->next = nrm_allocate(&allocator, mesh->vertex_count, sizeof(uint32_t));
    if (!sharing->leaders || !sharing->next) {
        return false;
    }
    nrm_link_sharers(mesh, sharing->next);
    uint32_t *twins = sharing->positions ? sharing->leaders : NULL; /* in the leaders' place */
    for (uint32_t vertex = 0; twins && vertex < mesh->vertex_count; vertex++) {
        if (groups[vertex] == vertex) {
            find_twins(sharing, vertex, twins);
        }
    }
    if (!nrm_topology_create_mapped(&sharing->topology, mesh, twins, allocator)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (groups[vertex] == vertex) {
            choose_leader(sharing, vertex);
        }
    }
    return true;
}

void nrm_sharers_destroy(nrm_sharers *sharing) {
    nrm_release(&sharing->topology.allocator, sharing->leaders);
    nrm_release(&sharing->topology.allocator, sharing->next);
    nrm_topology_destroy(&sharing->topology);
}
