/* Shape derivatives. Those of vertex normals first sum the normals as nrm_normals does; a second
 * pass over the faces then sums the changes, or the gradient, in buffers of the same kind. */
#include <normalis/derivatives.h>

#include <stdatomic.h>

#include "src/core/buffers.h"
#include "src/core/derivatives.h"
#include "src/core/dispatch.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/runs.h"

/* So many pairs of neighbouring faces tell whether a mesh is scattered. */
#define SAMPLES ((size_t)32)

/* More threads than this share copies and adjoints, since each would make all of its own. */
#define PRIVATE_COPIES 4

typedef struct derivative {
    nrm_call call;
    const nrm_mesh *mesh;
    nrm_mesh ungrouped; /* a gradient is summed at each vertex, not at its group's first */
    nrm_derivation work;
    size_t threads;
    atomic_size_t undefined_faces;
    nrm_buffers sums;   /* of the normals */
    nrm_buffers totals; /* of the derivatives */

    /* Arrays of points, where the call needs them. */
    uintptr_t copies[2];    /* of the positions and the motion, if kernels cannot load those */
    size_t copy_spacing;    /* from one thread's copies to the next's; zero if all share them */
    uintptr_t pairs;        /* in their place, if the work is paired: see nrm_derivation */
    uintptr_t adjoints;     /* the gradient with respect to each vertex's sum */
    size_t adjoint_spacing; /* as copy_spacing */
    uintptr_t folded;       /* what has been added up through one of the mesh's maps */
} derivative;

static size_t point_size(const derivative *state) {
    return NRM_POINT_REALS * nrm_format_size(state->call.job.precision);
}

static nrm_output points_at(const derivative *state, uintptr_t first) {
    return nrm_points_at(first, state->call.job.precision);
}

/* The call's job, as if the positions were the first view to copy, or the second. */
static nrm_job job_reading(const derivative *state, size_t view) {
    nrm_job job = state->call.job;
    job.positions = view == 0 ? job.positions : state->work.vectors;
    return job;
}

static bool needs_copy(const derivative *state, size_t view) {
    nrm_job job = job_reading(state, view);
    return !state->work.paired && (view == 0 || nrm_is_jvp(state->work.kind)) &&
           !nrm_positions_are_points(&job);
}

/* Takes room for `count` points from `*next`. */
static uintptr_t take_points(const derivative *state, uintptr_t *next, size_t count) {
    uintptr_t first = *next;
    *next += (count * point_size(state) + NRM_CACHE_LINE - 1) / NRM_CACHE_LINE * NRM_CACHE_LINE;
    return first;
}

static size_t copy_share(const void *context, size_t part) {
    const derivative *state = context;
    size_t count = state->call.job.position_count;
    nrm_range range = state->copy_spacing ? (nrm_range){0, count}
                                          : nrm_share(count, NRM_GROUP, state->threads, part);
    if (state->work.paired) {
        state->call.kernels->prepare_pairs(&state->work, state->pairs, range);
    }
    for (size_t view = 0; view < 2 && range.begin < range.end; view++) {
        if (needs_copy(state, view)) {
            nrm_job job = job_reading(state, view);
            uintptr_t points = state->copies[view] + part * state->copy_spacing;
            state->call.kernels->prepare_buffer(
                &job, &(nrm_buffer){range, points, points, true, false}, range);
        }
    }
    return 0;
}

static void copy_views(derivative *state) {
    bool positions = needs_copy(state, 0);
    bool motion = needs_copy(state, 1);
    if (positions || motion || (state->work.paired && nrm_is_jvp(state->work.kind))) {
        nrm_parallel(&state->call.options, state->threads, copy_share, state);
    }
    if (positions) {
        state->call.job.positions = nrm_as_input(points_at(state, state->copies[0]));
        state->work.job = state->call.job;
    }
    if (motion) {
        state->work.vectors = nrm_as_input(points_at(state, state->copies[1]));
    }
}

/* The work as one thread sees it, through its own copies. */
static nrm_derivation work_of(const derivative *state, size_t part) {
    nrm_derivation work = state->work;
    nrm_input *views[2] = {&work.job.positions, &work.vectors};
    for (size_t view = 0; view < 2 && state->copy_spacing; view++) {
        if (state->copies[view]) {
            *views[view] =
                nrm_as_input(points_at(state, state->copies[view] + part * state->copy_spacing));
        }
    }
    if (work.kind == NRM_VERTEX_VJP) {
        work.vectors =
            nrm_as_input(points_at(state, state->adjoints + part * state->adjoint_spacing));
    }
    return work;
}

/* Points that stay in the cache cost less to make again than to fetch from another core's. */
static bool keeps_own(const derivative *state, size_t count) {
    return count <= NRM_CACHED_VERTICES && state->threads <= PRIVATE_COPIES;
}

static void place_copies(derivative *state, uintptr_t *next) {
    size_t count = nrm_position_count(state->mesh);
    uintptr_t start = *next;
    for (size_t view = 0; view < 2; view++) {
        state->copies[view] = needs_copy(state, view) ? take_points(state, next, count) : 0;
    }
    state->copy_spacing = keeps_own(state, count) ? *next - start : 0;
    *next += (state->threads - 1) * state->copy_spacing;
}

/* A face's change reads one set of pairs. Its gradient has a set for each buffer. */
static void place_pairs(derivative *state, uintptr_t *next) {
    if (nrm_is_jvp(state->work.kind)) {
        state->pairs = take_points(state, next, 2 * state->mesh->vertex_count);
        return;
    }
    for (size_t i = 0; i < state->totals.buffer_count; i++) {
        nrm_buffer *buffer = &state->totals.buffers[i];
        buffer->sums = take_points(state, next, 2 * nrm_range_size(buffer->vertices)) -
                       2 * buffer->vertices.begin * point_size(state);
        buffer->has_points = true;
    }
}

/* Lays the call's memory out from `start`, and returns its size. */
static size_t place_memory(derivative *state, uintptr_t start) {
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
    nrm_input given = state->call.job.positions;
    if (needs_copy(state, 0)) {
        state->call.job.positions = nrm_as_input(points_at(state, state->copies[0]));
    }
    size_t sums = nrm_is_of_faces(kind) ? 0 : nrm_place_buffers(&state->sums, (char *)next);
    /* The adjoints are all that a gradient needs of the sums, so it takes their place. */
    size_t totals = nrm_is_jvp(kind) ? sums : 0;
    if (kind != NRM_FACE_JVP) {
        totals += nrm_place_buffers(&state->totals, (char *)(next + totals));
    }
    state->call.job.positions = given;
    return next - start + (sums > totals ? sums : totals);
}

static void add_terms(const void *context, size_t number, const nrm_run *run,
                      const nrm_buffer *buffer) {
    const derivative *state = context;
    nrm_derivation work = work_of(state, number);
    state->call.kernels->accumulate(&work.job, run, buffer);
}

static void add_run(const void *context, size_t number, const nrm_run *run,
                    const nrm_buffer *buffer) {
    derivative *state = (derivative *)context;
    nrm_derivation work = work_of(state, number);
    size_t undefined = state->call.kernels->derive(&work, run, buffer);
    if (undefined > 0) {
        atomic_fetch_add(&state->undefined_faces, undefined);
    }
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

static nrm_status prepare(derivative *state, nrm_workspace *workspace) {
    const nrm_call *call = &state->call;
    nrm_derivative_kind kind = state->work.kind;
    state->ungrouped = *state->mesh;
    state->ungrouped.normal_groups = NULL;
    nrm_status status = nrm_size_buffers(&state->totals, call,
                                         kind == NRM_VERTEX_JVP ? state->mesh : &state->ungrouped);
    state->totals.add = add_run;
    state->totals.context = state;
    state->threads = state->totals.threads;
    if (status == NRM_OK && kind != NRM_FACE_VJP) {
        nrm_range touched[NRM_THREAD_LIMIT];
        status = kind == NRM_FACE_JVP ? nrm_check_faces(call, state->mesh, state->threads, touched)
                                      : nrm_size_buffers(&state->sums, call, state->mesh);
    }
    if (status != NRM_OK) {
        return status;
    }
    state->sums.add = add_terms;
    state->sums.context = state;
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

typedef struct ending_work {
    const derivative *state;
    const nrm_job *job;
    nrm_ending ending;
    size_t count;
} ending_work;

static size_t end_share(const void *context, size_t part) {
    const ending_work *task = context;
    nrm_range range = nrm_share(task->count, NRM_GROUP, task->state->threads, part);
    return task->state->call.kernels->end_derivative(task->job, &task->ending, range);
}

static void end(const derivative *state, const nrm_job *job, nrm_ending ending, size_t count) {
    ending_work task = {state, job, ending, count};
    state->call.report->undefined +=
        nrm_parallel(&state->call.options, state->threads, end_share, &task);
}

static nrm_totals totals_of(const nrm_buffers *buffers) {
    return (nrm_totals){buffers->buffers, buffers->buffer_count, false};
}

static nrm_buffer begin_fold(const derivative *state, size_t count) {
    if (count > 0) {
        memset((void *)state->folded, 0, count * point_size(state));
    }
    return (nrm_buffer){.vertices = {0, count}, .sums = state->folded};
}

/* A thread's own adjoints: its share, which it counts, and whatever else its faces use. */
static size_t end_own_adjoints(const void *context, size_t part) {
    const ending_work *task = context;
    const derivative *state = task->state;
    nrm_job job = *task->job;
    job.normals = points_at(state, state->adjoints + part * state->adjoint_spacing);
    nrm_range share = nrm_share(task->count, NRM_GROUP, state->threads, part);
    nrm_range used = part < state->sums.buffer_count ? state->sums.buffers[part].vertices : share;
    if (state->mesh->normal_groups) { /* those sums lie at each group's first vertex */
        used = (nrm_range){0, task->count};
    }
    const nrm_kernels *kernels = state->call.kernels;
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
    const derivative *state = context;
    nrm_range used = state->sums.buffers[part].vertices;
    size_t size = point_size(state);
    if (nrm_range_size(used) <= NRM_CACHED_VERTICES) {
        for (size_t offset = used.begin * size; offset < used.end * size;
             offset += NRM_CACHE_LINE) {
            (void)*(const volatile char *)(state->adjoints + offset);
        }
    }
    return 0;
}

/* Puts the gradients of the sums in place of those of the normals. */
static void find_adjoints(derivative *state) {
    const nrm_mesh *mesh = state->mesh;
    nrm_options options = {.unnormalized = state->call.options.unnormalized};
    nrm_job job = state->call.job;
    job.options = &options;
    job.normals = points_at(state, state->adjoints);
    nrm_ending ending = {.sums = totals_of(&state->sums),
                         .vectors = state->work.vectors,
                         .groups = mesh->normal_groups};
    nrm_buffer folded;
    if (mesh->normal_groups) {
        folded = begin_fold(state, mesh->vertex_count);
        nrm_fold(state->work.vectors, 0, mesh->vertex_count, mesh->normal_groups,
                 points_at(state, state->folded));
        ending.totals = (nrm_totals){&folded, 1, false};
    }
    ending_work task = {state, &job, ending, mesh->vertex_count};
    state->call.report->undefined +=
        nrm_parallel(&state->call.options, state->threads,
                     state->adjoint_spacing ? end_own_adjoints : end_share, &task);
    if (state->threads > PRIVATE_COPIES) {
        nrm_parallel(&state->call.options, state->sums.buffer_count, fetch_adjoints, state);
    }
}

static void end_gradient(const derivative *state) {
    const nrm_mesh *mesh = state->mesh;
    nrm_totals totals = totals_of(&state->totals);
    totals.paired = state->work.paired;
    nrm_buffer folded;
    if (mesh->position_indices) {
        folded = begin_fold(state, mesh->position_count);
        for (const nrm_buffer *from = totals.buffers; from < totals.buffers + totals.count;
             from++) {
            nrm_fold(nrm_as_input(points_at(state, from->sums)), from->vertices.begin,
                     from->vertices.end, mesh->position_indices, points_at(state, state->folded));
        }
        totals = (nrm_totals){&folded, 1, false};
    }
    end(state, &state->call.job, (nrm_ending){.totals = totals}, nrm_position_count(mesh));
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
    derivative *state = (derivative *)context;
    face_share share = {.kernels = state->call.kernels, .work = work_of(state, number)};
    size_t parts = 1;
    if (state->work.kind == NRM_FACE_VJP) {
        parts = state->totals.parts_per_buffer;
        share.buffer = state->totals.buffers[number];
        share.kernels->prepare_pairs(&share.work, share.buffer.sums, share.buffer.vertices);
    } else if (state->work.paired) {
        share.buffer = (nrm_buffer){.sums = state->pairs, .has_points = true};
    }
    nrm_walk walk = {.call = &state->call,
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
static nrm_status derive_faces(derivative *state) {
    bool writes_faces = state->work.kind == NRM_FACE_JVP;
    if (!writes_faces && !state->work.paired) {
        return nrm_fill_buffers(&state->totals);
    }
    size_t shares = writes_faces ? state->threads : state->totals.buffer_count;
    return nrm_parallel(&state->call.options, shares, derive_share, state)
               ? nrm_fail_at_bad_index(&state->call, state->mesh)
               : NRM_OK;
}

static nrm_status vector_derivative(derivative *state, nrm_workspace *workspace) {
    nrm_derivative_kind kind = state->work.kind;
    nrm_report *report = state->call.report;
    nrm_status status = prepare(state, workspace);
    if (status != NRM_OK ||
        (!nrm_is_of_faces(kind) && (status = nrm_fill_buffers(&state->sums)) != NRM_OK)) {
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
        end(state, &state->call.job, ending, state->mesh->vertex_count);
    } else if (kind != NRM_FACE_JVP) {
        end_gradient(state);
    }
    return NRM_OK;
}

/* Checks the views, and sets the call's job and kernels. */
static nrm_status bind(nrm_call *call, const nrm_mesh *mesh, nrm_derivative_kind kind,
                       nrm_input positions, nrm_input vectors, nrm_output results) {
    size_t position_count = nrm_position_count(mesh);
    size_t normal_count = nrm_is_of_faces(kind) ? mesh->face_count : mesh->vertex_count;
    size_t result_count = nrm_is_jvp(kind) ? normal_count : position_count;
    const char *fault =
        nrm_direction_fault(vectors, nrm_is_jvp(kind) ? position_count : normal_count);
    if (!fault && (fault = nrm_direction_fault(nrm_as_input(results), result_count)) == NULL) {
        if (nrm_is_packed(vectors.format) || nrm_is_packed(results.format)) {
            fault = "a packed format cannot hold derivatives";
        } else if (result_count > 0 && results.x == vectors.x) {
            fault = "the output overlaps the vector that is multiplied";
        } else if (!nrm_is_of_faces(kind) && call->options.weight == NRM_WEIGHT_MAX) {
            fault = "there are no derivatives for Max's weight";
        } else if (kind != NRM_FACE_JVP && call->options.skip_unused) {
            fault = "derivatives cannot skip unused vertices";
        }
    }
    nrm_status status = fault
                            ? nrm_fail(call, NRM_ERROR_ARGUMENT, fault)
                            : nrm_call_bind(call, positions, position_count, results, result_count);
    if (status == NRM_OK && vectors.format == NRM_FORMAT_F64) {
        call->job.precision = NRM_FORMAT_F64;
        call->kernels = nrm_kernels_for(call->options.isa, NRM_FORMAT_F64);
    }
    return status;
}

static nrm_status differentiate(nrm_derivative_kind kind, const nrm_mesh *mesh, nrm_input positions,
                                nrm_input vectors, nrm_output results, const nrm_options *options,
                                nrm_report *report) {
    derivative state;
    nrm_call *call = &state.call;
    nrm_status status = nrm_call_begin(call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(call, mesh)) != NRM_OK ||
        (status = bind(call, mesh, kind, positions, vectors, results)) != NRM_OK) {
        return status;
    }
    state.mesh = mesh;
    state.work = (nrm_derivation){call->job, kind, vectors, false};
    nrm_workspace temporary = {.allocator = nrm_allocator_or_default(call->options.allocator)};
    nrm_workspace *workspace = call->options.workspace ? call->options.workspace : &temporary;
    status = call->options.isa == NRM_ISA_REFERENCE
                 ? nrm_reference_derivative(call, mesh, state.work, workspace)
                 : vector_derivative(&state, workspace);
    nrm_workspace_empty(&temporary);
    return status;
}

nrm_status nrm_normals_jvp(const nrm_mesh *mesh, nrm_input positions, nrm_input motion,
                           nrm_output normal_change, const nrm_options *options,
                           nrm_report *report) {
    return differentiate(NRM_VERTEX_JVP, mesh, positions, motion, normal_change, options, report);
}

nrm_status nrm_normals_vjp(const nrm_mesh *mesh, nrm_input positions, nrm_input normal_gradient,
                           nrm_output position_gradient, const nrm_options *options,
                           nrm_report *report) {
    return differentiate(NRM_VERTEX_VJP, mesh, positions, normal_gradient, position_gradient,
                         options, report);
}

nrm_status nrm_face_normals_jvp(const nrm_mesh *mesh, nrm_input positions, nrm_input motion,
                                nrm_output normal_change, const nrm_options *options,
                                nrm_report *report) {
    return differentiate(NRM_FACE_JVP, mesh, positions, motion, normal_change, options, report);
}

nrm_status nrm_face_normals_vjp(const nrm_mesh *mesh, nrm_input positions,
                                nrm_input normal_gradient, nrm_output position_gradient,
                                const nrm_options *options, nrm_report *report) {
    return differentiate(NRM_FACE_VJP, mesh, positions, normal_gradient, position_gradient, options,
                         report);
}
