/* A libFuzzer target for the PGM parser. What it reads must keep within its declared range, and be
 * the same after it is written as a plain PGM and read again. */
#include <normalis/image.h>

#include <stdio.h>
#include <stdlib.h>

static void check_plain_copy(const nrm_image *image) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    (void)fprintf(stream, "P2 %zu %zu %u", image->width, image->height, nrm_image_white(image));
    for (size_t i = 0; i < image->width * image->height; i++) {
        (void)fprintf(stream, " %u", nrm_image_get(image, i, 0, 0));
    }
    nrm_image again;
    if (fclose(stream) != 0 ||
        nrm_image_decode("copy", text, size, NULL, &again, NULL) != NRM_IO_OK ||
        memcmp(again.samples, image->samples, image->width * image->height * image->bits / 8) !=
            0) {
        abort();
    }
    nrm_image_release(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size && (data[0] == 0x89 || data[0] == 0xff)) {
        return 0; /* PNG and JPEG are parsed by libraries that have fuzzers of their own */
    }
    nrm_image image;
    nrm_io_error error;
    if (nrm_image_decode("image", data, size, NULL, &image, &error) == NRM_IO_OK) {
        check_plain_copy(&image);
        nrm_image_release(&image);
    } else if (!error.message[0] || strpbrk(error.message, "\r\n\x1b")) {
        abort();
    }
    return 0;
}
