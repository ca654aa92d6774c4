/* Sharing the work on a tree between threads, and bounding it. Only the sum of the work counts, so
 * whether a scene is too intricate does not depend on who did what. */
#include "cells.h"

#include <normalis/parallel.h>

typedef struct shift {
    nrm_space *space;
    builder_task *task;
    void *context;
    atomic_int escaped;
} shift;

void nrm_book_work(builder *own) {
    const size_t work = own->work;
    own->work = 0;
    if (atomic_fetch_add(&own->space->work, work) + work > own->space->most_work) {
        longjmp(own->escape, ESCAPE_INTRICATE);
    }
}

static void run_item(void *context, size_t item, size_t worker) {
    shift *run = context;
    builder *own = &run->space->builders[worker];
    switch (setjmp(own->escape)) {
    case 0:
        if (!run->escaped) {
            rewind_pool(&own->scratch, (pool){0});
            run->task(own, run->context, item);
            nrm_book_work(own);
        }
        break;
    case ESCAPE_INTRICATE:
        run->escaped = ESCAPE_INTRICATE;
        break;
    default:
        run->escaped = ESCAPE_MEMORY;
    }
}

void nrm_share_out(nrm_space *space, size_t count, builder_task *task, void *context) {
    if (!space->builders) {
        const size_t most = nrm_worker_count(space->options, SIZE_MAX);
        space->builders = TAKE_ZEROED(&space->kept, most, builder);
        for (; space->builder_count < most; space->builder_count++) {
            builder *own = &space->builders[space->builder_count];
            own->space = space;
            own->kept.escape = own->scratch.escape = &own->escape;
        }
    }
    shift run = {space, task, context, 0};
    nrm_for_each(space->options, count, run_item, &run);
    if (run.escaped) {
        longjmp(space->escape, run.escaped);
    }
}

void nrm_dismiss_builders(nrm_space *space) {
    for (size_t i = 0; i < space->builder_count; i++) {
        nrm_pool_free(&space->builders[i].kept);
        nrm_pool_free(&space->builders[i].scratch);
    }
    space->builders = NULL;
    space->builder_count = 0;
}
