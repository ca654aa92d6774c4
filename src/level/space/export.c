/* Turns the cells into the arrays of a level, in the space of the mesh. Only the air is kept. */
#include "cells.h"

typedef struct arrays {
    nrm_space *space;
    nrm_level_node *nodes;
    nrm_level_leaf *leaves;
    nrm_level_polygon *sides;
    nrm_vector *points;
} arrays;

static void export_plane(const nrm_space *space, plane ground, double result[4]) {
    nrm_set_xyz(result, 0, ground.normal);
    result[3] = ground.offset * space->scale - nrm_dot(ground.normal, space->centre);
}

static nrm_level_polygon export_polygon(arrays *out, polygon shape, plane ground) {
    nrm_space *space = out->space;
    nrm_level_polygon result = {
        .points = {(uint32_t)space->level.point_count, (uint32_t)shape.count}};
    export_plane(space, ground, result.plane);
    for (size_t i = 0; i < shape.count; i++) {
        PUSH(&space->kept, out->points, space->level.point_count, to_world(space, shape.points[i]));
    }
    return result;
}

static void export_leaf(arrays *out, cell *leaf) {
    nrm_space *space = out->space;
    nrm_level *level = &space->level;
    const nrm_level_leaf result = {
        .volume = leaf->volume * space->scale * space->scale * space->scale,
        .sides = {(uint32_t)level->side_count, (uint32_t)leaf->hull.count},
        .cluster = leaf->cluster};
    for (size_t i = 0; i < leaf->hull.count; i++) {
        const side *bound = &leaf->hull.sides[i];
        PUSH(&space->kept, out->sides, level->side_count,
             export_polygon(out, bound->shape, bound->ground));
    }
    leaf->leaf = (uint32_t)level->leaf_count;
    out->leaves[level->leaf_count++] = result;
    space->summary.air_volume += result.volume;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree's depth bounds it */
static uint32_t export_cell(arrays *out, cell *node) {
    nrm_space *space = out->space;
    if (node->is_air) {
        export_leaf(out, node);
        return node->leaf | NRM_LEVEL_LEAF;
    }
    if (is_leaf(node)) {
        return NRM_LEVEL_OUTSIDE;
    }
    const size_t number = space->level.node_count++;
    nrm_level_node *result = &out->nodes[number];
    export_plane(space, node->ground, result->plane);
    for (size_t behind = 0; behind < 2; behind++) {
        result->children[behind] = export_cell(out, &space->cells[node->children[behind]]);
    }
    if (result->children[0] == NRM_LEVEL_OUTSIDE && result->children[1] == NRM_LEVEL_OUTSIDE) {
        space->level.node_count = number;
        return NRM_LEVEL_OUTSIDE;
    }
    return (uint32_t)number;
}

static bool leaves_of(const nrm_space *space, const opening *door, uint32_t leaves[2]) {
    const cell *front = &space->cells[door->ends[0]];
    const cell *back = &space->cells[door->ends[1]];
    leaves[0] = front->leaf;
    leaves[1] = back->leaf;
    return front->is_air && back->is_air;
}

static void export_portals(arrays *out) {
    nrm_space *space = out->space;
    nrm_level *level = &space->level;
    uint32_t leaves[2];
    for (size_t i = 0; i < space->opening_count; i++) {
        if (leaves_of(space, &space->openings[i], leaves)) {
            out->leaves[leaves[0]].portals.first++;
            out->leaves[leaves[1]].portals.first++;
        }
    }
    for (size_t i = 0; i < level->leaf_count; i++) {
        const uint32_t count = out->leaves[i].portals.first;
        out->leaves[i].portals.first = (uint32_t)level->portal_count;
        level->portal_count += count;
    }
    nrm_level_portal *portals = TAKE(&space->kept, level->portal_count, nrm_level_portal);
    for (size_t i = 0; i < space->opening_count; i++) {
        const opening *door = &space->openings[i];
        if (!leaves_of(space, door, leaves)) {
            continue;
        }
        nrm_level_span *front = &out->leaves[leaves[0]].portals;
        nrm_level_span *back = &out->leaves[leaves[1]].portals;
        const uint32_t inward = back->first + back->count++;
        const uint32_t outward = front->first + front->count++;
        const plane ground = space->cells[door->node].ground;
        const polygon reversed = nrm_reverse_polygon(&space->scratch, door->shape);
        portals[inward] =
            (nrm_level_portal){export_polygon(out, door->shape, ground), leaves[0], outward};
        portals[outward] =
            (nrm_level_portal){export_polygon(out, reversed, flipped(ground)), leaves[1], inward};
    }
    level->portals = portals;
}

void nrm_export_tree(nrm_space *space) {
    nrm_level *level = &space->level;
    arrays out = {.space = space,
                  .nodes = TAKE(&space->kept, space->cell_count, nrm_level_node),
                  .leaves = TAKE(&space->kept, space->cell_count, nrm_level_leaf)};
    export_cell(&out, &space->cells[0]);
    export_portals(&out);
    nrm_set_xyz(level->low, 0, to_world(space, space->box.low));
    nrm_set_xyz(level->high, 0, to_world(space, space->box.high));
    level->nodes = out.nodes;
    level->leaves = out.leaves;
    level->sides = out.sides;
    level->points = (const double *)out.points;
    level->leak = (const double *)space->leak.points;
    level->leak_count = space->leak.count;
}
