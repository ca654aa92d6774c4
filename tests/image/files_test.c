/* Image files: every kind of PNG, PGM and JPEG, whole, cut short and damaged. */
#include "io/scratch.h"

#include <normalis/image.h>

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>
#include <png.h>
#include <zlib.h>

SCRATCH_SUITE(files);

enum { WIDTH = 11, HEIGHT = 9 };

typedef struct file {
    char *bytes;
    size_t size;
} file;

static nrm_image decoded(const void *bytes, size_t size) {
    nrm_image image;
    nrm_io_error error;
    cr_assert(nrm_image_decode("image", bytes, size, NULL, &image, &error) == NRM_IO_OK, "%s",
              error.message);
    return image;
}

/* It decodes a copy of exactly that size, so that a sanitizer sees a read past the end. */
static bool is_refused(const void *bytes, size_t size, const char *cause) {
    void *copy = memcpy(malloc(size ? size : 1), bytes, size);
    nrm_image image;
    nrm_io_error error;
    const bool refused =
        nrm_image_decode("name", copy, size, NULL, &image, &error) == NRM_IO_ERROR_CONTENT &&
        !image.samples && !strncmp(error.message, "name: ", 6) && strstr(error.message, cause);
    nrm_image_release(&image);
    free(copy);
    return refused;
}

static void expect_every_cut_refused(const void *bytes, size_t size) {
    size_t cut = 0;
    while (cut < size && is_refused(bytes, cut, "")) {
        cut++;
    }
    cr_expect(cut == size, "%zu of %zu bytes were accepted", cut, size);
}

static unsigned pattern(size_t x, size_t y, unsigned channel, unsigned depth) {
    return (unsigned)(x * 4099 + y * 21011 + channel * (size_t)9001) & ((1U << depth) - 1);
}

/* ---- PNG ---- */

typedef struct png_kind {
    int type;
    unsigned depth;
    bool interlaced, transparent;
} png_kind;

static void put_png_rows(png_structp png, png_kind kind, unsigned channels) {
    uint8_t rows[HEIGHT][WIDTH * 8];
    png_bytep pointers[HEIGHT];
    for (size_t y = 0; y < HEIGHT; y++) {
        uint8_t *at = pointers[y] = rows[y];
        for (unsigned i = 0; i < WIDTH * channels; i++) {
            const unsigned sample = pattern(i / channels, y, i % channels, kind.depth);
            if (kind.depth == 16) {
                *at++ = (uint8_t)(sample >> 8);
            }
            *at++ = (uint8_t)sample;
        }
    }
    png_set_packing(png);
    png_write_image(png, pointers);
}

/* It declares a gamma, which must change nothing. The transparent colour is the first pixel's. */
static file make_png(png_kind kind) {
    file made;
    FILE *stream = open_memstream(&made.bytes, &made.size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, WIDTH, HEIGHT, (int)kind.depth, kind.type, kind.interlaced, 0, 0);
    png_set_gAMA(png, info, 0.7);
    png_color palette[256];
    for (unsigned i = 0; i < 256; i++) {
        palette[i] = (png_color){(png_byte)i, (png_byte)(i ^ 1), (png_byte)(i ^ 2)};
    }
    if (kind.type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, palette, 1 << kind.depth);
    }
    if (kind.transparent) {
        png_color_16 first = {.green = (png_uint_16)pattern(0, 0, 1, kind.depth),
                              .blue = (png_uint_16)pattern(0, 0, 2, kind.depth)};
        png_set_tRNS(png, info, (png_byte[]){0}, 1, &first);
    }
    png_write_info(png, info);
    put_png_rows(png, kind, png_get_channels(png, info));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    cr_assert(fclose(stream) == 0);
    return made;
}

static void expect_png_read(png_kind kind) {
    const file png = make_png(kind);
    nrm_image image = decoded(png.bytes, png.size);
    const bool indexed = kind.type == PNG_COLOR_TYPE_PALETTE;
    const unsigned stored =
        (kind.type & PNG_COLOR_MASK_COLOR ? 3 : 1) + !!(kind.type & PNG_COLOR_MASK_ALPHA);
    cr_assert(image.width == WIDTH && image.height == HEIGHT);
    cr_assert(image.channels == stored + kind.transparent &&
              image.bits == (kind.depth == 16 ? 16 : 8));
    const unsigned largest = indexed ? 255 : (1U << kind.depth) - 1;
    cr_assert(nrm_image_white(&image) == largest);
    size_t wrong = 0;
    for (unsigned i = 0; i < WIDTH * HEIGHT * stored; i++) {
        const size_t x = i / stored % WIDTH;
        const size_t y = i / stored / WIDTH;
        const unsigned wanted = indexed ? pattern(x, y, 0, kind.depth) ^ i % stored
                                        : pattern(x, y, i % stored, kind.depth);
        wrong += nrm_image_get(&image, x, y, i % stored) != wanted;
    }
    cr_expect(!wrong, "type %d of %u bits", kind.type, kind.depth);
    if (kind.transparent) {
        cr_expect(nrm_image_get(&image, 0, 0, stored) == 0);
        cr_expect(nrm_image_get(&image, 1, 0, stored) == nrm_image_white(&image));
    }
    expect_every_cut_refused(png.bytes, png.size);
    nrm_image_release(&image);
    free(png.bytes);
}

Test(files, every_kind_of_png_gives_its_stored_samples) {
    static const int depths[][3] = {{PNG_COLOR_TYPE_GRAY, 1, 16},
                                    {PNG_COLOR_TYPE_PALETTE, 1, 8},
                                    {PNG_COLOR_TYPE_RGB, 8, 16},
                                    {PNG_COLOR_TYPE_GA, 8, 16},
                                    {PNG_COLOR_TYPE_RGBA, 8, 16}};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        for (int depth = depths[i][1]; depth <= depths[i][2]; depth *= 2) {
            for (int more = 0; more < (depths[i][0] & PNG_COLOR_MASK_ALPHA ? 2 : 4); more++) {
                expect_png_read((png_kind){depths[i][0], (unsigned)depth, more & 1, more & 2});
            }
        }
    }
}

Test(files, a_damaged_or_huge_png_is_refused) {
    const file png = make_png((png_kind){PNG_COLOR_TYPE_RGB, 8, false, false});
    png.bytes[png.size - 30] ^= 1;
    cr_expect(is_refused(png.bytes, png.size, "the PNG is damaged"));
    png_bytep header = (png_bytep)png.bytes + 12;
    static const unsigned sizes[][2] = {{32769, 1}, {20000, 20000}, {0x7fffffff, 0x7fffffff}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        png_save_uint_32(header + 4, sizes[i][0]);
        png_save_uint_32(header + 8, sizes[i][1]);
        png_save_uint_32(header + 17, (png_uint_32)crc32(0, header, 17));
        cr_expect(is_refused(png.bytes, png.size, "past the limit of 32768 pixels a side"),
                  "size %zu", i);
    }
    free(png.bytes);
}

/* libpng forgives a wrong checksum of the whole stream, which other readers do not. */
static void expect_sound_stream(const uint8_t *png, size_t size, uLongf raw_size) {
    uint8_t *stream = malloc(size + raw_size);
    uint8_t *end = stream;
    for (const uint8_t *at = png + 8; at < png + size; at += 12 + png_get_uint_32(at)) {
        if (memcmp(at + 4, "IDAT", 4) == 0) {
            end = mempcpy(end, at + 8, png_get_uint_32(at));
        }
    }
    cr_expect(uncompress(end, &raw_size, stream, (uLong)(end - stream)) == Z_OK);
    free(stream);
}

Test(files, what_is_written_reads_back_and_is_the_same_on_any_threads) {
    for (unsigned kind = 0; kind < 8; kind++) {
        nrm_image image;
        cr_assert(nrm_image_create(301, 457, kind % 4 + 1, kind < 4 ? 8 : 16, &image, NULL) ==
                  NRM_IO_OK);
        const size_t size = image.width * image.height * image.channels * image.bits / 8;
        for (size_t i = 0; i < size; i++) {
            ((uint8_t *)image.samples)[i] =
                (uint8_t)(kind % 3 ? i * i >> 7 : crc32(0, (const Bytef *)&i, 3) * i >> 20);
        }
        void *bytes;
        size_t encoded;
        nrm_image again;
        cr_assert(nrm_image_write("a.png", &image, &(nrm_io_options){.computing.threads = 3},
                                  NULL) == NRM_IO_OK);
        cr_assert(nrm_image_read("a.png", NULL, &again, NULL) == NRM_IO_OK);
        cr_assert(again.width == 301 && again.channels == image.channels &&
                  again.bits == image.bits);
        cr_expect(memcmp(again.samples, image.samples, size) == 0);
        cr_assert(nrm_image_encode(&image, &(nrm_io_options){.computing.threads = 1}, &bytes,
                                   &encoded, NULL) == NRM_IO_OK);
        const contents saved = contents_of("a.png");
        cr_expect(saved.size == encoded && memcmp(saved.bytes, bytes, encoded) == 0);
        expect_sound_stream(bytes, encoded, size + image.height);
        free(bytes);
        nrm_image_release(&image);
        nrm_image_release(&again);
    }
}

Test(files, a_pattern_that_repeats_along_the_rows_is_written_small) {
    enum { SIDE = 256, PERIOD = 16 };
    static uint8_t samples[SIDE * SIDE];
    for (size_t i = 0; i < sizeof samples; i++) {
        const size_t place = i / SIDE * PERIOD + i % PERIOD;
        samples[i] = (uint8_t)(place * place * 2654435761U >> 24);
    }
    const nrm_image image = {SIDE, SIDE, 1, 8, samples, 0};
    cr_assert(nrm_image_write("a.png", &image, NULL, NULL) == NRM_IO_OK);
    cr_expect(contents_of("a.png").size < sizeof samples / 4);
}

Test(files, a_lower_white_is_written_at_full_range) {
    nrm_image image = {3, 1, 1, 8, (uint8_t[]){0, 5, 15}, 15};
    cr_assert(nrm_image_write("a.png", &image, NULL, NULL) == NRM_IO_OK);
    cr_assert(nrm_image_read("a.png", NULL, &image, NULL) == NRM_IO_OK);
    cr_expect(memcmp(image.samples, "\0\x55\xff", 3) == 0 && !image.white);
    nrm_image_release(&image);
}

static bool always(void *context) {
    (void)context;
    return true;
}

Test(files, a_failed_write_leaves_the_old_file) {
    write_text("a.png", "old");
    nrm_image image = {1, 1, 1, 8, (uint8_t[]){7}, 0};
    cr_expect(nrm_image_write("a.png", &image, &(nrm_io_options){.cancelled = always}, NULL) ==
              NRM_IO_ERROR_SYSTEM);
    cr_expect(nrm_image_write("none/a.png", &image, NULL, NULL) == NRM_IO_ERROR_SYSTEM);
    cr_expect(nrm_image_write(NULL, &image, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    image.channels = 5;
    cr_expect(nrm_image_write("a.png", &image, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    expect_text("a.png", "old");
    cr_expect(count_files() == 1);
    cr_expect(nrm_image_read("none.png", NULL, &image, NULL) == NRM_IO_ERROR_SYSTEM &&
              !image.samples);
}

/* ---- PGM ---- */

#define BYTES(text) text, sizeof(text) - 1

Test(files, a_pgm_is_the_same_however_it_is_saved) {
    static const struct {
        const char *bytes;
        size_t size;
    } forms[] = {
        {BYTES("P2\n2 2\n1000\n10 13\n258 1000\n")},
        {BYTES("\xef\xbb\xbfP2\r\n# made by hand\r\n2\t2 1000#white\r\n 010 13 # row\r258 1000")},
        {BYTES("P5 2 2 1000\n\0\n\0\r\1\2\3\xe8")},
        {BYTES("P5\r\n2 2\r\n1000\r\n\0\n\0\r\1\2\3\xe8\r\n")},
        {BYTES("P5#\n2 2 1000# last\n\0\n\0\r\1\2\3\xe8P5 1 1 255 x")},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        nrm_image image = decoded(forms[i].bytes, forms[i].size);
        cr_assert(image.width == 2 && image.height == 2 && image.bits == 16 && image.white == 1000);
        cr_expect(memcmp(image.samples, (uint16_t[]){10, 13, 258, 1000}, 8) == 0, "form %zu", i);
        nrm_image_release(&image);
    }
    nrm_image spaces = decoded(BYTES("P5\r3 1\r255\r\n #"));
    cr_expect(spaces.bits == 8 && memcmp(spaces.samples, "\n #", 3) == 0);
    nrm_image_release(&spaces);
    expect_every_cut_refused(forms[2].bytes, forms[2].size);
    expect_every_cut_refused(BYTES("P2 # plain\n2 2 99\n11 12\n13 4"));
}

Test(files, a_bad_image_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"v 0 0 0\n", "not a PNG, PGM or JPEG"},
        {"II*", "a TIFF"},
        {"P6 1 1 255 abc", "a colour PPM"},
        {"P2 0 4 255 ", "has no pixels"},
        {"P5 40000 2 255 ", "past the limit"},
        {"P5 16000 16000 255 abc", "need 256000000 bytes, and 3 remain"},
        {"P2 18446744073709551617 1 255 1", "the width must be"},
        {"P2 1 1 0 0", "largest value is 0"},
        {"P2 1 1 65536 0", "from 0 to 65535"},
        {"P2\n2 1 9\r\n1\r2.5", "line 4: a sample must be a whole number from 0 to 9, not \"2.5\""},
        {"P2 2 1 9 1 -2", "not \"-2\""},
        {"P2 2 1 9 1 10", "not \"10\""},
        {"P2 2 1 9 1 2 3", "more than the 2 x 1 samples"},
        {"P5 1 1 1000 \xe8\x03", "is the low byte first"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect(is_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]), "%s", cases[i][1]);
    }
}

/* ---- JPEG ---- */

static int gradient(size_t x, size_t y, size_t channel) {
    return (int)(3 * x + 2 * y + 50 * channel);
}

static file make_jpeg(int channels, bool progressive) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = channels;
    jpeg.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 98, TRUE);
    if (progressive) {
        jpeg_simple_progression(&jpeg);
    }
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0; y < HEIGHT; y++) {
        JSAMPLE row[4 * WIDTH];
        for (size_t i = 0; i < (size_t)channels * WIDTH; i++) {
            row[i] = (JSAMPLE)gradient(i / (size_t)channels, y, i % (size_t)channels);
        }
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return (file){(char *)bytes, size};
}

Test(files, a_jpeg_is_read_whole_or_not_at_all) {
    for (int kind = 0; kind < 4; kind++) {
        const file jpeg = make_jpeg(kind & 1 ? 3 : 1, kind & 2);
        nrm_image image = decoded(jpeg.bytes, jpeg.size);
        cr_assert(image.width == WIDTH && image.height == HEIGHT &&
                  image.channels == (kind & 1 ? 3 : 1));
        for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i += 7) {
            const unsigned channel = i % image.channels;
            cr_expect(abs((int)nrm_image_get(&image, i % WIDTH, i / WIDTH, channel) -
                          gradient(i % WIDTH, i / WIDTH, channel)) <= 3);
        }
        expect_every_cut_refused(jpeg.bytes, jpeg.size);
        char *frame = memmem(jpeg.bytes, jpeg.size, kind & 2 ? "\xff\xc2" : "\xff\xc0", 2);
        cr_assert(frame);
        memset(frame + 5, 0xf0, 4);
        cr_expect(is_refused(jpeg.bytes, jpeg.size, "past the limit"));
        nrm_image_release(&image);
        free(jpeg.bytes);
    }
    const file print = make_jpeg(4, false);
    cr_expect(is_refused(print.bytes, print.size, "CMYK"));
    free(print.bytes);
}
