/* The one parallel loop, and the only file that knows of OpenMP. */
#include "src/core/parallel.h"

#include <fenv.h>
#include <stdatomic.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "src/core/memory.h"

static size_t threads_allowed(const nrm_options *options) {
    if (options->scheduler.run) {
        int workers = options->scheduler.workers;
        return (size_t)(options->threads && options->threads < workers ? options->threads
                                                                       : workers);
    }
#ifdef _OPENMP
    if (!omp_in_parallel()) {
        return (size_t)(options->threads ? options->threads : omp_get_max_threads());
    }
#endif
    return 1;
}

size_t nrm_thread_count(const nrm_options *options, size_t work, size_t grain) {
    if (work < 2 * grain || options->isa == NRM_ISA_REFERENCE) {
        return 1;
    }
    size_t useful = work / grain < NRM_THREAD_LIMIT ? work / grain : NRM_THREAD_LIMIT;
    size_t allowed = threads_allowed(options);
    return useful < allowed ? useful : allowed;
}

typedef struct result {
    _Alignas(NRM_CACHE_LINE) size_t value;
} result;

typedef struct loop {
    nrm_part *task;
    const void *context;
    fenv_t callers;
    result *results;
} loop;

/* The caller's rounding, flush-to-zero mode and traps hold in every part. */
static void run_part(void *context, size_t part) {
    loop *shared = context;
    fenv_t own;
    fegetenv(&own);
    fesetenv(&shared->callers);
    shared->results[part].value = shared->task(shared->context, part);
    fesetenv(&own);
}

size_t nrm_parallel(const nrm_options *options, size_t parts, nrm_part *task, const void *context) {
    if (parts <= 1) {
        return parts ? task(context, 0) : 0;
    }
    result results[parts];
    loop shared = {.task = task, .context = context, .results = results};
    fegetenv(&shared.callers);
    if (options->scheduler.run) {
        options->scheduler.run(options->scheduler.context, parts, run_part, &shared);
    } else {
#ifdef _OPENMP
#pragma omp parallel for num_threads((int)parts) schedule(static, 1)
#endif
        for (size_t part = 0; part < parts; part++) {
            run_part(&shared, part);
        }
    }
    size_t total = 0;
    for (size_t part = 0; part < parts; part++) {
        total += results[part].value;
    }
    return total;
}

/* A share has so many slices. Its own part takes the first half at once, since a task starts
 * slowly, and the others go one by one to whichever part comes for them. */
#define SLICES ((size_t)8)

typedef struct next_slice {
    _Alignas(NRM_CACHE_LINE) atomic_size_t number;
} next_slice;

typedef struct slicing {
    nrm_sliced_work items;
    const void *context;
    size_t parts;
    next_slice *shares;
} slicing;

static size_t run_slices(const slicing *work, size_t first, size_t last) {
    size_t slices = work->parts * SLICES;
    nrm_sliced_work all = work->items;
    nrm_range items = {nrm_share(all.count, all.unit, slices, first).begin,
                       nrm_share(all.count, all.unit, slices, last).end};
    return nrm_range_size(items) > 0 ? all.task(work->context, items) : 0;
}

static size_t run_and_help(const void *context, size_t part) {
    const slicing *work = context;
    size_t total = work->items.opening ? work->items.opening(work->context, part) : 0;
    total += run_slices(work, part * SLICES, part * SLICES + SLICES / 2 - 1);
    for (size_t i = 0; i < 2; i++, part = (part + 1) % work->parts) {
        for (size_t slice; (slice = atomic_fetch_add(&work->shares[part].number, 1)) < SLICES;) {
            total += run_slices(work, part * SLICES + slice, part * SLICES + slice);
        }
    }
    return total;
}

size_t nrm_parallel_over(const nrm_options *options, size_t parts, nrm_sliced_work work,
                         const void *context) {
    if (parts == 1) {
        size_t total = work.opening ? work.opening(context, 0) : 0;
        return total + work.task(context, (nrm_range){0, work.count});
    }
    next_slice shares[parts];
    for (size_t part = 0; part < parts; part++) {
        atomic_init(&shares[part].number, SLICES / 2);
    }
    return nrm_parallel(options, parts, run_and_help, &(slicing){work, context, parts, shares});
}
