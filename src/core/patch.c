/* Takes vertices into a patch: as rings where their faces make fans, else as lists of faces. */
#include "src/core/patch.h"

/* Set in a walk's entry if the face that reached it goes on through it. */
#define THROUGH 0x8000U

static uint16_t unmarked(unsigned entry) {
    return (uint16_t)(entry & ~THROUGH);
}

static inline uint16_t meet(nrm_patch *patch, uint32_t vertex) {
    size_t member = patch->member_of[vertex];
    if (member >= patch->member_count || patch->members[member].vertex != vertex) {
        member = patch->member_count++;
        patch->member_of[vertex] = (uint16_t)member;
        patch->members[member] = (nrm_member){.vertex = vertex, .kind = NRM_HALO};
        __builtin_prefetch(&patch->sharing->topology.vertex_starts[vertex]);
    }
    return (uint16_t)member;
}

uint16_t nrm_meet(nrm_patch *patch, uint32_t vertex) {
    return meet(patch, vertex);
}

/* Joins the far edges of a vertex's faces into one walk, if they make one fan. Returns its length,
 * or else zero. A closed fan's walk ends where it began. */
static size_t chain_edges(nrm_patch *patch, const uint16_t from[], const uint16_t to[],
                          size_t edge_count, uint16_t walk[]) {
    /* The ends of an open fan are the only members that do not cancel here. */
    unsigned ends = 0;
    for (size_t i = 0; i < edge_count; i++) {
        patch->follower[unmarked(to[i])] = UINT16_MAX;
        ends ^= from[i] ^ unmarked(to[i]);
    }
    for (size_t i = 0; i < edge_count; i++) {
        patch->follower[from[i]] = to[i];
    }
    uint16_t start = from[0];
    for (size_t i = 0; ends && i < edge_count; i++) {
        if (patch->follower[unmarked(to[i])] == UINT16_MAX) {
            start = unmarked(ends ^ to[i]);
        }
    }
    bool starts_an_edge = !ends;
    for (size_t i = 0; ends && i < edge_count; i++) {
        starts_an_edge |= from[i] == start;
    }
    if (!starts_an_edge) {
        return 0;
    }
    uint16_t here = walk[0] = start;
    for (size_t step = 1; step <= edge_count; step++) {
        uint16_t next = patch->follower[here];
        if (next == UINT16_MAX) {
            return 0;
        }
        patch->follower[here] = UINT16_MAX; /* so that no edge is walked twice */
        here = unmarked(walk[step] = next);
    }
    return edge_count + 1;
}

/* The first of these edges that leaves `here`, or else `edge_count`. */
static size_t edge_from(const uint16_t from[], uint64_t edges, size_t edge_count, uint16_t here) {
    size_t edge = 0;
    while (edge < edge_count && !(edges >> edge & 1 && from[edge] == here)) {
        edge++;
    }
    return edge;
}

/* Where the edges make no one fan, the walk returns to the vertex between one fan and the next. */
static size_t string_edges(const uint16_t from[], const uint16_t to[], size_t edge_count,
                           uint16_t member, uint16_t walk[]) {
    uint64_t faces = 0; /* the first edges of those that are left */
    uint64_t followers = 0;
    for (size_t i = 0; i < edge_count; i++) {
        faces |= (uint64_t)(i == 0 || to[i - 1] < THROUGH) << i;
        for (size_t other = 0; other < edge_count; other++) {
            bool follows = from[i] == unmarked(to[other]);
            if (follows && other != i && from[other] == unmarked(to[i])) {
                return 0; /* faces back to back, whose ring would need care every frame */
            }
            followers |= (uint64_t)follows << i;
        }
    }
    size_t length = 0;
    while (faces) {
        size_t edge = (size_t)__builtin_ctzll(faces & ~followers ? faces & ~followers : faces);
        walk[length] = member;
        length += length > 0;
        walk[length++] = from[edge];
        while (edge < edge_count) {
            faces &= ~((uint64_t)1 << edge);
            walk[length++] = to[edge];
            edge = to[edge] >= THROUGH ? edge + 1 : edge_from(from, faces, edge_count, to[edge]);
        }
    }
    return length < NRM_RING_LIMIT ? length : 0;
}

static size_t walk_fan(nrm_patch *patch, uint16_t member, nrm_range at, uint16_t walk[]) {
    const nrm_topology *topology = &patch->sharing->topology;
    uint16_t from[NRM_RING_LIMIT];
    uint16_t to[NRM_RING_LIMIT];
    size_t count = 0;
    for (size_t i = at.begin; i < at.end; i++) {
        uint32_t corner = topology->vertex_corners[i];
        nrm_range face = nrm_face_corners(topology, nrm_face_of(topology, corner));
        size_t size = nrm_range_size(face);
        if (size > patch->fan_face_limit || count + size > NRM_RING_LIMIT) {
            return 0;
        }
        uint16_t here = meet(patch, topology->corners[nrm_corner_after(face, corner, 1)]);
        for (size_t step = 2; step < size; step++, count++) {
            from[count] = here;
            here = meet(patch, topology->corners[nrm_corner_after(face, corner, step)]);
            to[count] = (uint16_t)(step + 1 < size ? here | THROUGH : here);
        }
    }
    size_t length = count > 0 ? chain_edges(patch, from, to, count, walk) : 0;
    return length > 0 ? length : string_edges(from, to, count, member, walk);
}

static bool take_as_fan(nrm_patch *patch, uint16_t member) {
    const nrm_sharers *sharing = patch->sharing;
    uint32_t vertex = patch->members[member].vertex;
    uint16_t *ring = patch->entries + patch->entry_count;
    size_t walked = walk_fan(patch, member, nrm_corners_at(&sharing->topology, vertex), ring + 1);
    if (walked == 0) {
        return false;
    }
    ring[0] = member;
    size_t length = 1 + walked;
    while ((vertex = nrm_next_sharer(sharing, vertex)) != NRM_NONE) {
        nrm_range at = nrm_corners_at(&sharing->topology, vertex);
        if (nrm_range_size(at) == 0) {
            continue;
        }
        /* The area of a closed walk is the same about any point, and the way there and back
         * cancels. */
        ring[length++] = member;
        uint16_t sharer = ring[length++] = meet(patch, vertex);
        size_t further = patch->adds_areas ? walk_fan(patch, sharer, at, ring + length) : 0;
        length += further;
        ring[length++] = sharer;
        if (further == 0 || length > NRM_RING_LIMIT) {
            return false;
        }
    }
    if (length == 1 + walked && ring[1] == ring[walked]) { /* it closes by itself */
        ring++;
        length -= 2;
    }
    uint64_t throughs = 0;
    for (size_t i = 0; patch->sharing->topology.face_size != 3 && i < length; i++) {
        throughs |= (uint64_t)(ring[i] >= THROUGH) << i;
        ring[i] = unmarked(ring[i]);
    }
    patch->throughs[member] = throughs;
    patch->has_polygon_rings |= throughs != 0;
    patch->members[member].ring = (uint16_t)(ring - patch->entries);
    patch->members[member].kind = (uint8_t)length;
    patch->entry_count = patch->members[member].ring + length;
    return true;
}

/* Lists each of the vertex's faces, unless another of its corners has. */
static void list_faces(nrm_patch *patch, uint16_t member, nrm_range at) {
    const nrm_topology *topology = &patch->sharing->topology;
    uint32_t last_face = NRM_NONE;
    for (size_t i = at.begin; i < at.end; i++) {
        uint32_t face = nrm_face_of(topology, topology->vertex_corners[i]);
        nrm_range corners = nrm_face_corners(topology, face);
        uint16_t *entry = patch->entries + patch->entry_count;
        bool listed = face == last_face;
        last_face = face;
        *entry++ = (uint16_t)nrm_range_size(corners);
        for (size_t corner = corners.begin; corner < corners.end; corner++) {
            *entry = meet(patch, topology->corners[corner]);
            listed |= patch->members[*entry++].faces_listed;
        }
        if (!listed) {
            patch->faces[patch->face_count++] = (uint16_t)patch->entry_count;
            patch->entry_count += 1 + nrm_range_size(corners);
        }
    }
    patch->members[member].faces_listed = true;
}

static void take_as_summed(nrm_patch *patch, uint16_t member) {
    const nrm_sharers *sharing = patch->sharing;
    for (uint32_t vertex = patch->members[member].vertex; vertex != NRM_NONE;
         vertex = nrm_next_sharer(sharing, vertex)) {
        nrm_range at = nrm_corners_at(&sharing->topology, vertex);
        if (nrm_range_size(at) == 0) {
            continue;
        }
        uint16_t sharer = meet(patch, vertex);
        list_faces(patch, sharer, at);
        if (sharer != member) {
            patch->faces[patch->face_count++] = (uint16_t)patch->entry_count;
            memcpy(patch->entries + patch->entry_count, (uint16_t[]){2, member, sharer},
                   3 * sizeof(uint16_t));
            patch->entry_count += 3;
        }
    }
    patch->members[member].kind = NRM_SUMMED;
}

bool nrm_take_member(nrm_patch *patch, size_t member) {
    size_t corners = nrm_group_corners(patch->sharing, patch->members[member].vertex);
    if (patch->member_count + corners >= NRM_PATCH_MEMBERS ||
        patch->entry_count + 3 * corners >= NRM_PATCH_ENTRIES) {
        return false;
    }
    if (!take_as_fan(patch, (uint16_t)member)) {
        take_as_summed(patch, (uint16_t)member);
    }
    return true;
}
