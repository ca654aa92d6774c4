/* The readers and the writer of image formats, and what they share. Whatever fails has reported
 * why, and leaves the image for its caller to release. */
#ifndef NORMALIS_IMAGE_CODECS_H
#define NORMALIS_IMAGE_CODECS_H

#include "src/io/call.h"
#include "src/io/text.h"

#include <normalis/image.h>
#include <normalis/terrain.h>

static inline size_t row_size(const nrm_image *image) {
    return image->width * image->channels * (image->bits / 8);
}

static inline uint8_t *image_row(const nrm_image *image, size_t y) {
    return (uint8_t *)image->samples + y * row_size(image);
}

/* A call that names `name` in its messages. */
io_call nrm_image_call(const char *name, const nrm_io_options *options, nrm_io_error *error);

bool nrm_check_image_size(io_call *call, size_t width, size_t height);

/* Checks an image that a caller made. */
bool nrm_check_image(io_call *call, const nrm_image *image);

/* Gives zeroed samples to an image whose other fields are set, if they are within the limits. */
bool nrm_allocate_image(io_call *call, nrm_image *image);

/* Whether it has no colours, or only grey ones. */
bool nrm_image_is_grey(const nrm_image *image);

bool nrm_channel_is_everywhere(const nrm_image *image, unsigned channel, unsigned sample);

/* Whether it is grey in a way that no normal map is. */
bool nrm_image_is_bump_map(const nrm_image *image);

/* Checks a field and the options for it, so that no later call on them can fail. */
bool nrm_check_heightfield(io_call *call, const nrm_heightfield *field);

bool nrm_decode_png(io_call *call, span file, nrm_image *image);
bool nrm_decode_pgm(io_call *call, span file, nrm_image *image);
bool nrm_decode_jpeg(io_call *call, span file, nrm_image *image);

/* The caller frees *bytes, even after an error. */
bool nrm_encode_png(io_call *call, const nrm_image *image, char **bytes, size_t *size);

#endif
