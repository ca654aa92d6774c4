/* Images in memory: their limits, their storage, and sampling them. */
#include "codecs.h"

#include <math.h>
#include <stdlib.h>

io_call nrm_image_call(const char *name, const nrm_io_options *options, nrm_io_error *error) {
    if (error) {
        error->message[0] = '\0';
    }
    return (io_call){
        .path = name, .options = options ? *options : (nrm_io_options){0}, .error = error};
}

bool nrm_check_image_size(io_call *call, size_t width, size_t height) {
    if (!width || !height) {
        nrm_fail(call, NRM_IO_ERROR_CONTENT, "an image of %zu x %zu has no pixels", width, height);
        return false;
    }
    if (width > NRM_IMAGE_MAX_SIDE || height > NRM_IMAGE_MAX_SIDE ||
        width * height > NRM_IMAGE_MAX_PIXELS) {
        nrm_fail(call, NRM_IO_ERROR_CONTENT,
                 "%zu x %zu is past the limit of %d pixels a side and %d in all", width, height,
                 NRM_IMAGE_MAX_SIDE, NRM_IMAGE_MAX_PIXELS);
        return false;
    }
    return true;
}

static bool check_shape(io_call *call, const nrm_image *image) {
    if (image->channels < 1 || image->channels > 4 || (image->bits != 8 && image->bits != 16)) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                 "an image has 1 to 4 channels of 8 or 16 bits, not %u of %u", image->channels,
                 image->bits);
        return false;
    }
    return nrm_check_image_size(call, image->width, image->height);
}

bool nrm_check_image(io_call *call, const nrm_image *image) {
    if (!image || !image->samples) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the image has no samples");
    }
    return check_shape(call, image);
}

bool nrm_allocate_image(io_call *call, nrm_image *image) {
    if (!check_shape(call, image)) {
        return false;
    }
    image->samples = calloc(image->height, row_size(image));
    return image->samples || nrm_fail_memory(call);
}

nrm_io_status nrm_image_create(size_t width, size_t height, unsigned channels, unsigned bits,
                               nrm_image *image, nrm_io_error *error) {
    io_call call = nrm_image_call("image", NULL, error);
    nrm_image made = {.width = width, .height = height, .channels = channels, .bits = bits};
    if (image) {
        *image = nrm_allocate_image(&call, &made) ? made : (nrm_image){0};
    } else {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "there is nowhere to put the image");
    }
    return call.status;
}

void nrm_image_release(nrm_image *image) {
    if (image) {
        free(image->samples);
        *image = (nrm_image){0};
    }
}

bool nrm_image_is_grey(const nrm_image *image) {
    for (size_t i = 0; image->channels >= 3 && i < image->width * image->height; i++) {
        const unsigned red = nrm_image_get(image, i, 0, 0);
        if (red != nrm_image_get(image, i, 0, 1) || red != nrm_image_get(image, i, 0, 2)) {
            return false;
        }
    }
    return true;
}

bool nrm_channel_is_everywhere(const nrm_image *image, unsigned channel, unsigned sample) {
    for (size_t i = 0; i < image->width * image->height; i++) {
        if (nrm_image_get(image, i, 0, channel) != sample) {
            return false;
        }
    }
    return true;
}

/* As two channels, opaque grey would have every normal along y. */
bool nrm_image_is_bump_map(const nrm_image *image) {
    return image->channels == 2 ? nrm_channel_is_everywhere(image, 1, nrm_image_white(image))
                                : nrm_image_is_grey(image);
}

/* The two pixels of an axis that a coordinate lies between, and the weight of the second. */
typedef struct straddle {
    size_t first, second;
    double weight;
} straddle;

/* Brings a coordinate to between 0 and 1. */
static double wrapped(double coordinate, nrm_wrap wrap) {
    if (coordinate >= 0 && coordinate <= 1) {
        return coordinate;
    }
    if (!isfinite(coordinate)) {
        return 0;
    }
    if (wrap == NRM_WRAP_CLAMP) {
        return coordinate > 1;
    }
    return wrap == NRM_WRAP_MIRROR ? fabs(remainder(coordinate, 2))
                                   : coordinate - floor(coordinate);
}

static straddle straddle_of(double coordinate, size_t size, nrm_wrap wrap) {
    const double place = coordinate * (double)size + 0.5;
    const size_t next = (size_t)place;
    const bool repeats = wrap == NRM_WRAP_REPEAT;
    const size_t before_start = repeats ? size - 1 : 0;
    const size_t after_end = repeats ? 0 : size - 1;
    return (straddle){next ? next - 1 : before_start, next < size ? next : after_end,
                      place - (double)next};
}

static double between(double first, double second, double weight) {
    return first + (second - first) * weight;
}

static double along_row(const nrm_image *image, straddle x, size_t y, unsigned channel) {
    return between(nrm_image_get(image, x.first, y, channel),
                   nrm_image_get(image, x.second, y, channel), x.weight);
}

void nrm_texture_sample(const nrm_image *image, double u, double v, const nrm_wrap wrap[2],
                        double values[4]) {
    const straddle x = straddle_of(wrapped(u, wrap[0]), image->width, wrap[0]);
    const straddle y = straddle_of(1 - wrapped(v, wrap[1]), image->height, wrap[1]);
    const double white = nrm_image_white(image);
    for (unsigned channel = 0; channel < image->channels; channel++) {
        values[channel] = between(along_row(image, x, y.first, channel),
                                  along_row(image, x, y.second, channel), y.weight) /
                          white;
    }
}
