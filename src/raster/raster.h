/* A small rasteriser: eight samples a pixel, and the same bytes on any number of threads. */
#ifndef NORMALIS_RASTER_RASTER_H
#define NORMALIS_RASTER_RASTER_H

#include "camera.h"
#include "src/io/call.h"

/* Writes 8-bit RGB for each pixel of the camera's picture, whose size must be one that an image may
 * have. */
bool nrm_rasterize(io_call *call, const drawing *shown, const camera *view, uint8_t *rgb);

#endif
