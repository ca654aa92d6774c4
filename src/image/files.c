/* Image files: telling their formats apart, and moving them between paths and memory. */
#include "codecs.h"
#include "src/io/output.h"
#include "src/io/source.h"

#include <stdlib.h>

static const struct {
    const char *signature;
    bool (*decode)(io_call *call, span file, nrm_image *image);
    const char *unread; /* without a decoder: what to tell the user that the file is */
} signatures[] = {
    {"\x89PNG", nrm_decode_png, NULL},
    {"P2", nrm_decode_pgm, NULL},
    {"P5", nrm_decode_pgm, NULL},
    {"\xef\xbb\xbfP2", nrm_decode_pgm, NULL},
    {"\xff\xd8\xff", nrm_decode_jpeg, NULL},
    {"P3", NULL, "a colour PPM"},
    {"P6", NULL, "a colour PPM"},
    {"II*", NULL, "a TIFF"},
    {"MM", NULL, "a TIFF"},
    {"BM", NULL, "a BMP"},
    {"GIF8", NULL, "a GIF"},
    {"RIFF", NULL, "a WebP"},
    {"DDS ", NULL, "a DDS"},
    {"\xabKTX", NULL, "a KTX"},
    {"v/1\x01", NULL, "an OpenEXR"},
};

static bool decode(io_call *call, span file, nrm_image *image) {
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        const size_t size = strlen(signatures[i].signature);
        if (span_size(file) < size || memcmp(file.begin, signatures[i].signature, size) != 0) {
            continue;
        }
        return signatures[i].decode
                   ? signatures[i].decode(call, file, image)
                   : nrm_fail(call, NRM_IO_ERROR_CONTENT,
                              "this looks like %s image; only PNG, PGM and JPEG are read",
                              signatures[i].unread);
    }
    return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                    span_size(file) ? "this is not a PNG, PGM or JPEG image" : "the file is empty");
}

static bool start_reading(io_call *call, bool has_input, nrm_image *image) {
    if (image) {
        *image = (nrm_image){0};
    }
    if (!has_input || !image) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "reading needs a file and an image to fill in");
    }
    return has_input && image;
}

nrm_io_status nrm_image_decode(const char *name, const void *bytes, size_t size,
                               const nrm_io_options *options, nrm_image *image,
                               nrm_io_error *error) {
    io_call call = nrm_image_call(name ? name : "image", options, error);
    if (start_reading(&call, bytes, image) &&
        !decode(&call, (span){bytes, (const char *)bytes + size}, image)) {
        nrm_image_release(image);
    }
    return call.status;
}

nrm_io_status nrm_image_read(const char *path, const nrm_io_options *options, nrm_image *image,
                             nrm_io_error *error) {
    io_call call = nrm_image_call(path, options, error);
    nrm_source file = {0};
    if (start_reading(&call, path, image) && nrm_load(&(reader){.call = &call, .source = &file})) {
        call.status = nrm_image_decode(path, file.bytes, file.size, options, image, error);
    }
    free(file.bytes);
    return call.status;
}

static void put_file(writer *out, const void *file) {
    put_span(out, *(const span *)file);
}

nrm_io_status nrm_image_write(const char *path, const nrm_image *image,
                              const nrm_io_options *options, nrm_io_error *error) {
    io_call call = nrm_image_call(path, options, error);
    char *bytes = NULL;
    size_t size = 0;
    if (!path || !path[0]) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "a file needs a name");
    } else if (nrm_check_image(&call, image) && nrm_encode_png(&call, image, &bytes, &size)) {
        nrm_save(&call, put_file, &(span){bytes, bytes + size});
    }
    free(bytes);
    return call.status;
}

nrm_io_status nrm_image_encode(const nrm_image *image, const nrm_io_options *options, void **bytes,
                               size_t *size, nrm_io_error *error) {
    io_call call = nrm_image_call("image", options, error);
    char *encoded = NULL;
    if (!bytes || !size) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "there is nowhere to put the PNG");
        return call.status;
    }
    if (!nrm_check_image(&call, image) || !nrm_encode_png(&call, image, &encoded, size)) {
        free(encoded);
        encoded = NULL;
        *size = 0;
    }
    *bytes = encoded;
    return call.status;
}
