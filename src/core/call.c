/* What every public call begins with: its options, report and views, checked. */
#include "src/core/call.h"

#include <math.h>

#include "src/core/dispatch.h"

static const char *options_fault(const nrm_options *options) {
    if ((unsigned)options->weight > NRM_WEIGHT_MAX) {
        return "the weight is unknown";
    }
    if (options->threads < 0) {
        return "the thread count is negative";
    }
    if (options->allocator && !(options->allocator->allocate && options->allocator->release)) {
        return "the allocator lacks a function";
    }
    const double *fallback = options->fallback;
    if (!isfinite(fallback[0]) || !isfinite(fallback[1]) || !isfinite(fallback[2])) {
        return "the fallback is not finite";
    }
    return NULL;
}

nrm_status nrm_call_begin(nrm_call *call, const nrm_options *options, nrm_report *report) {
    call->options = options ? *options : (nrm_options){0};
    call->report = report ? report : &call->unwanted_report;
    *call->report = (nrm_report){.threads = 1};
    const char *fault = options_fault(&call->options);
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    nrm_isa isa = nrm_resolve_isa(call->options.isa);
    if (isa == NRM_ISA_AUTO) {
        return nrm_fail(call, NRM_ERROR_ISA,
                        call->options.isa == NRM_ISA_AUTO
                            ? "NORMALIS_ISA names no instruction set that this CPU has"
                            : NULL);
    }
    call->options.isa = call->report->isa = isa;
    call->kernels = nrm_kernels_for(isa, NRM_FORMAT_F32);
    return NRM_OK;
}

const char *nrm_view_fault(nrm_input view, size_t count) {
    if (view.format != NRM_FORMAT_F32 && view.format != NRM_FORMAT_F64) {
        return "a view's format is unknown";
    }
    if (count == 0) {
        return NULL;
    }
    if (!view.x || !view.y || !view.z) {
        return "a view's pointer is null";
    }
    size_t size = nrm_format_size(view.format);
    size_t element = count > 1 && nrm_is_adjacent(view.x, view.y, view.z, size) ? 3 * size : size;
    return view.stride < element ? "a view's stride is shorter than its elements" : NULL;
}

nrm_status nrm_call_bind(nrm_call *call, nrm_input positions, size_t vertex_count,
                         nrm_output results, size_t result_count) {
    const char *fault = nrm_view_fault(positions, vertex_count);
    if (!fault) {
        nrm_input written = {results.x, results.y, results.z, results.stride, results.format};
        fault = nrm_view_fault(written, result_count);
    }
    if (!fault && result_count > 0 && results.x == positions.x) {
        fault = "the output overlaps the positions";
    }
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    nrm_format precision = positions.format == NRM_FORMAT_F64 ? NRM_FORMAT_F64 : results.format;
    call->job = (nrm_job){positions, results, vertex_count, &call->options, precision};
    call->kernels = nrm_kernels_for(call->options.isa, precision);
    return NRM_OK;
}
