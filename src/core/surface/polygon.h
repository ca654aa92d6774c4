/* Cuts a polygon into triangles that stay inside it, by clipping ears. */
#ifndef NORMALIS_CORE_SURFACE_POLYGON_H
#define NORMALIS_CORE_SURFACE_POLYGON_H

#include "kernels/view.h"

/* The bytes of scratch, aligned as a double, for a polygon of `count` corners. */
size_t nrm_polygon_scratch(size_t count);

/* The scratch begins with the `count` positions, as nrm_vector. Writes the places in the polygon of
 * the corners of count - 2 triangles, which wind as it does. A polygon that crosses itself, or has
 * no area, still gets that many. */
void nrm_cut_polygon(void *scratch, size_t count, uint32_t *triangles);

#endif
