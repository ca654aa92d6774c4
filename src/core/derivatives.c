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
    uintptr_t copies[2]; /* of the positions and the motion, if kernels cannot load those */
    uintptr_t adjoints;  /* the gradient with respect to each vertex's sum */
    uintptr_t folded;    /* what has been added up through one of the mesh's maps */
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
    return (view == 0 || nrm_is_jvp(state->work.kind)) && !nrm_positions_are_points(&job);
}

/* Takes room for `count` points from `*next`. */
static uintptr_t take_points(const derivative *state, uintptr_t *next, size_t count) {
    uintptr_t first = *next;
    *next += (count * point_size(state) + NRM_CACHE_LINE - 1) / NRM_CACHE_LINE * NRM_CACHE_LINE;
    return first;
}

static size_t copy_share(const void *context, size_t part) {
    const derivative *state = context;
    nrm_range range = nrm_share(state->call.job.position_count, NRM_GROUP, state->threads, part);
    for (size_t view = 0; view < 2 && range.begin < range.end; view++) {
        if (needs_copy(state, view)) {
            nrm_job job = job_reading(state, view);
            nrm_buffer copy = {range, state->copies[view], state->copies[view], true};
            state->call.kernels->prepare_buffer(&job, &copy, range);
        }
    }
    return 0;
}

static void copy_views(derivative *state) {
    bool positions = needs_copy(state, 0);
    bool motion = needs_copy(state, 1);
    if (positions || motion) {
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

/* Lays the call's memory out from `start`, and returns its size. */
static size_t place_memory(derivative *state, uintptr_t start) {
    const nrm_mesh *mesh = state->mesh;
    nrm_derivative_kind kind = state->work.kind;
    size_t positions = nrm_position_count(mesh);
    uintptr_t next = start;
    for (size_t view = 0; view < 2; view++) {
        state->copies[view] = take_points(state, &next, needs_copy(state, view) ? positions : 0);
    }
    size_t adjoints = kind == NRM_VERTEX_VJP ? mesh->vertex_count : 0;
    size_t by_group = mesh->normal_groups ? adjoints : 0;
    size_t by_position = mesh->position_indices && !nrm_is_jvp(kind) ? positions : 0;
    state->adjoints = take_points(state, &next, adjoints);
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

static void add_run(const void *context, const nrm_run *run, const nrm_buffer *buffer) {
    derivative *state = (derivative *)context;
    size_t undefined = state->call.kernels->derive(&state->work, run, buffer);
    if (undefined > 0) {
        atomic_fetch_add(&state->undefined_faces, undefined);
    }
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
    return (nrm_totals){buffers->buffers, buffers->buffer_count};
}

static nrm_buffer begin_fold(const derivative *state, size_t count) {
    if (count > 0) {
        memset((void *)state->folded, 0, count * point_size(state));
    }
    return (nrm_buffer){.vertices = {0, count}, .sums = state->folded};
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
        ending.totals = (nrm_totals){&folded, 1};
    }
    end(state, &job, ending, mesh->vertex_count);
    if (state->threads > 1) {
        nrm_parallel(&state->call.options, state->sums.buffer_count, fetch_adjoints, state);
    }
    state->work.vectors = nrm_as_input(job.normals);
}

static void end_gradient(const derivative *state) {
    const nrm_mesh *mesh = state->mesh;
    nrm_totals totals = totals_of(&state->totals);
    nrm_buffer folded;
    if (mesh->position_indices) {
        folded = begin_fold(state, mesh->position_count);
        for (const nrm_buffer *from = totals.buffers; from < totals.buffers + totals.count;
             from++) {
            nrm_fold(nrm_as_input(points_at(state, from->sums)), from->vertices.begin,
                     from->vertices.end, mesh->position_indices, points_at(state, state->folded));
        }
        totals = (nrm_totals){&folded, 1};
    }
    end(state, &state->call.job, (nrm_ending){.totals = totals}, nrm_position_count(mesh));
}

static size_t write_run(const void *context, const nrm_run *run, nrm_range touched) {
    (void)touched;
    const derivative *state = context;
    return state->call.kernels->derive(&state->work, run, &(nrm_buffer){0});
}

static size_t write_face_share(const void *context, size_t part) {
    const derivative *state = context;
    nrm_walk walk = {.call = &state->call,
                     .mesh = &state->ungrouped,
                     .visit = write_run,
                     .finds_ranges = true, /* which lets it prefetch */
                     .context = state};
    nrm_walk_faces(&walk, nrm_share(state->mesh->face_count, NRM_FACE_UNIT, state->threads, part));
    return walk.total;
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
    if (kind == NRM_FACE_JVP) {
        report->undefined =
            nrm_parallel(&state->call.options, state->threads, write_face_share, state);
        return NRM_OK;
    }
    if (kind == NRM_VERTEX_VJP) {
        find_adjoints(state);
    }
    atomic_init(&state->undefined_faces, 0);
    if ((status = nrm_fill_buffers(&state->totals)) != NRM_OK) {
        return status;
    }
    report->undefined += atomic_load(&state->undefined_faces);
    if (kind == NRM_VERTEX_JVP) {
        nrm_ending ending = {.sums = totals_of(&state->sums),
                             .totals = totals_of(&state->totals),
                             .groups = state->mesh->normal_groups};
        end(state, &state->call.job, ending, state->mesh->vertex_count);
    } else {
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
    state.work = (nrm_derivation){call->job, kind, vectors};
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
