/* Finds where leaves meet, and what of that the walls leave open. */
#include "cells.h"

enum {
    MOST_MENDED = 512,  /* more pieces of one border than this stay as they are */
    MOST_NESTING = 256, /* of subtractions, beyond which what is left stays open */
};

/* The area of the walls between two leaves: those that face the one in front, and the other. */
typedef struct walled {
    uint32_t ends[2];
    double areas[2];
} walled;

/* A polygon between two subtrees, and what one thread makes of it. */
typedef struct frontier {
    opening whole;
    opening *openings;
    walled *walls;
    size_t opening_count, wall_count;
} frontier;

typedef struct pieces {
    polygon *shapes;
    size_t count;
} pieces;

static polygon overlap(pool *memory, polygon shape, const cell *node, const cover *shut,
                       double margin) {
    for (size_t i = 0; i < shut->shape.count && shape.count; i++) {
        shape = nrm_clip(memory, shape, lowered(rim_of(node, shut, i), margin), 0);
    }
    return shape;
}

/* Those whose boxes the shape's meets, other than one. */
static cover_list narrowed(builder *own, cover_list all, const cover *other_than, polygon shape) {
    const nrm_box box = nrm_polygon_box(shape);
    cover_list near = {TAKE(&own->scratch, all.count, const cover *), 0};
    spend(own, 8 + all.count / 4);
    for (size_t i = 0; i < all.count; i++) {
        near.items[near.count] = all.items[i];
        near.count += all.items[i] != other_than && boxes_meet(all.items[i]->box, box);
    }
    return near;
}

/* Adds to `open` what the covers leave of a shape. They are widened, which shuts the cracks at
 * T-junctions. The middle one goes first, so that its edges divide the others between the parts. */
/* NOLINTNEXTLINE(misc-no-recursion): MOST_NESTING bounds it */
static void subtract(builder *own, const cell *node, polygon shape, cover_list near, double margin,
                     size_t depth, pieces *open) {
    pool *scratch = &own->scratch;
    while (near.count && !overlap(scratch, shape, node, near.items[near.count / 2], margin).count) {
        spend(own, 8);
        near.items[near.count / 2] = near.items[near.count - 1];
        near.count--;
    }
    if (!near.count || depth == MOST_NESTING) {
        PUSH(scratch, open->shapes, open->count, shape);
        return;
    }
    const cover *shut = near.items[near.count / 2];
    for (size_t edge = 0; edge < shut->shape.count && shape.count; edge++) {
        const plane inward = lowered(rim_of(node, shut, edge), margin);
        const polygon beyond = nrm_clip(scratch, shape, flipped(inward), ROUNDING);
        if (beyond.count) {
            const pool mark = *scratch;
            const size_t before = open->count;
            subtract(own, node, beyond, narrowed(own, near, shut, beyond), margin, depth + 1, open);
            if (open->count == before) {
                rewind_pool(scratch, mark);
            }
        }
        shape = nrm_clip(scratch, shape, inward, ROUNDING);
    }
}

/* Joins any two pieces that make a convex one. */
static pieces mend(builder *own, pieces open, nrm_vector normal) {
    for (size_t i = 1; i < open.count && open.count <= MOST_MENDED; i++) {
        spend(own, 64 * i);
        for (size_t j = 0; j < i; j++) {
            const pool mark = own->scratch;
            const polygon a = open.shapes[i];
            const polygon b = open.shapes[j];
            const polygon both = nrm_join_polygons(&own->scratch, a, b, normal);
            const double gain = nrm_polygon_area(both, normal) - nrm_polygon_area(a, normal) -
                                nrm_polygon_area(b, normal);
            if (gain <= ROUNDING) {
                open.shapes[j] = both;
                open.shapes[i] = open.shapes[--open.count];
                i = j ? j - 1 : 0;
                break;
            }
            rewind_pool(&own->scratch, mark);
        }
    }
    return open;
}

static void keep_opening(builder *own, frontier *found, opening gap) {
    gap.shape = nrm_copy_polygon(&own->kept, gap.shape);
    PUSH(&own->kept, found->openings, found->opening_count, gap);
}

static void settle_border(builder *own, frontier *found, opening border) {
    pool *scratch = &own->scratch;
    const cell *node = &own->space->cells[border.node];
    const cell *ends[2] = {&own->space->cells[border.ends[0]], &own->space->cells[border.ends[1]]};
    if (ends[0]->is_air != ends[1]->is_air) {
        return;
    }
    /* What looks like rounding may be a real gap, and sight passes through either. */
    const double margin = ends[0]->is_room && ends[1]->is_room ? THINNEST : own->space->thickness;
    const nrm_vector normal = node->ground.normal;
    const cover_list near = nrm_covers_near(scratch, node, nrm_polygon_box(border.shape));
    walled between = {{border.ends[0], border.ends[1]}, {0, 0}};
    spend(own, 8 * near.count);
    for (size_t i = 0; i < near.count; i++) {
        between.areas[!near.items[i]->faces_front] +=
            nrm_polygon_area(overlap(scratch, border.shape, node, near.items[i], 0), normal);
    }
    if (near.count) {
        PUSH(&own->kept, found->walls, found->wall_count, between);
    }
    pieces open = {0};
    subtract(own, node, border.shape, near, margin, 0, &open);
    open = mend(own, open, normal);
    for (size_t i = 0; i < open.count; i++) {
        border.shape = open.shapes[i];
        if (nrm_polygon_area(border.shape, normal) > margin * nrm_perimeter(border.shape)) {
            keep_opening(own, found, border);
        }
    }
}

typedef struct survey {
    frontier *frontiers;
    size_t count;
    size_t settled; /* so many of the first are known to be open */
} survey;

/* Cuts a border between two subtrees until both of its ends are leaves. */
/* NOLINTNEXTLINE(misc-no-recursion): the tree's depth bounds it */
static void push_border(builder *own, frontier *found, opening border, bool is_open) {
    const cell *cells = own->space->cells;
    const size_t end = is_leaf(&cells[border.ends[0]]);
    const cell *node = &cells[border.ends[end]];
    if (is_leaf(node)) {
        (is_open ? keep_opening : settle_border)(own, found, border);
        return;
    }
    for (size_t behind = 0; behind < 2; behind++) {
        const pool mark = own->scratch;
        opening part = border;
        part.ends[end] = node->children[behind];
        part.shape = nrm_clip(&own->scratch, border.shape,
                              behind ? flipped(node->ground) : node->ground, ROUNDING);
        spend(own, 4);
        if (part.shape.count) {
            push_border(own, found, part, is_open);
        }
        rewind_pool(&own->scratch, mark);
    }
}

static void push_frontier(builder *own, void *context, size_t item) {
    const survey *work = context;
    push_border(own, &work->frontiers[item], work->frontiers[item].whole, item < work->settled);
}

void nrm_find_openings(nrm_space *space, size_t old_cells) {
    const pool mark = space->scratch;
    survey work = {TAKE(&space->scratch, space->opening_count + space->cell_count, frontier),
                   .settled = space->opening_count};
    for (; work.count < work.settled; work.count++) {
        work.frontiers[work.count] = (frontier){.whole = space->openings[work.count]};
    }
    for (uint32_t number = 0; number < space->cell_count; number++) {
        const cell *node = &space->cells[number];
        if (node->cut.count && node->children[0] >= old_cells) {
            work.frontiers[work.count++] =
                (frontier){.whole = {node->cut, number, {node->children[0], node->children[1]}}};
        }
    }
    nrm_share_out(space, work.count, push_frontier, &work);
    space->opening_count = 0;
    for (const frontier *found = work.frontiers; found < work.frontiers + work.count; found++) {
        for (size_t i = 0; i < found->opening_count; i++) {
            PUSH(&space->kept, space->openings, space->opening_count, found->openings[i]);
        }
        for (size_t i = 0; i < 2 * found->wall_count; i++) {
            const walled *between = &found->walls[i / 2];
            space->cells[between->ends[i % 2]].front_area += between->areas[i % 2];
            space->cells[between->ends[i % 2]].back_area += between->areas[!(i % 2)];
        }
    }
    rewind_pool(&space->scratch, mark);
}
