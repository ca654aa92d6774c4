/* Finds the vertices that no tile can own, and records their faces. See kernels/tile.h. */
#include "src/core/memory.h"
#include "src/core/plan.h"

static bool is_large(nrm_range corners) {
    return nrm_range_size(corners) > NRM_WIDE_FACE_LIMIT;
}

/* Copies the large faces, numbers them in `numbers`, and takes their vertices. */
static bool keep_large_faces(nrm_plan *plan, const nrm_topology *topology, uint32_t numbers[],
                             bool taken[]) {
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

/* Returns the length of a vertex's records, and writes them if there is a place yet. */
static size_t record_vertex(const nrm_topology *topology, const uint32_t numbers[], size_t vertex,
                            uint32_t *records) {
    size_t length = 0;
    nrm_range at = nrm_corners_at(topology, vertex);
    for (size_t i = at.begin; i < at.end; i++) {
        uint32_t corner = topology->vertex_corners[i];
        uint32_t face = nrm_face_of(topology, corner);
        nrm_range corners = nrm_face_corners(topology, face);
        size_t size = nrm_range_size(corners);
        size_t place = corner - corners.begin;
        if (records && numbers && is_large(corners)) {
            memcpy(records + length, (uint32_t[]){0, (uint32_t)place, numbers[face]},
                   3 * sizeof *records);
        } else if (records) {
            records[length] = (uint32_t)size;
            for (size_t step = 1; step < size; step++) {
                records[length + step] = topology->corners[corners.begin + (place + step) % size];
            }
        }
        length += is_large(corners) ? 3 : size;
    }
    return length;
}

static bool keep_loners(nrm_plan *plan, const nrm_topology *topology, const uint32_t numbers[],
                        bool taken[]) {
    size_t count = 0;
    size_t length = 0;
    for (size_t vertex = 0; vertex < topology->vertex_count; vertex++) {
        size_t valence = nrm_range_size(nrm_corners_at(topology, vertex));
        if (taken[vertex] || valence == 0 || valence > NRM_VALENCE_LIMIT) {
            taken[vertex] = true;
            count++;
            length += record_vertex(topology, numbers, vertex, NULL);
        }
    }
    if (count == 0) {
        return true;
    }
    nrm_loners *loners = &plan->loners;
    loners->vertices = nrm_plan_keep(plan, count, sizeof *loners->vertices);
    loners->starts = nrm_plan_keep(plan, count + 1, sizeof *loners->starts);
    loners->records = nrm_plan_keep(plan, length, sizeof *loners->records);
    if (!loners->vertices || !loners->starts || !loners->records) {
        return false;
    }
    loners->starts[0] = length = 0;
    for (size_t vertex = 0; vertex < topology->vertex_count; vertex++) {
        if (taken[vertex]) {
            length += record_vertex(topology, numbers, vertex, loners->records + length);
            loners->vertices[loners->count++] = (uint32_t)vertex;
            loners->starts[loners->count] = length;
        }
    }
    return true;
}

bool nrm_plan_loners(nrm_plan *plan, const nrm_topology *topology, bool taken[]) {
    if (!topology->face_starts && topology->face_size <= NRM_WIDE_FACE_LIMIT) {
        return keep_loners(plan, topology, NULL, taken);
    }
    uint32_t *numbers = nrm_allocate(&plan->allocator, topology->face_count, sizeof *numbers);
    bool done = numbers && keep_large_faces(plan, topology, numbers, taken) &&
                keep_loners(plan, topology, numbers, taken);
    nrm_release(&plan->allocator, numbers);
    return done;
}
