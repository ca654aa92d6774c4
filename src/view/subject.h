/* A model, made ready to be shown. */
#ifndef NORMALIS_VIEW_SUBJECT_H
#define NORMALIS_VIEW_SUBJECT_H

#include "attributes.h"
#include "raster/scene.h"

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
    bool tangents, maps;
} needs;

/* Leaves out triangles with a position that is not finite. The subject borrows the model and the
 * options. Release it after a failure too. */
bool nrm_prepare_subject(io_call *call, const nrm_model *model, const nrm_view_options *view,
                         needs wanted, subject *result);
void nrm_release_subject(subject *shown);

/* Where a run's normal map is kept in the scene, or NULL if it has none. The first run to need one
 * of the model's images decodes it. */
const scene_texture *nrm_map_of_run(io_call *call, subject *shown, const nrm_run *run);
void nrm_release_maps(subject *shown);

#endif
