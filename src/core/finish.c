/* nrm_finish: the reduction of nrm_normals, with the caller's sums as its only buffer. */
#include "kernels/reference.h"
#include "src/core/dispatch.h"
#include "src/core/mesh.h"
#include "src/core/parallel.h"
#include "src/core/sparse.h"
#include "src/core/sums.h"

/* Vertices that make a thread worth starting. */
#define GRAIN ((size_t)8192)

/* Listed vertices are gathered so many at a time. */
#define BATCH ((size_t)64)

typedef struct finishing {
    const nrm_call *call;
    nrm_sums sums;
    const nrm_list *only;
    size_t count;
    size_t threads;
} finishing;

/* Sum i of `sums` goes to element i of `normals`. */
static size_t finish_dense(const finishing *work, const void *sums, nrm_output normals,
                           nrm_range vertices) {
    const nrm_call *call = work->call;
    if (call->options.isa == NRM_ISA_REFERENCE) { /* it has one thread, which starts from 0 */
        return nrm_reference_finish(sums, work->sums.format, vertices.end, normals, &call->options);
    }
    nrm_job job = call->job;
    job.normals = normals;
    nrm_buffer buffer = {.vertices = vertices, .sums = (uintptr_t)sums};
    return call->kernels->reduce(&job, &buffer, 1, NULL, vertices);
}

static inline void gather_sums(const char *sums, size_t size, const nrm_list *list, size_t count,
                               char *dense) {
    for (size_t i = 0; i < count; i++) {
        if (i + BATCH < list->count) {
            const char *ahead = sums + (list->numbers[i + BATCH] - list->index_base) * size;
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + size - 1);
        }
        memcpy(dense + i * size, sums + (list->numbers[i] - list->index_base) * size, size);
    }
}

static size_t finish_listed(const finishing *work, nrm_range places) {
    _Alignas(64) char sums[sizeof(double[BATCH][NRM_SUM_REALS])];
    _Alignas(64) char results[sizeof sums];
    nrm_output dense = nrm_dense_results(&work->call->job, results);
    size_t undefined = 0;
    for (size_t first = places.begin; first < places.end; first += BATCH) {
        nrm_list rest = {work->only->numbers + first, places.end - first, work->only->index_base};
        nrm_range batch = {0, rest.count < BATCH ? rest.count : BATCH};
        if (work->sums.format == NRM_FORMAT_F64) {
            gather_sums(work->sums.values, sizeof(double[NRM_SUM_REALS]), &rest, batch.end, sums);
        } else {
            gather_sums(work->sums.values, sizeof(float[NRM_SUM_REALS]), &rest, batch.end, sums);
        }
        undefined += finish_dense(work, sums, dense, batch);
        nrm_scatter_results(&work->call->job, dense, &rest, batch);
    }
    return undefined;
}

static size_t finish_share(const void *context, size_t part) {
    const finishing *work = context;
    nrm_range share = nrm_share(work->count, BATCH, work->threads, part);
    return work->only ? finish_listed(work, share)
                      : finish_dense(work, work->sums.values, work->call->job.normals, share);
}

static nrm_status bind_normals(nrm_call *call, nrm_sums sums, size_t count, nrm_output normals) {
    const char *fault = nrm_sums_fault(sums, count);
    if (!fault && count > 0 && normals.x == sums.values) {
        fault = "the output overlaps the sums";
    }
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    nrm_input view = nrm_input_strided(sums.values, nrm_sum_size(sums), sums.format);
    nrm_status status = nrm_call_bind(call, view, count, normals, count);
    /* Sums are as noisy as their own precision makes them, whatever the output's is. */
    call->job.precision = sums.format;
    call->kernels = nrm_kernels_for(call->options.isa, sums.format);
    call->options.clockwise = false;
    return status;
}

nrm_status nrm_finish(nrm_sums sums, size_t vertex_count, const nrm_list *only, nrm_output normals,
                      const nrm_options *options, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    size_t count = only ? only->count : vertex_count;
    if (status == NRM_OK && (vertex_count > NRM_MAX_COUNT || count > NRM_MAX_COUNT)) {
        return nrm_fail(&call, NRM_ERROR_LIMIT, NULL);
    }
    if (status != NRM_OK || (status = bind_normals(&call, sums, vertex_count, normals)) != NRM_OK ||
        (only && (status = nrm_check_list(&call, only, vertex_count)) != NRM_OK)) {
        return status;
    }
    finishing work = {&call, sums, only, count, nrm_thread_count(&call.options, count, GRAIN)};
    call.report->threads = (int)work.threads;
    call.report->undefined = nrm_parallel(&call.options, work.threads, finish_share, &work);
    return NRM_OK;
}
