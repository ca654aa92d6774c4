/* Orders the members of a patch for a windowed tile, by growing one compact cluster of fan
 * vertices after another. */
#include "src/core/patch.h"

#define WINDOW (NRM_GROUP + NRM_WINDOW_EXTRAS)
#define CLUSTER_LIMIT (NRM_TILE_POINTS / NRM_GROUP)

/* A neighbour in the cluster counts double, against one in any cluster. */
#define BOND (2 << 8)

/* The longest ring of a cluster sets the pace of all. Rings longer than this, as along a seam, are
 * taken first and together, and short ones fill what room they leave. */
#define LONG_RING 8
#define LONG_APPEAL 10

/* A cluster ends when so many members have not fitted. */
#define TRIES 6

typedef struct cluster {
    uint16_t lanes[NRM_GROUP];
    uint16_t extras[NRM_WINDOW_EXTRAS];
    nrm_group group;
} cluster;

typedef struct clusterer {
    const nrm_patch *patch;
    size_t first_long; /* no member before it is free and has a long ring */
    size_t first_free; /* no member before it is free */
    /* How much a member is worth taking next, before its neighbours in the cluster count: zero if
     * it is not free, and more the more it is hemmed in, so that no crumbs are left. */
    uint8_t appeal[NRM_PATCH_MEMBERS];
    uint8_t place_of[NRM_PATCH_MEMBERS]; /* in the window, from 1; zero outside it */
    size_t window_size;
    uint16_t window[WINDOW + NRM_RING_LIMIT + 2];
    int16_t scores[WINDOW + NRM_RING_LIMIT + 2]; /* the place, from the end, in the low byte */
} clusterer;

static inline size_t enter(clusterer *state, uint16_t member) {
    size_t size = state->window_size;
    size_t place = state->place_of[member];
    state->window[size + 1] = member;
    int appeal = state->appeal[member];
    state->scores[size + 1] = (int16_t)(appeal ? appeal << 8 | (int)(254 - size) : INT16_MIN);
    state->window_size += place == 0;
    place = place ? place : size + 1;
    state->place_of[member] = (uint8_t)place;
    return place;
}

static void shrink_window(clusterer *state, size_t size) {
    for (size_t place = size + 1; place <= state->window_size; place++) {
        state->place_of[state->window[place]] = 0;
        state->scores[place] = 0;
    }
    state->window_size = size;
}

/* Adds a member to a cluster of `taken`, if its ring fits in the window. */
static bool take(clusterer *state, uint16_t member, size_t taken) {
    size_t before = state->window_size;
    const uint16_t *ring = state->patch->entries + state->patch->members[member].ring;
    size_t length = state->patch->members[member].kind;
    size_t own = enter(state, member);
    for (size_t i = 0; i < length; i++) {
        state->scores[enter(state, ring[i])] += BOND;
    }
    state->scores[state->window_size + 1] = 0;
    if (state->window_size > taken + 1 + NRM_WINDOW_EXTRAS) {
        shrink_window(state, before);
        return false;
    }
    state->scores[own] = INT16_MIN;
    state->appeal[member] = 0;
    for (size_t i = 0; i < length; i++) {
        state->appeal[ring[i]] += state->appeal[ring[i]] != 0;
    }
    return true;
}

/* The best free member of the window, or else the first free one of the patch. */
static size_t next_member(clusterer *state) {
    int16_t best = 0;
    for (size_t place = 1; place <= WINDOW; place++) {
        best = (int16_t)(state->scores[place] > best ? state->scores[place] : best);
    }
    if (best > 0) {
        return state->window[255 - (best & 0xff)];
    }
    const nrm_patch *patch = state->patch;
    for (; state->window_size == 0 && state->first_long < patch->member_count;
         state->first_long++) {
        if (state->appeal[state->first_long] &&
            patch->members[state->first_long].kind > LONG_RING) {
            return state->first_long;
        }
    }
    while (state->first_free < state->patch->member_count && !state->appeal[state->first_free]) {
        state->first_free++;
    }
    return state->first_free;
}

/* Returns how many members it took. */
static size_t grow_cluster(clusterer *state, cluster *made) {
    size_t taken = 0;
    for (int refusals = 0; taken < NRM_GROUP && refusals < TRIES;) {
        size_t member = next_member(state);
        if (member == state->patch->member_count) {
            break;
        }
        if (take(state, (uint16_t)member, taken)) {
            made->lanes[taken++] = (uint16_t)member;
        } else {
            state->scores[state->place_of[member]] = INT16_MIN;
            refusals++;
        }
    }
    if (taken == 0) {
        return 0;
    }
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        made->lanes[lane] = made->lanes[lane < taken ? lane : taken - 1];
        state->place_of[made->lanes[lane]] = 0;
    }
    size_t extras = 0;
    for (size_t place = 1; place <= state->window_size; place++) {
        if (state->place_of[state->window[place]]) {
            made->extras[extras++] = state->window[place];
        }
    }
    while (extras < NRM_GROUP || extras % 4) {
        made->extras[extras++] = made->lanes[0];
    }
    made->group = (nrm_group){.ring_length = nrm_group_ring_length(state->patch, made->lanes),
                              .extras = (uint8_t)extras};
    shrink_window(state, 0);
    return taken;
}

static unsigned shape_of(const cluster *made) {
    return (unsigned)made->group.ring_length << 8 | made->group.extras;
}

/* Clusters of one shape follow each other, so that the kernel's branches are foreseen. */
static void place_clusters(const cluster clusters[], size_t count, nrm_arrangement *points) {
    size_t rest = points->point_count - points->fan_groups * NRM_GROUP;
    memmove(points->member_at + count * NRM_GROUP,
            points->member_at + points->fan_groups * NRM_GROUP, rest * sizeof *points->member_at);
    points->owned_groups += count - points->fan_groups;
    points->fan_groups = count;
    points->point_count = count * NRM_GROUP + rest;
    points->windowed = true;
    unsigned keys[CLUSTER_LIMIT];
    for (size_t i = 0; i < count; i++) {
        keys[i] = shape_of(&clusters[i]) << 8 | (unsigned)i;
    }
    for (size_t i = 0; i < count; i++) {
        unsigned rank = 0;
        for (size_t other = 0; other < count; other++) {
            rank += keys[other] < keys[i];
        }
        memcpy(points->member_at + rank * NRM_GROUP, clusters[i].lanes, sizeof clusters[i].lanes);
        memcpy(points->extras[rank], clusters[i].extras, sizeof clusters[i].extras);
        points->groups[rank] = clusters[i].group;
    }
}

bool nrm_arrange_by_window(const nrm_patch *patch, nrm_arrangement *points) {
    if (points->fan_groups == 0 || nrm_has_short_rings(points)) {
        return false;
    }
    clusterer state = {.patch = patch};
    size_t left = 0;
    for (size_t member = 0; member < patch->member_count; member++) {
        state.appeal[member] = patch->members[member].kind < NRM_SUMMED;
        left += state.appeal[member];
        state.appeal[member] *= patch->members[member].kind > LONG_RING ? LONG_APPEAL : 1;
    }
    size_t room = CLUSTER_LIMIT - (points->point_count / NRM_GROUP - points->fan_groups);
    size_t worthwhile = points->fan_groups + points->fan_groups / 2;
    cluster clusters[CLUSTER_LIMIT];
    size_t count = 0;
    while (left > 0) {
        size_t taken =
            count < room && count < worthwhile ? grow_cluster(&state, &clusters[count++]) : 0;
        if (taken == 0) {
            return false;
        }
        left -= taken;
    }
    place_clusters(clusters, count, points);
    return true;
}
