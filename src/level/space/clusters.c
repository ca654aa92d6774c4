/* Gathers small leaves into clusters: the connected pieces of the air in a small subtree. Such
 * pieces meet only in the planes of the nodes above them, so that few portals join them. */
#include "cells.h"

/* Numbers each leaf by the largest subtree round it whose rooms have no more than the volume
 * `small`. Without `rooms`, gives the leaves of the void new numbers by their own volume. */
static void find_regions(nrm_space *space, bool rooms, double small, uint32_t *regions) {
    double *volumes = TAKE(&space->scratch, space->cell_count, double);
    for (size_t i = space->cell_count; i-- > 0;) {
        const cell *node = &space->cells[i];
        volumes[i] = is_leaf(node) ? (node->is_air && node->is_room == rooms) * node->volume
                                   : volumes[node->children[0]] + volumes[node->children[1]];
    }
    uint32_t *tops = TAKE_ZEROED(&space->scratch, space->cell_count, uint32_t);
    for (uint32_t i = 0; i < space->cell_count; i++) {
        const cell *node = &space->cells[i];
        for (size_t behind = 0; behind < 2 && !is_leaf(node); behind++) {
            tops[node->children[behind]] = volumes[i] <= small ? tops[i] : node->children[behind];
        }
        if (rooms || !node->is_room) {
            regions[i] = 2 * tops[i] + rooms;
        }
    }
}

void nrm_find_clusters(nrm_space *space, double coarseness, bool void_apart) {
    enum { VOID_PARTS = 64 }; /* little is hidden out there, and sight is costly to follow */
    const pool mark = space->scratch;
    const nrm_vector size = nrm_sub(space->box.high, space->box.low);
    uint32_t *regions = TAKE(&space->scratch, space->cell_count, uint32_t);
    find_regions(space, true, coarseness * 0.1 * nrm_usual_volume(space), regions);
    if (void_apart) {
        find_regions(space, false, coarseness * size.x * size.y * size.z / VOID_PARTS, regions);
    }
    const uint32_t *firsts = nrm_flood(space, regions);
    size_t count = 0;
    for (uint32_t i = 0; i < space->cell_count; i++) {
        cell *leaf = &space->cells[i];
        leaf->cluster = !leaf->is_air    ? NONE
                        : firsts[i] == i ? (uint32_t)count++
                                         : space->cells[firsts[i]].cluster;
    }
    rewind_pool(&space->scratch, mark);
    space->level.cluster_count = count;
}
