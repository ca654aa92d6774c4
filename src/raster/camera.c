/* Orbit angles, and the nearest camera that sees everything. */
#include "camera.h"

/* How much of the picture's width or height a framed drawing takes. */
static const double filled = 0.92;

/* In the scene's units. Depths are reciprocals, so a near plane this close costs no precision. */
static const double nearest = 1e-6;

/* Keeps the eye off a mesh that shows no extent: a point, or a needle seen along its length. */
static const double least_clearance = 0.01;

camera_axes nrm_camera_axes(const camera *view) {
    const camera_axes *level = &view->level;
    const double turn[2] = {cos(view->azimuth), sin(view->azimuth)};
    const nrm_vector right =
        nrm_add_scaled(nrm_scale(level->right, turn[0]), level->back, -turn[1]);
    const nrm_vector back =
        nrm_add_scaled(nrm_scale(nrm_cross(right, level->up), cos(view->elevation)), level->up,
                       sin(view->elevation));
    return (camera_axes){right, nrm_cross(back, right), back};
}

void nrm_camera_place(camera *view, nrm_vector eye, nrm_vector target) {
    const nrm_vector back = along_axes(&view->level, nrm_sub(eye, target));
    const double across = hypot(back.x, back.z);
    view->azimuth = across > 0 ? atan2(back.x, back.z) : 0;
    view->elevation = atan2(back.y, across);
    view->target = target;
    view->distance = hypot(across, back.y);
    view->near = nearest;
}

/* The four planes of a frustum, each pushed out until every point is inside it. */
typedef struct frustum {
    camera_axes axes;
    double slopes[2];    /* in x and y; zero for an orthographic camera */
    double reach[2][2];  /* in x and y, down and up the axis, at the depth of the origin */
    double depths[2][2]; /* of the points that the planes touch, towards the eye */
    double front;
} frustum;

static inline void enclose(frustum *bounds, nrm_vector point) {
    const nrm_vector seen = along_axes(&bounds->axes, point);
    const double outward[2][2] = {{-seen.x, seen.x}, {-seen.y, seen.y}};
    for (size_t axis = 0; axis < 2; axis++) {
        for (size_t side = 0; side < 2; side++) {
            const double reach = bounds->slopes[axis] * seen.z + outward[axis][side];
            if (reach > bounds->reach[axis][side]) {
                bounds->reach[axis][side] = reach;
                bounds->depths[axis][side] = seen.z;
            }
        }
    }
    bounds->front = nrm_larger(bounds->front, seen.z);
}

static frustum frustum_round(const drawing *shown, camera_axes axes, const double slopes[2]) {
    frustum bounds = {.axes = axes,
                      .slopes = {slopes[0], slopes[1]},
                      .reach = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}},
                      .front = -INFINITY};
    if (!shown->scene->vertex_count) {
        enclose(&bounds, (nrm_vector){0, 0, 0});
    }
    for (size_t vertex = 0; vertex < shown->scene->vertex_count; vertex++) {
        enclose(&bounds, scene_position(shown->scene, vertex));
    }
    for (size_t i = 0; i < shown->lines.count; i++) {
        enclose(&bounds, end_of_line(shown, &shown->lines.lines[i], 1));
    }
    return bounds;
}

/* One step of Newton's method towards the slope at which both planes of an axis meet at the eye. */
static double tighter_slope(const frustum *bounds, size_t axis, double distance) {
    const double *reach = bounds->reach[axis];
    const double depths = bounds->depths[axis][0] + bounds->depths[axis][1];
    return (reach[0] + reach[1] - bounds->slopes[axis] * depths) / (2 * distance - depths);
}

/* In perspective, an axis with room to spare looks centred only between planes that fit tightly. */
static frustum tightened(frustum bounds, const drawing *shown, double distance) {
    for (int step = 0; step < 2; step++) {
        const double slopes[2] = {tighter_slope(&bounds, 0, distance),
                                  tighter_slope(&bounds, 1, distance)};
        bounds = frustum_round(shown, bounds.axes, slopes);
    }
    return bounds;
}

void nrm_camera_frame(camera *view, const drawing *shown) {
    const double slopes[2] = {filled * view->slope * (double)view->width / (double)view->height,
                              filled * view->slope};
    const frustum wide =
        frustum_round(shown, nrm_camera_axes(view), view->orthographic ? (double[2]){0} : slopes);
    view->distance = least_clearance + (view->orthographic ? 0 : nrm_larger(wide.front, 0));
    for (size_t axis = 0; axis < 2; axis++) {
        const double *reach = wide.reach[axis];
        view->distance = nrm_larger(view->distance, (reach[0] + reach[1]) / (2 * slopes[axis]));
    }
    const frustum tight = view->orthographic ? wide : tightened(wide, shown, view->distance);
    double centre[2];
    for (size_t axis = 0; axis < 2; axis++) {
        const double room = slopes[axis] * view->distance;
        const double wanted = (tight.reach[axis][1] - tight.reach[axis][0]) / 2;
        centre[axis] = fmin(fmax(wanted, wide.reach[axis][1] - room), room - wide.reach[axis][0]);
    }
    view->target = nrm_add_scaled(nrm_scale(wide.axes.right, centre[0]), wide.axes.up, centre[1]);
    /* An orthographic eye may end up inside a long mesh, and must not cut it. */
    view->near = view->orthographic ? -1e9 : nearest;
}
