/* Reads JPEG through libjpeg, for the textures of glTF files. */
#include "codecs.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

/* Each scan of a progressive file costs a pass over the image. Encoders write about ten. */
enum { MOST_SCANS = 100 };

typedef struct decoder {
    struct jpeg_decompress_struct jpeg; /* first, so that a callback finds the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    io_call *call;
    jmp_buf escape;
} decoder;

static void on_error(j_common_ptr jpeg) {
    decoder *state = (decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    nrm_fail(state->call,
             jpeg->err->msg_code == JERR_OUT_OF_MEMORY ? NRM_IO_ERROR_MEMORY : NRM_IO_ERROR_CONTENT,
             "cannot read the JPEG: %s", message);
    longjmp(state->escape, 1);
}

/* After most of its warnings libjpeg would go on, and invent the pixels that it lacks. */
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR) {
        on_error(jpeg);
    }
}

static void on_progress(j_common_ptr jpeg) {
    decoder *state = (decoder *)jpeg;
    if (state->jpeg.input_scan_number > MOST_SCANS) {
        nrm_fail(state->call, NRM_IO_ERROR_CONTENT, "the JPEG is past the limit of %d scans",
                 MOST_SCANS);
        longjmp(state->escape, 1);
    }
}

static bool read_pixels(decoder *state, span file, nrm_image *image) {
    struct jpeg_decompress_struct *jpeg = &state->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &state->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)file.begin, span_size(file));
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB) {
        return nrm_fail(state->call, NRM_IO_ERROR_CONTENT,
                        "the JPEG is neither grey nor RGB: it may be CMYK, for print");
    }
    *image = (nrm_image){.width = jpeg->image_width,
                         .height = jpeg->image_height,
                         .channels = (unsigned)jpeg->num_components,
                         .bits = 8};
    if (!nrm_allocate_image(state->call, image)) {
        return false;
    }
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = image_row(image, jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return jpeg_finish_decompress(jpeg);
}

bool nrm_decode_jpeg(io_call *call, span file, nrm_image *image) {
    decoder state = {.call = call, .progress.progress_monitor = on_progress};
    state.jpeg.err = jpeg_std_error(&state.errors);
    state.errors.error_exit = on_error;
    state.errors.emit_message = on_message;
    if (!setjmp(state.escape)) {
        read_pixels(&state, file, image);
    }
    jpeg_destroy_decompress(&state.jpeg);
    return call->status == NRM_IO_OK;
}
