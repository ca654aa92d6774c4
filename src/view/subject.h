/* A model, made ready to be shown. */
#ifndef NORMALIS_VIEW_SUBJECT_H
#define NORMALIS_VIEW_SUBJECT_H

#include "attributes.h"
#include "src/raster/scene.h"

typedef struct subject {
    const nrm_view_options *view;
    complete_model complete;
    scene scene;
    uint32_t *corners; /* for each of the scene's vertices, a corner of the model that has it */

    /* Only lines need these, so they wait for nrm_survey_subject. */
    double area;     /* of the scene */
    bool *borne_out; /* for each of its vertices: the normal is in front of one of its triangles */
} subject;

/* What only some modes use. */
typedef struct needs {
    bool uvs, maps, colors, level;
} needs;

/* Leaves out triangles with a position that is not finite. The subject borrows the model and the
 * options. Release it after a failure too. */
bool nrm_prepare_subject(io_call *call, const nrm_model *model, const nrm_view_options *view,
                         needs wanted, subject *result);
void nrm_release_subject(subject *shown);

/* The scene's materials are numbered as the model's runs number them, so the first is plain. */
bool nrm_prepare_materials(io_call *call, subject *shown, needs wanted);
void nrm_release_materials(subject *shown);

/* From 0 to `most`. NaN gives `most`, so a vertex without a colour is white. */
static inline double bounded(double value, double most) {
    return value < most ? nrm_larger(value, 0) : most;
}

#endif
