/* Writing DXF tags, as text or in binary. */
#include "tag_output.h"

#include <stdio.h>
#include <stdlib.h>

dxf_writer nrm_dxf_begin(writer *out, dxf_form binary) {
    if (out->encoding == NRM_ENCODING_ASCII) {
        return (dxf_writer){out, DXF_LINES};
    }
    put_bytes(out, DXF_SENTINEL, sizeof DXF_SENTINEL);
    return (dxf_writer){out, binary};
}

static void put_little_endian(writer *out, uint64_t value, size_t size) {
    unsigned char bytes[sizeof value];
    for (size_t i = 0; i < sizeof value; i++) {
        bytes[i] = (unsigned char)(value >> 8 * i);
    }
    put_bytes(out, bytes, size);
}

static void put_code(const dxf_writer *dxf, int code) {
    if (dxf->form == DXF_LINES) {
        put_bytes(dxf->out, "  ", (size_t)(code < 10) + (code < 100));
        nrm_put_integer(dxf->out, code);
        put_newline(dxf->out);
    } else if (dxf->form == DXF_BINARY_R12 && code >= UINT8_MAX) {
        put_little_endian(dxf->out, (uint64_t)code << 8 | UINT8_MAX, 3);
    } else {
        put_little_endian(dxf->out, (uint64_t)code, dxf->form);
    }
}

void nrm_dxf_put_span(const dxf_writer *dxf, int code, span text) {
    put_code(dxf, code);
    if (dxf->form != DXF_LINES) {
        put_span(dxf->out, text);
        put_bytes(dxf->out, "", 1);
        return;
    }
    /* A line break in a binary file's string must not start a tag. DXF spells it ^J or ^M. */
    for (const char *at = text.begin; at < text.end; at++) {
        if (ends_line(*at)) {
            put_text(dxf->out, *at == '\n' ? "^J" : "^M");
        } else {
            put_bytes(dxf->out, at, 1);
        }
    }
    put_newline(dxf->out);
}

void nrm_dxf_put_text(const dxf_writer *dxf, int code, const char *text) {
    nrm_dxf_put_span(dxf, code, (span){text, text + strlen(text)});
}

void nrm_dxf_put_integer(const dxf_writer *dxf, int code, int64_t value) {
    put_code(dxf, code);
    if (dxf->form == DXF_LINES) {
        nrm_put_integer(dxf->out, value);
        put_newline(dxf->out);
        return;
    }
    const size_t size = nrm_dxf_type(code);
    const int64_t bound = size < sizeof value ? (int64_t)1 << (8 * size - 1) : 0;
    /* Flags and colours may fill their sign bit, but an index that did would change. */
    const bool is_index = code >= DXF_INDEX && code < DXF_INDEX + 4;
    if (bound && (value < -bound || value >= (is_index ? bound : 2 * bound))) {
        nrm_fail(dxf->out->call, NRM_IO_ERROR_CONTENT,
                 "%lld is too large for group code %d of a binary DXF; write it as ASCII",
                 (long long)value, code);
    }
    put_little_endian(dxf->out, (uint64_t)value, size);
}

void nrm_dxf_put_real(const dxf_writer *dxf, int code, double value) {
    put_code(dxf, code);
    if (dxf->form == DXF_LINES) {
        nrm_put_number(dxf->out, value);
        put_newline(dxf->out);
    } else {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        put_little_endian(dxf->out, bits, sizeof bits);
    }
}

void nrm_dxf_put_point(const dxf_writer *dxf, int code, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        nrm_dxf_put_real(dxf, code + 10 * axis, point[axis]);
    }
}

static void put_chunk_as_digits(const dxf_writer *dxf, const dxf_tags *tags) {
    char digits[2 * UINT8_MAX + 1] = "";
    for (size_t i = 0; i < span_size(tags->value); i++) {
        (void)snprintf(digits + 2 * i, 3, "%02X", (unsigned char)tags->value.begin[i]);
    }
    nrm_dxf_put_text(dxf, tags->stored_code, digits);
}

static void put_chunk_as_bytes(const dxf_writer *dxf, const dxf_tags *tags) {
    const span digits = tag_word(tags);
    const size_t size = span_size(digits) / 2;
    if (size > UINT8_MAX || span_size(digits) % 2 ||
        strspn(digits.begin, "0123456789abcdefABCDEF") < 2 * size) {
        nrm_fail_at(tags->in, digits.begin, "'%.*s' is not up to 255 bytes in hexadecimal",
                    QUOTED(digits));
        return;
    }
    put_code(dxf, tags->stored_code);
    put_little_endian(dxf->out, size, 1);
    for (const char *at = digits.begin; at < digits.end; at += 2) {
        put_little_endian(dxf->out, strtoul((char[]){at[0], at[1], '\0'}, NULL, 16), 1);
    }
}

void nrm_dxf_put_tag(const dxf_writer *dxf, dxf_tags *tags) {
    const dxf_type type = nrm_dxf_type(tags->stored_code);
    const span whole = {tags->place, tags->next};
    if (dxf->form == tags->form) {
        if (type == DXF_REAL && dxf->form == DXF_LINES) {
            nrm_put_with_points(dxf->out, whole);
        } else {
            put_span(dxf->out, whole);
        }
    } else if (tags->stored_code == DXF_COMMENT && dxf->form != DXF_LINES) {
        nrm_list_phrase(&dxf->out->losses, "comments");
    } else if (type == DXF_TEXT) {
        nrm_dxf_put_span(dxf, tags->stored_code,
                         tags->stored_code == DXF_RECORD ? tag_word(tags) : tags->value);
    } else if (type == DXF_REAL) {
        nrm_dxf_put_real(dxf, tags->stored_code, nrm_dxf_real(tags));
    } else if (type != DXF_CHUNK) {
        nrm_dxf_put_integer(dxf, tags->stored_code, nrm_dxf_integer(tags));
    } else if (dxf->form == DXF_LINES) {
        put_chunk_as_digits(dxf, tags);
    } else {
        put_chunk_as_bytes(dxf, tags);
    }
}
