/* Choosing a place to stand in a scene, and a way to face. */
#ifndef NORMALIS_VIEW_INDOORS_H
#define NORMALIS_VIEW_INDOORS_H

#include "src/raster/camera.h"

#include <normalis/level.h>

/* Places a camera that has its level axes in the middle of one of the largest leaves, or else of
 * the scene, looking level to where the view is widest. `level` may be NULL. */
void nrm_place_indoors(const nrm_level *level, const scene *world, camera *view);

#endif
