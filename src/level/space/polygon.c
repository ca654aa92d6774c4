/* Clipping, measuring and joining convex polygons. */
#include "polygon.h"

#include <stdlib.h>
#include <string.h>

polygon nrm_clip_into(polygon shape, plane ground, double tolerance, nrm_vector *room,
                      size_t capacity) {
    const interval heights = heights_over(ground, shape);
    if (heights.high <= tolerance) {
        return (polygon){0};
    }
    if (heights.low >= -tolerance) {
        return shape;
    }
    size_t count = 0;
    nrm_vector from = shape.points[shape.count - 1];
    double from_height = height_over(ground, from);
    for (size_t i = 0; i < shape.count; i++) {
        const nrm_vector to = shape.points[i];
        const double to_height = height_over(ground, to);
        const bool crosses = (from_height > tolerance && to_height < -tolerance) ||
                             (from_height < -tolerance && to_height > tolerance);
        const bool stays = to_height >= -tolerance;
        if (count + crosses + stays > capacity) {
            return shape;
        }
        if (crosses) {
            room[count++] =
                nrm_add_scaled(from, nrm_sub(to, from), from_height / (from_height - to_height));
        }
        if (stays) {
            room[count++] = to;
        }
        from = to;
        from_height = to_height;
    }
    return (polygon){room, count};
}

polygon nrm_clip(pool *memory, polygon shape, plane ground, double tolerance) {
    /* One more point is enough, unless rounding has dented the polygon. */
    const size_t capacity = shape.count + 3;
    const pool mark = *memory;
    nrm_vector *room = TAKE(memory, capacity, nrm_vector);
    const polygon result = nrm_clip_into(shape, ground, tolerance, room, capacity);
    if (result.points != room) {
        rewind_pool(memory, mark);
    }
    return result;
}

polygon nrm_copy_polygon(pool *memory, polygon shape) {
    nrm_vector *points = TAKE(memory, shape.count, nrm_vector);
    for (size_t i = 0; i < shape.count; i++) {
        points[i] = shape.points[i];
    }
    return (polygon){points, shape.count};
}

polygon nrm_reverse_polygon(pool *memory, polygon shape) {
    nrm_vector *points = TAKE(memory, shape.count, nrm_vector);
    for (size_t i = 0; i < shape.count; i++) {
        points[i] = shape.points[shape.count - 1 - i];
    }
    return (polygon){points, shape.count};
}

void nrm_plane_axes(nrm_vector normal, nrm_vector axes[2]) {
    const nrm_vector up = fabs(normal.y) < 0.9 ? (nrm_vector){0, 1, 0} : (nrm_vector){0, 0, 1};
    axes[0] = nrm_direction(nrm_cross(up, normal));
    axes[1] = nrm_cross(normal, axes[0]);
}

polygon nrm_span_plane(pool *memory, plane ground) {
    nrm_vector axes[2];
    nrm_plane_axes(ground.normal, axes);
    const nrm_vector centre = nrm_scale(ground.normal, -ground.offset);
    nrm_vector *points = TAKE(memory, 4, nrm_vector);
    for (size_t i = 0; i < 4; i++) {
        points[i] = nrm_add_scaled(centre, axes[i % 2], i < 2 ? 4 : -4);
    }
    return (polygon){points, 4};
}

double nrm_polygon_area(polygon shape, nrm_vector normal) {
    double twice = 0;
    for (size_t i = 2; i < shape.count; i++) {
        twice += nrm_dot(normal, nrm_cross(nrm_sub(shape.points[i - 1], shape.points[0]),
                                           nrm_sub(shape.points[i], shape.points[0])));
    }
    return twice / 2;
}

double nrm_perimeter(polygon shape) {
    double length = 0;
    for (size_t i = 0; i < shape.count; i++) {
        length += nrm_length(nrm_sub(point_after(shape, i), shape.points[i]));
    }
    return length;
}

nrm_vector nrm_polygon_centre(polygon shape) {
    nrm_vector sum = {0, 0, 0};
    for (size_t i = 0; i < shape.count; i++) {
        sum = nrm_add(sum, shape.points[i]);
    }
    return nrm_divide(sum, (double)shape.count);
}

nrm_box nrm_polygon_box(polygon shape) {
    nrm_box box = nrm_empty_box();
    for (size_t i = 0; i < shape.count; i++) {
        box = nrm_box_with(box, shape.points[i]);
    }
    return box;
}

plane nrm_edge_plane(polygon shape, size_t i, nrm_vector normal) {
    const nrm_vector inward = nrm_cross(normal, nrm_sub(point_after(shape, i), shape.points[i]));
    const double length = nrm_length(inward);
    /* Too short an edge has no direction, and so cuts nothing away. */
    return length > 100 * ROUNDING ? plane_through(nrm_divide(inward, length), shape.points[i])
                                   : (plane){.offset = 1};
}

typedef struct flat_point {
    double u, v;
    nrm_vector point;
} flat_point;

static int compare_flat_points(const void *first, const void *second) {
    const flat_point *a = first;
    const flat_point *b = second;
    return a->u != b->u ? (a->u > b->u) - (a->u < b->u) : (a->v > b->v) - (a->v < b->v);
}

static double turn(nrm_vector a, nrm_vector b, nrm_vector c, nrm_vector normal) {
    return nrm_polygon_area((polygon){(nrm_vector[]){a, b, c}, 3}, normal);
}

/* Removes the points that lie on the segment between their neighbours. */
static polygon without_flat_corners(nrm_vector *points, size_t count, nrm_vector normal) {
    for (size_t i = count; i-- > 0 && count > 3;) {
        const nrm_vector before = points[(i + count - 1) % count];
        const nrm_vector after = points[(i + 1) % count];
        const nrm_vector chord = nrm_sub(after, before);
        const double along = nrm_dot(nrm_sub(points[i], before), chord);
        const double slack = ROUNDING * nrm_length(chord);
        if (turn(before, points[i], after, normal) <= slack && along >= -slack &&
            along <= nrm_dot(chord, chord) + slack) {
            memmove(points + i, points + i + 1, (--count - i) * sizeof *points);
        }
    }
    return (polygon){points, count};
}

/* Andrew's monotone chain. */
polygon nrm_join_polygons(pool *memory, polygon a, polygon b, nrm_vector normal) {
    const size_t total = a.count + b.count;
    nrm_vector *hull = TAKE(memory, 2 * total, nrm_vector);
    const pool mark = *memory;
    flat_point *sorted = TAKE(memory, total, flat_point);
    nrm_vector axes[2];
    nrm_plane_axes(normal, axes);
    /* Along a slanted direction no edge of an aligned polygon ties with its own rounding. */
    const nrm_vector sweep = nrm_add_scaled(axes[0], axes[1], 0.3183);
    for (size_t i = 0; i < total; i++) {
        const nrm_vector point = i < a.count ? a.points[i] : b.points[i - a.count];
        sorted[i] = (flat_point){nrm_dot(point, sweep), nrm_dot(point, axes[1]), point};
    }
    qsort(sorted, total, sizeof *sorted, compare_flat_points);
    size_t count = 0;
    for (size_t pass = 0; pass < 2; pass++) {
        const size_t kept = count + 2;
        for (size_t i = 0; i < total; i++) {
            const nrm_vector point = sorted[pass ? total - 1 - i : i].point;
            while (count >= kept && turn(hull[count - 2], hull[count - 1], point, normal) <= 0) {
                count--;
            }
            hull[count++] = point;
        }
        count--;
    }
    rewind_pool(memory, mark);
    return without_flat_corners(hull, count, normal);
}
