/* The public form of the parallel loop, which hands out items as workers come free. */
#include "src/core/parallel.h"

#include <normalis/parallel.h>
#include <stdatomic.h>

typedef struct queue {
    nrm_item_task *task;
    void *context;
    size_t count;
    atomic_size_t *next;
} queue;

static size_t drain(const void *context, size_t worker) {
    const queue *items = context;
    for (size_t item; (item = atomic_fetch_add(items->next, 1)) < items->count;) {
        items->task(items->context, item, worker);
    }
    return 0;
}

size_t nrm_worker_count(const nrm_options *options, size_t count) {
    const size_t workers = nrm_thread_count(options ? options : &(nrm_options){0}, count, 1);
    return workers ? workers : 1;
}

void nrm_for_each(const nrm_options *options, size_t count, nrm_item_task *task, void *context) {
    atomic_size_t next = 0;
    const queue items = {task, context, count, &next};
    nrm_parallel(options ? options : &(nrm_options){0}, nrm_worker_count(options, count), drain,
                 &items);
}
