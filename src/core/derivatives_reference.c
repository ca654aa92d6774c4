/* Shape derivatives in scalar double on one thread: every face takes the careful path. */
#include "src/core/derivatives.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"

typedef struct reference {
    const nrm_mesh *mesh;
    nrm_derivation work;
    nrm_sum *sums;
    nrm_output totals, adjoints; /* for each vertex */
    nrm_output gradient;         /* for each position */
} reference;

static nrm_corners mapped_corners(const nrm_mesh *mesh, size_t face, const uint32_t *map) {
    nrm_corners corners = nrm_corners_of(mesh, (nrm_range){face, face + 1});
    corners.map = map;
    return corners;
}

static void sum_normals(const reference *state) {
    const nrm_mesh *mesh = state->mesh;
    const nrm_job *job = &state->work.job;
    for (size_t number = 0; number < mesh->face_count; number++) {
        nrm_corners targets = mapped_corners(mesh, number, mesh->normal_groups);
        nrm_face face = nrm_careful_face(job, &job->positions,
                                         mapped_corners(mesh, number, mesh->position_indices));
        for (size_t corner = 0; corner < targets.count; corner++) {
            nrm_careful_add(job, &face, corner, &state->sums[nrm_corner_vertex(&targets, corner)]);
        }
    }
}

static size_t derive_faces(const reference *state, const uint32_t *groups) {
    const nrm_mesh *mesh = state->mesh;
    size_t undefined = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        undefined +=
            nrm_derive_carefully(&state->work, mapped_corners(mesh, face, mesh->position_indices),
                                 mapped_corners(mesh, face, groups), face, &state->totals);
    }
    return undefined;
}

/* `sums` and `groups` are optional. */
static size_t finish(const nrm_job *job, const nrm_sum *sums, nrm_output totals,
                     const uint32_t *groups, size_t count) {
    nrm_input view = nrm_as_input(totals);
    size_t undefined = 0;
    for (size_t i = 0; i < count; i++) {
        size_t from = groups ? groups[i] : i;
        undefined += nrm_finish_derivative_carefully(job, sums ? &sums[from] : NULL,
                                                     nrm_read_vector(&view, from), i);
    }
    return undefined;
}

/* Puts the gradients of the sums in place of those of the normals. */
static size_t find_adjoints(reference *state) {
    const nrm_mesh *mesh = state->mesh;
    nrm_options options = {.unnormalized = state->work.job.options->unnormalized};
    nrm_job job = state->work.job;
    job.options = &options;
    job.normals = state->adjoints;
    nrm_fold(state->work.vectors, 0, mesh->vertex_count, mesh->normal_groups, state->totals);
    size_t undefined =
        finish(&job, state->sums, state->totals, mesh->normal_groups, mesh->vertex_count);
    memset(state->totals.x, 0, mesh->vertex_count * state->totals.stride);
    state->work.vectors = nrm_as_input(state->adjoints);
    return undefined;
}

static size_t derive(reference *state) {
    const nrm_mesh *mesh = state->mesh;
    const nrm_job *job = &state->work.job;
    nrm_derivative_kind kind = state->work.kind;
    if (kind == NRM_FACE_JVP) {
        return derive_faces(state, NULL);
    }
    if (kind != NRM_FACE_VJP) {
        sum_normals(state);
    }
    if (kind == NRM_VERTEX_JVP) {
        derive_faces(state, mesh->normal_groups);
        return finish(job, state->sums, state->totals, mesh->normal_groups, mesh->vertex_count);
    }
    size_t undefined = kind == NRM_VERTEX_VJP ? find_adjoints(state) : 0;
    undefined += derive_faces(state, NULL);
    nrm_fold(nrm_as_input(state->totals), 0, mesh->vertex_count, mesh->position_indices,
             state->gradient);
    return undefined + finish(job, NULL, state->gradient, NULL, job->position_count);
}

nrm_status nrm_reference_derivative(const nrm_call *call, const nrm_mesh *mesh, nrm_derivation work,
                                    nrm_workspace *workspace) {
    nrm_status status = nrm_check_faces(call, mesh, 1, &(nrm_range){0});
    if (status != NRM_OK) {
        return status;
    }
    size_t point_size = NRM_POINT_REALS * sizeof(double);
    size_t array = mesh->vertex_count * point_size;
    size_t sums_start = 2 * array + work.job.position_count * point_size;
    size_t size = sums_start + mesh->vertex_count * sizeof(nrm_sum);
    char *memory = nrm_workspace_reserve(workspace, size);
    if (!memory) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    uintptr_t start = (uintptr_t)memset(memory, 0, size);
    reference state = {mesh,
                       work,
                       (nrm_sum *)(start + sums_start),
                       nrm_points_at(start, NRM_FORMAT_F64),
                       nrm_points_at(start + array, NRM_FORMAT_F64),
                       nrm_points_at(start + 2 * array, NRM_FORMAT_F64)};
    call->report->undefined = derive(&state);
    return NRM_OK;
}
