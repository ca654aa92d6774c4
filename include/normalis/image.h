/* Normalis: images in memory, and their files. docs/normal-maps.md says what is read and written.
 *
 * Samples are kept as the file stores them: nothing applies a gamma or a colour profile.
 * Calls print nothing, and are safe from many threads at once. `options` and `error` may be NULL.
 */
#ifndef NORMALIS_IMAGE_H
#define NORMALIS_IMAGE_H

#include <normalis/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A larger image is refused before anything is allocated for it. 16385 x 16385 fits. */
#define NRM_IMAGE_MAX_SIDE 32768
#define NRM_IMAGE_MAX_PIXELS 300000000

/* An image may also be built round an array of your own, which is then yours to free. */
typedef struct nrm_image {
    size_t width, height;
    unsigned channels; /* 1: grey, 2: grey and alpha, 3: RGB, 4: RGBA */
    unsigned bits;     /* 8 or 16: samples are uint8_t, or uint16_t in the host's byte order */
    void *samples;     /* rows from the top, without gaps; a pixel's channels lie together */
    /* The sample that means 1, if it is not the largest that `bits` holds, as in a PGM or a PNG of
     * fewer than 8 bits; otherwise 0. */
    unsigned white;
} nrm_image;

/* ---- Making and freeing ---- */

/* Every sample starts as 0. After an error *image is zeroed. */
NRM_API nrm_io_status nrm_image_create(size_t width, size_t height, unsigned channels,
                                       unsigned bits, nrm_image *image, nrm_io_error *error);

/* Frees the samples, and zeroes the image. Accepts NULL. */
NRM_API void nrm_image_release(nrm_image *image);

/* ---- Files ---- */

/* Reads PNG, PGM or JPEG, by content. A palette becomes RGB, and a transparent colour becomes an
 * alpha channel. After an error *image is zeroed. */
NRM_API nrm_io_status nrm_image_read(const char *path, const nrm_io_options *options,
                                     nrm_image *image, nrm_io_error *error);

/* The same from memory. Messages call the image `name`. */
NRM_API nrm_io_status nrm_image_decode(const char *name, const void *bytes, size_t size,
                                       const nrm_io_options *options, nrm_image *image,
                                       nrm_io_error *error);

/* Writes a PNG, whatever the path's extension. A regular file is replaced in one step, and after an
 * error is as it was. */
NRM_API nrm_io_status nrm_image_write(const char *path, const nrm_image *image,
                                      const nrm_io_options *options, nrm_io_error *error);

/* The same to memory, which the caller passes to free(). After an error *bytes is NULL. */
NRM_API nrm_io_status nrm_image_encode(const nrm_image *image, const nrm_io_options *options,
                                       void **bytes, size_t *size, nrm_io_error *error);

/* ---- Samples ---- */

static inline unsigned nrm_image_white(const nrm_image *image) {
    return image->white ? image->white : (1U << image->bits) - 1;
}

/* A sample as it is stored. */
static inline unsigned nrm_image_get(const nrm_image *image, size_t x, size_t y, unsigned channel) {
    const size_t at = (y * image->width + x) * image->channels + channel;
    return image->bits == 8 ? ((const uint8_t *)image->samples)[at]
                            : ((const uint16_t *)image->samples)[at];
}

static inline void nrm_image_set(const nrm_image *image, size_t x, size_t y, unsigned channel,
                                 unsigned sample) {
    const size_t at = (y * image->width + x) * image->channels + channel;
    if (image->bits == 8) {
        ((uint8_t *)image->samples)[at] = (uint8_t)sample;
    } else {
        ((uint16_t *)image->samples)[at] = (uint16_t)sample;
    }
}

/* The sample nearest to a value from 0 to 1. Other values saturate, and NaN gives 0. */
static inline unsigned nrm_image_quantize(const nrm_image *image, double value) {
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is never negative */
    return (unsigned)((value > 0 ? value < 1 ? value : 1 : 0) * nrm_image_white(image) + 0.5);
}

/* Interpolates each channel bilinearly, to a value from 0 to 1. (0, 0) is the bottom left corner of
 * the image, as in a model's UVs, so pixel (x, y) has its centre at u = (x + 0.5) / width and
 * v = 1 - (y + 0.5) / height. A coordinate that is not finite counts as 0. `wrap` is along u and v.
 */
NRM_API void nrm_texture_sample(const nrm_image *image, double u, double v, const nrm_wrap wrap[2],
                                double values[4]);

#ifdef __cplusplus
}
#endif

#endif
