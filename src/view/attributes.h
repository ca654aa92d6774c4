/* Giving every corner of a model a normal and, if asked, a tangent: stored ones first. */
#ifndef NORMALIS_VIEW_ATTRIBUTES_H
#define NORMALIS_VIEW_ATTRIBUTES_H

#include "src/io/model.h"

#include <normalis/view.h>

#include <stdlib.h>

/* The arrays that a model's attribute points at, where they are not the caller's. */
typedef struct owned_attribute {
    double *values;
    uint32_t *indices;
} owned_attribute;

typedef struct complete_model {
    nrm_model model;
    owned_attribute normals;
    float *tangents; /* xyzw for each corner, if they were asked for and there are UVs */
} complete_model;

/* Release the result after a failure too. */
bool nrm_complete_model(io_call *call, const nrm_model *model, const nrm_view_options *view,
                        bool with_tangents, complete_model *result);
void nrm_release_complete_model(complete_model *complete);

/* One for each vertex, for the caller to free. NULL after a failure. */
double *nrm_smooth_normals(io_call *call, const nrm_model *model);

/* Zeroed, and not NULL even if it is empty, unless memory has run out: which it reports. */
static inline void *nrm_new_array(io_call *call, size_t count, size_t size) {
    void *array = nrm_large_array(count, size);
    if (!array) {
        nrm_fail_memory(call);
    }
    return array;
}

/* The `width` numbers of a corner's vector; zeros if it has none. */
static inline const double *values_at(const nrm_model *model, const nrm_attribute *attribute,
                                      size_t width, size_t corner) {
    static const double none[4];
    const size_t index = nrm_vector_at(&model->mesh, attribute, corner);
    return index == NRM_NO_INDEX ? none : attribute->values + width * index;
}

static inline size_t corner_count(const nrm_model *model) {
    return nrm_first_corner(&model->mesh, model->mesh.face_count);
}

static inline bool same_tangent(const float a[4], const float b[4]) {
    return (a[0] == b[0]) & (a[1] == b[1]) & (a[2] == b[2]) & (a[3] == b[3]);
}

/* Zero if it has no direction. */
static inline nrm_vector unit_normal_at(const nrm_model *model, size_t corner) {
    return nrm_direction(nrm_get_xyz(values_at(model, &model->normals, 3, corner), 0));
}

#endif
