/* Cuts a polygon into triangles that stay inside it, by clipping ears. Only a corner that is not
 * convex can spoil an ear, and a tree of boxes over runs of corners finds those that lie near.
 * Where that search grows long, as among many thin spikes, a rising line cuts the rest. */
#include "src/core/surface/polygon.h"

#include "kernels/plane.h"
#include "src/core/surface/rising.h"

/* At first a corner whose sine is less than this counts as straight, so that the rounding of a
 * point on an edge does not become a sliver. */
#define STRAIGHT 0x1p-10

/* The boxes that may be searched. Most must be earned, so that a hopeless search ends early. */
#define SEARCH_PER_EAR 128
#define SEARCH_PER_CORNER 16
#define SEARCH_ALLOWANCE 65536

typedef struct box {
    double left, right, low, high;
} box;

typedef struct corner {
    uint32_t before, after;
    uint32_t due; /* the turn in the queue at which it is next tried; later changes cancel others */
    bool clipped;
} corner;

typedef struct polygon {
    nrm_vector *points; /* in its plane */
    box *boxes;         /* node i has children 2i and 2i + 1, and corner c is node count + c */
    corner *corners;
    uint32_t *queue;
    size_t count, remaining, queued;
    uint32_t *triangles; /* where the next goes */
    uint32_t survivor;
    double tolerance;
    size_t searched;
} polygon;

size_t nrm_polygon_scratch(size_t count) {
    _Static_assert(2 * sizeof(box) <= NRM_RISING_SCRATCH, "the rising line takes the boxes' place");
    return count *
           (sizeof(nrm_vector) + NRM_RISING_SCRATCH + sizeof(corner) + 4 * sizeof(uint32_t));
}

static const box nothing = {INFINITY, -INFINITY, INFINITY, -INFINITY};

static box box_of(nrm_vector point) {
    return (box){point.x, point.x, point.y, point.y};
}

static box join(box a, box b) {
    return (box){a.left < b.left ? a.left : b.left, nrm_larger(a.right, b.right),
                 a.low < b.low ? a.low : b.low, nrm_larger(a.high, b.high)};
}

/* Positive if `point` lies to the left of the line from a to b. */
static double side_of(nrm_vector a, nrm_vector b, nrm_vector point) {
    return nrm_cross(nrm_sub(b, a), nrm_sub(point, a)).z;
}

static double span(nrm_vector a, nrm_vector b) {
    return nrm_largest_component(nrm_sub(b, a));
}

static bool is_convex(const polygon *shape, uint32_t at) {
    nrm_vector a = shape->points[shape->corners[at].before];
    nrm_vector b = shape->points[at];
    nrm_vector c = shape->points[shape->corners[at].after];
    return side_of(a, b, c) > shape->tolerance * span(a, b) * span(b, c);
}

static void update_box(const polygon *shape, uint32_t at) {
    bool can_spoil = !shape->corners[at].clipped && !is_convex(shape, at);
    box *boxes = shape->boxes;
    boxes[shape->count + at] = can_spoil ? box_of(shape->points[at]) : nothing;
    for (size_t node = (shape->count + at) / 2; node > 0; node /= 2) {
        box old = boxes[node];
        box now = boxes[node] = join(boxes[2 * node], boxes[2 * node + 1]);
        if (old.left == now.left && old.right == now.right && old.low == now.low &&
            old.high == now.high) {
            break;
        }
    }
}

/* Whether some of the box may lie in the triangle, or within the tolerance of it. */
static bool touches(const polygon *shape, const nrm_vector ear[3], box bounds, box area) {
    if (area.left > bounds.right || area.right < bounds.left || area.low > bounds.high ||
        area.high < bounds.low) {
        return false;
    }
    for (size_t i = 0; i < 3; i++) {
        nrm_vector a = ear[i];
        nrm_vector b = ear[(i + 1) % 3];
        nrm_vector inmost = {b.y > a.y ? area.left : area.right, b.x > a.x ? area.high : area.low,
                             0};
        double slack = i == 2 ? shape->tolerance / 4 * span(a, b) * span(a, b) : 0;
        if (side_of(a, b, inmost) < -slack) {
            return false;
        }
    }
    return true;
}

static bool is_spoilt(polygon *shape, const nrm_vector ear[3]) {
    box bounds = join(box_of(ear[0]), join(box_of(ear[1]), box_of(ear[2])));
    double margin = shape->tolerance / 4 * span(ear[0], ear[2]);
    bounds = (box){bounds.left - margin, bounds.right + margin, bounds.low - margin,
                   bounds.high + margin};
    size_t pending[2 * 32] = {1};
    for (size_t depth = 1; depth > 0; shape->searched++) {
        size_t node = pending[--depth];
        if (!touches(shape, ear, bounds, shape->boxes[node])) {
            continue;
        }
        if (node < shape->count) {
            pending[depth++] = 2 * node;
            pending[depth++] = 2 * node + 1;
            continue;
        }
        nrm_vector point = shape->points[node - shape->count];
        if (!nrm_equal(point, ear[0]) && !nrm_equal(point, ear[1]) && !nrm_equal(point, ear[2])) {
            return true;
        }
    }
    return false;
}

static bool is_ear(polygon *shape, uint32_t at) {
    nrm_vector ear[3] = {shape->points[shape->corners[at].before], shape->points[at],
                         shape->points[shape->corners[at].after]};
    return is_convex(shape, at) && !is_spoilt(shape, ear);
}

static void clip(polygon *shape, uint32_t at) {
    corner *tip = &shape->corners[at];
    *shape->triangles++ = tip->before;
    *shape->triangles++ = at;
    *shape->triangles++ = tip->after;
    shape->corners[tip->before].after = tip->after;
    shape->corners[tip->after].before = tip->before;
    tip->clipped = true;
    shape->survivor = tip->after;
    shape->remaining--;
}

static void enqueue(polygon *shape, uint32_t at) {
    update_box(shape, at);
    shape->corners[at].due = (uint32_t)shape->queued;
    shape->queue[shape->queued++] = at;
}

static bool is_worth_searching(const polygon *shape) {
    size_t earned = SEARCH_PER_EAR * (shape->count - shape->remaining);
    return shape->searched < earned + SEARCH_PER_CORNER * shape->count + SEARCH_ALLOWANCE;
}

/* An ear's neighbours go to the back of the queue, so triangles grow evenly all round. */
static void clip_ears(polygon *shape, double tolerance) {
    shape->tolerance = tolerance;
    shape->queued = 0;
    for (uint32_t at = 0; at < shape->count; at++) {
        if (!shape->corners[at].clipped) {
            enqueue(shape, at);
        }
    }
    for (size_t turn = 0; turn < shape->queued && shape->remaining > 3 && is_worth_searching(shape);
         turn++) {
        uint32_t at = shape->queue[turn];
        if (shape->corners[at].due == (uint32_t)turn && is_ear(shape, at)) {
            clip(shape, at);
            update_box(shape, at);
            enqueue(shape, shape->corners[at].before);
            enqueue(shape, shape->corners[at].after);
        }
    }
}

/* Moves the points into the plane of the area vector, if they are finite and there is one. */
static bool flatten(nrm_vector *points, size_t count) {
    nrm_vector origin = points[0];
    double extent = 0;
    for (size_t i = 0; i < count; i++) {
        points[i] = nrm_sub(points[i], origin);
        if (!nrm_is_finite(points[i])) {
            return false;
        }
        extent = nrm_larger(extent, nrm_largest_component(points[i]));
    }
    nrm_vector normal = {0};
    for (size_t i = 1; i < count; i++) {
        points[i] = nrm_scale(points[i], nrm_rescaling(extent));
        normal = nrm_add(normal, nrm_cross(points[i - 1], points[i]));
    }
    if (!nrm_make_unit(&normal)) {
        return false;
    }
    nrm_plane plane = nrm_plane_of(normal);
    for (size_t i = 0; i < count; i++) {
        points[i] = nrm_into_plane(&plane, points[i]);
    }
    return true;
}

static bool cut_rest_by_rising(const polygon *shape) {
    uint32_t at = shape->survivor;
    for (size_t i = 0; i < shape->remaining; i++, at = shape->corners[at].after) {
        shape->queue[i] = at;
    }
    return nrm_cut_by_rising(shape->points, shape->queue, shape->remaining, shape->boxes,
                             shape->triangles);
}

void nrm_cut_polygon(void *scratch, size_t count, uint32_t *triangles) {
    polygon shape = {.points = scratch, .count = count, .remaining = count};
    shape.triangles = triangles;
    shape.boxes = (box *)(shape.points + count);
    shape.corners = (corner *)((char *)shape.boxes + count * NRM_RISING_SCRATCH);
    shape.queue = (uint32_t *)(shape.corners + count);
    for (size_t i = 0; i < count; i++) {
        shape.corners[i] = (corner){.before = (uint32_t)((i > 0 ? i : count) - 1),
                                    .after = (uint32_t)(i + 1 < count ? i + 1 : 0)};
        shape.boxes[i] = shape.boxes[count + i] = nothing;
    }
    if (flatten(shape.points, count)) {
        for (uint32_t at = 0; at < count && shape.remaining > 3; at++) {
            if (nrm_equal(shape.points[at], shape.points[shape.corners[at].before])) {
                clip(&shape, at);
            }
        }
        clip_ears(&shape, STRAIGHT);
        if (shape.remaining > 3 && is_worth_searching(&shape)) {
            clip_ears(&shape, 0);
        }
        if (!is_worth_searching(&shape) && cut_rest_by_rising(&shape)) {
            return;
        }
    }
    while (shape.remaining > 2) {
        clip(&shape, shape.survivor);
    }
}
