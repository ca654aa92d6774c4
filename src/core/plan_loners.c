/* Finds the vertices that no tile can own, and records their faces. See kernels/tile.h. */
#include "src/core/memory.h"
#include "src/core/plan.h"

typedef struct recorder {
    nrm_plan *plan;
    const nrm_sharers *sharing;
    uint8_t *roles;
    uint32_t *large_numbers; /* for each face, if any can be large */
    /* The records are measured first, while there is no place for them, and then written. */
    uint32_t *records;
    size_t length;
    size_t run_start, run_size, run_count;
} recorder;

static bool is_large(nrm_range corners) {
    return nrm_range_size(corners) > NRM_WIDE_FACE_LIMIT;
}

/* Copies and numbers the large faces, and makes loners of their vertices. */
static bool keep_large_faces(const recorder *state) {
    const nrm_topology *topology = &state->sharing->topology;
    size_t count = 0;
    size_t total = 0;
    for (size_t face = 0; face < topology->face_count; face++) {
        nrm_range corners = nrm_face_corners(topology, face);
        state->large_numbers[face] = (uint32_t)count;
        count += is_large(corners);
        total += is_large(corners) ? nrm_range_size(corners) : 0;
    }
    nrm_loners *loners = &state->plan->loners;
    loners->large_starts = nrm_plan_keep(state->plan, count + 1, sizeof(uint32_t));
    loners->large_corners = nrm_plan_keep(state->plan, total, sizeof(uint32_t));
    if (!loners->large_starts || !loners->large_corners) {
        return false;
    }
    uint32_t used = loners->large_starts[0] = 0;
    for (size_t face = 0; face < topology->face_count; face++) {
        nrm_range corners = nrm_face_corners(topology, face);
        for (size_t corner = corners.begin; is_large(corners) && corner < corners.end; corner++) {
            uint32_t vertex = topology->corners[corner];
            loners->large_corners[used++] = nrm_position_of(state->sharing, vertex);
            loners->large_starts[state->large_numbers[face] + 1] = used;
            state->roles[nrm_leader_of(state->sharing, vertex)] = NRM_LONER;
        }
    }
    return true;
}

static void append(recorder *state, size_t value) {
    if (state->records) {
        state->records[state->length] = (uint32_t)value;
    }
    state->length++;
}

/* Counts one more in a run of this size, and returns whether that began a run. */
static bool extend_run(recorder *state, size_t size) {
    bool begins = size != state->run_size || ++state->run_count == UINT32_MAX / NRM_RUN_UNIT;
    if (begins) {
        state->run_start = state->length;
        state->run_size = size;
        state->run_count = 0;
        append(state, size);
    }
    if (state->records) {
        state->records[state->run_start] += NRM_RUN_UNIT;
    }
    return begins;
}

static void record_corners(recorder *state, uint32_t vertex) {
    const nrm_topology *topology = &state->sharing->topology;
    state->run_size = SIZE_MAX;
    nrm_range at = nrm_corners_at(topology, vertex);
    for (size_t i = at.begin; i < at.end; i++) {
        uint32_t corner = topology->vertex_corners[i];
        uint32_t face = nrm_face_of(topology, corner);
        nrm_range corners = nrm_face_corners(topology, face);
        if (state->large_numbers && is_large(corners)) {
            extend_run(state, NRM_RUN_OF_LARGE_FACES);
            append(state, corner - corners.begin);
            append(state, state->large_numbers[face]);
            continue;
        }
        size_t size = nrm_range_size(corners);
        for (size_t step = extend_run(state, size) ? 0 : 1; step < size; step++) {
            uint32_t other = topology->corners[nrm_corner_after(corners, corner, step)];
            append(state, nrm_position_of(state->sharing, other));
        }
    }
}

static void record_group(recorder *state, uint32_t leader) {
    const nrm_sharers *sharing = state->sharing;
    for (uint32_t vertex = leader; vertex != NRM_NONE; vertex = nrm_next_sharer(sharing, vertex)) {
        record_corners(state, vertex);
    }
    uint32_t sharer = state->plan->has_surface ? NRM_NONE : nrm_next_sharer(sharing, leader);
    for (; sharer != NRM_NONE; sharer = nrm_next_sharer(sharing, sharer)) {
        extend_run(state, NRM_RUN_OF_SHARERS);
        append(state, sharer);
    }
}

static bool is_unused(const nrm_sharers *sharing, uint32_t leader) {
    return nrm_group_corners(sharing, leader) == 0 && nrm_next_sharer(sharing, leader) == NRM_NONE;
}

/* Gives every vertex its role, and returns the number of loners. */
static size_t measure_loners(recorder *state, size_t *recorded) {
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < state->plan->vertex_count; vertex++) {
        if (nrm_leader_of(state->sharing, vertex) != vertex ||
            nrm_is_skipped(state->plan, state->sharing, vertex)) {
            state->roles[vertex] = NRM_PLACED;
            continue;
        }
        size_t corners = nrm_group_corners(state->sharing, vertex);
        if (state->roles[vertex] == NRM_LONER || corners == 0 || corners > NRM_TILED_CORNERS) {
            state->roles[vertex] = NRM_LONER;
            record_group(state, vertex);
            *recorded += !is_unused(state->sharing, vertex);
            count++;
        }
    }
    return count;
}

static void place_if_loner(recorder *state, uint32_t vertex) {
    nrm_loners *loners = &state->plan->loners;
    if (state->roles[vertex] == NRM_LONER && !is_unused(state->sharing, vertex)) {
        state->roles[vertex] = NRM_PLACED;
        record_group(state, vertex);
        loners->vertices[loners->count++] = vertex;
        loners->starts[loners->count] = state->length;
    }
}

static bool keep_loners(recorder *state) {
    nrm_loners *loners = &state->plan->loners;
    size_t count = measure_loners(state, &loners->recorded);
    if (count == 0) {
        return true;
    }
    loners->vertices = nrm_plan_keep(state->plan, count, sizeof *loners->vertices);
    loners->starts = nrm_plan_keep(state->plan, loners->recorded + 1, sizeof *loners->starts);
    loners->records = nrm_plan_keep(state->plan, state->length, sizeof *loners->records);
    if (!loners->vertices || !loners->starts || !loners->records) {
        return false;
    }
    state->records = loners->records;
    state->length = loners->starts[0] = 0;
    /* Face by face first, so that a large face stays in the kernel's cache while it is needed. */
    const nrm_topology *topology = &state->sharing->topology;
    for (size_t face = 0; state->large_numbers && face < topology->face_count; face++) {
        nrm_range corners = nrm_face_corners(topology, face);
        for (size_t corner = corners.begin; is_large(corners) && corner < corners.end; corner++) {
            place_if_loner(state, nrm_leader_of(state->sharing, topology->corners[corner]));
        }
    }
    for (uint32_t vertex = 0; vertex < topology->vertex_count; vertex++) {
        place_if_loner(state, vertex);
    }
    for (uint32_t vertex = 0; loners->count < count; vertex++) {
        if (state->roles[vertex] == NRM_LONER) {
            state->roles[vertex] = NRM_PLACED;
            loners->vertices[loners->count++] = vertex;
        }
    }
    return true;
}

bool nrm_plan_loners(nrm_plan *plan, const nrm_sharers *sharing, uint8_t roles[]) {
    const nrm_topology *topology = &sharing->topology;
    recorder state = {.plan = plan, .sharing = sharing, .roles = roles};
    if (!topology->face_starts && topology->face_size <= NRM_WIDE_FACE_LIMIT) {
        return keep_loners(&state);
    }
    state.large_numbers = nrm_allocate(&plan->allocator, topology->face_count, sizeof(uint32_t));
    bool done = state.large_numbers && keep_large_faces(&state) && keep_loners(&state);
    nrm_release(&plan->allocator, state.large_numbers);
    return done;
}
