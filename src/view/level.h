/* What a compiled level adds to a view: its lines, a place to stand, and what need not be drawn. */
#ifndef NORMALIS_VIEW_LEVEL_H
#define NORMALIS_VIEW_LEVEL_H

#include "lines.h"
#include "raster/camera.h"

/* They need no survey, and take the scene's scale for the line length. */
line_maker nrm_leaf_lines, nrm_portal_lines, nrm_leak_lines;

/* A point indoors, in the model's coordinates; `otherwise` if none is known. `level` may be NULL.
 */
nrm_vector nrm_point_indoors(const nrm_level *level, nrm_vector otherwise);

/* Sets the drawing's `backs` and `culled` for a camera, and their part of the report, by the rules
 * of page/level.js. `culled` has room for each of the scene's ranges. */
void nrm_cull(const nrm_view_options *view, const camera *from, bool *culled, drawing *shown,
              nrm_view_report *report);

#endif
