/* Padding: spreading the edges of UV islands outward, so that filtering reads no background. */
#ifndef NORMALIS_IMAGE_PADDING_H
#define NORMALIS_IMAGE_PADDING_H

#include "src/io/call.h"

/* Rows without gaps, of texels of any type. */
typedef struct texel_layer {
    void *texels;
    size_t texel_size; /* in bytes */
} texel_layer;

typedef struct texel_padding {
    size_t width, height;  /* within the limits of an image */
    const uint8_t *filled; /* for each texel: whether it has a value of its own */
    size_t reach;          /* in texels; SIZE_MAX fills the image */
    const texel_layer *layers;
    size_t layer_count;
} texel_padding;

/* Each other texel copies the nearest filled one, in every layer, if that lies within `reach` along
 * both axes. The time is in proportion to the texels, whatever the reach. */
bool nrm_pad_texels(io_call *call, const texel_padding *padding);

#endif
