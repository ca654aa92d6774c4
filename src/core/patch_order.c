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
    nrm_group group = {.ring_length = 3, .is_open = true};
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        uint8_t length = patch->members[members[lane]].kind;
        group.ring_length = length > group.ring_length ? length : group.ring_length;
        group.is_open = group.is_open && nrm_is_open(patch, members[lane]);
    }
    return group;
}

/* Whether the members are the corners of one lone triangle after another, as growth meets them. */
static bool is_soup(const nrm_patch *patch) {
    bool fits = patch->adds_areas && patch->face_size == 3 && patch->member_count % 3 == 0;
    for (size_t member = 0; fits && member < patch->member_count; member++) {
        const uint16_t *ring = patch->entries + patch->members[member].ring;
        size_t first = member / 3 * 3;
        fits = patch->members[member].kind == 3 && ring[0] == member &&
               ring[1] == first + (member + 1) % 3 && ring[2] == first + (member + 2) % 3;
    }
    return fits;
}

static void arrange_soup(const nrm_patch *patch, nrm_arrangement *points) {
    size_t triangles = patch->member_count / 3;
    points->point_count = 3 * nrm_whole_groups(triangles);
    points->fan_groups = points->owned_groups = points->point_count / NRM_GROUP;
    points->landmark_count = 0;
    for (size_t place = 0; place < points->point_count; place++) {
        size_t group = place / NRM_GROUP;
        size_t triangle = group / 3 * NRM_GROUP + place % NRM_GROUP;
        points->member_at[place] =
            (uint16_t)(3 * (triangle < triangles ? triangle : triangles - 1) + group % 3);
    }
}

/* Orders the points by kind, and then by vertex, so that the caller's memory is walked forwards. */
static void arrange_by_kind(const nrm_patch *patch, nrm_arrangement *points) {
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
}

void nrm_arrange_by_ring(const nrm_patch *patch, nrm_arrangement *points) {
    points->is_soup = is_soup(patch);
    if (points->is_soup) {
        arrange_soup(patch, points);
    } else {
        arrange_by_kind(patch, points);
    }
    points->windowed = false;
    for (size_t group = 0; group < points->fan_groups; group++) {
        const uint16_t *members = points->member_at + group * NRM_GROUP;
        points->groups[group] = nrm_group_of(patch, members);
    }
}
