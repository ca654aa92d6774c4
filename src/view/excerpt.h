/* The faces round a few points, so that work which welds or sorts need not take a whole model. */
#ifndef NORMALIS_VIEW_EXCERPT_H
#define NORMALIS_VIEW_EXCERPT_H

#include "attributes.h"

typedef struct excerpt {
    /* For each of the model's vertices: it is at one of the points, and has all of its faces here.
     * So may a few others. */
    bool *whole;
    uint32_t *corners; /* the model's, for each of these faces' corners */
    uint32_t *offsets; /* where each face starts, and they all end */
    size_t face_count, corner_count;
} excerpt;

/* The points are those of some of the model's corners. Release the result after a failure too. */
bool nrm_take_excerpt(io_call *call, const nrm_model *model, const uint32_t *corners, size_t count,
                      excerpt *part);
void nrm_release_excerpt(excerpt *part);

/* An attribute on the excerpt's corners. The caller frees its indices, which a failure leaves NULL.
 */
nrm_attribute nrm_excerpt_attribute(io_call *call, const nrm_model *model, const excerpt *part,
                                    nrm_attribute attribute);

/* The positions, with the vertex of each corner as its index. */
static inline nrm_attribute excerpt_positions(io_call *call, const nrm_model *model,
                                              const excerpt *part) {
    return nrm_excerpt_attribute(call, model, part,
                                 (nrm_attribute){model->positions, model->mesh.vertex_count, NULL});
}

#endif
