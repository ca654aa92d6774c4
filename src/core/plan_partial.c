/* Partial updates: the index from positions to the units that read them, and its use. */
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/parallel.h"
#include "src/core/plan.h"

/* Stands for every unit after the tiles. It reads the corners of a face that spans many units, for
 * which a list of them at each corner would be quadratic. */
#define ALL_LONERS (NRM_NONE - 1)

typedef struct indexer {
    const nrm_topology *topology;
    const nrm_sharers *sharing;
    uint32_t *last_unit_at; /* for each position, and then for each face */
    size_t *places;
    uint32_t *readers; /* NULL while they are only counted */
} indexer;

static void index_face(const indexer *index, size_t position_count, uint32_t face, uint32_t unit) {
    nrm_range corners = nrm_face_corners(index->topology, face);
    unit = nrm_range_size(corners) > NRM_UNIT_VERTICES ? ALL_LONERS : unit;
    if (index->last_unit_at[position_count + face] == unit) {
        return;
    }
    index->last_unit_at[position_count + face] = unit;
    for (size_t corner = corners.begin; corner < corners.end; corner++) {
        uint32_t position = nrm_position_of(index->sharing, index->topology->corners[corner]);
        if (index->last_unit_at[position] != unit) {
            index->last_unit_at[position] = unit;
            if (index->readers) {
                index->readers[index->places[position]] = unit;
            }
            index->places[position]++;
        }
    }
}

static void index_units(const nrm_plan *plan, const indexer *index) {
    const nrm_topology *topology = index->topology;
    memset(index->last_unit_at, 0xff,
           (plan->position_count + topology->face_count) * sizeof(uint32_t));
    for (uint32_t unit = 0; unit < plan->unit_count; unit++) {
        for (size_t i = 0; i < plan->units[unit].count; i++) {
            nrm_range at = nrm_corners_at(topology, plan->units[unit].vertices[i]);
            for (size_t corner = at.begin; corner < at.end; corner++) {
                index_face(index, plan->position_count,
                           nrm_face_of(topology, topology->vertex_corners[corner]), unit);
            }
        }
    }
}

bool nrm_plan_readers(nrm_plan *plan, const nrm_sharers *sharing) {
    size_t count = plan->position_count;
    size_t *starts = plan->reader_starts = nrm_plan_keep(plan, count + 2, sizeof *starts);
    indexer index = {.topology = &sharing->topology, .sharing = sharing};
    index.last_unit_at =
        nrm_allocate(&plan->allocator, count + index.topology->face_count, sizeof(uint32_t));
    if (starts && index.last_unit_at) {
        memset(starts, 0, (count + 2) * sizeof *starts);
        index.places = starts + 2;
        index_units(plan, &index);
        for (size_t position = 0; position < count; position++) {
            starts[position + 2] += starts[position + 1];
        }
        index.readers = plan->readers = nrm_plan_keep(plan, starts[count + 1], sizeof(uint32_t));
        index.places = starts + 1;
    }
    if (index.readers) {
        index_units(plan, &index);
    }
    nrm_release(&plan->allocator, index.last_unit_at);
    return index.readers != NULL;
}

/* Units are marked so many at a time, which keeps the marks on the stack. */
#define PAGE ((size_t)8192)

typedef struct page {
    const nrm_plan *plan;
    const nrm_call *call;
    const nrm_frame *frame;
    size_t threads;
    size_t first_unit;
    size_t count;
    uint16_t units[PAGE]; /* those to be run, ascending, from first_unit */
} page;

static void find_affected(page *work, const nrm_list *moved) {
    const nrm_plan *plan = work->plan;
    size_t left = plan->unit_count - work->first_unit;
    size_t size = left < PAGE ? left : PAGE;
    bool marks[PAGE];
    memset(marks, 0, size);
    bool all_loners = false;
    for (size_t i = 0; i < moved->count; i++) {
        const size_t *starts = plan->reader_starts + (moved->numbers[i] - moved->index_base);
        for (size_t reader = starts[0]; reader < starts[1]; reader++) {
            size_t unit = plan->readers[reader] - work->first_unit;
            all_loners |= plan->readers[reader] == ALL_LONERS;
            if (unit < size) {
                marks[unit] = true;
            }
        }
    }
    work->count = 0;
    for (size_t unit = 0; unit < size; unit++) {
        work->units[work->count] = (uint16_t)unit;
        work->count += marks[unit] || (all_loners && work->first_unit + unit >= plan->tile_count);
    }
}

/* Units in a row go to the kernel together, which reads one while it sums another. */
static size_t run_share(const void *context, size_t part) {
    const page *work = context;
    nrm_range share = nrm_share(work->count, 1, work->threads, part);
    size_t undefined = 0;
    for (size_t i = share.begin; i < share.end;) {
        size_t first = work->first_unit + work->units[i];
        nrm_range units = {first, first + 1};
        while (++i < share.end && work->first_unit + work->units[i] == units.end) {
            units.end++;
        }
        undefined += nrm_run_units(work->plan, work->call, work->frame, units);
    }
    return undefined;
}

static void note_written(const page *work, nrm_written *written) {
    for (size_t i = 0; i < work->count; i++) {
        const nrm_unit *unit = &work->plan->units[work->first_unit + work->units[i]];
        if (written->vertices) {
            memcpy(written->vertices + written->count, unit->vertices,
                   unit->count * sizeof *unit->vertices);
        }
        nrm_range span = nrm_hull((nrm_range){written->begin, written->end}, unit->span);
        *written =
            (nrm_written){written->vertices, written->count + unit->count, span.begin, span.end};
    }
}

static nrm_status check_moved(const nrm_call *call, const nrm_plan *plan, const nrm_list *moved) {
    if (!plan->options.partial_updates) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, "the plan was made without partial_updates");
    }
    return moved ? nrm_check_list(call, moved, plan->position_count)
                 : nrm_fail(call, NRM_ERROR_ARGUMENT, "the list of moved positions is null");
}

nrm_status nrm_plan_update_moved(const nrm_plan *plan, const nrm_frame *frame,
                                 const nrm_list *moved, nrm_written *written, nrm_report *report) {
    if (written) {
        *written = (nrm_written){.vertices = written->vertices};
    }
    nrm_call call;
    nrm_status status = nrm_begin_update(&call, plan, frame, report);
    if (status != NRM_OK || (status = check_moved(&call, plan, moved)) != NRM_OK) {
        return status;
    }
    page work;
    work.plan = plan;
    work.call = &call;
    work.frame = frame;
    for (work.first_unit = 0; work.first_unit < plan->unit_count; work.first_unit += PAGE) {
        find_affected(&work, moved);
        work.threads =
            nrm_update_threads(&call.options, plan->corner_count / plan->unit_count * work.count);
        call.report->undefined += nrm_parallel(&call.options, work.threads, run_share, &work);
        if (call.report->threads < (int)work.threads) {
            call.report->threads = (int)work.threads;
        }
        if (written) {
            note_written(&work, written);
        }
    }
    return NRM_OK;
}
