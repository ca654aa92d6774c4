/* From the options' camera, in the model's coordinates, to the rasteriser's. */
#ifndef NORMALIS_VIEW_AIM_H
#define NORMALIS_VIEW_AIM_H

#include "src/io/call.h"
#include "src/raster/camera.h"

#include <normalis/view.h>

/* What is wrong with it whatever the model, or NULL. */
const char *nrm_camera_fault(const nrm_camera *asked);

/* The options must have their size, and an up axis that is not NRM_UP_AUTO. */
bool nrm_aim(io_call *call, const nrm_view_options *view, const drawing *shown, camera *result);

#endif
