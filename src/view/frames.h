/* The tangent frames at a few of a subject's vertices. */
#ifndef NORMALIS_VIEW_FRAMES_H
#define NORMALIS_VIEW_FRAMES_H

#include "subject.h"

typedef struct corner_frame {
    uint32_t corner; /* of the model */
    float tangent[4];
} corner_frame;

/* One for each tangent that a corner with UVs has at the same vertex as one of `corners`, where
 * `vertices` gives each of the model's corners one of `vertex_count`. *count is that of `corners`,
 * and then of the result, which the caller frees. After a failure it is 0. */
corner_frame *nrm_find_frames(io_call *call, const subject *shown, const uint32_t *vertices,
                              size_t vertex_count, const uint32_t *corners, size_t *count);

#endif
