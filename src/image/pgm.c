/* Reads PGM, plain (P2) and raw (P5). Samples keep their values, whatever the largest is. */
#include "codecs.h"

typedef struct cursor {
    io_call *call;
    span file;
    const char *at;
} cursor;

static size_t bytes_left(const cursor *in) {
    return (size_t)(in->file.end - in->at);
}

static bool is_space(char c) {
    return is_blank(c) || c == '\n' || c == '\r';
}

static void skip_comment(cursor *in) {
    if (bytes_left(in) && *in->at == '#') {
        while (bytes_left(in) && *in->at != '\n' && *in->at != '\r') {
            in->at++;
        }
    }
}

/* Returns whether anything follows. */
static bool skip_spaces(cursor *in) {
    for (skip_comment(in); bytes_left(in) && is_space(*in->at); skip_comment(in)) {
        in->at++;
    }
    return bytes_left(in);
}

static size_t line_number(const cursor *in) {
    size_t line = 1;
    for (const char *at = in->file.begin; at < in->at; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    return line;
}

static bool read_number(cursor *in, const char *what, size_t largest, size_t *value) {
    if (!skip_spaces(in)) {
        return nrm_fail(in->call, NRM_IO_ERROR_CONTENT, "the PGM ends where %s should be", what);
    }
    span word = {in->at, in->at};
    bool valid = true;
    *value = 0;
    for (; word.end < in->file.end && !is_space(*word.end) && *word.end != '#'; word.end++) {
        *value = *value * 10 + (size_t)(*word.end - '0');
        valid = valid && is_digit(*word.end) && *value <= largest;
    }
    if (!valid) {
        return nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                        "line %zu: %s must be a whole number from 0 to %zu, not \"%.*s\"",
                        line_number(in), what, largest, QUOTED(word));
    }
    in->at = word.end;
    return true;
}

static bool read_header(cursor *in, nrm_image *image) {
    size_t white = 0;
    if (!read_number(in, "the width", UINT32_MAX, &image->width) ||
        !read_number(in, "the height", UINT32_MAX, &image->height) ||
        !nrm_check_image_size(in->call, image->width, image->height) ||
        !read_number(in, "the largest value", UINT16_MAX, &white)) {
        return false;
    }
    image->channels = 1;
    image->bits = white > UINT8_MAX ? 16 : 8;
    image->white = white == UINT8_MAX || white == UINT16_MAX ? 0 : (unsigned)white;
    return white || nrm_fail(in->call, NRM_IO_ERROR_CONTENT, "the PGM's largest value is 0");
}

static bool allocate_if_held(cursor *in, nrm_image *image, size_t least_size) {
    if (bytes_left(in) < least_size) {
        return nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                        "the PGM ends early: %zu x %zu samples need %zu bytes, and %zu remain",
                        image->width, image->height, least_size, bytes_left(in));
    }
    return nrm_allocate_image(in->call, image);
}

static bool read_plain(cursor *in, nrm_image *image) {
    if (!allocate_if_held(in, image, 2 * image->width * image->height)) {
        return false;
    }
    for (size_t y = 0; y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            size_t sample = 0;
            if (!read_number(in, "a sample", nrm_image_white(image), &sample)) {
                return false;
            }
            nrm_image_set(image, x, y, 0, (unsigned)sample);
        }
    }
    return true;
}

static bool read_raw(cursor *in, nrm_image *image) {
    const size_t size = row_size(image) * image->height;
    /* One space ends the header. Only the length tells a CRLF from a CR and a sample of 10. */
    skip_comment(in);
    in->at += bytes_left(in) >= size + 2 && in->at[0] == '\r' && in->at[1] == '\n';
    in->at += bytes_left(in) != 0;
    if (!allocate_if_held(in, image, size)) {
        return false;
    }
    const uint8_t *bytes = (const uint8_t *)in->at;
    const size_t count = image->width * image->height;
    unsigned highest = 0;
    if (image->bits == 8) {
        memcpy(image->samples, bytes, size);
        for (size_t i = 0; i < count; i++) {
            highest = bytes[i] > highest ? bytes[i] : highest;
        }
    } else {
        uint16_t *samples = image->samples;
        for (size_t i = 0; i < count; i++) {
            samples[i] = (uint16_t)(bytes[2 * i] << 8 | bytes[2 * i + 1]);
            highest = samples[i] > highest ? samples[i] : highest;
        }
    }
    in->at += size;
    return highest <= nrm_image_white(image) ||
           nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                    "a sample is %u, but the PGM declares that the largest is %u%s", highest,
                    nrm_image_white(image),
                    image->bits == 16 ? ": is the low byte first, by mistake?" : "");
}

/* Spare samples mean that the header is wrong, and with a wrong width every row is sheared. */
static bool check_end(cursor *in, const nrm_image *image) {
    if (!skip_spaces(in)) {
        return true;
    }
    if (bytes_left(in) > 2 && in->at[0] == 'P' && is_digit(in->at[1])) {
        nrm_warn(in->call, "only the first of its images is read");
        return true;
    }
    return nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                    "the PGM holds more than the %zu x %zu samples that it declares", image->width,
                    image->height);
}

bool nrm_decode_pgm(io_call *call, span file, nrm_image *image) {
    /* An editor may have put a byte-order mark first. */
    const char *signature = memchr(file.begin, 'P', span_size(file));
    cursor in = {call, file, signature + 2};
    return read_header(&in, image) &&
           (signature[1] == '2' ? read_plain(&in, image) : read_raw(&in, image)) &&
           check_end(&in, image);
}
