/* Writing the buffer out, and numbers as text. */
#include "output.h"
#include "target.h"

#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NUMBER_SIZE = 32, LARGEST_WRITE = 1 << 22 };

static void write_all(writer *out, const char *bytes, size_t size) {
    const nrm_io_options *options = &out->call->options;
    while (size && writing(out)) {
        if (options->cancelled && options->cancelled(options->context)) {
            nrm_fail(out->call, NRM_IO_ERROR_SYSTEM, "writing was cancelled");
            return;
        }
        const ssize_t written =
            write(out->descriptor, bytes, size < LARGEST_WRITE ? size : LARGEST_WRITE);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            nrm_fail_errno(out->call, "cannot write");
        }
    }
}

void nrm_flush(writer *out, const void *bytes, size_t size) {
    write_all(out, out->buffer, out->used);
    out->used = 0;
    if (size > sizeof out->buffer) {
        write_all(out, bytes, size);
    } else {
        memcpy(out->buffer, bytes, size);
        out->used = size;
    }
}

void nrm_put_with_points(writer *out, span numbers) {
    for (const char *at = numbers.begin; at < numbers.end; at++) {
        put_bytes(out, *at == ',' ? "." : at, 1);
    }
}

void nrm_put_integer(writer *out, int64_t value) {
    char digits[NUMBER_SIZE];
    char *at = digits + NUMBER_SIZE;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--at = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0) {
        *--at = '-';
    }
    put_span(out, (span){at, digits + NUMBER_SIZE});
}

static span print(char text[NUMBER_SIZE], int digits, double value) {
    return (span){text, text + snprintf(text, NUMBER_SIZE, "%.*g", digits, value)};
}

void nrm_put_float(writer *out, float value) {
    char text[NUMBER_SIZE];
    put_span(out, print(text, FLT_DECIMAL_DIG, value));
}

void nrm_put_double(writer *out, double value) {
    char text[NUMBER_SIZE];
    put_span(out, print(text, DBL_DECIMAL_DIG, value));
}

void nrm_put_number(writer *out, double value) {
    char text[NUMBER_SIZE];
    /* A widened float is rarely a short decimal, so trying would only double the time. */
    const bool widened = (float)value == value;
    const span brief = print(text, widened ? DBL_DECIMAL_DIG : DBL_DIG, value);
    if (widened || strtod(text, NULL) == value) {
        put_span(out, brief);
    } else {
        nrm_put_double(out, value);
    }
}

void nrm_put_base64(writer *out, const void *bytes, size_t size) {
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    const uint8_t *at = bytes;
    for (size_t i = 0; i < size; i += 3) {
        const bool second = i + 1 < size;
        const bool third = i + 2 < size;
        const uint32_t bits = at[i] << 16 | (second ? at[i + 1] << 8 : 0) | (third ? at[i + 2] : 0);
        const char group[4] = {digits[bits >> 18], digits[bits >> 12 & 63],
                               digits[second ? bits >> 6 & 63 : 64],
                               digits[third ? bits & 63 : 64]};
        put_bytes(out, group, sizeof group);
    }
}

void nrm_save(io_call *call, void (*fill)(writer *out, const void *argument),
              const void *argument) {
    writer *out = calloc(1, sizeof *out);
    target file;
    if (!out) {
        nrm_fail_memory(call);
    } else if (nrm_open_target(call, &file)) {
        out->call = call;
        out->descriptor = file.descriptor;
        out->newline = "\n";
        fill(out, argument);
        nrm_flush(out, "", 0);
        nrm_close_target(call, &file);
        if (writing(out)) {
            nrm_warn_of_list(call, "left out", &out->losses);
        }
    }
    free(out);
}
