/* Tells air from solid, by the side of the walls that each connected region sees, and finds leaks.
 */
#include "cells.h"
#include "src/support/sets.h"

#include <stdlib.h>

uint32_t *nrm_flood(nrm_space *space, const uint32_t *regions) {
    uint32_t *firsts = TAKE(&space->scratch, space->cell_count, uint32_t);
    nrm_count_up(firsts, space->cell_count);
    for (size_t i = 0; i < space->opening_count; i++) {
        const uint32_t *ends = space->openings[i].ends;
        if (!regions || regions[ends[0]] == regions[ends[1]]) {
            nrm_unite(firsts, ends[0], ends[1]);
        }
    }
    nrm_flatten(firsts, space->cell_count);
    return firsts;
}

static const side *bounding_side(const cell *leaf) {
    for (size_t i = 0; i < leaf->hull.count; i++) {
        if (leaf->hull.sides[i].bounding) {
            return &leaf->hull.sides[i];
        }
    }
    return NULL;
}

static nrm_vector centre_of(const cell *leaf) {
    nrm_vector sum = {0, 0, 0};
    for (size_t i = 0; i < leaf->hull.count; i++) {
        sum = nrm_add(sum, nrm_polygon_centre(leaf->hull.sides[i].shape));
    }
    return nrm_divide(sum, (double)leaf->hull.count);
}

static bool holds(const cell *node, const cover *shut, nrm_vector point) {
    for (size_t i = 0; i < shut->shape.count; i++) {
        if (height_over(rim_of(node, shut, i), point) < 0) {
            return false;
        }
    }
    return true;
}

typedef enum sight { SEES_NOTHING, SEES_BACK, SEES_FRONT } sight;

/* NOLINTNEXTLINE(misc-no-recursion): the tree's depth bounds it */
static sight look(nrm_space *space, uint32_t root, nrm_vector from, nrm_vector to) {
    const cell *node = &space->cells[root];
    if (is_leaf(node)) {
        return SEES_NOTHING;
    }
    const double start = height_over(node->ground, from);
    const double end = height_over(node->ground, to);
    const bool behind = start < 0;
    if (behind == (end < 0)) {
        return look(space, node->children[behind], from, to);
    }
    const nrm_vector crossing = nrm_add_scaled(from, nrm_sub(to, from), start / (start - end));
    sight seen = look(space, node->children[behind], from, crossing);
    if (seen != SEES_NOTHING) {
        return seen;
    }
    const pool mark = space->scratch;
    const cover_list near = nrm_covers_near(&space->scratch, node, (nrm_box){crossing, crossing});
    for (size_t i = 0; seen != SEES_FRONT && i < near.count; i++) {
        if (holds(node, near.items[i], crossing)) {
            seen = near.items[i]->faces_front != behind ? SEES_FRONT : SEES_BACK;
        }
    }
    rewind_pool(&space->scratch, mark);
    return seen != SEES_NOTHING ? seen : look(space, node->children[!behind], crossing, to);
}

/* Whether the front of a wall is seen in that share of the directions along a spiral. */
static bool is_enclosed(nrm_space *space, const cell *leaf, double share) {
    enum { DIRECTIONS = 32 };
    const nrm_vector from = centre_of(leaf);
    double spare = (1 - share) * DIRECTIONS;
    for (int i = 0; i < DIRECTIONS && spare >= 0; i++) {
        const double y = (2 * i + 1.0) / DIRECTIONS - 1;
        const double radius = sqrt(1 - y * y);
        const nrm_vector direction = {radius * cos(2.4 * i), y, radius * sin(2.4 * i)};
        spare -= look(space, 0, from, nrm_add_scaled(from, direction, 4)) != SEES_FRONT;
    }
    return spare >= 0;
}

/* The largest leaf that is indoors and yet joined to the outside, or NONE. Nooks in the outer face
 * of a building are too small beside the rest to count. A room may be as small beside the solid,
 * as on a wide slab of ground, but is then told by having walls on nearly all sides. */
static uint32_t find_draughty_room(nrm_space *space, const bool *outdoors, double solid,
                                   double air) {
    uint32_t room = NONE;
    double largest = nrm_larger(1e-7, 1e-3 * air);
    for (uint32_t i = 0; i < space->cell_count; i++) {
        const cell *leaf = &space->cells[i];
        const double needed = leaf->volume > 1e-3 * (solid + air) ? 0.75 : 0.95;
        if (outdoors[i] && leaf->volume > largest && leaf->front_area >= leaf->back_area / 2 &&
            is_enclosed(space, leaf, needed)) {
            room = i;
            largest = leaf->volume;
        }
    }
    return room;
}

/* For each cell, the opening that is its first step on a shortest way out, or NONE. */
static uint32_t *find_ways_out(nrm_space *space) {
    pool *scratch = &space->scratch;
    uint32_t *ways = TAKE(scratch, space->cell_count, uint32_t);
    uint32_t *latest = TAKE(scratch, space->cell_count, uint32_t);
    uint32_t *earlier = TAKE(scratch, 2 * space->opening_count, uint32_t);
    uint32_t *queue = TAKE(scratch, space->cell_count, uint32_t);
    size_t queued = 0;
    for (uint32_t i = 0; i < space->cell_count; i++) {
        ways[i] = latest[i] = NONE;
        if (bounding_side(&space->cells[i])) {
            queue[queued++] = i;
        }
    }
    for (uint32_t end = 0; end < 2 * space->opening_count; end++) {
        uint32_t *list = &latest[space->openings[end / 2].ends[end % 2]];
        earlier[end] = *list;
        *list = end;
    }
    for (size_t i = 0; i < queued; i++) {
        for (uint32_t end = latest[queue[i]]; end != NONE; end = earlier[end]) {
            const uint32_t next = space->openings[end / 2].ends[!(end % 2)];
            if (ways[next] == NONE && !bounding_side(&space->cells[next])) {
                ways[next] = end / 2;
                queue[queued++] = next;
            }
        }
    }
    return ways;
}

static void trace_leak(nrm_space *space, uint32_t room) {
    const uint32_t *ways = find_ways_out(space);
    nrm_vector *path = NULL;
    size_t count = 0;
    for (uint32_t at = room;;) {
        PUSH(&space->lasting, path, count, to_world(space, centre_of(&space->cells[at])));
        const opening *door = ways[at] != NONE ? &space->openings[ways[at]] : NULL;
        const polygon next = door ? door->shape : bounding_side(&space->cells[at])->shape;
        PUSH(&space->lasting, path, count, to_world(space, nrm_polygon_centre(next)));
        if (!door) {
            break;
        }
        at = door->ends[door->ends[0] == at];
    }
    space->leak = (polygon){path, count};
}

typedef struct region {
    double front_area, back_area;
    bool outdoors;
} region;

static region region_of(const cell *leaf) {
    return (region){leaf->front_area, leaf->back_area, bounding_side(leaf) != NULL};
}

static region joined(region a, region b) {
    return (region){a.front_area + b.front_area, a.back_area + b.back_area,
                    a.outdoors || b.outdoors};
}

/* Two-sided walls show a room as much back as front. */
static bool is_indoors(region own) {
    return !own.outdoors && own.front_area > own.back_area / 2;
}

typedef struct passage {
    double area;
    const opening *gap;
} passage;

static int compare_passages(const void *first, const void *second) {
    const passage *a = first;
    const passage *b = second;
    return a->area != b->area ? (a->area < b->area) - (a->area > b->area)
                              : (a->gap > b->gap) - (a->gap < b->gap);
}

/* Whether an opening of that area is only a hole, between a room and what is none. */
static bool is_hole(double area, region room, region beyond) {
    return is_indoors(room) && room.front_area > 4 * area &&
           (beyond.outdoors || beyond.back_area > 2 * beyond.front_area);
}

/* Tells the rooms from the void that holes join them to: leaves merge through the widest openings
 * first, but not through holes. A mistake here only loosens the visibility. */
static void find_rooms(nrm_space *space) {
    passage *passages = TAKE(&space->scratch, space->opening_count, passage);
    for (size_t i = 0; i < space->opening_count; i++) {
        const opening *gap = &space->openings[i];
        passages[i] =
            (passage){nrm_polygon_area(gap->shape, space->cells[gap->node].ground.normal), gap};
    }
    qsort(passages, space->opening_count, sizeof *passages, compare_passages);
    uint32_t *sets = TAKE(&space->scratch, space->cell_count, uint32_t);
    region *regions = TAKE(&space->scratch, space->cell_count, region);
    nrm_count_up(sets, space->cell_count);
    for (size_t i = 0; i < space->cell_count; i++) {
        regions[i] = region_of(&space->cells[i]);
    }
    for (const passage *way = passages; way < passages + space->opening_count; way++) {
        const uint32_t a = nrm_root(sets, way->gap->ends[0]);
        const uint32_t b = nrm_root(sets, way->gap->ends[1]);
        if (a != b && !is_hole(way->area, regions[a], regions[b]) &&
            !is_hole(way->area, regions[b], regions[a])) {
            nrm_unite(sets, a, b);
            regions[sets[a]] = joined(regions[a], regions[b]);
        }
    }
    for (uint32_t i = 0; i < space->cell_count; i++) {
        cell *leaf = &space->cells[i];
        leaf->is_room |= leaf->is_air && is_indoors(regions[nrm_root(sets, i)]);
    }
}

void nrm_find_air(nrm_space *space) {
    const uint32_t *firsts = nrm_flood(space, NULL);
    region *regions = TAKE_ZEROED(&space->scratch, space->cell_count, region);
    for (size_t i = 0; i < space->cell_count; i++) {
        regions[firsts[i]] = joined(regions[firsts[i]], region_of(&space->cells[i]));
    }
    bool *outdoors = TAKE(&space->scratch, space->cell_count, bool);
    double volumes[2] = {0, 0}; /* enclosed: solid, and air */
    for (size_t i = 0; i < space->cell_count; i++) {
        cell *leaf = &space->cells[i];
        const region *own = &regions[firsts[i]];
        outdoors[i] = own->outdoors;
        leaf->is_air = leaf->is_room = leaf->volume > 0 && is_indoors(*own);
        volumes[leaf->is_air] += own->outdoors ? 0 : leaf->volume;
    }
    const uint32_t room = find_draughty_room(space, outdoors, volumes[0], volumes[1]);
    space->summary.inside_out = room == NONE && volumes[1] < 1e-3 * volumes[0];
    space->has_void = room != NONE;
    if (!space->has_void) {
        return;
    }
    /* Sight may leave by one hole and return by another. */
    for (size_t i = 0; i < space->cell_count; i++) {
        space->cells[i].is_air |= outdoors[i];
    }
    find_rooms(space);
    /* Only a tree of all the walls can tell a leak: leaving some out makes holes of its own. */
    if (!space->summary.simplified) {
        trace_leak(space, room);
    }
}

double nrm_usual_volume(const nrm_space *space) {
    enum { FINEST = 8192 }; /* more leaves than this do not make it smaller */
    double volume = 0;
    double count = 1;
    for (size_t i = 0; i < space->cell_count; i++) {
        volume += space->cells[i].is_room ? space->cells[i].volume : 0;
        count += space->cells[i].is_room;
    }
    return volume / fmin(count, FINEST);
}
