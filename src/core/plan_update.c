/* A plan's work each frame. */
#include "kernels/loners.h"
#include "src/core/parallel.h"
#include "src/core/surface.h"

/* Corners that make a thread worth starting, even on a core that shares no cache with this one. */
#define GRAIN ((size_t)12288)

size_t nrm_update_threads(const nrm_options *options, size_t corner_count) {
    return nrm_thread_count(options, corner_count, GRAIN);
}

/* Large faces, which one unit measures for those that follow. */
typedef struct measured_faces {
    nrm_face_cache careful;
    nrm_reference_memory reference;
} measured_faces;

static size_t unit_normals(const nrm_plan *plan, const nrm_call *call, const nrm_job *job,
                           nrm_range units, measured_faces *cache) {
    size_t undefined = 0;
    if (call->options.isa == NRM_ISA_REFERENCE) {
        for (size_t block = units.begin; block < units.end; block++) {
            undefined += nrm_run_reference_block(plan, job, block, &cache->reference);
        }
        return undefined;
    }
    size_t tiles = plan->tile_count;
    if (units.begin < tiles && units.begin < units.end) {
        undefined = call->kernels->tiles(job, plan->tiles[job->precision] + units.begin,
                                         (units.end < tiles ? units.end : tiles) - units.begin);
    }
    if (units.end > tiles) {
        size_t end = (units.end - tiles) * NRM_UNIT_VERTICES;
        nrm_range loners = {(units.begin > tiles ? units.begin - tiles : 0) * NRM_UNIT_VERTICES,
                            end < plan->loners.count ? end : plan->loners.count};
        undefined +=
            nrm_run_loners(job, &plan->loners, loners, call->kernels->hub, &cache->careful);
    }
    return undefined;
}

static __attribute__((noinline)) size_t run_surfaces(const nrm_plan *plan, const nrm_call *call,
                                                     const nrm_frame *frame, nrm_range units,
                                                     measured_faces *cache) {
    _Alignas(64) double normals[(NRM_UNIT_VERTICES + 2 * NRM_GROUP) * NRM_POINT_REALS];
    nrm_options plain = {.weight = call->options.weight, .clockwise = call->options.clockwise};
    nrm_job job = call->job;
    job.options = &plain;
    size_t stride = NRM_POINT_REALS * nrm_format_size(job.precision);
    job.normals = job.precision == NRM_FORMAT_F64 ? nrm_output_strided_f64(normals, stride)
                                                  : nrm_output_strided_f32(normals, stride);
    size_t undefined = 0;
    for (size_t unit = units.begin; unit < units.end; unit++) {
        unit_normals(plan, call, &job, (nrm_range){unit, unit + 1}, cache);
        undefined += nrm_run_surface(call, frame, &plan->units[unit], normals);
    }
    return undefined;
}

size_t nrm_run_units(const nrm_plan *plan, const nrm_call *call, const nrm_frame *frame,
                     nrm_range units) {
    measured_faces cache;
    cache.careful.count = cache.careful.clock = cache.reference.count = 0;
    return plan->has_surface ? run_surfaces(plan, call, frame, units, &cache)
                             : unit_normals(plan, call, &call->job, units, &cache);
}

static const char *tangents_fault(const nrm_plan *plan, const nrm_frame *frame) {
    nrm_input directions = nrm_as_input(frame->tangents.directions);
    if (!plan->has_uvs) {
        return "tangents need a plan made with UVs";
    }
    if (plan->vertex_count > 0 &&
        (directions.x == frame->positions.x || directions.x == frame->normals.x)) {
        return "the tangents overlap the positions or the normals";
    }
    return nrm_tangent_fault(directions, frame->tangents.signs, plan->vertex_count);
}

nrm_status nrm_begin_update(nrm_call *call, const nrm_plan *plan, const nrm_frame *frame,
                            nrm_report *report) {
    nrm_status status = nrm_call_begin(call, plan ? &plan->options : NULL, report);
    if (!plan || !frame) {
        nrm_fail(call, NRM_ERROR_ARGUMENT, "the plan or the frame is null");
        return NRM_ERROR_ARGUMENT;
    }
    const char *fault = frame->tangents.directions.x ? tangents_fault(plan, frame) : NULL;
    if (status == NRM_OK && fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    return status != NRM_OK ? status
                            : nrm_call_bind(call, frame->positions, plan->position_count,
                                            frame->normals, plan->vertex_count);
}

typedef struct update {
    const nrm_plan *plan;
    const nrm_call *call;
    const nrm_frame *frame;
    size_t threads;
} update;

static size_t update_units(const void *context, nrm_range units) {
    const update *work = context;
    return nrm_range_size(units) > 0 ? nrm_run_units(work->plan, work->call, work->frame, units)
                                     : 0;
}

/* A part's loners are not cut into slices, each of which would measure their large faces again. */
static size_t update_loners(const void *context, size_t part) {
    const update *work = context;
    size_t first = work->plan->tile_count;
    nrm_range share = nrm_share(work->plan->unit_count - first, 1, work->threads, part);
    return update_units(work, (nrm_range){first + share.begin, first + share.end});
}

void nrm_run_plan(const nrm_plan *plan, const nrm_call *call, const nrm_frame *frame) {
    /* The grain is for area weights in f32; anything else takes at least twice as long. */
    bool is_light =
        call->options.weight == NRM_WEIGHT_AREA && call->job.precision == NRM_FORMAT_F32;
    size_t cost = plan->corner_count * (is_light ? 1 : 2);
    size_t threads = nrm_update_threads(&call->options, cost);
    call->report->threads = (int)threads;
    call->report->undefined =
        nrm_parallel_over(&call->options, threads,
                          (nrm_sliced_work){plan->tile_count, 1, update_units, update_loners},
                          &(update){plan, call, frame, threads});
}

nrm_status nrm_plan_update(const nrm_plan *plan, const nrm_frame *frame, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_begin_update(&call, plan, frame, report);
    if (status == NRM_OK) {
        nrm_run_plan(plan, &call, frame);
    }
    return status;
}

nrm_status nrm_plan_normals(const nrm_plan *plan, nrm_input positions, nrm_output normals,
                            nrm_report *report) {
    return nrm_plan_update(plan, &(nrm_frame){.positions = positions, .normals = normals}, report);
}
