/* Reads PNG through libpng's full interface: its simplified one would convert gamma. */
#include "codecs.h"

#include <endian.h>
#include <png.h>

static void on_error(png_structp png, png_const_charp message) {
    nrm_fail(png_get_error_ptr(png), NRM_IO_ERROR_CONTENT, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

/* Warnings concern chunks that play no part here. */
static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void take_bytes(png_structp png, png_bytep to, size_t size) {
    span *left = png_get_io_ptr(png);
    if (size > span_size(*left)) {
        png_error(png, "the file ends early");
    }
    memcpy(to, left->begin, size);
    left->begin += size;
}

static void choose_layout(png_structp png, png_infop info, nrm_image *image) {
    const unsigned depth = png_get_bit_depth(png, info);
    const bool indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    if (indexed || png_get_valid(png, info, PNG_INFO_tRNS)) {
        png_set_expand(png);
    } else {
        png_set_packing(png);
    }
    image->white = !indexed && depth < 8 ? (1U << depth) - 1 : 0;
    if (BYTE_ORDER == LITTLE_ENDIAN) {
        png_set_swap(png);
    }
}

/* To give a shallow grey its alpha, libpng repeats each sample's bits until they fill a byte. */
static void restore_depth(const nrm_image *image) {
    uint8_t *samples = image->samples;
    for (size_t i = 0; i < image->height * row_size(image); i++) {
        samples[i] &= (uint8_t)image->white;
    }
}

static bool read_pixels(io_call *call, png_structp png, png_infop info, nrm_image *image) {
    /* The size gets our own check and message. Skipped chunks cost no time to inflate. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    image->width = png_get_image_width(png, info);
    image->height = png_get_image_height(png, info);
    if (!nrm_check_image_size(call, image->width, image->height)) {
        return false;
    }
    choose_layout(png, info, image);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    image->channels = png_get_channels(png, info);
    image->bits = png_get_bit_depth(png, info);
    if (!nrm_allocate_image(call, image)) {
        return false;
    }
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < image->height; y++) {
            png_read_row(png, image_row(image, y), NULL);
        }
    }
    png_read_end(png, NULL);
    if (image->white && image->channels == 2) {
        restore_depth(image);
    }
    return true;
}

bool nrm_decode_png(io_call *call, span file, nrm_image *image) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, call, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        nrm_fail_memory(call);
    } else if (!setjmp(png_jmpbuf(png))) {
        png_set_read_fn(png, &file, take_bytes);
        read_pixels(call, png, info, image);
    }
    png_destroy_read_struct(&png, &info, NULL);
    return call->status == NRM_IO_OK;
}
