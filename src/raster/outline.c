/* Projection, and clipping in homogeneous coordinates (Sutherland and Hodgman, 1974). */
#include "outline.h"

#include <string.h>

enum { PLANE_COUNT = 5 };

/* Pixels beyond the picture's edges, within which nothing needs to be cut. */
static const double guard = 64;

static const float nearest_of_all = 1e30F;

/* Its pixel is (x / w, y / w). All four vary linearly along a line in space. */
typedef struct clip_point {
    double x, y, w;
    double depth; /* in front of the eye */
} clip_point;

static sample_subset subset_of(unsigned samples) {
    sample_subset sums = {0, 0, 0};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        if (samples >> i & 1) {
            sums = (sample_subset){sums.count + 1, sums.x + (float)sample_x[i],
                                   sums.y + (float)sample_y[i]};
        }
    }
    const float divisor = sums.count * (1 << SAMPLE_BITS);
    return (sample_subset){sums.count, sums.x / divisor, sums.y / divisor};
}

projection nrm_projection(const drawing *shown, const camera *view) {
    const camera_axes axes = nrm_camera_axes(view);
    projection seen = {.shown = *shown,
                       .view = *view,
                       .axes = axes,
                       .eye = nrm_add_scaled(view->target, axes.back, view->distance),
                       .focal_length = (double)view->height / (2 * view->slope)};
    for (unsigned samples = 1; samples < 1 << SAMPLE_COUNT; samples++) {
        seen.subsets[samples] = subset_of(samples);
    }
    for (size_t i = 0; i <= TRANSFER_STEPS + 1; i++) {
        const double step = (double)i / TRANSFER_STEPS;
        seen.to_linear[i] = (float)nrm_srgb_to_linear(step);
        seen.root_to_srgb[i] = (float)nrm_linear_to_srgb(step * step);
    }
    return seen;
}

static inline clip_point clip_point_of(const projection *seen, nrm_vector point) {
    const nrm_vector offset = nrm_sub(point, seen->eye);
    const double depth = -nrm_dot(offset, seen->axes.back);
    const double w = seen->view.orthographic ? seen->view.distance : depth;
    return (clip_point){
        w * (double)seen->view.width / 2 + seen->focal_length * nrm_dot(offset, seen->axes.right),
        w * (double)seen->view.height / 2 - seen->focal_length * nrm_dot(offset, seen->axes.up), w,
        depth};
}

/* Negative outside. The near plane comes first, since it makes w positive. */
static inline double inside_by(const projection *seen, clip_point point, size_t plane) {
    switch (plane) {
    case 0:
        return point.depth - seen->view.near;
    case 1:
        return point.x + guard * point.w;
    case 2:
        return point.y + guard * point.w;
    case 3:
        return ((double)seen->view.width + guard) * point.w - point.x;
    default:
        return ((double)seen->view.height + guard) * point.w - point.y;
    }
}

/* The bounds matter only where rounding has carried a cut past its plane. */
static inline int32_t snapped(double pixels) {
    const double bounded =
        -nrm_larger(-nrm_larger(pixels, -2 * guard), -(NRM_IMAGE_MAX_SIDE + 2 * guard));
    return (int32_t)((bounded + 2 * guard) * (1 << SUBPIXEL_BITS) + 0.5) -
           (int32_t)(2 * guard * (1 << SUBPIXEL_BITS));
}

static inline screen_point screen_point_of(const projection *seen, clip_point point) {
    const double inverse = 1 / point.w;
    /* Without perspective, nearness counts from behind all that the scene holds. */
    const double behind = nrm_dot(seen->eye, seen->axes.back) + 2 +
                          2 * seen->shown.line_length / seen->shown.scene->scale;
    return (screen_point){snapped(point.x * inverse), snapped(point.y * inverse),
                          (float)(seen->view.orthographic ? behind - point.depth : inverse)};
}

void nrm_project_vertices(const projection *seen, size_t begin, size_t end) {
    for (size_t vertex = begin; vertex < end; vertex++) {
        const clip_point point = clip_point_of(seen, scene_position(seen->shown.scene, vertex));
        uint32_t outside = 0;
        for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
            outside |= (uint32_t)(inside_by(seen, point, plane) < 0) << plane;
        }
        seen->vertices[vertex] =
            (projected_vertex){outside ? (screen_point){0} : screen_point_of(seen, point), outside};
    }
}

/* Always from the inner end, so that both triangles at an edge get the same bits. */
static clip_point crossing(const projection *seen, clip_point inner, clip_point outer,
                           size_t plane) {
    const double depth = inside_by(seen, inner, plane);
    const double part = depth / (depth - inside_by(seen, outer, plane));
    return (clip_point){inner.x + part * (outer.x - inner.x), inner.y + part * (outer.y - inner.y),
                        inner.w + part * (outer.w - inner.w),
                        inner.depth + part * (outer.depth - inner.depth)};
}

static size_t cut(const projection *seen, clip_point polygon[MOST_CORNERS], size_t count,
                  size_t plane) {
    clip_point kept[MOST_CORNERS];
    size_t kept_count = 0;
    for (size_t i = 0; i < count && kept_count + 2 <= MOST_CORNERS; i++) {
        const clip_point from = polygon[i];
        const clip_point to = polygon[i + 1 < count ? i + 1 : 0];
        const bool from_inside = inside_by(seen, from, plane) >= 0;
        if (from_inside) {
            kept[kept_count++] = from;
        }
        if (from_inside != (inside_by(seen, to, plane) >= 0)) {
            kept[kept_count++] =
                from_inside ? crossing(seen, from, to, plane) : crossing(seen, to, from, plane);
        }
    }
    memcpy(polygon, kept, kept_count * sizeof *kept);
    return kept_count;
}

/* A line's ends, and the unit vector from root to tip in the picture. */
typedef struct seen_line {
    clip_point ends[2];
    double x, y;
} seen_line;

static seen_line see_line(const projection *seen, const scene_line *line) {
    const clip_point root = clip_point_of(seen, end_of_line(&seen->shown, line, 0));
    const clip_point tip = clip_point_of(seen, end_of_line(&seen->shown, line, 1));
    const double x = tip.x * root.w - root.x * tip.w;
    const double y = tip.y * root.w - root.y * tip.w;
    const double length = sqrt(x * x + y * y);
    return (seen_line){{root, tip}, length > 0 ? x / length : 1, length > 0 ? y / length : 0};
}

/* A rectangle with square ends, moved along the lines of sight so that it keeps its pixels. */
static void line_quad(const projection *seen, const scene_line *line, clip_point quad[4]) {
    const seen_line along = see_line(seen, line);
    const nrm_vector to_eye = seen->view.orthographic
                                  ? seen->axes.back
                                  : nrm_sub(seen->eye, end_of_line(&seen->shown, line, 0));
    const double half = seen->shown.lines.width / 2;
    const double lift = (nrm_dot(line->side, to_eye) < 0 ? -LINE_LIFT : LINE_LIFT) *
                        seen->shown.lines.width / seen->focal_length;
    const double shrink = seen->view.orthographic ? 1 : nrm_larger(1 - lift, 0.5);
    for (size_t i = 0; i < 4; i++) {
        const clip_point end = along.ends[i / 2];
        const double forward = i / 2 ? half : -half;
        const double sideways = i == 1 || i == 2 ? half : -half;
        quad[i] = (clip_point){
            shrink * (end.x + end.w * (forward * along.x - sideways * along.y)),
            shrink * (end.y + end.w * (forward * along.y + sideways * along.x)), shrink * end.w,
            seen->view.orthographic ? end.depth - lift * end.w : shrink * end.depth};
    }
}

size_t nrm_clipped_outline(const projection *seen, size_t primitive,
                           screen_point corners[MOST_CORNERS]) {
    const scene *world = seen->shown.scene;
    clip_point polygon[MOST_CORNERS];
    size_t count = 0;
    if (primitive < world->triangle_count) {
        for (; count < 3; count++) {
            polygon[count] =
                clip_point_of(seen, scene_position(world, world->indices[3 * primitive + count]));
        }
    } else {
        line_quad(seen, &seen->shown.lines.lines[primitive - world->triangle_count], polygon);
        count = 4;
    }
    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        count = cut(seen, polygon, count, plane);
    }
    for (size_t i = 0; i < count; i++) {
        corners[i] = screen_point_of(seen, polygon[i]);
        if (primitive >= world->triangle_count && seen->shown.lines.on_top) {
            corners[i].nearness = nearest_of_all;
        }
    }
    return count;
}

double nrm_place_on_line(const projection *seen, const scene_line *line, double x, double y) {
    const seen_line along = see_line(seen, line);
    double ahead[2];
    for (size_t i = 0; i < 2; i++) {
        const clip_point end = along.ends[i];
        ahead[i] = (end.x - x * end.w) * along.x + (end.y - y * end.w) * along.y;
    }
    return ahead[1] <= 0 ? 1 : ahead[0] >= 0 ? 0 : ahead[0] / (ahead[0] - ahead[1]);
}
