/* Orders the members of a patch for a plain tile. */
#include "src/core/patch.h"

/* One stable pass of a radix sort of members, by eight bits of their vertices. */
static void sort_pass(const nrm_patch *patch, uint32_t least, unsigned shift, const uint16_t from[],
                      uint16_t to[]) {
    uint16_t places[257] = {0};
    for (size_t i = 0; i < patch->member_count; i++) {
        places[((patch->members[i].vertex - least) >> shift & 0xff) + 1]++;
    }
    for (size_t digit = 0; digit < 256; digit++) {
        places[digit + 1] += places[digit];
    }
    for (size_t i = 0; i < patch->member_count; i++) {
        to[places[(patch->members[from[i]].vertex - least) >> shift & 0xff]++] = from[i];
    }
}

static const uint16_t *sort_by_vertex(const nrm_patch *patch,
                                      uint16_t orders[2][NRM_PATCH_MEMBERS]) {
    uint32_t least = UINT32_MAX;
    uint32_t greatest = 0;
    for (size_t i = 0; i < patch->member_count; i++) {
        uint32_t vertex = patch->members[i].vertex;
        least = vertex < least ? vertex : least;
        greatest = vertex > greatest ? vertex : greatest;
        orders[0][i] = (uint16_t)i;
    }
    unsigned pass = 0;
    for (; pass < 4 && (greatest - least) >> 8 * pass; pass++) {
        sort_pass(patch, least, 8 * pass, orders[pass % 2], orders[1 - pass % 2]);
    }
    return orders[pass % 2];
}

/* A vertex is left out if the next one is still within reach of the last landmark. */
static void find_landmarks(const nrm_patch *patch, const uint16_t sorted[],
                           nrm_arrangement *points) {
    size_t count = 0;
    size_t reach = 0;
    for (size_t i = 0; patch->needs_landmarks && i < patch->member_count; i++) {
        uint32_t vertex = patch->members[sorted[i]].vertex;
        if (nrm_position_of(patch->sharing, vertex) != vertex) {
            continue; /* a vertex made by a split, whose position another member stands at */
        }
        bool needed = i + 1 == patch->member_count || patch->members[sorted[i + 1]].vertex > reach;
        points->landmarks[count] = vertex;
        count += needed;
        reach = needed ? (size_t)vertex + NRM_LANDMARK_REACH : reach;
    }
    /* The points themselves serve where landmarks would be nearly as many, or a large part of the
     * tile, as in a soup. */
    bool pays =
        4 * count < 3 * patch->member_count && patch->entry_count >= 4 * patch->member_count;
    points->landmark_count = pays ? count : 0;
}

nrm_group nrm_group_of(const nrm_patch *patch, const uint16_t members[NRM_GROUP]) {
    unsigned longest = 0;
    unsigned all_odd = 1;
    unsigned longest_closed = 0;
    unsigned shortest_closed = NRM_RING_LIMIT;
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        unsigned length = patch->members[members[lane]].kind;
        longest = length > longest ? length : longest;
        all_odd &= length;
        if (!nrm_is_open(patch, members[lane])) {
            longest_closed = length > longest_closed ? length : longest_closed;
            shortest_closed = length < shortest_closed ? length : shortest_closed;
        }
    }
    unsigned rows = all_odd && shortest_closed >= longest ? longest : longest + longest % 2;
    rows = rows < 3 ? 4 : rows; /* only degenerate faces make so short a ring */
    bool is_open = longest_closed == 0 || longest_closed + 2 <= rows;
    return (nrm_group){.ring_length = (uint8_t)rows, .is_open = is_open};
}

/* Orders the points by kind, and then by vertex, so that the caller's memory is walked forwards. */
void nrm_arrange_by_ring(const nrm_patch *patch, nrm_arrangement *points) {
    size_t places[NRM_KINDS + 1] = {0};
    for (size_t i = 0; i < patch->member_count; i++) {
        places[patch->members[i].kind + 1]++;
    }
    for (size_t kind = 1; kind <= NRM_KINDS; kind++) {
        places[kind] += places[kind - 1];
        places[kind] = kind >= NRM_SUMMED ? nrm_whole_groups(places[kind]) : places[kind];
    }
    points->fan_groups = places[NRM_SUMMED] / NRM_GROUP;
    points->owned_groups = places[NRM_HALO] / NRM_GROUP;
    points->point_count = places[NRM_KINDS];
    uint16_t orders[2][NRM_PATCH_MEMBERS];
    const uint16_t *sorted = sort_by_vertex(patch, orders);
    for (size_t i = 0; i < patch->member_count; i++) {
        points->member_at[places[patch->members[sorted[i]].kind]++] = sorted[i];
    }
    find_landmarks(patch, sorted, points);
    for (size_t kind = NRM_SUMMED - 1; kind < NRM_KINDS; kind++) {
        for (size_t place = places[kind]; place % NRM_GROUP; place++) {
            points->member_at[place] = points->member_at[place - 1];
        }
    }
    points->windowed = false;
    for (size_t group = 0; group < points->fan_groups; group++) {
        const uint16_t *members = points->member_at + group * NRM_GROUP;
        points->groups[group] = nrm_group_of(patch, members);
    }
}
