/* Buffered output of bytes, text and numbers. After an error, whatever is put is discarded. */
#ifndef NORMALIS_IO_OUTPUT_H
#define NORMALIS_IO_OUTPUT_H

#include "call.h"
#include "text.h"

typedef struct writer {
    io_call *call;
    int descriptor;
    nrm_encoding encoding;
    const char *newline;
    phrase_list losses; /* what the model has and the file will not */
    size_t written;
    size_t expected; /* roughly the file's size, for reports of progress; 0 gives none */
    size_t used;
    char buffer[1 << 17];
} writer;

/* Writes the call's file with what `fill` puts, and warns of its losses. */
void nrm_save(io_call *call, void (*fill)(writer *out, const void *argument), const void *argument);

/* Long loops ask, so that a full disk or a cancellation ends them at once. */
static inline bool writing(const writer *out) {
    return out->call->status == NRM_IO_OK;
}

/* Writes the buffer out, and then `size` further bytes. */
void nrm_flush(writer *out, const void *bytes, size_t size);

static inline void put_bytes(writer *out, const void *bytes, size_t size) {
    if (size > sizeof out->buffer - out->used) {
        nrm_flush(out, bytes, size);
    } else {
        memcpy(out->buffer + out->used, bytes, size);
        out->used += size;
    }
}

/* Where a few bytes can go straight into the buffer. The caller adds what it keeps to `used`. */
static inline char *room_for(writer *out, size_t size) {
    if (size > sizeof out->buffer - out->used) {
        nrm_flush(out, "", 0);
    }
    return out->buffer + out->used;
}

static inline void put_text(writer *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

static inline void put_span(writer *out, span text) {
    put_bytes(out, text.begin, span_size(text));
}

static inline void put_newline(writer *out) {
    put_bytes(out, out->newline, 1);
    if (out->newline[1]) {
        put_bytes(out, "\n", 1);
    }
}

/* Copies a source's text from *copied up to `part`, and drops `part` for the caller to replace. */
static inline void cut_out(writer *out, const char **copied, span part) {
    put_span(out, (span){*copied, part.begin});
    *copied = part.end;
}

/* Copies numbers, with a point for each decimal comma, since few other programs read those. */
void nrm_put_with_points(writer *out, span numbers);

/* Pieces may follow each other while their sizes are multiples of three. */
void nrm_put_base64(writer *out, const void *bytes, size_t size);

void nrm_put_integer(writer *out, int64_t value);

/* Each of these prints digits that read back as the same value. nrm_put_number takes longer, to
 * print 0.1 rather than 0.10000000000000001: it suits values that were once text. */
void nrm_put_float(writer *out, float value);
void nrm_put_double(writer *out, double value);
void nrm_put_number(writer *out, double value);

/* Puts a space before each. */
void nrm_put_numbers(writer *out, const double *values, size_t count,
                     void (*put)(writer *, double));

#endif
