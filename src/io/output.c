/* Writing the buffer out, and numbers as text. */
#include "output.h"
#include "decimal.h"
#include "target.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_WRITE = 1 << 22 };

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
            out->written += (size_t)written;
            if (out->expected) {
                nrm_progress(out->call, "Writing",
                             fmin((double)out->written / (double)out->expected, 0.99));
            }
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

static char *room_for_number(writer *out) {
    return room_for(out, DECIMAL_SIZE + 1);
}

static void keep_up_to(writer *out, const char *end) {
    out->used = (size_t)(end - out->buffer);
}

void nrm_put_integer(writer *out, int64_t value) {
    char *text = room_for_number(out);
    *text = '-';
    keep_up_to(
        out, nrm_print_integer(text + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value));
}

void nrm_put_float(writer *out, float value) {
    keep_up_to(out, nrm_print_decimal(room_for_number(out), value, FLT_DECIMAL_DIG));
}

void nrm_put_double(writer *out, double value) {
    keep_up_to(out, nrm_print_decimal(room_for_number(out), value, DBL_DECIMAL_DIG));
}

void nrm_put_number(writer *out, double value) {
    /* A widened float is rarely a short decimal, so trying would only double the time. */
    if ((float)value != value) {
        char *text = room_for_number(out);
        char *end = nrm_print_decimal(text, value, DBL_DIG);
        double again;
        *end = '\0';
        if (nrm_parse_decimal((span){text, end}, &again) && again == value) {
            keep_up_to(out, end);
            return;
        }
    }
    nrm_put_double(out, value);
}

void nrm_put_numbers(writer *out, const double *values, size_t count,
                     void (*put)(writer *, double)) {
    for (size_t i = 0; i < count; i++) {
        put_text(out, " ");
        put(out, values[i]);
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
            nrm_progress(call, "Writing", 1);
            nrm_warn_of_list(call, "left out", &out->losses);
        }
    }
    free(out);
}
