/* A model's parts as layers, with names that DXF allows. */
#ifndef NORMALIS_IO_DXF_LAYERS_H
#define NORMALIS_IO_DXF_LAYERS_H

#include "names.h"

/* The faces of one run. */
typedef struct dxf_stretch {
    const char *part;  /* the model's name for them */
    const char *layer; /* the same pointer for all of one part */
    size_t first_face, end_face;
    size_t rank; /* the first face of its part */
} dxf_stretch;

typedef struct dxf_layers {
    dxf_stretch *stretches; /* each part's together, and otherwise in the model's order */
    size_t count;
    dxf_names names;
} dxf_layers;

/* The caller frees them, even after a failure. */
bool nrm_dxf_make_layers(io_call *call, const nrm_model *model, dxf_layers *layers);
void nrm_dxf_free_layers(dxf_layers *layers);

#endif
