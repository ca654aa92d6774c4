/* The calls that stop at each vertex's sum: nrm_accumulate, its twin for plans, and nodal areas. */
#include "src/core/sums.h"

#include "src/core/mesh.h"
#include "src/core/normals.h"
#include "src/core/plan.h"

const char *nrm_sums_fault(nrm_sums sums, size_t count) {
    if ((unsigned)sums.format > NRM_FORMAT_F64) {
        return "sums and areas must be f32 or f64";
    }
    return count > 0 && !sums.values ? "the sums or areas are null" : NULL;
}

static nrm_status bind_sums(nrm_call *call, nrm_input positions, size_t position_count,
                            nrm_sums sums, size_t count) {
    const char *fault = nrm_sums_fault(sums, count);
    if (!fault && positions.format == NRM_FORMAT_F64 && sums.format != NRM_FORMAT_F64) {
        fault = "f64 positions need f64 sums";
    }
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    nrm_output view = nrm_output_strided(sums.values, nrm_sum_size(sums), sums.format);
    nrm_status status = nrm_call_bind(call, positions, position_count, view, count);
    call->job.product = NRM_PRODUCT_SUMS;
    return status;
}

nrm_status nrm_accumulate(const nrm_mesh *mesh, nrm_input positions, nrm_sums sums,
                          const nrm_options *options, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK) {
        return status;
    }
    status = bind_sums(&call, positions, nrm_position_count(mesh), sums, mesh->vertex_count);
    return status == NRM_OK ? nrm_run_once(&call, mesh) : status;
}

nrm_status nrm_plan_accumulate(const nrm_plan *plan, nrm_input positions, nrm_sums sums,
                               nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, plan ? &plan->options : NULL, report);
    if (!plan || plan->has_surface) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT,
                        plan ? "a plan with UVs or authored normals gives no sums"
                             : "the plan is null");
    }
    if (status == NRM_OK && (status = bind_sums(&call, positions, plan->position_count, sums,
                                                plan->vertex_count)) == NRM_OK) {
        nrm_run_plan(plan, &call, NULL);
    }
    return status;
}

nrm_status nrm_nodal_areas(const nrm_mesh *mesh, nrm_input positions, void *areas,
                           nrm_format format, const nrm_options *options, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK) {
        return status;
    }
    const char *fault = nrm_sums_fault((nrm_sums){areas, format}, mesh->vertex_count);
    if (fault) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT, fault);
    }
    call.options.weight = NRM_WEIGHT_AREA;
    call.options.unnormalized = true;
    call.options.clockwise = false;
    memset(call.options.fallback, 0, sizeof call.options.fallback);
    /* The three components are equal, so they can share a place. */
    nrm_output view = {areas, areas, areas, nrm_format_size(format), format};
    status = nrm_call_bind(&call, positions, nrm_position_count(mesh), view, mesh->vertex_count);
    call.job.product = NRM_PRODUCT_AREAS;
    return status == NRM_OK ? nrm_run_once(&call, mesh) : status;
}
