/* The graph that sight flows through: one door, each way, wherever two clusters meet. */
#ifndef NORMALIS_LEVEL_DOORS_H
#define NORMALIS_LEVEL_DOORS_H

#include "cells.h"

enum { MOST_DOOR_POINTS = 12 };

typedef struct door {
    polygon shape; /* counter-clockwise from the cluster that it leads to */
    plane ground;  /* which faces that cluster */
    nrm_vector axes[2];
    uint32_t from, to;
} door;

typedef struct door_graph {
    door *doors; /* by `from` */
    size_t count;
    size_t *starts; /* cluster i has the doors from starts[i] up to starts[i + 1] */
} door_graph;

door_graph nrm_find_doors(nrm_space *space);

/* The reach of a polygon in a door's plane, in eight directions: an octagon round it. Two windows
 * merge, and are compared, direction by direction. */
enum { DIRECTIONS = 8 };

typedef struct window {
    double reach[DIRECTIONS];
} window;

static inline window window_round(const door *frame, polygon shape) {
    window result;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        result.reach[i] = -INFINITY;
    }
    for (size_t point = 0; point < shape.count; point++) {
        const double u = nrm_dot(frame->axes[0], shape.points[point]);
        const double v = nrm_dot(frame->axes[1], shape.points[point]);
        const double along[DIRECTIONS] = {u, v, -u, -v, u + v, u - v, -u - v, v - u};
        for (size_t i = 0; i < DIRECTIONS; i++) {
            result.reach[i] = nrm_larger(result.reach[i], along[i]);
        }
    }
    return result;
}

/* Side `i` of the window, facing inward. Its normal need not be of unit length. */
static inline plane window_side(const door *frame, const window *bounds, size_t i) {
    static const double u[DIRECTIONS] = {1, 0, -1, 0, 1, 1, -1, -1};
    static const double v[DIRECTIONS] = {0, 1, 0, -1, 1, -1, -1, 1};
    return (plane){nrm_add_scaled(nrm_scale(frame->axes[0], -u[i]), frame->axes[1], -v[i]),
                   bounds->reach[i]};
}

#endif
