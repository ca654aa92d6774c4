/* The passes of a shape derivative. One of vertex normals first sums the normals as nrm_normals
 * does; a second pass over the faces then sums the changes, or the gradient, in buffers of the same
 * kind. */
#include "src/core/derivatives.h"
#include "src/core/derivatives_memory.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/runs.h"

static void add_terms(const void *context, size_t number, const nrm_run *run,
                      const nrm_buffer *buffer) {
    const nrm_derivative *state = context;
    nrm_derivation work = nrm_work_of(state, number);
    state->call->kernels->accumulate(&work.job, run, buffer);
}

static void add_run(const void *context, size_t number, const nrm_run *run,
                    const nrm_buffer *buffer) {
    nrm_derivative *state = (nrm_derivative *)context;
    nrm_derivation work = nrm_work_of(state, number);
    size_t undefined = state->call->kernels->derive(&work, run, buffer);
    if (undefined > 0) {
        atomic_fetch_add(&state->undefined_faces, undefined);
    }
}

typedef struct ending_work {
    const nrm_derivative *state;
    const nrm_job *job;
    nrm_ending ending;
    size_t count;
} ending_work;

static size_t end_share(const void *context, size_t part) {
    const ending_work *task = context;
    nrm_range range = nrm_share(task->count, NRM_GROUP, task->state->threads, part);
    return task->state->call->kernels->end_derivative(task->job, &task->ending, range);
}

static void end(const nrm_derivative *state, const nrm_job *job, nrm_ending ending, size_t count) {
    ending_work task = {state, job, ending, count};
    state->call->report->undefined +=
        nrm_parallel(&state->call->options, state->threads, end_share, &task);
}

static nrm_totals totals_of(const nrm_buffers *buffers) {
    return (nrm_totals){buffers->buffers, buffers->buffer_count, false};
}

static nrm_buffer begin_fold(const nrm_derivative *state, size_t count) {
    if (count > 0) {
        memset((void *)state->folded, 0, count * nrm_point_size(&state->call->job));
    }
    return (nrm_buffer){.vertices = {0, count}, .sums = state->folded};
}

/* A thread's own adjoints: its share, which it counts, and whatever else its faces use. */
static size_t end_own_adjoints(const void *context, size_t part) {
    const ending_work *task = context;
    const nrm_derivative *state = task->state;
    nrm_job job = *task->job;
    job.normals = nrm_points_of(state, state->adjoints + part * state->adjoint_spacing);
    nrm_range share = nrm_share(task->count, NRM_GROUP, state->threads, part);
    nrm_range used = part < state->sums.buffer_count ? state->sums.buffers[part].vertices : share;
    if (state->mesh->normal_groups) { /* those sums lie at each group's first vertex */
        used = (nrm_range){0, task->count};
    }
    const nrm_kernels *kernels = state->call->kernels;
    size_t undefined = kernels->end_derivative(&job, &task->ending, share);
    if (used.begin < share.begin) {
        kernels->end_derivative(&job, &task->ending, (nrm_range){used.begin, share.begin});
    }
    if (used.end > share.end) {
        kernels->end_derivative(&job, &task->ending, (nrm_range){share.end, used.end});
    }
    return undefined;
}

/* Other threads have just written some of the adjoints that a share will gather. They come from
 * those threads' caches much faster in a row than one by one. */
static size_t fetch_adjoints(const void *context, size_t part) {
    const nrm_derivative *state = context;
    nrm_range used = state->sums.buffers[part].vertices;
    size_t size = nrm_point_size(&state->call->job);
    if (nrm_range_size(used) <= NRM_CACHED_VERTICES) {
        for (size_t offset = used.begin * size; offset < used.end * size;
             offset += NRM_CACHE_LINE) {
            (void)*(const volatile char *)(state->adjoints + offset);
        }
    }
    return 0;
}

/* Puts the gradients of the sums in place of those of the normals. */
static void find_adjoints(nrm_derivative *state) {
    const nrm_mesh *mesh = state->mesh;
    nrm_options options = {.unnormalized = state->call->options.unnormalized};
    nrm_job job = state->call->job;
    job.options = &options;
    job.normals = nrm_points_of(state, state->adjoints);
    nrm_ending ending = {.sums = totals_of(&state->sums),
                         .vectors = state->work.vectors,
                         .groups = mesh->normal_groups};
    nrm_buffer folded;
    if (mesh->normal_groups) {
        folded = begin_fold(state, mesh->vertex_count);
        nrm_fold(state->work.vectors, 0, mesh->vertex_count, mesh->normal_groups,
                 nrm_points_of(state, state->folded));
        ending.totals = (nrm_totals){&folded, 1, false};
    }
    ending_work task = {state, &job, ending, mesh->vertex_count};
    state->call->report->undefined +=
        nrm_parallel(&state->call->options, state->threads,
                     state->adjoint_spacing ? end_own_adjoints : end_share, &task);
    if (state->threads > NRM_PRIVATE_COPIES) {
        nrm_parallel(&state->call->options, state->sums.buffer_count, fetch_adjoints, state);
    }
}

static void end_gradient(const nrm_derivative *state) {
    const nrm_mesh *mesh = state->mesh;
    nrm_totals totals = totals_of(&state->totals);
    totals.paired = state->work.paired;
    nrm_buffer folded;
    if (mesh->position_indices) {
        folded = begin_fold(state, mesh->position_count);
        for (const nrm_buffer *from = totals.buffers; from < totals.buffers + totals.count;
             from++) {
            nrm_fold(nrm_as_input(nrm_points_of(state, from->sums)), from->vertices.begin,
                     from->vertices.end, mesh->position_indices,
                     nrm_points_of(state, state->folded));
        }
        totals = (nrm_totals){&folded, 1, false};
    }
    end(state, &state->call->job, (nrm_ending){.totals = totals}, nrm_position_count(mesh));
}

/* One thread's walk over its faces, where no buffer grows on the way. */
typedef struct face_share {
    const nrm_kernels *kernels;
    nrm_derivation work;
    nrm_buffer buffer;
} face_share;

static size_t derive_run(const void *context, const nrm_run *run, nrm_range touched) {
    (void)touched;
    const face_share *share = context;
    return share->kernels->derive(&share->work, run, &share->buffer);
}

/* Returns 1 if it met a bad index. */
static size_t derive_share(const void *context, size_t number) {
    nrm_derivative *state = (nrm_derivative *)context;
    face_share share = {.kernels = state->call->kernels, .work = nrm_work_of(state, number)};
    size_t parts = 1;
    if (state->work.kind == NRM_FACE_VJP) {
        parts = state->totals.parts_per_buffer;
        share.buffer = state->totals.buffers[number];
        share.kernels->prepare_pairs(&share.work, share.buffer.sums, share.buffer.vertices);
    } else if (state->work.paired) {
        share.buffer = (nrm_buffer){.sums = state->pairs, .has_points = true};
    }
    nrm_walk walk = {.call = state->call,
                     .mesh = &state->ungrouped,
                     .visit = derive_run,
                     .finds_ranges = true, /* which lets it prefetch */
                     .context = &share};
    size_t count = state->mesh->face_count;
    size_t first = number * parts;
    nrm_walk_faces(
        &walk, (nrm_range){nrm_share(count, NRM_FACE_UNIT, state->threads, first).begin,
                           nrm_share(count, NRM_FACE_UNIT, state->threads, first + parts - 1).end});
    atomic_fetch_add(&state->undefined_faces, walk.total);
    return walk.met_bad_index;
}

/* The pass over the faces that finds the derivatives. */
static nrm_status derive_faces(nrm_derivative *state) {
    bool writes_faces = state->work.kind == NRM_FACE_JVP;
    if (!writes_faces && !state->work.paired) {
        return nrm_fill_buffers(&state->totals);
    }
    size_t shares = writes_faces ? state->threads : state->totals.buffer_count;
    return nrm_parallel(&state->call->options, shares, derive_share, state)
               ? nrm_fail_at_bad_index(state->call, state->mesh)
               : NRM_OK;
}

static nrm_status run_passes(nrm_derivative *state) {
    nrm_derivative_kind kind = state->work.kind;
    nrm_report *report = state->call->report;
    state->sums.add = add_terms;
    state->totals.add = add_run;
    state->sums.context = state->totals.context = state;
    nrm_status status = nrm_is_of_faces(kind) ? NRM_OK : nrm_fill_buffers(&state->sums);
    if (status != NRM_OK) {
        return status;
    }
    report->threads = (int)state->threads;
    if (kind == NRM_VERTEX_VJP) {
        find_adjoints(state);
    }
    atomic_init(&state->undefined_faces, 0);
    if ((status = derive_faces(state)) != NRM_OK) {
        return status;
    }
    report->undefined += atomic_load(&state->undefined_faces);
    if (kind == NRM_VERTEX_JVP) {
        nrm_ending ending = {.sums = totals_of(&state->sums),
                             .totals = totals_of(&state->totals),
                             .groups = state->mesh->normal_groups};
        end(state, &state->call->job, ending, state->mesh->vertex_count);
    } else if (kind != NRM_FACE_JVP) {
        end_gradient(state);
    }
    return NRM_OK;
}

nrm_status nrm_vector_derivative(nrm_call *call, const nrm_mesh *mesh, nrm_derivation work,
                                 nrm_workspace *workspace) {
    nrm_derivative state;
    state.call = call;
    state.mesh = mesh;
    state.work = work;
    nrm_status status = nrm_prepare_derivative(&state, workspace);
    return status == NRM_OK ? run_passes(&state) : status;
}
