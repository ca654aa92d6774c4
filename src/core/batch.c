/* nrm_batch: many meshes, or many poses of one, shared between threads. */
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/normals.h"
#include "src/core/parallel.h"
#include "src/core/plan.h"

#define PREFETCH_LIMIT ((size_t)64 << 10)

/* What one thread has to tell. */
typedef struct outcome {
    nrm_status status;
    nrm_report report;
} outcome;

typedef struct batch {
    const nrm_batch_item *items;
    size_t count;
    const nrm_options *options;
    size_t cost;
    size_t threads;
    char *scratch;
    size_t scratch_size; /* for each thread */
    outcome *outcomes;
} batch;

static size_t cost_of(const nrm_batch_item *item) {
    const size_t call = 256; /* about what any call costs, in corners */
    if (item->plan) {
        return call + item->plan->corner_count;
    }
    bool is_sane = item->mesh && item->mesh->face_count <= NRM_MAX_COUNT;
    return call + (is_sane ? 6 * item->mesh->face_count : 0);
}

/* `options` are for an item without a plan. */
static nrm_status run_item(const nrm_batch_item *item, const nrm_options *options,
                           const nrm_span upcoming[], nrm_report *report) {
    const nrm_frame *frame = &item->frame;
    if (!item->plan && frame->tangents.directions.x) {
        *report = (nrm_report){.cause = "tangents in a batch need a plan"};
        return NRM_ERROR_ARGUMENT;
    }
    if (!item->plan && options->skip_unused) {
        *report = (nrm_report){.cause = "skip_unused in a batch needs a plan"};
        return NRM_ERROR_ARGUMENT;
    }
    if (!item->plan) {
        return nrm_normals_before(upcoming, item->mesh, frame->positions, frame->normals, options,
                                  report);
    }
    nrm_call call;
    nrm_status status = nrm_begin_update(&call, item->plan, frame, report);
    if (status == NRM_OK) {
        call.job.upcoming = upcoming;
        report->undefined =
            nrm_run_units(item->plan, &call, frame, (nrm_range){0, item->plan->unit_count});
    }
    return status;
}

static void prefetch_bytes(const void *start, size_t size) {
    for (size_t offset = 0; start && offset < size + NRM_CACHE_LINE; offset += NRM_CACHE_LINE) {
        __builtin_prefetch((const void *)((uintptr_t)start + offset));
    }
}

/* What an item reads and writes, if that is little. A mesh has not been checked yet, so its spans
 * may be nonsense, which does a prefetch no harm. */
static bool find_spans(const nrm_batch_item *item, nrm_span spans[NRM_SPANS]) {
    const nrm_frame *frame = &item->frame;
    const nrm_plan *plan = item->plan;
    const nrm_mesh *mesh = item->mesh;
    if (plan ? plan->tile_count == 0 : !mesh) {
        return false;
    }
    if (plan) {
        const nrm_tile *tile = plan->tiles[frame->positions.format == NRM_FORMAT_F64];
        spans[0] = (nrm_span){(uintptr_t)tile->landmarks, tile->size};
    } else {
        size_t corners = mesh->face_count * (mesh->face_offsets ? 3 : mesh->face_size);
        size_t size = corners * nrm_index_size(mesh->index_type);
        spans[0] =
            (nrm_span){(uintptr_t)mesh->indices, size < PREFETCH_LIMIT ? size : PREFETCH_LIMIT};
    }
    size_t positions = plan ? plan->position_count : nrm_position_count(mesh);
    size_t vertices = plan ? plan->vertex_count : mesh->vertex_count;
    spans[1] = (nrm_span){(uintptr_t)frame->positions.x, positions * frame->positions.stride};
    spans[2] = (nrm_span){(uintptr_t)frame->normals.x, vertices * frame->normals.stride};
    return spans[0].start && spans[1].start && spans[2].start && spans[1].size <= PREFETCH_LIMIT &&
           spans[2].size <= PREFETCH_LIMIT;
}

/* A small mesh is over before the CPU's own prefetching has begun. Each link of the chain from an
 * item to its data is therefore fetched one item before the next link is. Returns the last link's
 * spans, for the kernel to fetch as it works, or NULL. */
static const nrm_span *look_ahead(const nrm_batch_item *next, size_t count,
                                  nrm_span spans[NRM_SPANS]) {
    if (count > 2) {
        prefetch_bytes(next[2].plan, sizeof(nrm_plan));
        prefetch_bytes(next[2].mesh, sizeof(nrm_mesh));
    }
    if (count > 1 && next[1].plan) {
        prefetch_bytes(next[1].plan->tiles[next[1].frame.positions.format == NRM_FORMAT_F64],
                       sizeof(nrm_tile));
    }
    return count > 0 && find_spans(next, spans) ? spans : NULL;
}

/* A thread takes the items that start within its share of the whole cost. */
static size_t run_share(const void *context, size_t part) {
    const batch *work = context;
    nrm_workspace scratch = {.size = work->scratch_size};
    scratch.memory = work->scratch ? work->scratch + part * work->scratch_size : NULL;
    nrm_options options = *work->options;
    options.threads = 1;
    options.workspace = &scratch;
    nrm_range share = nrm_share(work->cost, 1, work->threads, part);
    outcome first_failure = {.status = NRM_OK};
    size_t undefined = 0;
    for (size_t item = 0, start = 0; item < work->count && start < share.end; item++) {
        bool is_mine = start >= share.begin;
        start += cost_of(&work->items[item]);
        if (!is_mine) {
            continue;
        }
        nrm_span spans[NRM_SPANS];
        const nrm_span *upcoming =
            look_ahead(work->items + item + 1, work->count - item - 1, spans);
        outcome result;
        result.status = run_item(&work->items[item], &options, upcoming, &result.report);
        result.report.item = item;
        undefined += result.report.undefined;
        first_failure = first_failure.status == NRM_OK ? result : first_failure;
    }
    work->outcomes[part] = first_failure;
    return undefined;
}

/* Only the calling thread may allocate, so each thread gets room for the largest mesh first. */
static bool reserve_scratch(batch *work, nrm_workspace *workspace) {
    for (size_t item = 0; item < work->count; item++) {
        const nrm_mesh *mesh = work->items[item].plan ? NULL : work->items[item].mesh;
        size_t size =
            mesh && mesh->vertex_count <= NRM_MAX_COUNT ? nrm_serial_workspace_size(mesh) : 0;
        work->scratch_size = size > work->scratch_size ? size : work->scratch_size;
    }
    return work->scratch_size == 0 ||
           (work->scratch = nrm_workspace_reserve(workspace, work->threads * work->scratch_size));
}

static nrm_status run_batch(const nrm_call *call, batch *work) {
    outcome outcomes[NRM_THREAD_LIMIT];
    work->outcomes = outcomes;
    size_t undefined = nrm_parallel(&call->options, work->threads, run_share, work);
    nrm_status status = NRM_OK;
    for (size_t part = 0; part < work->threads && status == NRM_OK; part++) {
        status = outcomes[part].status;
        *call->report = status == NRM_OK ? *call->report : outcomes[part].report;
    }
    call->report->undefined = undefined;
    call->report->threads = (int)work->threads;
    return status;
}

nrm_status nrm_batch(const nrm_batch_item *items, size_t count, const nrm_options *options,
                     nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK) {
        return status;
    }
    if (!items && count > 0) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT, "the items are null");
    }
    batch work = {.items = items, .count = count, .options = &call.options};
    for (size_t item = 0; item < count; item++) {
        work.cost += cost_of(&items[item]);
    }
    work.threads = nrm_update_threads(&call.options, work.cost);
    work.threads = count > 0 && count < work.threads ? count : work.threads;
    nrm_workspace temporary = {.allocator = nrm_allocator_or_default(call.options.allocator)};
    nrm_workspace *workspace = call.options.workspace ? call.options.workspace : &temporary;
    status = reserve_scratch(&work, workspace) ? run_batch(&call, &work)
                                               : nrm_fail(&call, NRM_ERROR_MEMORY, NULL);
    nrm_release(&temporary.allocator, temporary.memory);
    return status;
}
