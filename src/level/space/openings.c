/* Finds where leaves meet, and what of that the walls leave open. */
#include "cells.h"

/* Beyond so many pieces, what is left of a border stays open. */
enum { MOST_PIECES = 512 };

typedef struct covering {
    nrm_space *space;
    const wall *whole;
} covering;

/* Any wall counts where it comes near the plane, and not only those that lie in it: two planes that
 * nearly coincide cross far from the edge that their walls share. */
static void add_cover(void *context, uint32_t number, polygon part) {
    const covering *work = context;
    nrm_space *space = work->space;
    cell *node = &space->cells[number];
    const double facing = nrm_dot(node->ground.normal, work->whole->ground.normal);
    nrm_spend(space, 4);
    if (fabs(facing) < 0.5) {
        return;
    }
    part = nrm_clip(&space->scratch, part, lowered(node->ground, 2 * THICKNESS), 0);
    part = nrm_clip(&space->scratch, part, lowered(flipped(node->ground), 2 * THICKNESS), 0);
    if (part.count) {
        part = (facing > 0 ? nrm_copy_polygon : nrm_reverse_polygon)(&space->kept, part);
        PUSH(&space->kept, node->covers, node->cover_count,
             (cover){part, nrm_polygon_box(part), facing > 0});
    }
}

static polygon overlap(pool *memory, polygon shape, polygon other, nrm_vector normal,
                       double margin) {
    for (size_t i = 0; i < other.count && shape.count; i++) {
        shape = nrm_clip(memory, shape, lowered(nrm_edge_plane(other, i, normal), margin), 0);
    }
    return shape;
}

typedef struct pieces {
    polygon *shapes;
    size_t count;
} pieces;

/* The cover is widened, which shuts the cracks at T-junctions. */
static pieces subtract(pool *memory, pieces open, polygon shut, nrm_vector normal) {
    pieces left = {0};
    for (size_t i = 0; i < open.count; i++) {
        polygon rest = open.shapes[i];
        if (!overlap(memory, rest, shut, normal, THICKNESS).count) {
            PUSH(memory, left.shapes, left.count, rest);
            continue;
        }
        for (size_t edge = 0; edge < shut.count && rest.count; edge++) {
            const plane inward = lowered(nrm_edge_plane(shut, edge, normal), THICKNESS);
            const polygon beyond = nrm_clip(memory, rest, flipped(inward), ROUNDING);
            if (beyond.count) {
                PUSH(memory, left.shapes, left.count, beyond);
            }
            rest = nrm_clip(memory, rest, inward, ROUNDING);
        }
    }
    return left;
}

/* Joins any two pieces that make a convex one. */
static pieces mend(nrm_space *space, pieces open, nrm_vector normal) {
    for (size_t i = 1; i < open.count; i++) {
        nrm_spend(space, 64 * i);
        for (size_t j = 0; j < i; j++) {
            const pool mark = space->scratch;
            const polygon a = open.shapes[i];
            const polygon b = open.shapes[j];
            const polygon both = nrm_join_polygons(&space->scratch, a, b, normal);
            const double gain = nrm_polygon_area(both, normal) - nrm_polygon_area(a, normal) -
                                nrm_polygon_area(b, normal);
            if (gain <= ROUNDING) {
                open.shapes[j] = both;
                open.shapes[i] = open.shapes[--open.count];
                i = j ? j - 1 : 0;
                break;
            }
            rewind_pool(&space->scratch, mark);
        }
    }
    return open;
}

static bool is_crack(polygon shape, nrm_vector normal) {
    return nrm_polygon_area(shape, normal) <= THICKNESS * nrm_perimeter(shape);
}

static void settle_border(nrm_space *space, opening border) {
    pool *scratch = &space->scratch;
    const cell *node = &space->cells[border.node];
    const nrm_vector normal = node->ground.normal;
    const nrm_box box = nrm_polygon_box(border.shape);
    pieces open = {&border.shape, 1};
    nrm_spend(space, node->cover_count / 4);
    for (size_t i = 0; i < node->cover_count; i++) {
        const cover *shut = &node->covers[i];
        if (!boxes_meet(box, shut->box)) {
            continue;
        }
        const double area =
            nrm_polygon_area(overlap(scratch, border.shape, shut->shape, normal, 0), normal);
        space->cells[border.ends[!shut->faces_front]].front_area += area;
        space->cells[border.ends[shut->faces_front]].back_area += area;
        if (open.count < MOST_PIECES) {
            nrm_spend(space, 8 * open.count);
            open = subtract(scratch, open, shut->shape, normal);
        }
    }
    open = mend(space, open, normal);
    for (size_t i = 0; i < open.count; i++) {
        if (!is_crack(open.shapes[i], normal)) {
            opening found = border;
            found.shape = nrm_copy_polygon(&space->kept, open.shapes[i]);
            PUSH(&space->kept, space->openings, space->opening_count, found);
        }
    }
}

/* Cuts a border between two subtrees until both of its ends are leaves. */
/* NOLINTNEXTLINE(misc-no-recursion): the tree's depth bounds it */
static void push_border(nrm_space *space, opening border) {
    const size_t end = is_leaf(&space->cells[border.ends[0]]);
    const cell *node = &space->cells[border.ends[end]];
    if (is_leaf(node)) {
        settle_border(space, border);
        return;
    }
    for (size_t behind = 0; behind < 2; behind++) {
        const pool mark = space->scratch;
        opening part = border;
        part.ends[end] = node->children[behind];
        part.shape = nrm_clip(&space->scratch, border.shape,
                              behind ? flipped(node->ground) : node->ground, ROUNDING);
        nrm_spend(space, 4);
        if (part.shape.count) {
            push_border(space, part);
        }
        rewind_pool(&space->scratch, mark);
    }
}

void nrm_find_openings(nrm_space *space, const wall *walls, size_t count) {
    space->opening_count = 0;
    for (size_t i = 0; i < space->cell_count; i++) {
        cell *node = &space->cells[i];
        node->cover_count = 0;
        node->front_area = node->back_area = 0;
    }
    for (size_t i = 0; i < count; i++) {
        const pool mark = space->scratch;
        nrm_visit_cells(space, 0, walls[i].shape, add_cover, &(covering){space, &walls[i]});
        rewind_pool(&space->scratch, mark);
    }
    for (uint32_t number = 0; number < space->cell_count; number++) {
        const cell *node = &space->cells[number];
        if (node->cut.count) {
            push_border(space,
                        (opening){node->cut, number, {node->children[0], node->children[1]}});
        }
    }
}
