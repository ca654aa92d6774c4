/* Divides a box by the planes of walls until none is left, and keeps each leaf's hull. */
#include "cells.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEPTH = 200,
    CELL_WORK = 4096, /* what a cell counts as, which bounds the memory too */
    CANDIDATES = 24,
    CROWD = 48,    /* so many walls may be halved by a plane that is none of theirs */
    JURY = 1024,   /* of twice as many walls or more, only a sample judges the planes */
    SUBTREES = 16, /* for the threads to share, at least */
};

typedef struct crowd {
    const wall *walls;
    size_t count;
} crowd;

/* Large walls make the best dividers: they cut the air where sight is cut too. `placed` marks the
 * walls that lie in the plane. */
static double cost_of(plane ground, crowd all, double thickness, bool *placed) {
    double counts[2] = {0, 0};
    double splits = 0;
    double area = 0;
    double total_area = 0;
    for (size_t i = 0; i < all.count; i++) {
        const wall *piece = &all.walls[i];
        const interval heights = heights_over(ground, piece->shape);
        const bool front = heights.high > thickness;
        const bool back = heights.low < -thickness;
        counts[0] += front;
        counts[1] += back;
        /* A wall of many small faces is split between them too, where they only touch the plane. */
        const bool touches =
            front != back && heights.low <= thickness && heights.high >= -thickness;
        splits += (front && back) + 0.05 * touches;
        total_area += piece->area;
        if (!front && !back) {
            area += piece->area;
            placed[i] = true;
        }
    }
    if (area == 0 && nrm_larger(counts[0], counts[1]) > 0.75 * (double)all.count) {
        return INFINITY;
    }
    return (4 * splits + 0.5 * fabs(counts[0] - counts[1])) / (double)all.count -
           0.5 * area / total_area + is_slanted(ground);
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

/* Fits a plane, by least squares, to the corners of the walls that lie in this one, and returns how
 * many walls those are. */
static size_t fit_plane(plane ground, crowd all, double thickness, plane *fitted) {
    nrm_vector axes[2];
    nrm_plane_axes(ground.normal, axes);
    nrm_vector origin = {0, 0, 0};
    nrm_vector moments[4] = {0}; /* sums of (u, v, 1) times u, v, 1 and the height */
    size_t count = 0;
    for (const wall *own = all.walls; own < all.walls + all.count; own++) {
        const interval heights = heights_over(ground, own->shape);
        if (heights.low < -thickness || heights.high > thickness) {
            continue;
        }
        origin = count++ ? origin : own->shape.points[0];
        for (size_t i = 0; i < own->shape.count; i++) {
            const nrm_vector step = nrm_sub(own->shape.points[i], origin);
            const nrm_vector place = {nrm_dot(step, axes[0]), nrm_dot(step, axes[1]), 1};
            const double factors[4] = {place.x, place.y, 1, nrm_dot(step, ground.normal)};
            for (size_t k = 0; k < 4; k++) {
                moments[k] = nrm_add_scaled(moments[k], place, factors[k]);
            }
        }
    }
    double solution[3]; /* by Cramer's rule */
    for (size_t k = 0; k < 3; k++) {
        const nrm_vector across = nrm_cross(moments[(k + 1) % 3], moments[(k + 2) % 3]);
        solution[k] = nrm_dot(across, moments[3]) / nrm_dot(across, moments[k]);
    }
    const nrm_vector slope = nrm_add_scaled(nrm_scale(axes[0], solution[0]), axes[1], solution[1]);
    *fitted = nrm_length(slope) < 0.1
                  ? plane_through(nrm_direction(nrm_sub(ground.normal, slope)),
                                  nrm_add_scaled(origin, ground.normal, solution[2]))
                  : ground;
    return count;
}

/* Rounding tilts the plane of one triangle so that it misses the rest of its wall. Each fit to
 * those that it does hold reaches further. */
static plane trued(builder *own, plane ground, crowd all) {
    enum { MOST_FITS = 8 };
    plane best = ground;
    for (size_t most = 0, fits = 0; fits < MOST_FITS; fits++) {
        const plane tried = ground;
        spend(own, all.count);
        const size_t held = fit_plane(tried, all, own->space->thickness, &ground);
        best = held >= most && held ? tried : best;
        if (held <= most) {
            break;
        }
        most = held;
    }
    return best;
}

static crowd sample_of(pool *memory, crowd all) {
    if (all.count / 2 < JURY) {
        return all;
    }
    wall *walls = TAKE(memory, JURY, wall);
    for (size_t i = 0; i < JURY; i++) {
        walls[i] = all.walls[i * all.count / JURY];
    }
    return (crowd){walls, JURY};
}

static plane choose_plane(builder *own, crowd all) {
    const pool mark = own->scratch;
    all = sample_of(&own->scratch, all);
    bool *placed = TAKE_ZEROED(&own->scratch, all.count, bool);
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
        spend(own, all.count);
        const double cost = cost_of(candidate, all, own->space->thickness, placed);
        if (cost < least) {
            least = cost;
            best = candidate;
        }
    }
    rewind_pool(&own->scratch, mark);
    return best;
}

static crowd walls_in_front(builder *own, crowd all, plane ground) {
    pool *memory = &own->scratch;
    spend(own, all.count);
    wall *walls = TAKE(memory, all.count, wall);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        walls[count] = all.walls[i];
        walls[count].shape = nrm_clip(memory, all.walls[i].shape, ground, own->space->thickness);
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

static hull copy_hull(pool *memory, hull bounds) {
    const hull copy = {TAKE(memory, bounds.count, side), bounds.count};
    for (size_t i = 0; i < bounds.count; i++) {
        copy.sides[i] = bounds.sides[i];
        copy.sides[i].shape = nrm_copy_polygon(memory, bounds.sides[i].shape);
    }
    return copy;
}

static crowd copy_crowd(pool *memory, crowd all) {
    wall *walls = TAKE(memory, all.count, wall);
    for (size_t i = 0; i < all.count; i++) {
        walls[i] = all.walls[i];
        walls[i].shape = nrm_copy_polygon(memory, walls[i].shape);
    }
    return (crowd){walls, all.count};
}

static double volume_of(hull bounds) {
    double volume = 0;
    for (const side *bound = bounds.sides; bound < bounds.sides + bounds.count; bound++) {
        volume -= nrm_polygon_area(bound->shape, bound->ground.normal) *
                  height_over(bound->ground, bounds.sides[0].shape.points[0]) / 3;
    }
    return volume;
}

/* Halves a hull that is longer than `longest` along some axis. */
static bool choose_halving(hull bounds, double longest, plane *ground) {
    nrm_box box = nrm_empty_box();
    for (size_t i = 0; i < bounds.count; i++) {
        box = box_round(box, nrm_polygon_box(bounds.sides[i].shape));
    }
    const nrm_vector size = nrm_sub(box.high, box.low);
    const double length = nrm_largest_component(size);
    const nrm_vector axis = {size.x == length, size.x < length && size.z < length,
                             size.x < length && size.z == length};
    *ground = plane_through(axis, nrm_box_centre(box));
    return length > longest;
}

/* A leaf that is to be divided. One thread does that, in cells that are numbered apart. */
typedef struct shoot {
    uint32_t leaf;
    hull bounds;
    crowd walls;
    size_t depth;
    cell *cells; /* the first takes the leaf's place */
    size_t cell_count;
} shoot;

typedef struct growth {
    shoot *shoots;
    size_t count;
    double longest;       /* of the leaves, once they have no walls */
    size_t few;           /* a cell with no more walls than this stays a leaf for now, */
    struct growth *later; /* and becomes a shoot of this */
} growth;

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
static uint32_t divide(builder *own, const growth *plan, shoot *stem, hull bounds, crowd all,
                       size_t depth) {
    if (depth == MOST_DEPTH) {
        longjmp(own->escape, ESCAPE_INTRICATE);
    }
    spend(own, CELL_WORK);
    const cell *origin = &own->space->cells[stem->leaf];
    const uint32_t number = (uint32_t)PUSH(&own->kept, stem->cells, stem->cell_count, (cell){0});
    plane ground;
    if (bounds.count && all.count > plan->few) {
        ground = choose_plane(own, all);
        ground = is_slanted(ground) ? trued(own, ground, all) : ground;
    } else if (!bounds.count || !choose_halving(bounds, plan->longest, &ground)) {
        bounds = copy_hull(&own->kept, bounds);
        stem->cells[number] = (cell){.hull = bounds,
                                     .volume = volume_of(bounds),
                                     .is_air = origin->is_air,
                                     .is_room = origin->is_room};
        if (bounds.count && all.count) {
            PUSH(&own->kept, plan->later->shoots, plan->later->count,
                 (shoot){number, bounds, copy_crowd(&own->kept, all), .depth = depth});
        }
        return number;
    }
    pool *scratch = &own->scratch;
    const polygon cut = nrm_copy_polygon(&own->kept, cut_through(scratch, bounds, ground));
    stem->cells[number] = (cell){.ground = ground, .cut = cut};
    for (size_t behind = 0; behind < 2; behind++) {
        const pool mark = *scratch;
        const plane facing = behind ? flipped(ground) : ground;
        const side cap = {behind ? cut : nrm_reverse_polygon(scratch, cut), flipped(facing), false};
        const uint32_t child = divide(own, plan, stem, hull_in_front(scratch, bounds, facing, cap),
                                      walls_in_front(own, all, facing), depth + 1);
        stem->cells[number].children[behind] = child;
        rewind_pool(scratch, mark);
    }
    return number;
}

static void grow_shoot(builder *own, void *context, size_t item) {
    const growth *plan = context;
    shoot *stem = &plan->shoots[item];
    (void)divide(own, plan, stem, stem->bounds, stem->walls, stem->depth);
}

static void grow(nrm_space *space, growth plan) {
    nrm_share_out(space, plan.count, grow_shoot, &plan);
    size_t total = space->cell_count;
    for (size_t i = 0; i < plan.count; i++) {
        total += plan.shoots[i].cell_count - 1;
    }
    space->cells =
        memcpy(TAKE(&space->kept, total, cell), space->cells, space->cell_count * sizeof(cell));
    for (size_t i = 0; i < plan.count; i++) {
        const shoot *stem = &plan.shoots[i];
        const uint32_t offset = (uint32_t)space->cell_count - 1;
        for (size_t k = 0; k < stem->cell_count; k++) {
            cell grafted = stem->cells[k];
            if (!is_leaf(&grafted)) {
                grafted.children[0] += offset;
                grafted.children[1] += offset;
            }
            space->cells[k ? space->cell_count++ : stem->leaf] = grafted;
        }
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
    space->cells = TAKE_ZEROED(&space->kept, 1, cell);
    space->cell_count = 1;
    shoot root = {.bounds = box_hull(&space->scratch, space->box), .walls = {walls, count}};
    growth crown = {.longest = INFINITY};
    grow(space, (growth){&root, 1, INFINITY, count / SUBTREES, &crown});
    grow(space, crown);
}

void nrm_halve_long_leaves(nrm_space *space) {
    growth plan = {.longest = 2 * cbrt(nrm_usual_volume(space))};
    for (uint32_t i = 0; i < space->cell_count; i++) {
        const cell *leaf = &space->cells[i];
        plane unused;
        if (leaf->is_room && choose_halving(leaf->hull, plan.longest, &unused)) {
            PUSH(&space->scratch, plan.shoots, plan.count, (shoot){i, .bounds = leaf->hull});
        }
    }
    grow(space, plan);
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it */
void nrm_visit_cells(const nrm_space *space, pool *scratch, uint32_t root, polygon shape,
                     cell_visitor *visit, void *context) {
    const cell *node = &space->cells[root];
    while (!is_leaf(node)) {
        const interval heights = heights_over(node->ground, shape);
        if (heights.low <= 2 * space->thickness && heights.high >= -2 * space->thickness) {
            break;
        }
        root = node->children[heights.low < 0];
        node = &space->cells[root];
    }
    const pool mark = *scratch;
    visit(context, root, shape);
    for (size_t behind = 0; behind < 2 && !is_leaf(node); behind++) {
        const plane facing = behind ? flipped(node->ground) : node->ground;
        const polygon part = nrm_clip(scratch, shape, lowered(facing, space->thickness), 0);
        if (part.count) {
            nrm_visit_cells(space, scratch, node->children[behind], part, visit, context);
        }
        rewind_pool(scratch, mark);
    }
}
