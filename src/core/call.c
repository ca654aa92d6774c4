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
    if (options->scheduler.run && options->scheduler.workers < 1) {
        return "the scheduler has no workers";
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
                            ? "NORMALIS_ISA must be reference, or one of sse2, avx2, avx512 and "
                              "neon that this CPU has"
                            : NULL);
    }
    call->options.isa = call->report->isa = isa;
    call->kernels = nrm_kernels_for(isa, NRM_FORMAT_F32);
    return NRM_OK;
}

const char *nrm_direction_fault(nrm_input view, size_t count) {
    if ((unsigned)view.format > NRM_FORMAT_OCT8) {
        return "a view's format is unknown";
    }
    if (count == 0) {
        return NULL;
    }
    if (!view.x || !view.y || !view.z) {
        return "a view's pointer is null";
    }
    bool one_piece = nrm_is_one_piece(view.format);
    if (one_piece && (view.y != view.x || view.z != view.x)) {
        return "a view's x, y and z differ, in a format whose elements are one piece";
    }
    bool whole = one_piece || (count > 1 && nrm_is_together(view.x, view.y, view.z, view.format));
    size_t size = whole ? nrm_element_size(view.format) : nrm_component_size(view.format);
    return view.stride < size ? "a view's stride is shorter than its elements" : NULL;
}

const char *nrm_view_fault(nrm_input view, size_t count) {
    const char *fault = nrm_direction_fault(view, count);
    return !fault && nrm_is_packed(view.format) ? "only normals and tangents can be packed" : fault;
}

const char *nrm_tangent_fault(nrm_input directions, const void *signs, size_t count) {
    const char *fault = nrm_direction_fault(directions, count);
    if (fault || !signs || count == 0) {
        return fault;
    }
    nrm_format format = directions.format;
    if (nrm_has_sign_bits(format)) {
        return "a 10-10-10-2 view has its signs in its elements, and takes no others";
    }
    size_t size = nrm_element_size(format);
    bool follows = nrm_is_together(directions.x, directions.y, directions.z, format) &&
                   (uintptr_t)signs == (uintptr_t)directions.x + size;
    return count > 1 && follows && directions.stride < size + nrm_component_size(format)
               ? "a view's stride leaves no room for its signs"
               : NULL;
}

/* Flattened, because passing views on through memory costs a small mesh a twentieth of its time. */
__attribute__((flatten)) nrm_status nrm_call_bind(nrm_call *call, nrm_input positions,
                                                  size_t position_count, nrm_output results,
                                                  size_t result_count) {
    const char *fault = nrm_view_fault(positions, position_count);
    if (!fault) {
        fault = nrm_direction_fault(nrm_as_input(results), result_count);
    }
    if (!fault && call->options.unnormalized && nrm_is_packed(results.format)) {
        fault = "a packed format cannot hold unnormalized results";
    }
    if (!fault && result_count > 0 && results.x == positions.x) {
        fault = "the output overlaps the positions";
    }
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    nrm_format precision = results.format == NRM_FORMAT_F64 ? NRM_FORMAT_F64 : positions.format;
    call->job = (nrm_job){.positions = positions,
                          .normals = results,
                          .position_count = position_count,
                          .options = &call->options,
                          .precision = precision,
                          .upcoming = NULL,
                          .product = NRM_PRODUCT_NORMALS};
    call->kernels = nrm_kernels_for(call->options.isa, precision);
    return NRM_OK;
}
