/* nrm_face_normals. */
#include "kernels/reference.h"
#include "src/core/mesh.h"
#include "src/core/parallel.h"
#include "src/core/runs.h"

/* Faces that make a thread worth starting. */
#define GRAIN ((size_t)2048)

typedef struct face_work {
    const nrm_call *call;
    const nrm_mesh *mesh;
    const nrm_face_output *output;
} face_work;

static size_t write_run(const void *context, const nrm_run *run, nrm_range touched) {
    (void)touched;
    const face_work *work = context;
    return work->call->kernels->face_normals(&work->call->job, run, work->output);
}

static size_t write_faces(const void *context, nrm_range faces) {
    const face_work *work = context;
    nrm_walk walk = {.call = work->call, .mesh = work->mesh, .visit = write_run, .context = work};
    nrm_walk_faces(&walk, faces);
    return walk.total;
}

nrm_status nrm_face_normals(const nrm_mesh *mesh, nrm_input positions, nrm_face_output faces,
                            const nrm_options *options, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK ||
        (status = nrm_call_bind(&call, positions, nrm_position_count(mesh), faces.normals,
                                mesh->face_count)) != NRM_OK) {
        return status;
    }
    if (nrm_is_packed(faces.normals.format) && (faces.areas || faces.plane_offsets)) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT, "a packed format cannot hold areas or planes");
    }
    size_t threads = nrm_thread_count(&call.options, mesh->face_count, GRAIN);
    nrm_range touched[NRM_THREAD_LIMIT];
    if ((status = nrm_check_faces(&call, mesh, threads, touched)) != NRM_OK) {
        return status;
    }
    call.report->threads = (int)threads;
    call.report->undefined = call.options.isa == NRM_ISA_REFERENCE
                                 ? nrm_reference_face_normals(mesh, positions, faces, &call.options)
                                 : nrm_parallel_over(&call.options, threads,
                                                     (nrm_sliced_work){.count = mesh->face_count,
                                                                       .unit = NRM_FACE_UNIT,
                                                                       .task = write_faces},
                                                     &(face_work){&call, mesh, &faces});
    return NRM_OK;
}
