/* Each thread adds a share of the faces to a buffer of its own, which spans only the vertices that
 * they touch. */
#ifndef NORMALIS_CORE_BUFFERS_H
#define NORMALIS_CORE_BUFFERS_H

#include "src/core/call.h"
#include "src/core/parallel.h"

typedef struct nrm_buffers {
    const nrm_call *call;
    const nrm_mesh *mesh;
    size_t threads;
    size_t parts_per_buffer;
    size_t buffer_count;
    /* Optional, and set after sizing: adds a run to buffer `number`, in the kernels' place. */
    void (*add)(const void *context, size_t number, const nrm_run *run, const nrm_buffer *buffer);
    const void *context;
    nrm_buffer buffers[NRM_THREAD_LIMIT]; /* `vertices` is first their room, then their use */
} nrm_buffers;

static inline size_t nrm_point_size(const nrm_job *job) {
    return NRM_POINT_REALS * nrm_format_size(job->precision);
}

/* How many threads the mesh's faces are worth. */
size_t nrm_accumulating_threads(const nrm_call *call, const nrm_mesh *mesh);

/* Whether a buffer holds a copy of the positions, beside its sums. */
bool nrm_copies_positions(const nrm_call *call, const nrm_mesh *mesh);

/* Brings more vertices into use. Clearing sums just before that finds them in the cache for it. */
void nrm_extend_buffer(const nrm_call *call, nrm_buffer *buffer, nrm_range touched);

/* Finds how much room each buffer needs, so that together they never outweigh the faces. */
nrm_status nrm_size_buffers(nrm_buffers *work, const nrm_call *call, const nrm_mesh *mesh);

/* Checks the indices, and leaves each buffer no more room than its faces need. */
nrm_status nrm_trim_buffers(nrm_buffers *work);

/* Lays the buffers out from `memory`, which may be NULL, and returns their size. One that is paged
 * stays where it is. */
size_t nrm_place_buffers(nrm_buffers *work, char *memory);

/* Adds every face, and checks the indices that sizing did not. */
nrm_status nrm_fill_buffers(nrm_buffers *work);

#endif
