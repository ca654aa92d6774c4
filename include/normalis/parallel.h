/* Normalis: its parallel loop, for code that should share the threads or the scheduler that the
 * options name. */
#ifndef NORMALIS_PARALLEL_H
#define NORMALIS_PARALLEL_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* No two calls with the same `worker` run at once, so it can index scratch memory. Under OpenMP
 * worker 0 is the calling thread. */
typedef void nrm_item_task(void *context, size_t item, size_t worker);

/* How many workers nrm_for_each uses for `count` items: at least one. */
NRM_API size_t nrm_worker_count(const nrm_options *options, size_t count);

/* Calls `task` once for each item below `count`, and returns when all have. A free worker takes the
 * next item, so each should be worth some microseconds. Of the options, which may be NULL, it reads
 * the threads and the scheduler; NRM_ISA_REFERENCE means one thread. */
NRM_API void nrm_for_each(const nrm_options *options, size_t count, nrm_item_task *task,
                          void *context);

#ifdef __cplusplus
}
#endif

#endif
