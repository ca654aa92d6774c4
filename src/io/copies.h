/* Vertices for formats that hold one vector for each: a vertex whose corners differ gets copies.
 * These follow the last vertex, so that whatever else names a vertex stays right. */
#ifndef NORMALIS_IO_COPIES_H
#define NORMALIS_IO_COPIES_H

#include "model.h"

typedef struct vertex_copies {
    nrm_attribute attribute;
    size_t width;
    size_t original_count, count; /* without the copies, and with them */
    const uint32_t *indices;      /* the vertex of each corner */
    uint32_t *originals;          /* of each copy, in rising order; NULL if there is no copy */
    uint32_t *vectors; /* the attribute's vector for each vertex; NULL: the vertex's own */
    uint32_t *owned_indices;
} vertex_copies;

/* After a failure, which it reports, nothing of the result may be written. */
vertex_copies nrm_copy_for(io_call *call, const nrm_mesh *mesh, const nrm_attribute *attribute,
                           size_t width);
void nrm_free_copies(vertex_copies *copies);

/* For the model's normals. */
static inline vertex_copies nrm_copy_vertices(io_call *call, const nrm_model *model) {
    return nrm_copy_for(call, &model->mesh, &model->normals, 3);
}

static inline size_t original_of(const vertex_copies *copies, size_t vertex) {
    return vertex < copies->original_count ? vertex
                                           : copies->originals[vertex - copies->original_count];
}

/* NULL if there is no attribute. A vertex that no corner gives a vector has (0, 0, 1) or (0, 0). */
static inline const double *nrm_vector_of(const vertex_copies *copies, size_t vertex) {
    static const double up[3] = {0, 0, 1};
    const size_t vector = copies->vectors ? copies->vectors[vertex] : vertex;
    if (!copies->attribute.values) {
        return NULL;
    }
    return vector == NRM_NO_INDEX ? up : copies->attribute.values + copies->width * vector;
}

#endif
