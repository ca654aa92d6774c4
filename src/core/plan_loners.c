/* Finds the vertices that no tile can own, and records their faces. See kernels/tile.h. */
#include "src/core/memory.h"
#include "src/core/plan.h"

static bool is_large(nrm_range corners) {
    return nrm_range_size(corners) > NRM_WIDE_FACE_LIMIT;
}

/* Copies the large faces, numbers them in `numbers`, and takes their vertices. */
static bool keep_large_faces(nrm_plan *plan, const nrm_topology *topology, uint32_t numbers[],
                             size_t *corner_count, bool taken[]) {
    size_t count = 0;
    size_t total = 0;
    for (size_t face = 0; face < topology->face_count; face++) {
        nrm_range corners = nrm_face_corners(topology, face);
        numbers[face] = (uint32_t)count;
        count += is_large(corners);
        total += is_large(corners) ? nrm_range_size(corners) : 0;
    }
    nrm_loners *loners = &plan->loners;
    loners->large_starts = nrm_plan_keep(plan, count + 1, sizeof(uint32_t));
    loners->large_corners = nrm_plan_keep(plan, total, sizeof(uint32_t));
    if (!loners->large_starts || !loners->large_corners) {
        return false;
    }
    *corner_count = total;
    uint32_t used = 0;
    loners->large_starts[0] = 0;
    for (size_t face = 0; face < topology->face_count; face++) {
        nrm_range corners = nrm_face_corners(topology, face);
        if (is_large(corners)) {
            for (size_t corner = corners.begin; corner < corners.end; corner++) {
                loners->large_corners[used++] = topology->corners[corner];
                taken[topology->corners[corner]] = true;
            }
            loners->large_starts[numbers[face] + 1] = used;
        }
    }
    return true;
}

/* A list that is measured first, with no place yet, and then written. */
typedef struct record_list {
    uint32_t *records;
    size_t length;
} record_list;

static void append(record_list *list, size_t value) {
    if (list->records) {
        list->records[list->length] = (uint32_t)value;
    }
    list->length++;
}

static void record_vertex(const nrm_topology *topology, const uint32_t numbers[], size_t vertex,
                          record_list *list) {
    size_t run_size = SIZE_MAX;
    size_t run_start = 0;
    size_t run_count = 0;
    nrm_range at = nrm_corners_at(topology, vertex);
    for (size_t i = at.begin; i < at.end; i++) {
        uint32_t corner = topology->vertex_corners[i];
        uint32_t face = nrm_face_of(topology, corner);
        nrm_range corners = nrm_face_corners(topology, face);
        size_t size = is_large(corners) ? 0 : nrm_range_size(corners);
        if (size != run_size || ++run_count == UINT32_MAX / NRM_RUN_UNIT) {
            run_start = list->length;
            run_count = 0;
            append(list, run_size = size);
        }
        if (list->records) {
            list->records[run_start] += NRM_RUN_UNIT;
        }
        if (size == 0 && numbers) {
            append(list, corner - corners.begin);
            append(list, numbers[face]);
        }
        for (size_t step = 1; step < size; step++) {
            append(list, topology->corners[nrm_corner_after(corners, corner, step)]);
        }
    }
}

static bool keep_loners(nrm_plan *plan, const nrm_topology *topology, const uint32_t numbers[],
                        size_t large_corner_count, bool taken[]) {
    size_t count = 0;
    record_list list = {0};
    for (size_t vertex = 0; vertex < topology->vertex_count; vertex++) {
        size_t valence = nrm_range_size(nrm_corners_at(topology, vertex));
        if (taken[vertex] || valence == 0 || valence > NRM_VALENCE_LIMIT) {
            taken[vertex] = true;
            count++;
            record_vertex(topology, numbers, vertex, &list);
        }
    }
    if (count == 0) {
        return true;
    }
    nrm_loners *loners = &plan->loners;
    loners->vertices = nrm_plan_keep(plan, count, sizeof *loners->vertices);
    loners->starts = nrm_plan_keep(plan, count + 1, sizeof *loners->starts);
    loners->records = nrm_plan_keep(plan, list.length, sizeof *loners->records);
    if (!loners->vertices || !loners->starts || !loners->records) {
        return false;
    }
    list = (record_list){.records = loners->records};
    loners->starts[0] = 0;
    /* Face by face first, so that each large face is measured once or twice a frame. */
    for (size_t i = 0; i < large_corner_count + topology->vertex_count; i++) {
        size_t vertex = i < large_corner_count ? loners->large_corners[i] : i - large_corner_count;
        if (taken[vertex]) {
            taken[vertex] = false;
            record_vertex(topology, numbers, vertex, &list);
            loners->vertices[loners->count++] = (uint32_t)vertex;
            loners->starts[loners->count] = list.length;
        }
    }
    for (size_t loner = 0; loner < count; loner++) {
        taken[loners->vertices[loner]] = true;
    }
    return true;
}

bool nrm_plan_loners(nrm_plan *plan, const nrm_topology *topology, bool taken[]) {
    if (!topology->face_starts && topology->face_size <= NRM_WIDE_FACE_LIMIT) {
        return keep_loners(plan, topology, NULL, 0, taken);
    }
    uint32_t *numbers = nrm_allocate(&plan->allocator, topology->face_count, sizeof *numbers);
    size_t large_corner_count = 0;
    bool done = numbers && keep_large_faces(plan, topology, numbers, &large_corner_count, taken) &&
                keep_loners(plan, topology, numbers, large_corner_count, taken);
    nrm_release(&plan->allocator, numbers);
    return done;
}
