/* Makes and destroys plans. */
#include "src/core/plan.h"

#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/surface.h"

struct nrm_kept {
    struct nrm_kept *earlier;
    _Alignas(16) char memory[];
};

size_t nrm_plan_size_with(const nrm_plan *plan, size_t size) {
    return plan->size + sizeof(struct nrm_kept) + size;
}

void *nrm_plan_keep(nrm_plan *plan, size_t count, size_t size) {
    size_t total = nrm_plan_size_with(plan, count * size);
    struct nrm_kept *kept = nrm_allocate(&plan->allocator, total - plan->size, 1);
    if (!kept) {
        return NULL;
    }
    kept->earlier = plan->kept;
    plan->kept = kept;
    plan->size = total;
    return kept->memory;
}

void *nrm_plan_grow(nrm_plan *plan, const void *list, size_t count, size_t capacity, size_t size) {
    void *grown = nrm_plan_keep(plan, capacity, size);
    return grown && count > 0 ? memcpy(grown, list, count * size) : grown;
}

bool nrm_reserve_units(nrm_plan *plan, size_t capacity) {
    return !nrm_lists_units(plan) ||
           (plan->units =
                nrm_plan_grow(plan, plan->units, plan->unit_count, capacity, sizeof(nrm_unit)));
}

/* Counts a unit's vertices, and lists them if it has lists yet. */
static void list_vertices(const nrm_sharers *sharing, const uint32_t leaders[], size_t place_count,
                          nrm_unit *unit) {
    unit->count = 0;
    for (size_t place = 0; place < place_count; place++) {
        for (uint32_t vertex = leaders[place]; vertex != NRM_NONE;
             vertex = nrm_next_sharer(sharing, vertex), unit->count++) {
            if (unit->vertices) {
                unit->vertices[unit->count] = vertex;
                unit->places[unit->count] = (uint16_t)place;
                unit->span = nrm_hull(unit->span, (nrm_range){vertex, (size_t)vertex + 1});
            }
        }
    }
}

bool nrm_plan_unit(nrm_plan *plan, const nrm_sharers *sharing, const uint32_t leaders[],
                   size_t place_count) {
    size_t number = plan->unit_count++;
    if (!nrm_lists_units(plan)) {
        return true;
    }
    nrm_unit unit = {0};
    list_vertices(sharing, leaders, place_count, &unit);
    unit.vertices = nrm_plan_keep(plan, unit.count, sizeof *unit.vertices + sizeof *unit.places);
    if (!unit.vertices) {
        return false;
    }
    unit.places = (uint16_t *)(unit.vertices + unit.count);
    list_vertices(sharing, leaders, place_count, &unit);
    plan->units[number] = unit;
    return true;
}

static bool batch_loners(nrm_plan *plan, const nrm_sharers *sharing) {
    nrm_loners *loners = &plan->loners;
    size_t batches = (loners->count + NRM_UNIT_VERTICES - 1) / NRM_UNIT_VERTICES;
    bool done = batches == 0 || nrm_reserve_units(plan, plan->unit_count + batches);
    for (size_t first = 0; done && first < loners->count; first += NRM_UNIT_VERTICES) {
        size_t left = loners->count - first;
        done = nrm_plan_unit(plan, sharing, loners->vertices + first,
                             left < NRM_UNIT_VERTICES ? left : NRM_UNIT_VERTICES);
    }
    for (size_t loner = 0; plan->has_surface && loner < loners->count; loner++) {
        loners->vertices[loner] = (uint32_t)(loner % NRM_UNIT_VERTICES);
    }
    return done;
}

static bool cut_into_units(nrm_plan *plan, const nrm_mesh *mesh, const nrm_sharers *sharing) {
    plan->corner_count = sharing->topology.vertex_starts[mesh->vertex_count];
    if (plan->options.isa == NRM_ISA_REFERENCE) {
        return nrm_plan_reference(plan, mesh, sharing);
    }
    uint8_t *roles = nrm_allocate_zeroed(&plan->allocator, mesh->vertex_count, sizeof *roles);
    bool done = roles && nrm_plan_loners(plan, sharing, roles) &&
                nrm_plan_tiles(plan, sharing, roles) && batch_loners(plan, sharing);
    nrm_release(&plan->allocator, roles);
    return done;
}

static nrm_status analyse(nrm_plan *plan, const nrm_call *call, const nrm_mesh *mesh) {
    nrm_sharers sharing;
    bool done = nrm_sharers_create(&sharing, mesh, plan->allocator) &&
                cut_into_units(plan, mesh, &sharing) &&
                (!plan->options.partial_updates || nrm_plan_readers(plan, &sharing));
    nrm_sharers_destroy(&sharing);
    if (!done) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    return plan->has_surface ? nrm_plan_surface(plan, call, mesh) : NRM_OK;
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
    *made = (nrm_plan){.options = call.options,
                       .allocator = allocator,
                       .size = sizeof *made,
                       .vertex_count = mesh->vertex_count,
                       .position_count = nrm_position_count(mesh),
                       .has_surface = mesh->uvs.x || mesh->authored_normals.x};
    made->options.allocator = NULL;
    made->options.workspace = NULL;
    if ((status = analyse(made, &call, mesh)) != NRM_OK) {
        nrm_plan_destroy(made);
        return status;
    }
    *plan = made;
    return NRM_OK;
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
