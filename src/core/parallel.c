/* The one parallel loop, and the only file that knows of OpenMP. */
#include "src/core/parallel.h"

#ifdef _OPENMP
#include <fenv.h>
#include <omp.h>
#endif

static size_t threads_allowed(const nrm_options *options) {
#ifdef _OPENMP
    if (!omp_in_parallel()) {
        return (size_t)(options->threads ? options->threads : omp_get_max_threads());
    }
#endif
    (void)options;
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

size_t nrm_parallel(size_t parts, nrm_task *task, const void *context) {
    size_t total = 0;
#ifdef _OPENMP
    if (parts > 1) {
        fenv_t callers;
        fegetenv(&callers);
#pragma omp parallel for num_threads((int)parts) schedule(static, 1) reduction(+ : total)
        for (size_t part = 0; part < parts; part++) {
            if (omp_get_thread_num() == 0) {
                total += task(context, part);
                continue;
            }
            fenv_t own;
            fegetenv(&own);
            fesetenv(&callers);
            total += task(context, part);
            fesetenv(&own);
        }
        return total;
    }
#endif
    for (size_t part = 0; part < parts; part++) {
        total += task(context, part);
    }
    return total;
}
