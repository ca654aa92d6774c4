/* Planes and convex polygons, in a space that is scaled to lie within 1 of the origin. */
#ifndef NORMALIS_LEVEL_POLYGON_H
#define NORMALIS_LEVEL_POLYGON_H

#include "pool.h"
#include "src/support/geometry.h"

/* Well above the rounding of a clip. */
#define ROUNDING 1e-11

typedef struct plane {
    nrm_vector normal;
    double offset;
} plane;

/* Empty when it has no points. The points are never changed, so polygons can share them. */
typedef struct polygon {
    const nrm_vector *points;
    size_t count;
} polygon;

static inline double height_over(plane ground, nrm_vector point) {
    return nrm_dot(ground.normal, point) + ground.offset;
}

static inline plane plane_through(nrm_vector normal, nrm_vector point) {
    return (plane){normal, -nrm_dot(normal, point)};
}

static inline plane flipped(plane ground) {
    return (plane){nrm_scale(ground.normal, -1), -ground.offset};
}

static inline bool is_slanted(plane ground) {
    return nrm_largest_component(ground.normal) < 1 - 1e-5;
}

/* With a front that reaches `distance` further back. */
static inline plane lowered(plane ground, double distance) {
    return (plane){ground.normal, ground.offset + distance};
}

static inline nrm_vector point_after(polygon shape, size_t i) {
    return shape.points[i + 1 < shape.count ? i + 1 : 0];
}

static inline bool boxes_meet(nrm_box a, nrm_box b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}

static inline nrm_box box_round(nrm_box a, nrm_box b) {
    return nrm_box_with(nrm_box_with(a, b.low), b.high);
}

static inline nrm_box padded(nrm_box box, double margin) {
    const nrm_vector padding = {margin, margin, margin};
    return (nrm_box){nrm_sub(box.low, padding), nrm_add(box.high, padding)};
}

typedef struct interval {
    double low, high;
} interval;

static inline interval heights_over(plane ground, polygon shape) {
    interval heights = {INFINITY, -INFINITY};
    for (size_t i = 0; i < shape.count; i++) {
        const double height = height_over(ground, shape.points[i]);
        heights.low = height < heights.low ? height : heights.low;
        heights.high = height > heights.high ? height : heights.high;
    }
    return heights;
}

/* The part in front of the plane. Points within `tolerance` count as on it, and a polygon with none
 * further in front is gone. If it is cut, the result is in `room`, which holds `capacity` points;
 * where that is too few it stays whole. */
polygon nrm_clip_into(polygon shape, plane ground, double tolerance, nrm_vector *room,
                      size_t capacity);
polygon nrm_clip(pool *memory, polygon shape, plane ground, double tolerance);

polygon nrm_copy_polygon(pool *memory, polygon shape);
polygon nrm_reverse_polygon(pool *memory, polygon shape);

/* A square in the plane, counter-clockwise from its front, that spans the whole space. */
polygon nrm_span_plane(pool *memory, plane ground);

/* Positive if it is counter-clockwise about `normal`. */
double nrm_polygon_area(polygon shape, nrm_vector normal);
double nrm_perimeter(polygon shape);
nrm_vector nrm_polygon_centre(polygon shape);
nrm_box nrm_polygon_box(polygon shape);

/* Stands on edge `i`, and faces into a polygon that is counter-clockwise about `normal`. */
plane nrm_edge_plane(polygon shape, size_t i, nrm_vector normal);

/* Two unit vectors, the first of them level if it can be, whose cross product is `normal`. */
void nrm_plane_axes(nrm_vector normal, nrm_vector axes[2]);

/* The convex hull, counter-clockwise about `normal`, of two polygons in one plane. */
polygon nrm_join_polygons(pool *memory, polygon a, polygon b, nrm_vector normal);

#endif
