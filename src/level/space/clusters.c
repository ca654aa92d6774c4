/* Gathers small leaves into clusters: the connected pieces of the air in a small subtree. Such
 * pieces meet only in the planes of the nodes above them, so that few portals join them. */
#include "cells.h"

void nrm_find_clusters(nrm_space *space, double small) {
    const pool mark = space->scratch;
    double *volumes = TAKE(&space->scratch, space->cell_count, double); /* of the rooms within */
    for (size_t i = space->cell_count; i-- > 0;) {
        const cell *node = &space->cells[i];
        volumes[i] = is_leaf(node) ? node->is_room * node->volume
                                   : volumes[node->children[0]] + volumes[node->children[1]];
    }
    uint32_t *regions = TAKE_ZEROED(&space->scratch, space->cell_count, uint32_t);
    for (uint32_t i = 0; i < space->cell_count; i++) {
        const cell *node = &space->cells[i];
        for (size_t behind = 0; behind < 2 && !is_leaf(node); behind++) {
            regions[node->children[behind]] =
                volumes[i] <= small ? regions[i] : node->children[behind];
        }
    }
    const uint32_t *firsts = nrm_flood(space, regions);
    size_t count = 0;
    for (uint32_t i = 0; i < space->cell_count; i++) {
        cell *leaf = &space->cells[i];
        if (leaf->is_air) {
            leaf->cluster = firsts[i] == i ? (uint32_t)count++ : space->cells[firsts[i]].cluster;
        }
    }
    rewind_pool(&space->scratch, mark);
    space->level.cluster_count = count;
}
