/* nrm_normals on a mesh with a band, through buffers that slide along it. */
#include "src/core/sweep.h"

#include "src/core/band.h"
#include "src/core/buffers.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/runs.h"

typedef struct sweep {
    const nrm_call *call;
    const nrm_mesh *mesh;
    size_t threads;
    size_t lag;
    size_t capacity; /* of a buffer, in vertices */
    size_t point_size;
    size_t copies; /* 1 if a buffer has a copy of the positions */
    char *memory;
    nrm_range owned[NRM_THREAD_LIMIT];
} sweep;

typedef struct sweeper {
    const sweep *work;
    char *memory;
    nrm_buffer buffer;
    size_t base;    /* the vertex at the start of `memory` */
    size_t reached; /* the end of all that has been touched */
    nrm_range unfinished;
} sweeper;

/* No run that is still to come touches a vertex before this. */
static size_t horizon(const sweeper *state) {
    return state->reached > state->work->lag ? state->reached - state->work->lag : 0;
}

static size_t finish_before(sweeper *state, size_t end) {
    const nrm_call *call = state->work->call;
    nrm_range ready = {state->unfinished.begin,
                       end < state->unfinished.end ? end : state->unfinished.end};
    if (ready.begin >= ready.end) {
        return 0;
    }
    state->unfinished.begin = ready.end;
    return call->kernels->reduce(&call->job, &state->buffer, 1, NULL, ready);
}

static void slide_to(sweeper *state, size_t base) {
    size_t size = state->work->point_size;
    nrm_buffer old = state->buffer;
    nrm_buffer *new = &state->buffer;
    state->base = base;
    new->sums = (uintptr_t)state->memory - base *size;
    new->points = new->sums + state->work->capacity *size;
    new->vertices.begin = old.vertices.begin > base ? old.vertices.begin : base;
    if (new->vertices.begin >= new->vertices.end) {
        new->vertices = (nrm_range){0, 0};
        return;
    }
    size_t start = new->vertices.begin *size;
    size_t kept = nrm_range_size(new->vertices) * size;
    memmove((char *)(new->sums + start), (char *)(old.sums + start), kept);
    if (new->has_points) {
        memmove((char *)(new->points + start), (char *)(old.points + start), kept);
    }
}

static size_t add_run(const void *context, const nrm_run *run, nrm_range touched) {
    sweeper *state = (sweeper *)context;
    const nrm_call *call = state->work->call;
    size_t undefined = 0;
    state->reached = touched.end > state->reached ? touched.end : state->reached;
    if (state->reached - state->base > state->work->capacity) {
        size_t base = touched.begin < horizon(state) ? touched.begin : horizon(state);
        base -= base % NRM_GROUP;
        undefined = finish_before(state, base);
        slide_to(state, base);
    }
    nrm_extend_buffer(call, &state->buffer, touched);
    call->kernels->accumulate(&call->job, run, &state->buffer);
    return undefined;
}

/* Earlier shares touch none of a thread's vertices, but it must follow later ones until they have
 * left them. */
static size_t sweep_share(const void *context, size_t part) {
    const sweep *work = context;
    size_t size = work->capacity * work->point_size * (1 + work->copies);
    sweeper state = {.work = work,
                     .memory = work->memory + part * size,
                     .buffer = {.has_points = work->copies},
                     .unfinished = work->owned[part]};
    slide_to(&state, 0);
    nrm_walk walk = {
        .call = work->call,
        .mesh = work->mesh,
        .visit = add_run,
        .context = &state,
        .finds_ranges = true,
        .also = {(uintptr_t)work->call->job.normals.x, work->call->job.normals.stride}};
    for (; part < work->threads; part++) {
        nrm_range faces = nrm_share(work->mesh->face_count, NRM_FACE_UNIT, work->threads, part);
        while (faces.begin < faces.end && horizon(&state) < state.unfinished.end) {
            nrm_walk_faces(&walk, nrm_take_run(work->mesh, &faces));
        }
    }
    return walk.total + finish_before(&state, SIZE_MAX);
}

/* Turns the ranges that the shares touch into those that their threads own. */
static void divide_vertices(sweep *work) {
    size_t count = work->mesh->vertex_count;
    size_t begin = 0;
    for (size_t part = 0; part < work->threads; part++) {
        size_t end = nrm_whole_groups(work->owned[part].end);
        end = end > count || part + 1 == work->threads ? count : end > begin ? end : begin;
        work->owned[part] = (nrm_range){begin, end};
        begin = end;
    }
}

/* Loading a point reads the real after z, which another thread may then be writing. */
static bool is_interleaved(const nrm_job *job) {
    size_t stride = job->positions.stride;
    return (uintptr_t)job->normals.x - (uintptr_t)job->positions.x + stride < 2 * stride;
}

bool nrm_sweep(const nrm_call *call, const nrm_mesh *mesh, nrm_workspace *workspace,
               nrm_status *status) {
    sweep work;
    nrm_band band;
    work.threads = nrm_accumulating_threads(call, mesh);
    if (!nrm_find_band(call, mesh, work.threads, work.owned, &band)) {
        return false;
    }
    work.call = call;
    work.mesh = mesh;
    work.lag = band.lag;
    /* Each slide moves about `lag` sums, so there is room to go several times as far between. */
    work.capacity = nrm_whole_groups(band.width + 3 * band.lag) + NRM_GROUP;
    work.point_size = nrm_point_size(&call->job);
    work.copies =
        nrm_copies_positions(call, mesh) || (work.threads > 1 && is_interleaved(&call->job));
    work.memory = nrm_workspace_reserve(workspace, work.threads * work.capacity * work.point_size *
                                                       (1 + work.copies));
    *status = work.memory ? NRM_OK : nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    if (work.memory) {
        divide_vertices(&work);
        call->report->undefined = nrm_parallel(&call->options, work.threads, sweep_share, &work);
        call->report->threads = (int)work.threads;
    }
    return true;
}
