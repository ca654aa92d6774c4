/* Choosing which of many points get a line. */
#ifndef NORMALIS_VIEW_THINNING_H
#define NORMALIS_VIEW_THINNING_H

#include "src/io/call.h"

typedef struct site {
    float position[3]; /* in the scene's cube */
    uint32_t number;   /* the caller's */
} site;

/* Leaves at most `most` of the sites at the front, in their order, and returns how many. They are
 * spread evenly over a surface of about `area`. Sites at one point stay or go together, as the
 * normals of a hard corner should. */
size_t nrm_thin(io_call *call, site *sites, size_t count, size_t most, double area);

#endif
