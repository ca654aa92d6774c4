/* Divides a box by the planes of walls until none is left, and keeps each leaf's hull. */
#include "cells.h"

#include <stdlib.h>

enum {
    MOST_CELLS = 1 << 18,
    MOST_DEPTH = 200,
    MOST_WORK = 1 << 30,
    CANDIDATES = 24,
    CROWD = 48, /* so many walls may be halved by a plane that is none of theirs */
};

void nrm_spend(nrm_space *space, size_t work) {
    space->work += work;
    if (space->work > MOST_WORK) {
        longjmp(space->escape, ESCAPE_INTRICATE);
    }
}

static bool lies_in(interval heights) {
    return heights.low >= -THICKNESS && heights.high <= THICKNESS;
}

typedef struct crowd {
    const wall *walls;
    size_t count;
} crowd;

/* Large walls make the best dividers: they cut the air where sight is cut too. `placed` marks the
 * walls that lie in the plane. */
static double cost_of(plane ground, crowd all, bool *placed) {
    double counts[2] = {0, 0};
    double splits = 0;
    double area = 0;
    double total_area = 0;
    for (size_t i = 0; i < all.count; i++) {
        const wall *piece = &all.walls[i];
        const interval heights = heights_over(ground, piece->shape);
        const bool front = heights.high > THICKNESS;
        const bool back = heights.low < -THICKNESS;
        counts[0] += front;
        counts[1] += back;
        splits += front && back;
        total_area += piece->area;
        if (lies_in(heights)) {
            area += piece->area;
            placed[i] = true;
        }
    }
    if (area == 0 && nrm_larger(counts[0], counts[1]) > 0.75 * (double)all.count) {
        return INFINITY;
    }
    const bool slanted = nrm_largest_component(ground.normal) < 1 - THICKNESS;
    return (4 * splits + 0.5 * fabs(counts[0] - counts[1])) / (double)all.count -
           0.5 * area / total_area + slanted;
}

static int compare_doubles(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Through the median of some walls' first corners. */
static plane halving_plane(crowd all, size_t axis) {
    enum { SAMPLES = 31 };
    const nrm_vector normal = {axis == 0, axis == 1, axis == 2};
    double places[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        places[i] = nrm_dot(normal, all.walls[i * all.count / SAMPLES].shape.points[0]);
    }
    qsort(places, SAMPLES, sizeof *places, compare_doubles);
    return (plane){normal, -places[SAMPLES / 2]};
}

static plane choose_plane(nrm_space *space, crowd all) {
    const pool mark = space->scratch;
    bool *placed = TAKE_ZEROED(&space->scratch, all.count, bool);
    plane best = all.walls[0].ground;
    double least = INFINITY;
    size_t next = 0;
    for (size_t tried = 0; tried < CANDIDATES + 3; tried++) {
        while (next < all.count && placed[next]) {
            next++;
        }
        plane candidate;
        /* A sliver's plane is uncertain, so it waits for the walls beside it. */
        if (tried < CANDIDATES && next < all.count &&
            all.walls[next].area >= 1e-3 * all.walls[0].area) {
            candidate = all.walls[next++].ground;
        } else if (tried >= CANDIDATES && all.count >= CROWD) {
            candidate = halving_plane(all, tried - CANDIDATES);
        } else {
            continue;
        }
        nrm_spend(space, all.count);
        const double cost = cost_of(candidate, all, placed);
        if (cost < least) {
            least = cost;
            best = candidate;
        }
    }
    rewind_pool(&space->scratch, mark);
    return best;
}

static crowd walls_in_front(pool *memory, crowd all, plane ground) {
    wall *walls = TAKE(memory, all.count, wall);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        walls[count] = all.walls[i];
        walls[count].shape = nrm_clip(memory, all.walls[i].shape, ground, THICKNESS);
        count += walls[count].shape.count > 0;
    }
    return (crowd){walls, count};
}

static polygon cut_through(pool *memory, hull outer, plane ground) {
    polygon cut = outer.count ? nrm_span_plane(memory, ground) : (polygon){0};
    for (size_t i = 0; i < outer.count; i++) {
        cut = nrm_clip(memory, cut, flipped(outer.sides[i].ground), ROUNDING);
    }
    return cut;
}

/* `cap` closes it, and faces behind the plane. */
static hull hull_in_front(pool *memory, hull outer, plane ground, side cap) {
    hull inner = {TAKE(memory, outer.count + 1, side), 0};
    for (size_t i = 0; i < outer.count; i++) {
        side *kept = &inner.sides[inner.count];
        *kept = outer.sides[i];
        kept->shape = nrm_clip(memory, kept->shape, ground, ROUNDING);
        inner.count += kept->shape.count > 0;
    }
    if (inner.count && cap.shape.count) {
        inner.sides[inner.count++] = cap;
    }
    return inner;
}

static void keep_leaf(nrm_space *space, cell *leaf, hull bounds) {
    *leaf = (cell){.hull = {TAKE(&space->kept, bounds.count, side), bounds.count}};
    for (size_t i = 0; i < bounds.count; i++) {
        side *kept = &leaf->hull.sides[i];
        *kept = bounds.sides[i];
        kept->shape = nrm_copy_polygon(&space->kept, kept->shape);
        leaf->volume -= nrm_polygon_area(kept->shape, kept->ground.normal) *
                        height_over(kept->ground, bounds.sides[0].shape.points[0]) / 3;
    }
}

/* Halves a hull that is longer than `longest` along some axis. */
static bool choose_halving(hull bounds, double longest, plane *ground) {
    nrm_box box = nrm_empty_box();
    for (size_t i = 0; i < bounds.count; i++) {
        const nrm_box part = nrm_polygon_box(bounds.sides[i].shape);
        box = nrm_box_with(nrm_box_with(box, part.low), part.high);
    }
    const nrm_vector size = nrm_sub(box.high, box.low);
    const double length = nrm_largest_component(size);
    const nrm_vector axis = {size.x == length, size.x < length && size.z < length,
                             size.x < length && size.z == length};
    *ground = plane_through(axis, nrm_box_centre(box));
    return length > longest;
}

static uint32_t add_cell(nrm_space *space) {
    if (space->cell_count == MOST_CELLS) {
        longjmp(space->escape, ESCAPE_INTRICATE);
    }
    return (uint32_t)PUSH(&space->kept, space->cells, space->cell_count, (cell){0});
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
static void divide(nrm_space *space, uint32_t number, hull bounds, crowd all, double longest,
                   size_t depth) {
    if (depth == MOST_DEPTH) {
        longjmp(space->escape, ESCAPE_INTRICATE);
    }
    plane ground;
    if (bounds.count && all.count) {
        ground = choose_plane(space, all);
    } else if (!bounds.count || !choose_halving(bounds, longest, &ground)) {
        keep_leaf(space, &space->cells[number], bounds);
        return;
    }
    pool *scratch = &space->scratch;
    const polygon cut = nrm_copy_polygon(&space->kept, cut_through(scratch, bounds, ground));
    space->cells[number] = (cell){.ground = ground, .cut = cut};
    for (size_t behind = 0; behind < 2; behind++) {
        const pool mark = *scratch;
        const plane facing = behind ? flipped(ground) : ground;
        const side cap = {behind ? cut : nrm_reverse_polygon(scratch, cut), flipped(facing), false};
        const uint32_t child = add_cell(space);
        space->cells[number].children[behind] = child;
        divide(space, child, hull_in_front(scratch, bounds, facing, cap),
               walls_in_front(scratch, all, facing), longest, depth + 1);
        rewind_pool(scratch, mark);
    }
}

static hull box_hull(pool *memory, nrm_box box) {
    hull bounds = {TAKE(memory, 6, side), 6};
    for (size_t i = 0; i < 6; i++) {
        const nrm_vector axis = {i / 2 == 0, i / 2 == 1, i / 2 == 2};
        const plane ground =
            i % 2 ? plane_through(axis, box.high) : flipped(plane_through(axis, box.low));
        bounds.sides[i] = (side){nrm_span_plane(memory, ground), ground, true};
    }
    for (size_t i = 0; i < 36; i++) {
        polygon *shape = &bounds.sides[i / 6].shape;
        if (i / 6 != i % 6) {
            *shape = nrm_clip(memory, *shape, flipped(bounds.sides[i % 6].ground), ROUNDING);
        }
    }
    return bounds;
}

void nrm_build_tree(nrm_space *space, const wall *walls, size_t count) {
    divide(space, add_cell(space), box_hull(&space->scratch, space->box), (crowd){walls, count},
           INFINITY, 0);
}

void nrm_halve_long_leaves(nrm_space *space) {
    const size_t count = space->cell_count;
    const double longest = 2 * cbrt(nrm_usual_volume(space));
    for (uint32_t i = 0; i < count; i++) {
        const cell *leaf = &space->cells[i];
        if (leaf->is_room) {
            divide(space, i, leaf->hull, (crowd){0}, longest, 0);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
void nrm_visit_cells(nrm_space *space, uint32_t root, polygon shape, cell_visitor *visit,
                     void *context) {
    visit(context, root, shape);
    const cell *node = &space->cells[root];
    for (size_t behind = 0; behind < 2 && !is_leaf(node); behind++) {
        const pool mark = space->scratch;
        const plane facing = behind ? flipped(node->ground) : node->ground;
        const polygon part = nrm_clip(&space->scratch, shape, lowered(facing, THICKNESS), 0);
        if (part.count) {
            nrm_visit_cells(space, node->children[behind], part, visit, context);
        }
        rewind_pool(&space->scratch, mark);
    }
}
