/* The life of a plan: made once, run every frame, destroyed. */
#include "src/core/plan.h"

#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/parallel.h"

/* Corners that make a thread worth starting. */
#define GRAIN ((size_t)6144)

struct nrm_kept {
    struct nrm_kept *earlier;
    _Alignas(16) char memory[];
};

void *nrm_plan_keep(nrm_plan *plan, size_t count, size_t size) {
    size_t total = sizeof(struct nrm_kept) + count * size;
    struct nrm_kept *kept = nrm_allocate(&plan->allocator, total, 1);
    if (!kept) {
        return NULL;
    }
    kept->earlier = plan->kept;
    plan->kept = kept;
    plan->size += total;
    return kept->memory;
}

static bool analyse(nrm_plan *plan, const nrm_topology *topology) {
    plan->vertex_count = topology->vertex_count;
    plan->corner_count = topology->vertex_starts[topology->vertex_count];
    if (plan->options.isa == NRM_ISA_REFERENCE) {
        return nrm_plan_reference(plan, topology);
    }
    bool *taken = nrm_allocate_zeroed(&plan->allocator, topology->vertex_count, sizeof *taken);
    bool done =
        taken && nrm_plan_loners(plan, topology, taken) && nrm_plan_tiles(plan, topology, taken);
    nrm_release(&plan->allocator, taken);
    return done;
}

nrm_status nrm_plan_create(const nrm_mesh *mesh, const nrm_options *options, nrm_plan **plan,
                           nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (!plan) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT, "the place for the plan is null");
    }
    *plan = NULL;
    nrm_range touched;
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK ||
        (status = nrm_check_faces(&call, mesh, 1, &touched)) != NRM_OK) {
        return status;
    }
    nrm_allocator allocator = nrm_allocator_or_default(call.options.allocator);
    nrm_plan *made = nrm_allocate(&allocator, 1, sizeof *made);
    if (!made) {
        return nrm_fail(&call, NRM_ERROR_MEMORY, NULL);
    }
    *made = (nrm_plan){.options = call.options, .allocator = allocator, .size = sizeof *made};
    made->options.allocator = NULL;
    made->options.workspace = NULL;
    nrm_topology topology;
    bool done = nrm_topology_create(&topology, mesh, allocator) && analyse(made, &topology);
    nrm_topology_destroy(&topology);
    if (!done) {
        nrm_plan_destroy(made);
        return nrm_fail(&call, NRM_ERROR_MEMORY, NULL);
    }
    *plan = made;
    return NRM_OK;
}

typedef struct update {
    const nrm_plan *plan;
    const nrm_call *call;
    size_t threads;
} update;

static size_t update_share(const void *context, size_t part) {
    const update *work = context;
    const nrm_plan *plan = work->plan;
    const nrm_job *job = &work->call->job;
    nrm_range tiles = nrm_share(plan->tile_count, 1, work->threads, part);
    size_t undefined = 0;
    if (tiles.begin < tiles.end) {
        undefined = work->call->kernels->tiles(job, plan->tiles[job->precision] + tiles.begin,
                                               nrm_range_size(tiles));
    }
    if (plan->loners.count > 0) {
        undefined += nrm_loner_normals(job, &plan->loners,
                                       nrm_share(plan->loners.count, 1, work->threads, part));
    }
    return undefined;
}

nrm_status nrm_plan_update(const nrm_plan *plan, const nrm_frame *frame, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, plan ? &plan->options : NULL, report);
    if (!plan || !frame) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT, "the plan or the frame is null");
    }
    if (status != NRM_OK ||
        (status = nrm_call_bind(&call, frame->positions, plan->vertex_count, frame->normals,
                                plan->vertex_count)) != NRM_OK) {
        return status;
    }
    update work = {plan, &call, nrm_thread_count(&call.options, plan->corner_count, GRAIN)};
    call.report->threads = (int)work.threads;
    call.report->undefined = call.options.isa == NRM_ISA_REFERENCE
                                 ? nrm_run_reference_plan(plan, &call.job)
                                 : nrm_parallel(work.threads, update_share, &work);
    return NRM_OK;
}

nrm_status nrm_plan_normals(const nrm_plan *plan, nrm_input positions, nrm_output normals,
                            nrm_report *report) {
    return nrm_plan_update(plan, &(nrm_frame){.positions = positions, .normals = normals}, report);
}

size_t nrm_plan_size(const nrm_plan *plan) {
    return plan ? plan->size : 0;
}

void nrm_plan_destroy(nrm_plan *plan) {
    if (!plan) {
        return;
    }
    nrm_allocator allocator = plan->allocator;
    for (struct nrm_kept *kept = plan->kept, *earlier; kept; kept = earlier) {
        earlier = kept->earlier;
        nrm_release(&allocator, kept);
    }
    nrm_release(&allocator, plan);
}
