/* What a plan adds to its normals when its mesh has UVs or authored normals. A unit's surface is
 * its vertices in groups, as in kernels/wheel.h. */
#include "kernels/vector.h"
#include "src/core/dispatch.h"
#include "src/core/surface/plan.h"

static size_t group_count(const nrm_unit *unit) {
    return (unit->count + NRM_GROUP - 1) / NRM_GROUP;
}

/* A large mesh's wheels come from memory. Their points follow their factors. */
static inline __attribute__((always_inline)) void prefetch_wheels(const nrm_wheels *wheels) {
    const char *end = (const char *)(wheels->points + wheels->length * NRM_GROUP);
    for (const char *line = (const char *)wheels->factors; line < end; line += NRM_CACHE_LINE) {
        __builtin_prefetch(line);
    }
}

size_t nrm_run_surface(const nrm_call *call, const nrm_frame *frame, const nrm_unit *unit,
                       const void *normals) {
    nrm_format precision = call->job.precision;
    size_t stride = NRM_POINT_REALS * nrm_format_size(precision);
    nrm_surface_job work = {.job = &call->job,
                            .normals = nrm_input_strided(normals, stride, precision),
                            .tangents = frame->tangents};
    nrm_surface_function *kernel = nrm_surface_kernel(call->options.isa, precision);
    const nrm_surface_group *groups = unit->surface;
    size_t undefined = 0;
    for (size_t group = 0; group < group_count(unit); group++) {
        if (group + 1 < group_count(unit) && groups[group].turns.length > 0) {
            prefetch_wheels(&groups[group + 1].turns);
        }
        if (group + 1 < group_count(unit) && frame->tangents.directions.x) {
            prefetch_wheels(&groups[group + 1].tangents);
        }
        nrm_undefined_lanes lanes = kernel(&work, &groups[group]);
        if (lanes.normals || lanes.tangents) {
            undefined +=
                (size_t)(__builtin_popcount(lanes.normals) + __builtin_popcount(lanes.tangents));
        }
    }
    return undefined;
}

static void append(nrm_surface_group groups[], size_t *count, uint32_t vertex, uint32_t place) {
    nrm_surface_group *group = &groups[(*count)++ / NRM_GROUP];
    group->vertices[group->count] = vertex;
    group->places[group->count++] = place;
    nrm_close_group(group);
}

/* Groups without wheels, which give the computed normals as they are. */
static bool start_groups(nrm_plan *plan, nrm_unit *unit) {
    nrm_surface_group *groups = nrm_plan_keep(plan, group_count(unit), sizeof *groups);
    if (!groups) {
        return false;
    }
    unit->surface = memset(groups, 0, group_count(unit) * sizeof *groups);
    for (size_t count = 0; count < unit->count;) {
        append(groups, &count, unit->vertices[count], unit->places[count]);
    }
    return true;
}

static bool compute_normals(nrm_rest *rest) {
    nrm_plan *plan = rest->plan;
    nrm_format format = rest->mesh->rest.format;
    void *memory = nrm_take(&rest->welded.arena, plan->vertex_count, nrm_element_size(format));
    bool done = memory != NULL;
    for (size_t unit = 0; done && unit < plan->unit_count; unit++) {
        done = start_groups(plan, &plan->units[unit]);
    }
    if (done) {
        memset(memory, 0, plan->vertex_count * nrm_element_size(format)); /* for skipped vertices */
        nrm_frame frame = {.positions = rest->mesh->rest,
                           .normals = nrm_output_strided(memory, 0, format)};
        nrm_call call;
        (void)nrm_begin_update(&call, plan, &frame, NULL);
        memset(call.options.fallback, 0, sizeof call.options.fallback);
        (void)nrm_run_units(plan, &call, &frame, (nrm_range){0, plan->unit_count});
        rest->computed = nrm_as_input(frame.normals);
    }
    return done;
}

/* ---- Keeping wheels ---- */

/* The fan whose wheel a vertex walks, if that may be long; otherwise NRM_NONE. */
static uint32_t large_fan_of(const nrm_rest *rest, uint32_t vertex) {
    uint32_t fan = rest->entries[vertex];
    return rest->follows_fan[vertex] && nrm_wheel_bound(&rest->fans, fan) > NRM_WHEEL_LIMIT
               ? fan
               : NRM_NONE;
}

/* Brings together the vertices of each large fan, so that it is walked once for them all. */
static bool gather_large_fans(nrm_rest *rest, const nrm_unit *unit) {
    nrm_arena mark = rest->welded.arena;
    nrm_entry *order = nrm_take(&rest->welded.arena, unit->count, sizeof *order);
    bool any_large = false;
    for (size_t i = 0; order && i < unit->count; i++) {
        order[i] = (nrm_entry){large_fan_of(rest, unit->vertices[i]), i};
        any_large |= order[i].key != NRM_NONE;
    }
    if (any_large) {
        nrm_sort(order, unit->count);
        nrm_surface_group *groups = (nrm_surface_group *)unit->surface;
        memset(groups, 0, group_count(unit) * sizeof *groups);
        for (size_t count = 0; count < unit->count;) {
            size_t i = order[count].value;
            append(groups, &count, unit->vertices[i], unit->places[i]);
        }
    }
    nrm_arena_rewind(&rest->welded.arena, &mark);
    return order != NULL;
}

static bool keep_rack(nrm_plan *plan, nrm_rack *rack, size_t width, nrm_wheels *wheels) {
    *wheels = nrm_close_rack(rack, NRM_GROUP, width, 0, plan->position_count);
    size_t points = wheels->length * NRM_GROUP;
    double *factors = nrm_plan_keep(plan, points, width * sizeof(double) + sizeof(uint32_t));
    if (factors) {
        wheels->factors = memcpy(factors, rack->factors, width * points * sizeof(double));
        wheels->points = memcpy(factors + width * points, rack->points, points * sizeof(uint32_t));
    }
    return factors != NULL;
}

static bool keep_turns(const nrm_rest *rest, nrm_surface_group *group) {
    nrm_rack rack;
    nrm_vector *authored = nrm_plan_keep(rest->plan, NRM_GROUP, sizeof *authored);
    const double *fallback = rest->plan->options.fallback;
    for (size_t lane = 0; authored && lane < NRM_GROUP; lane++) {
        nrm_draft wheel = nrm_rack_lane(&rack, lane);
        nrm_draft_turn(rest, group->vertices[lane], &wheel);
        rack.lengths[lane] = (uint32_t)wheel.length;
        authored[lane] = rest->authored[group->vertices[lane]];
        if (nrm_largest_component(authored[lane]) == 0) {
            authored[lane] = (nrm_vector){fallback[0], fallback[1], fallback[2]};
        }
    }
    group->authored = authored;
    return authored && keep_rack(rest->plan, &rack, 2, &group->turns);
}

/* The long wheel that was last kept. */
typedef struct recent {
    uint32_t fan;
    const nrm_wheel *wheel;
} recent;

static const nrm_wheel *keep_long_wheel(const nrm_rest *rest, uint32_t fan, size_t length) {
    nrm_wheel *wheel = nrm_plan_keep(rest->plan, 1, sizeof *wheel);
    nrm_draft draft = {nrm_plan_keep(rest->plan, length, sizeof(uint32_t)),
                       nrm_plan_keep(rest->plan, length, sizeof(double)), length, 1, 0};
    if (!wheel || !draft.points || !draft.factors) {
        return NULL;
    }
    nrm_draft_fan(&rest->fans, fan, &draft);
    *wheel = (nrm_wheel){draft.points, draft.factors, length, 1};
    return wheel;
}

/* Writes a vertex's wheel to its lane, or else only its hub, and sets `long_wheel`. */
static bool draft_lane(const nrm_rest *rest, uint32_t vertex, nrm_draft *lane, recent *last,
                       const nrm_wheel **long_wheel) {
    uint32_t fan = large_fan_of(rest, vertex);
    if (!last->wheel || fan != last->fan) {
        nrm_draft_tangent(rest, vertex, lane);
        /* However short its wheel, a huge fan is too slow to draft for each of its vertices. */
        if (fan == NRM_NONE || (lane->length <= NRM_WHEEL_LIMIT &&
                                nrm_wheel_bound(&rest->fans, fan) < 4 * NRM_WHEEL_LIMIT)) {
            return true;
        }
        *last = (recent){fan, keep_long_wheel(rest, fan, lane->length)};
        if (!last->wheel) {
            return false;
        }
    }
    *long_wheel = last->wheel;
    lane->length = 0;
    nrm_draft_point(lane, last->wheel->points[0], last->wheel->factors[0]);
    return true;
}

static bool keep_tangents(const nrm_rest *rest, nrm_surface_group *group, recent *last) {
    nrm_rack rack;
    const nrm_wheel *long_wheels[NRM_GROUP] = {0};
    bool any_long = false;
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        nrm_draft wheel = nrm_rack_lane(&rack, lane);
        if (!draft_lane(rest, group->vertices[lane], &wheel, last, &long_wheels[lane])) {
            return false;
        }
        rack.lengths[lane] = (uint32_t)wheel.length;
        any_long |= long_wheels[lane] != NULL;
    }
    if (any_long) {
        group->long_wheels = nrm_plan_grow(rest->plan, long_wheels, 1, 1, sizeof long_wheels);
    }
    return (!any_long || group->long_wheels) && keep_rack(rest->plan, &rack, 1, &group->tangents);
}

static bool keep_wheels(nrm_rest *rest, const nrm_unit *unit) {
    bool has_uvs = rest->plan->has_uvs;
    bool done = !has_uvs || gather_large_fans(rest, unit);
    nrm_surface_group *groups = (nrm_surface_group *)unit->surface;
    recent last = {0};
    for (size_t group = 0; done && group < group_count(unit); group++) {
        done = (!rest->authored || keep_turns(rest, &groups[group])) &&
               (!has_uvs || keep_tangents(rest, &groups[group], &last));
    }
    return done;
}

static nrm_status keep_surfaces(nrm_rest *rest) {
    const nrm_mesh *mesh = rest->mesh;
    const char *fault = mesh->authored_normals.x
                            ? nrm_direction_fault(mesh->authored_normals, mesh->vertex_count)
                            : NULL;
    if (rest->plan->options.unnormalized) {
        fault = "a plan with UVs or authored normals cannot be unnormalized";
    }
    if (fault) {
        return nrm_fail(&rest->welded.call, NRM_ERROR_ARGUMENT, fault);
    }
    if (!compute_normals(rest) || (mesh->authored_normals.x && !nrm_prepare_turns(rest))) {
        return NRM_ERROR_MEMORY;
    }
    nrm_status status = rest->plan->has_uvs ? nrm_prepare_tangents(rest) : NRM_OK;
    for (size_t unit = 0; status == NRM_OK && unit < rest->plan->unit_count; unit++) {
        status = keep_wheels(rest, &rest->plan->units[unit]) ? NRM_OK : NRM_ERROR_MEMORY;
    }
    return status;
}

nrm_status nrm_plan_surface(nrm_plan *plan, const nrm_call *call, const nrm_mesh *mesh) {
    nrm_rest rest = {.plan = plan, .mesh = mesh};
    plan->has_uvs = mesh->uvs.x != NULL;
    nrm_status status = nrm_welded_begin(&rest.welded, mesh, (nrm_welded_needs){.rest = true},
                                         &call->options, call->report);
    return nrm_welded_end(&rest.welded, status == NRM_OK ? keep_surfaces(&rest) : status);
}
