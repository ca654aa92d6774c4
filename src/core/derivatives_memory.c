/* Lays out the memory of a shape derivative, and copies the views that kernels cannot load. */
#include "src/core/derivatives_memory.h"

#include "src/core/memory.h"
#include "src/core/mesh.h"

/* So many pairs of neighbouring faces tell whether a mesh is scattered. */
#define SAMPLES ((size_t)32)

/* The call's job, as if the positions were the first view to copy, or the second. */
static nrm_job job_reading(const nrm_derivative *state, size_t view) {
    nrm_job job = state->call->job;
    job.positions = view == 0 ? job.positions : state->work.vectors;
    return job;
}

static bool needs_copy(const nrm_derivative *state, size_t view) {
    nrm_job job = job_reading(state, view);
    return !state->work.paired && (view == 0 || nrm_is_jvp(state->work.kind)) &&
           !nrm_positions_are_points(&job);
}

/* Takes room for `count` points from `*next`. */
static uintptr_t take_points(const nrm_derivative *state, uintptr_t *next, size_t count) {
    uintptr_t first = *next;
    *next += (count * nrm_point_size(&state->call->job) + NRM_CACHE_LINE - 1) / NRM_CACHE_LINE *
             NRM_CACHE_LINE;
    return first;
}

static size_t copy_share(const void *context, size_t part) {
    const nrm_derivative *state = context;
    size_t count = state->call->job.position_count;
    nrm_range range = state->copy_spacing ? (nrm_range){0, count}
                                          : nrm_share(count, NRM_GROUP, state->threads, part);
    if (state->work.paired) {
        state->call->kernels->prepare_pairs(&state->work, state->pairs, range);
    }
    for (size_t view = 0; view < 2 && range.begin < range.end; view++) {
        if (needs_copy(state, view)) {
            nrm_job job = job_reading(state, view);
            uintptr_t points = state->copies[view] + part * state->copy_spacing;
            state->call->kernels->prepare_buffer(
                &job, &(nrm_buffer){range, points, points, true, false}, range);
        }
    }
    return 0;
}

static void copy_views(nrm_derivative *state) {
    bool positions = needs_copy(state, 0);
    bool motion = needs_copy(state, 1);
    if (positions || motion || (state->work.paired && nrm_is_jvp(state->work.kind))) {
        nrm_parallel(&state->call->options, state->threads, copy_share, state);
    }
    if (positions) {
        state->call->job.positions = nrm_as_input(nrm_points_of(state, state->copies[0]));
        state->work.job = state->call->job;
    }
    if (motion) {
        state->work.vectors = nrm_as_input(nrm_points_of(state, state->copies[1]));
    }
}

nrm_derivation nrm_work_of(const nrm_derivative *state, size_t part) {
    nrm_derivation work = state->work;
    nrm_input *views[2] = {&work.job.positions, &work.vectors};
    for (size_t view = 0; view < 2 && state->copy_spacing; view++) {
        if (state->copies[view]) {
            *views[view] = nrm_as_input(
                nrm_points_of(state, state->copies[view] + part * state->copy_spacing));
        }
    }
    if (work.kind == NRM_VERTEX_VJP) {
        work.vectors =
            nrm_as_input(nrm_points_of(state, state->adjoints + part * state->adjoint_spacing));
    }
    return work;
}

/* Points that stay in the cache cost less to make again than to fetch from another core's. */
static bool keeps_own(const nrm_derivative *state, size_t count) {
    return count <= NRM_CACHED_VERTICES && state->threads <= NRM_PRIVATE_COPIES;
}

static void place_copies(nrm_derivative *state, uintptr_t *next) {
    size_t count = nrm_position_count(state->mesh);
    uintptr_t start = *next;
    for (size_t view = 0; view < 2; view++) {
        state->copies[view] = needs_copy(state, view) ? take_points(state, next, count) : 0;
    }
    state->copy_spacing = keeps_own(state, count) ? *next - start : 0;
    *next += (state->threads - 1) * state->copy_spacing;
}

/* A face's change reads one set of pairs. Its gradient has a set for each buffer. */
static void place_pairs(nrm_derivative *state, uintptr_t *next) {
    if (nrm_is_jvp(state->work.kind)) {
        state->pairs = take_points(state, next, 2 * state->mesh->vertex_count);
        return;
    }
    for (size_t i = 0; i < state->totals.buffer_count; i++) {
        nrm_buffer *buffer = &state->totals.buffers[i];
        buffer->sums = take_points(state, next, 2 * nrm_range_size(buffer->vertices)) -
                       2 * buffer->vertices.begin * nrm_point_size(&state->call->job);
        buffer->has_points = true;
    }
}

/* Lays the call's memory out from `start`, and returns its size. */
static size_t place_memory(nrm_derivative *state, uintptr_t start) {
    const nrm_mesh *mesh = state->mesh;
    nrm_derivative_kind kind = state->work.kind;
    size_t positions = nrm_position_count(mesh);
    uintptr_t next = start;
    place_copies(state, &next);
    if (state->work.paired) {
        place_pairs(state, &next);
        return next - start;
    }
    size_t adjoints = kind == NRM_VERTEX_VJP ? mesh->vertex_count : 0;
    size_t by_group = mesh->normal_groups ? adjoints : 0;
    size_t by_position = mesh->position_indices && !nrm_is_jvp(kind) ? positions : 0;
    state->adjoints = take_points(state, &next, adjoints);
    state->adjoint_spacing = keeps_own(state, adjoints) ? next - state->adjoints : 0;
    next += (state->threads - 1) * state->adjoint_spacing;
    state->folded = take_points(state, &next, by_group > by_position ? by_group : by_position);

    /* Buffers must see the positions as the kernels will, or they would copy them again. */
    nrm_input given = state->call->job.positions;
    if (needs_copy(state, 0)) {
        state->call->job.positions = nrm_as_input(nrm_points_of(state, state->copies[0]));
    }
    size_t sums = nrm_is_of_faces(kind) ? 0 : nrm_place_buffers(&state->sums, (char *)next);
    /* The adjoints are all that a gradient needs of the sums, so it takes their place. */
    size_t totals = nrm_is_jvp(kind) ? sums : 0;
    if (kind != NRM_FACE_JVP) {
        totals += nrm_place_buffers(&state->totals, (char *)(next + totals));
    }
    state->call->job.positions = given;
    return next - start + (sums > totals ? sums : totals);
}

/* Whether most faces lie far from the face before them, among more vertices than the cache holds.
 * The indices need not have been checked. */
static bool is_scattered(const nrm_mesh *mesh) {
    if (mesh->vertex_count <= NRM_CACHED_VERTICES || mesh->face_count < mesh->vertex_count / 2 ||
        mesh->face_offsets || mesh->position_indices || mesh->normal_groups) {
        return false;
    }
    size_t far = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        size_t face = sample * (mesh->face_count / SAMPLES);
        nrm_corners corners = nrm_corners_of(mesh, (nrm_range){face, face + 2});
        size_t gap = nrm_corner_vertex(&corners, mesh->face_size) - nrm_corner_vertex(&corners, 0);
        far += gap + NRM_CHUNK > 2 * NRM_CHUNK;
    }
    return 8 * far >= 7 * SAMPLES;
}

nrm_status nrm_prepare_derivative(nrm_derivative *state, nrm_workspace *workspace) {
    const nrm_call *call = state->call;
    nrm_derivative_kind kind = state->work.kind;
    state->ungrouped = *state->mesh;
    state->ungrouped.normal_groups = NULL;
    nrm_status status = nrm_size_buffers(&state->totals, call,
                                         kind == NRM_VERTEX_JVP ? state->mesh : &state->ungrouped);
    state->threads = state->totals.threads;
    if (status == NRM_OK && kind != NRM_FACE_VJP) {
        nrm_range touched[NRM_THREAD_LIMIT];
        status = kind == NRM_FACE_JVP ? nrm_check_faces(call, state->mesh, state->threads, touched)
                                      : nrm_size_buffers(&state->sums, call, state->mesh);
    }
    if (status != NRM_OK) {
        return status;
    }
    state->work.paired = nrm_is_of_faces(kind) && is_scattered(state->mesh);
    size_t size = place_memory(state, 0);
    char *memory = size > 0 ? nrm_workspace_reserve(workspace, size) : NULL;
    if (size > 0 && !memory) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    place_memory(state, (uintptr_t)memory);
    copy_views(state);
    return NRM_OK;
}
