/* The calls that convert and transform arrays of normals and tangents. */
#include "src/core/call.h"
#include "src/core/dispatch.h"
#include "src/core/matrix.h"
#include "src/core/parallel.h"

/* Vectors that make a thread worth starting. */
#define GRAIN ((size_t)8192)

/* Shares of whole cache lines, in every layout. */
#define UNIT ((size_t)64)

typedef struct map_work {
    nrm_mapping mapping;
    const nrm_kernels *kernels;
    size_t count;
    size_t threads;
} map_work;

static size_t map_share(const void *context, size_t part) {
    const map_work *work = context;
    return work->kernels->map(&work->mapping, nrm_share(work->count, UNIT, work->threads, part));
}

static size_t map_by_reference(const nrm_mapping *mapping, size_t count) {
    size_t undefined = 0;
    for (size_t i = 0; i < count; i++) {
        undefined += nrm_map_carefully(mapping, i, nrm_read_vector(&mapping->from.directions, i),
                                       mapping->sign * nrm_read_sign(&mapping->from, i));
    }
    return undefined;
}

static const char *argument_fault(const nrm_matrix *matrix, nrm_tangent_input from,
                                  nrm_tangent_output to, size_t count, const nrm_options *options) {
    const char *fault = nrm_tangent_fault(from.directions, from.signs, count);
    if (fault || (fault = nrm_tangent_fault(nrm_as_input(to.directions), to.signs, count))) {
        return fault;
    }
    if (count > 1 && from.directions.x == to.directions.x &&
        from.directions.stride != to.directions.stride) {
        return "a call in place needs equal strides";
    }
    if (options->unnormalized) {
        return "a conversion or a transform does not take the option unnormalized";
    }
    return matrix && !nrm_matrix_is_finite(matrix) ? "the matrix is null or not finite" : NULL;
}

/* Without a matrix, this converts. */
static nrm_status map(const nrm_matrix *matrix, bool tangents, nrm_tangent_input from,
                      nrm_tangent_output to, size_t count, const nrm_options *options,
                      nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK) {
        return status;
    }
    if (count > NRM_MAX_COUNT) {
        return nrm_fail(&call, NRM_ERROR_LIMIT, "there are more than NRM_MAX_COUNT vectors");
    }
    const char *fault = argument_fault(matrix, from, to, count, &call.options);
    if (fault) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT, fault);
    }
    bool f64 = from.directions.format == NRM_FORMAT_F64 || to.directions.format == NRM_FORMAT_F64;
    map_work work = {{.from = from, .to = to, .sign = tangents, .fallback = call.options.fallback},
                     nrm_kernels_for(call.options.isa, f64 ? NRM_FORMAT_F64 : NRM_FORMAT_F32),
                     count,
                     nrm_thread_count(&call.options, count, GRAIN)};
    nrm_matrix_effect effect;
    if (matrix) {
        effect = nrm_effect_of(matrix, tangents);
        work.mapping.map = &effect.map;
        work.mapping.sign *= effect.mirrors ? -1 : 1;
        work.mapping.epsilon = f64 ? nrm_matrix_epsilon(matrix) : FLT_EPSILON;
    }
    call.report->threads = (int)work.threads;
    call.report->undefined = call.options.isa == NRM_ISA_REFERENCE
                                 ? map_by_reference(&work.mapping, count)
                                 : nrm_parallel(&call.options, work.threads, map_share, &work);
    return NRM_OK;
}

static nrm_status map_normals(const nrm_matrix *matrix, nrm_input from, nrm_output to, size_t count,
                              const nrm_options *options, nrm_report *report) {
    return map(matrix, false, (nrm_tangent_input){from, NULL}, (nrm_tangent_output){to, NULL},
               count, options, report);
}

nrm_status nrm_convert(nrm_input from, nrm_output to, size_t count, const nrm_options *options,
                       nrm_report *report) {
    return map_normals(NULL, from, to, count, options, report);
}

nrm_status nrm_convert_tangents(nrm_tangent_input from, nrm_tangent_output to, size_t count,
                                const nrm_options *options, nrm_report *report) {
    return map(NULL, true, from, to, count, options, report);
}

nrm_status nrm_transform_normals(nrm_matrix matrix, nrm_input from, nrm_output to, size_t count,
                                 const nrm_options *options, nrm_report *report) {
    return map_normals(&matrix, from, to, count, options, report);
}

nrm_status nrm_transform_tangents(nrm_matrix matrix, nrm_tangent_input from, nrm_tangent_output to,
                                  size_t count, const nrm_options *options, nrm_report *report) {
    return map(&matrix, true, from, to, count, options, report);
}
