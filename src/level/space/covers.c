/* Finds what the walls shut of each node's plane. A floor's plane may hold the walls of a whole
 * level, so a node's covers are sorted along a space-filling curve, with a tree of boxes on top. */
#include "cells.h"

#include <stdlib.h>

enum { BATCH = 1024 /* walls for one task */, RUN = 8 /* covers that need no further boxes */ };

typedef struct batch {
    const wall *walls;
    size_t wall_count;
    cover *covers;
    size_t count;
} batch;

typedef struct covering {
    builder *own;
    batch *found;
    const wall *whole;
} covering;

/* Any wall counts where it comes near the plane, and not only those that lie in it: two planes that
 * nearly coincide cross far from the edge that their walls share. */
static void add_cover(void *context, uint32_t number, polygon part) {
    const covering *work = context;
    builder *own = work->own;
    const plane ground = own->space->cells[number].ground;
    const double near = 2 * own->space->thickness;
    const double facing = nrm_dot(ground.normal, work->whole->ground.normal);
    spend(own, 8);
    if (fabs(facing) < 0.5) {
        return;
    }
    part = nrm_clip(&own->scratch, part, lowered(ground, near), 0);
    part = nrm_clip(&own->scratch, part, lowered(flipped(ground), near), 0);
    if (part.count) {
        const bool whole = part.points == work->whole->shape.points;
        PUSH(&own->kept, work->found->covers, work->found->count,
             (cover){whole ? part : nrm_copy_polygon(&own->kept, part),
                     padded(nrm_polygon_box(part), 2 * near), number, facing > 0});
    }
}

static void cover_batch(builder *own, void *batches, size_t item) {
    batch *found = (batch *)batches + item;
    for (const wall *whole = found->walls; whole < found->walls + found->wall_count; whole++) {
        nrm_visit_cells(own->space, &own->scratch, 0, whole->shape, add_cover,
                        &(covering){own, found, whole});
    }
}

/* Morton's curve, through the scaled space. */
static uint64_t place_on_curve(nrm_vector point) {
    const double along[3] = {point.x, point.y, point.z};
    uint64_t place = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const uint64_t steps = (uint64_t)((along[axis] + 2) * 0x1p14);
        for (size_t bit = 0; bit < 16; bit++) {
            place |= (steps >> bit & 1) << (3 * bit + axis);
        }
    }
    return place;
}

typedef struct placed {
    uint64_t place;
    size_t number;
    const cover *shut;
} placed;

static int compare_placed(const void *first, const void *second) {
    const placed *a = first;
    const placed *b = second;
    return a->place != b->place ? (a->place > b->place) - (a->place < b->place)
                                : (a->number > b->number) - (a->number < b->number);
}

static cover_list half_of(cover_list all, size_t half) {
    const size_t middle = all.count / 2;
    return half ? (cover_list){all.items + middle, all.count - middle}
                : (cover_list){all.items, middle};
}

/* Box i holds boxes 2 i and 2 i + 1, which each have half of its covers. */
/* NOLINTNEXTLINE(misc-no-recursion): each call halves the covers */
static nrm_box enclose(nrm_box *boxes, size_t i, cover_list all) {
    nrm_box box = nrm_empty_box();
    if (all.count > RUN) {
        box = box_round(enclose(boxes, 2 * i, half_of(all, 0)),
                        enclose(boxes, 2 * i + 1, half_of(all, 1)));
    }
    for (size_t k = 0; all.count <= RUN && k < all.count; k++) {
        box = box_round(box, all.items[k]->box);
    }
    return boxes[i] = box;
}

static void index_covers(builder *own, void *context, size_t number) {
    (void)context;
    cell *node = &own->space->cells[number];
    const cover_list all = node->covers;
    if (all.count <= RUN) {
        return;
    }
    placed *order = TAKE(&own->scratch, all.count, placed);
    for (size_t i = 0; i < all.count; i++) {
        order[i] = (placed){place_on_curve(nrm_box_centre(all.items[i]->box)), i, all.items[i]};
    }
    qsort(order, all.count, sizeof *order, compare_placed);
    for (size_t i = 0; i < all.count; i++) {
        all.items[i] = order[i].shut;
    }
    node->boxes = TAKE(&own->kept, 4 * all.count / RUN + 1, nrm_box);
    (void)enclose(node->boxes, 1, all);
}

static void list_cover(pool *memory, cover_list *list, const cover *shut) {
    list->items = nrm_pool_grow(memory, list->items, list->count, sizeof(const cover *));
    list->items[list->count++] = shut;
}

void nrm_find_covers(nrm_space *space, const wall *walls, size_t count) {
    const size_t batch_count = (count + BATCH - 1) / BATCH;
    batch *batches = TAKE(&space->scratch, batch_count, batch);
    for (size_t i = 0; i < batch_count; i++) {
        batches[i] = (batch){.walls = walls + i * BATCH,
                             .wall_count = i + 1 < batch_count ? BATCH : count - i * BATCH};
    }
    nrm_share_out(space, batch_count, cover_batch, batches);
    for (const batch *found = batches; found < batches + batch_count; found++) {
        for (size_t i = 0; i < found->count; i++) {
            cover_list *list = &space->cells[found->covers[i].node].covers;
            list_cover(&space->scratch, list, &found->covers[i]);
        }
    }
    nrm_share_out(space, space->cell_count, index_covers, NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the covers */
static void collect(pool *memory, const nrm_box *boxes, size_t i, cover_list all, nrm_box box,
                    cover_list *near) {
    for (size_t half = 0; all.count > RUN && half < 2; half++) {
        if (boxes_meet(boxes[2 * i + half], box)) {
            collect(memory, boxes, 2 * i + half, half_of(all, half), box, near);
        }
    }
    for (size_t k = 0; all.count <= RUN && k < all.count; k++) {
        if (boxes_meet(all.items[k]->box, box)) {
            list_cover(memory, near, all.items[k]);
        }
    }
}

cover_list nrm_covers_near(pool *memory, const cell *node, nrm_box box) {
    cover_list near = {0};
    collect(memory, node->boxes, 1, node->covers, box, &near);
    return near;
}
