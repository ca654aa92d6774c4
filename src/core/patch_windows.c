/* Orders the members of a patch for a windowed tile, by growing one compact cluster of fan
 * vertices after another. */
#include "src/core/patch.h"

#define WINDOW (NRM_GROUP + NRM_WINDOW_EXTRAS)
#define CLUSTER_LIMIT (NRM_TILE_POINTS / NRM_GROUP)

/* A neighbour in the cluster counts double, against one in any cluster. */
#define BOND (2 << 8)

/* The longest ring of a cluster sets the pace of all. So rings are taken longest first, with this
 * much more appeal for each step of their walk past the second, and short ones fill what room they
 * leave. */
#define STEP_APPEAL 2
#define MOST_STEPS (NRM_RING_LIMIT / 2)

/* A cluster ends when so many members have not fitted. */
#define TRIES 12

typedef struct cluster {
    uint16_t lanes[NRM_GROUP];
    uint16_t extras[NRM_WINDOW_EXTRAS + 1];
    nrm_group group;
} cluster;

typedef struct clusterer {
    const nrm_patch *patch;
    uint16_t seeds[NRM_PATCH_MEMBERS]; /* the fan vertices, by falling steps */
    size_t seed_count;
    size_t first_free; /* no seed before it is free */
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
        /* A hub that every ring names many times must neither overflow nor seem free. */
        int16_t *score = &state->scores[enter(state, ring[i])];
        *score = (int16_t)(*score + BOND * (*score > 0 && *score <= INT16_MAX - BOND));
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

/* The best free member of the window, or else the first free seed. */
static size_t next_member(clusterer *state) {
    int16_t best = 0;
    for (size_t place = 1; place <= WINDOW; place++) {
        best = (int16_t)(state->scores[place] > best ? state->scores[place] : best);
    }
    if (best > 0) {
        return state->window[255 - (best & 0xff)];
    }
    for (; state->first_free < state->seed_count; state->first_free++) {
        if (state->appeal[state->seeds[state->first_free]]) {
            return state->seeds[state->first_free];
        }
    }
    return state->patch->member_count;
}

/* Lists a member of the window as an extra, unless it is one already or is in a lane. */
static size_t add_extra(clusterer *state, cluster *made, size_t extras, uint16_t member) {
    made->extras[extras] = member;
    extras += state->place_of[member] != 0;
    state->place_of[member] = 0;
    return extras;
}

/* Those that the first rows name come first, since two registers are quicker to pick from. */
static void list_extras(clusterer *state, cluster *made) {
    const nrm_patch *patch = state->patch;
    size_t extras = 0;
    for (size_t row = 0; row < 3; row++) {
        for (size_t lane = 0; lane < NRM_GROUP; lane++) {
            nrm_member member = patch->members[made->lanes[lane]];
            extras = add_extra(state, made, extras,
                               patch->entries[member.ring + (row < member.kind ? row : 0)]);
        }
    }
    made->group.starts_near = extras <= NRM_GROUP;
    for (size_t place = 1; place <= state->window_size; place++) {
        extras = add_extra(state, made, extras, state->window[place]);
    }
    while (extras < NRM_GROUP || extras % 4) {
        made->extras[extras++] = made->lanes[0];
    }
    made->group.extras = (uint8_t)extras;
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
    made->group = nrm_group_of(state->patch, made->lanes);
    made->group.ring_length += made->group.ring_length < 4; /* a window's walk takes a whole step */
    list_extras(state, made);
    shrink_window(state, 0);
    return taken;
}

static unsigned shape_of(nrm_group group) {
    return (unsigned)group.ring_length << 8 | 2U * group.extras | group.starts_near;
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
        keys[i] = shape_of(clusters[i].group) << 8 | (unsigned)i;
    }
    for (size_t i = 0; i < count; i++) {
        unsigned rank = 0;
        for (size_t other = 0; other < count; other++) {
            rank += keys[other] < keys[i];
        }
        memcpy(points->member_at + rank * NRM_GROUP, clusters[i].lanes, sizeof clusters[i].lanes);
        memcpy(points->extras[rank], clusters[i].extras, sizeof points->extras[rank]);
        points->groups[rank] = clusters[i].group;
    }
}

/* Walks of up to so many steps are not told apart. On a smooth surface nearly every cluster has
 * one of three, and more shapes of cluster would only cost the kernel wrong branches. */
static size_t usual_steps(const nrm_patch *patch) {
    size_t open = 0;
    for (size_t member = 0; member < patch->member_count; member++) {
        open += patch->members[member].kind < NRM_SUMMED && nrm_is_open(patch, member);
    }
    return 4 * open > patch->member_count ? 2 : 3;
}

static void list_seeds(clusterer *state) {
    const nrm_patch *patch = state->patch;
    size_t usual = usual_steps(patch);
    uint8_t ranks[NRM_PATCH_MEMBERS];
    size_t starts[MOST_STEPS + 2] = {0};
    for (size_t member = 0; member < patch->member_count; member++) {
        if (patch->members[member].kind < NRM_SUMMED) {
            size_t steps = (patch->members[member].kind - 1U) / 2;
            state->appeal[member] = (uint8_t)(1 + (steps > usual ? STEP_APPEAL * (steps - 2) : 0));
            ranks[member] = (uint8_t)(MOST_STEPS - (steps > usual ? steps : usual));
            starts[ranks[member] + 1]++;
            state->seed_count++;
        }
    }
    for (size_t rank = 1; rank <= MOST_STEPS; rank++) {
        starts[rank] += starts[rank - 1];
    }
    for (size_t member = 0; member < patch->member_count; member++) {
        if (patch->members[member].kind < NRM_SUMMED) {
            state->seeds[starts[ranks[member]]++] = (uint16_t)member;
        }
    }
}

bool nrm_arrange_by_window(const nrm_patch *patch, nrm_arrangement *points) {
    if (points->fan_groups == 0 || nrm_has_short_rings(points)) {
        return false;
    }
    clusterer state = {.patch = patch};
    list_seeds(&state);
    size_t left = state.seed_count;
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
