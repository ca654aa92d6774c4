/* What a compiled level adds to a view: its lines, and what need not be drawn. */
#ifndef NORMALIS_VIEW_LEVEL_H
#define NORMALIS_VIEW_LEVEL_H

#include "lines.h"
#include "src/raster/camera.h"

/* They need no survey, and take the scene's scale for the line length. */
line_maker nrm_leaf_lines, nrm_portal_lines, nrm_leak_lines;

/* The mean of its sides' corners, in the model's coordinates. */
nrm_vector nrm_leaf_centre(const nrm_level *level, const nrm_level_leaf *leaf);

/* Sets the drawing's `backs` and `culled` for a camera, and their part of the report, by the rules
 * of page/level.js. `culled` has room for each of the scene's ranges. */
void nrm_cull(const nrm_view_options *view, const camera *from, bool *culled, drawing *shown,
              nrm_view_report *report);

#endif
