/* The lines that pass through two convex polygons, and what they can reach beyond. */
#ifndef NORMALIS_LEVEL_BEAM_H
#define NORMALIS_LEVEL_BEAM_H

#include "doors.h"

/* Lines that only graze, as along the edges of aligned walls, carry no sight. */
#define GRAZING 1e-9

enum { MOST_BEAM_POINTS = 32 };

/* A polygon that is clipped in place. With more points than it can hold, it stays larger. */
typedef struct pane {
    polygon shape;
    nrm_vector rooms[2][MOST_BEAM_POINTS];
} pane;

/* Keeps the part in front of the plane, and returns whether there is any. */
static inline bool clip_pane(pane *glass, plane ground) {
    nrm_vector *room = glass->rooms[glass->shape.points == glass->rooms[0]];
    glass->shape = nrm_clip_into(glass->shape, ground, GRAZING, room, MOST_BEAM_POINTS);
    return glass->shape.count > 0;
}

/* A convex polygon, counter-clockwise about `normal`. */
typedef struct gate {
    polygon shape;
    nrm_vector normal;
} gate;

typedef struct beam {
    plane sides[2 * MOST_BEAM_POINTS];
    size_t count;
} beam;

/* The planes that part the two gates. A line from `near` through `far` goes on in front of them
 * all. Each gate must lie wholly on one side of the other's plane: `onward` is 1 if the normals
 * point from `near` to `far`, and -1 if they point back. */
void nrm_find_beam(gate near, gate far, double onward, beam *result);

static inline bool clip_to_beam(pane *glass, const beam *lines) {
    for (size_t i = 0; i < lines->count; i++) {
        if (!clip_pane(glass, lines->sides[i])) {
            return false;
        }
    }
    return true;
}

#endif
