/* The one parallel loop. */
#ifndef NORMALIS_CORE_PARALLEL_H
#define NORMALIS_CORE_PARALLEL_H

#include "kernels/kernels.h"

#define NRM_THREAD_LIMIT 256

/* How many threads to give `work`, if each needs `grain` of it to be worth starting. */
size_t nrm_thread_count(const nrm_options *options, size_t work, size_t grain);

typedef size_t nrm_part(const void *context, size_t part);

/* Runs parts 0 to parts - 1, a thread each, in the caller's floating-point environment. Returns
 * the sum of what they return. */
size_t nrm_parallel(const nrm_options *options, size_t parts, nrm_part *task, const void *context);

/* The same for a task whose results do not depend on how `count` items are cut, at multiples of
 * `unit`. A part that has done its share helps the next, whose core may be slower or busier. */
typedef size_t nrm_range_task(const void *context, nrm_range items);
typedef struct nrm_sliced_work {
    size_t count, unit;
    nrm_range_task *task;
    nrm_part *opening; /* optional: what each part does before its items */
} nrm_sliced_work;
size_t nrm_parallel_over(const nrm_options *options, size_t parts, nrm_sliced_work work,
                         const void *context);

/* One of `parts` nearly equal shares of `count` items, cut at multiples of `unit`. */
static inline nrm_range nrm_share(size_t count, size_t unit, size_t parts, size_t part) {
    if (parts == 1) {
        return (nrm_range){0, count};
    }
    size_t units = (count + unit - 1) / unit;
    size_t begin = units * part / parts * unit;
    size_t end = units * (part + 1) / parts * unit;
    return (nrm_range){begin < count ? begin : count, end < count ? end : count};
}

#endif
