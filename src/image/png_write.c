/* Writes PNG, with a filter and a compression chosen for speed. */
#include "codecs.h"

#include <endian.h>
#include <png.h>
#include <zlib.h>

static void on_error(png_structp png, png_const_charp message) {
    nrm_fail(png_get_error_ptr(png), NRM_IO_ERROR_MEMORY, "cannot make the PNG: %s", message);
    png_longjmp(png, 1);
}

/* A PNG's white is always its largest sample. `spare` is one row. */
static const uint8_t *full_range_row(const nrm_image *image, size_t y, const nrm_image *spare) {
    if (!image->white) {
        return image_row(image, y);
    }
    for (size_t x = 0; x < image->width; x++) {
        for (unsigned channel = 0; channel < image->channels; channel++) {
            const double value = (double)nrm_image_get(image, x, y, channel) / image->white;
            nrm_image_set(spare, x, 0, channel, nrm_image_quantize(spare, value));
        }
    }
    return spare->samples;
}

static void write_pixels(png_structp png, png_infop info, const nrm_image *image,
                         const nrm_image *spare) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, (int)image->bits,
                 types[image->channels - 1], PNG_INTERLACE_NONE, 0, 0);
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    if (BYTE_ORDER == LITTLE_ENDIAN) {
        png_set_swap(png);
    }
    for (size_t y = 0; y < image->height; y++) {
        png_write_row(png, full_range_row(image, y, spare));
    }
    png_write_end(png, NULL);
}

bool nrm_encode_png(io_call *call, const nrm_image *image, char **bytes, size_t *size) {
    nrm_image spare = {image->width, 1, image->channels, image->bits, NULL, 0};
    if (!nrm_allocate_image(call, &spare)) {
        return false;
    }
    FILE *stream = open_memstream(bytes, size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, call, on_error, NULL);
    png_infop info = png_create_info_struct(png);
    if (!stream || !info) {
        nrm_fail_memory(call);
    } else if (!setjmp(png_jmpbuf(png))) {
        png_init_io(png, stream);
        write_pixels(png, info, image, &spare);
    }
    png_destroy_write_struct(&png, &info);
    nrm_image_release(&spare);
    if (stream && fclose(stream) != 0) {
        nrm_fail_memory(call);
    }
    return call->status == NRM_IO_OK;
}
