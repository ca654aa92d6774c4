/* nrm_normals with most of one buffer in the caller's output.
 *
 * A sum has four reals and a normal three, so the normals of a block of four pages have room for
 * the sums of its first three. A block's normals then overwrite only sums that have been read. */
#include "src/core/borrow.h"

#include "src/core/memory.h"

#define BLOCK (4 * NRM_PAGE_VERTICES)

/* Allocators keep blocks up to about this size for reuse, and map larger ones anew each time. */
#define REUSED_SIZE ((size_t)30 << 20)

bool nrm_should_borrow(const nrm_buffers *work, size_t size) {
    const nrm_job *job = &work->call->job;
    const nrm_mesh *mesh = work->mesh;
    const nrm_output *view = &job->normals;
    size_t real_size = nrm_format_size(job->precision);
    return size > REUSED_SIZE && !job->options->workspace &&
           job->options->weight == NRM_WEIGHT_AREA && job->product == NRM_PRODUCT_NORMALS &&
           mesh->face_size == 3 && !mesh->face_offsets && !mesh->normal_groups &&
           nrm_positions_are_points(job) && view->format == job->precision &&
           view->stride == 3 * real_size && nrm_is_adjacent(view->x, view->y, view->z, real_size);
}

/* Makes the table of pages. Those that the output has no room for follow it: each block's last, and
 * all of a last block that is not whole. Returns 0 if there is no memory. */
static uintptr_t lay_out_pages(const nrm_buffers *work, nrm_workspace *workspace) {
    const nrm_job *job = &work->call->job;
    size_t page_size = NRM_PAGE_VERTICES * nrm_point_size(job);
    size_t blocks = work->mesh->vertex_count / BLOCK;
    size_t pages = 4 * (blocks + 1);
    size_t spare_size = (blocks + 4) * page_size;
    char *spare = nrm_workspace_reserve(workspace, spare_size + pages * sizeof(uintptr_t));
    if (!spare) {
        return 0;
    }
    uintptr_t *table = (uintptr_t *)(spare + spare_size);
    uintptr_t next[2] = {(uintptr_t)spare, (uintptr_t)job->normals.x};
    for (size_t page = 0; page < pages; page++) {
        bool is_borrowed = page / 4 < blocks && page % 4 < 3;
        table[page] = next[is_borrowed] - page * page_size;
        next[is_borrowed] += page_size;
    }
    return (uintptr_t)table;
}

static size_t reduce_pages(const void *context, size_t part) {
    const nrm_buffers *work = context;
    const nrm_call *call = work->call;
    nrm_range share = nrm_share(work->mesh->vertex_count, BLOCK, work->threads, part);
    nrm_buffer buffers[NRM_THREAD_LIMIT];
    size_t undefined = 0;
    for (size_t begin = share.begin; begin < share.end; begin += NRM_PAGE_VERTICES) {
        for (size_t i = 0; i < work->buffer_count; i++) {
            buffers[i] = work->buffers[i];
            if (buffers[i].is_paged) {
                buffers[i].sums = nrm_page_of(buffers[i].sums, begin);
            }
        }
        size_t end = begin + NRM_PAGE_VERTICES < share.end ? begin + NRM_PAGE_VERTICES : share.end;
        undefined += call->kernels->reduce(&call->job, buffers, work->buffer_count, NULL,
                                           (nrm_range){begin, end});
    }
    return undefined;
}

nrm_status nrm_borrow_output(nrm_buffers *work, nrm_workspace *workspace) {
    const nrm_call *call = work->call;
    nrm_status status = nrm_trim_buffers(work); /* so that a bad index leaves the output alone */
    if (status != NRM_OK) {
        return status;
    }
    nrm_buffer *widest = work->buffers;
    for (nrm_buffer *next = widest; next < work->buffers + work->buffer_count; next++) {
        widest = nrm_range_size(next->vertices) > nrm_range_size(widest->vertices) ? next : widest;
    }
    widest->is_paged = true;
    char *others = nrm_workspace_reserve(workspace, nrm_place_buffers(work, NULL));
    if (!others || !nrm_workspace_next(workspace) ||
        !(widest->sums = lay_out_pages(work, workspace->next))) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    nrm_place_buffers(work, others);
    if ((status = nrm_fill_buffers(work)) == NRM_OK) {
        call->report->undefined = nrm_parallel(&call->options, work->threads, reduce_pages, work);
        call->report->threads = (int)work->threads;
    }
    return status;
}
