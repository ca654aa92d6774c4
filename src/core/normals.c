/* nrm_normals: threads fill their buffers; then one reduction adds those and normalises. */
#include "src/core/normals.h"

#include "kernels/reference.h"
#include "src/core/buffers.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/sharing.h"
#include "src/core/sparse.h"

/* Buffers this small stay on the stack, where they cost no call to the allocator. */
#define SMALL_BUFFER ((size_t)16384)

static size_t reduce_share(const void *context, size_t part) {
    const nrm_buffers *work = context;
    nrm_range vertices = nrm_share(work->mesh->vertex_count, NRM_GROUP, work->threads, part);
    return work->call->kernels->reduce(&work->call->job, work->buffers, work->buffer_count,
                                       work->mesh->normal_groups, vertices);
}

static nrm_status vector_normals(const nrm_call *call, const nrm_mesh *mesh,
                                 nrm_workspace *workspace) {
    nrm_buffers work;
    nrm_status status = nrm_size_buffers(&work, call, mesh);
    if (status != NRM_OK) {
        return status;
    }
    _Alignas(NRM_CACHE_LINE) char small[SMALL_BUFFER];
    size_t size = nrm_place_buffers(&work, NULL);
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

nrm_status nrm_normals(const nrm_mesh *mesh, nrm_input positions, nrm_output normals,
                       const nrm_options *options, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK ||
        (status = nrm_call_bind(&call, positions, nrm_position_count(mesh), normals,
                                mesh->vertex_count)) != NRM_OK) {
        return status;
    }
    return nrm_run_once(&call, mesh);
}
