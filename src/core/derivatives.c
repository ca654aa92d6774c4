/* The public calls for shape derivatives, and their checks. */
#include <normalis/derivatives.h>

#include "src/core/derivatives.h"
#include "src/core/dispatch.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"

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
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK ||
        (status = bind(&call, mesh, kind, positions, vectors, results)) != NRM_OK) {
        return status;
    }
    nrm_derivation work = {call.job, kind, vectors, false};
    nrm_workspace temporary = {.allocator = nrm_allocator_or_default(call.options.allocator)};
    nrm_workspace *workspace = call.options.workspace ? call.options.workspace : &temporary;
    status = call.options.isa == NRM_ISA_REFERENCE
                 ? nrm_reference_derivative(&call, mesh, work, workspace)
                 : nrm_vector_derivative(&call, mesh, work, workspace);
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
