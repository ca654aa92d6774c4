/* nrm_normals: threads fill their buffers; then one reduction adds those and normalises. */
#include "src/core/normals.h"

#include "kernels/reference.h"
#include "src/core/borrow.h"
#include "src/core/buffers.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/sharing.h"
#include "src/core/soup.h"
#include "src/core/sparse.h"
#include "src/core/sweep.h"

/* Buffers this small stay on the stack, where they cost no call to the allocator. */
#define SMALL_BUFFER ((size_t)16384)

static size_t reduce_share(const void *context, size_t part) {
    const nrm_buffers *work = context;
    nrm_range vertices = nrm_share(work->mesh->vertex_count, NRM_GROUP, work->threads, part);
    return work->call->kernels->reduce(&work->call->job, work->buffers, work->buffer_count,
                                       work->mesh->normal_groups, vertices);
}

/* So few faces cost less than the steps that would share them out and cut them into runs. */
static bool is_one_run(const nrm_call *call, const nrm_mesh *mesh) {
    size_t size = nrm_whole_groups(mesh->vertex_count) * nrm_point_size(&call->job);
    return mesh->face_count <= 4 * NRM_CHUNK &&
           (2 * size <= SMALL_BUFFER ||
            (size <= SMALL_BUFFER && !nrm_copies_positions(call, mesh))) &&
           nrm_has_plain_indices(mesh) && !mesh->face_offsets && !mesh->position_indices &&
           !mesh->normal_groups;
}

static nrm_status run_alone(const nrm_call *call, const nrm_mesh *mesh, char memory[SMALL_BUFFER]) {
    const nrm_kernels *kernels = call->kernels;
    nrm_corners corners = {.indices = mesh->indices, .count = mesh->face_count * mesh->face_size};
    nrm_range vertices = {0, mesh->vertex_count};
    if (!nrm_find_touched(kernels, &corners, mesh->vertex_count, &(nrm_range){0})) {
        return nrm_fail_at_bad_index(call, mesh);
    }
    /* Whole groups of sums are read where they lie. */
    nrm_buffer buffer = {.vertices = {0, nrm_whole_groups(vertices.end)},
                         .sums = (uintptr_t)memory,
                         .points = (uintptr_t)memory + SMALL_BUFFER / 2};
    kernels->prepare_buffer(&call->job, &buffer, buffer.vertices);
    if ((buffer.has_points = nrm_copies_positions(call, mesh))) {
        kernels->prepare_buffer(&call->job, &buffer, vertices);
    }
    nrm_run run = {.corners = corners,
                   .sums = corners,
                   .face_size = mesh->face_size,
                   .face_count = mesh->face_count};
    kernels->accumulate(&call->job, &run, &buffer);
    call->report->undefined = kernels->reduce(&call->job, &buffer, 1, NULL, vertices);
    return NRM_OK;
}

static nrm_status vector_normals(const nrm_call *call, const nrm_mesh *mesh,
                                 nrm_workspace *workspace) {
    _Alignas(NRM_CACHE_LINE) char small[SMALL_BUFFER];
    if (is_one_run(call, mesh)) {
        return run_alone(call, mesh, small);
    }
    if (nrm_run_soup(call, mesh)) {
        return NRM_OK;
    }
    nrm_buffers work;
    nrm_status status;
    if (nrm_sweep(call, mesh, workspace, &status) ||
        (status = nrm_size_buffers(&work, call, mesh)) != NRM_OK) {
        return status;
    }
    size_t size = nrm_place_buffers(&work, NULL);
    if (nrm_should_borrow(&work, size)) {
        return nrm_borrow_output(&work, workspace);
    }
    char *memory = size <= sizeof small ? small : nrm_workspace_reserve(workspace, size);
    if (!memory) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    nrm_place_buffers(&work, memory);
    if ((status = nrm_fill_buffers(&work)) != NRM_OK) {
        return status;
    }
    call->report->undefined = nrm_parallel(&call->options, work.threads, reduce_share, &work);
    call->report->threads = (int)work.threads;
    return NRM_OK;
}

static nrm_status reference_normals(const nrm_call *call, const nrm_mesh *mesh,
                                    nrm_workspace *workspace) {
    nrm_status status = nrm_check_faces(call, mesh, 1, &(nrm_range){0});
    if (status != NRM_OK) {
        return status;
    }
    size_t count = mesh->vertex_count;
    nrm_reference_sum *sums =
        nrm_workspace_reserve(workspace, count * (sizeof *sums + sizeof(uint32_t)));
    if (!sums) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    nrm_reference_block block = {.vertex_count = count,
                                 .face_count = mesh->face_count,
                                 .sums = sums,
                                 .product = call->job.product};
    if (mesh->normal_groups) {
        block.next_sharers = nrm_link_sharers(mesh, (uint32_t *)(sums + count));
    }
    call->report->undefined = nrm_reference_vertex_normals(mesh, &block, call->job.positions,
                                                           call->job.normals, &call->options);
    return NRM_OK;
}

static nrm_status all_normals(const nrm_call *call, const nrm_mesh *mesh,
                              nrm_workspace *workspace) {
    return call->options.isa == NRM_ISA_REFERENCE ? reference_normals(call, mesh, workspace)
                                                  : vector_normals(call, mesh, workspace);
}

nrm_status nrm_run_once(const nrm_call *call, const nrm_mesh *mesh) {
    nrm_workspace temporary = {.allocator = nrm_allocator_or_default(call->options.allocator)};
    nrm_workspace *workspace = call->options.workspace ? call->options.workspace : &temporary;
    nrm_status status = call->options.skip_unused
                            ? nrm_run_sparse(call, mesh, workspace, all_normals)
                            : all_normals(call, mesh, workspace);
    nrm_workspace_empty(&temporary);
    return status;
}

nrm_status nrm_normals_before(const nrm_span upcoming[], const nrm_mesh *mesh, nrm_input positions,
                              nrm_output normals, const nrm_options *options, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK ||
        (status = nrm_call_bind(&call, positions, nrm_position_count(mesh), normals,
                                mesh->vertex_count)) != NRM_OK) {
        return status;
    }
    call.job.upcoming = upcoming;
    return nrm_run_once(&call, mesh);
}

nrm_status nrm_normals(const nrm_mesh *mesh, nrm_input positions, nrm_output normals,
                       const nrm_options *options, nrm_report *report) {
    return nrm_normals_before(NULL, mesh, positions, normals, options, report);
}
