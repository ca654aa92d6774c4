/* The colour of a pixel. src/view/page/surface.frag applies the same rules to the same palette. */
#ifndef NORMALIS_RASTER_PAINT_H
#define NORMALIS_RASTER_PAINT_H

#include "outline.h"

enum { LIGHT_COUNT = 3 };

/* Colours are red, green and blue, and linear but for the background. Directions have unit length,
 * and lie in the picture's axes, so that the lights move with the camera. */
typedef struct palette {
    nrm_vector background;
    nrm_vector clay, muted, back_fault, normal_fault;
    nrm_vector sky, ground; /* ambient light from above and from below */
    nrm_vector light_directions[LIGHT_COUNT], light_colors[LIGHT_COUNT];
    nrm_vector halfway, gloss; /* of the first light's highlight */
    nrm_vector back_shade;     /* multiplies the back of a face */
} palette;

extern const palette nrm_palette;

/* Moves the samples of a see-through triangle, which is all that `apart` holds, to `rows` where it
 * is there and nearest. They lie within the columns from `left` up to `right`. */
void nrm_sift(const projection *seen, size_t triangle, const band *apart, const band *rows,
              int32_t left, int32_t right);

/* Writes RGB for each pixel of the band, in which an owner is a primitive plus one. */
void nrm_paint(const projection *seen, const band *rows, uint8_t *rgb);

#endif
