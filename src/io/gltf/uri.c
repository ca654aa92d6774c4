/* The bytes that a URI stands for: its own, or those of a neighbouring file. */
#include "document.h"

#include <ctype.h>
#include <stdlib.h>

bool nrm_is_data_uri(const char *uri) {
    return strncasecmp(uri, "data:", 5) == 0;
}

bool nrm_is_url(const char *uri) {
    return uri[strcspn(uri, ":/")] == ':' || strncmp(uri, "//", 2) == 0;
}

/* A '%' without its two digits is a file's name that the exporter did not encode. */
static char *decode_percents(span text, char *bytes) {
    for (const char *at = text.begin; at < text.end; at++) {
        if (*at == '%' && text.end - at > 2 && isxdigit((uint8_t)at[1]) &&
            isxdigit((uint8_t)at[2])) {
            *bytes++ = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *bytes++ = *at;
        }
    }
    return bytes;
}

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* Returns the end of the bytes, or NULL if the text is not base64. */
static char *decode_base64(span text, char *bytes) {
    enum { NO_DIGIT = 0xff };
    uint8_t values[256];
    memset(values, NO_DIGIT, sizeof values);
    for (uint8_t i = 0; i < 64; i++) {
        values[(uint8_t)digits[i]] = i;
    }
    const uint8_t *at = (const uint8_t *)text.begin;
    const uint8_t *end = (const uint8_t *)text.end;
    for (; end - at >= 4; at += 4) {
        const unsigned a = values[at[0]], b = values[at[1]], c = values[at[2]], d = values[at[3]];
        if ((a | b | c | d) == NO_DIGIT) {
            break;
        }
        *bytes++ = (char)(a << 2 | b >> 4);
        *bytes++ = (char)(b << 4 | c >> 2);
        *bytes++ = (char)(c << 6 | d);
    }
    /* The padding, and whatever follows the first break in a text that is wrapped into lines. */
    for (unsigned bits = 0, count = 0; at < end; at++) {
        if (values[*at] != NO_DIGIT) {
            bits = (bits & 0xff) << 6 | values[*at];
            count += 6;
        } else if (!strchr("= \r\n", *at)) {
            return NULL;
        }
        if (count >= 8) {
            count -= 8;
            *bytes++ = (char)(bits >> count);
        }
    }
    return bytes;
}

static neighbour decode_data(reader *in, const char *uri, span payload) {
    const char *comma = strchr(uri, ',');
    if (!comma) {
        return (neighbour){.cause = "a data URI needs a comma"};
    }
    payload = payload.begin ? payload : (span){comma + 1, comma + strlen(comma)};
    const bool base64 = comma - uri >= 7 && strncasecmp(comma - 7, ";base64", 7) == 0;
    const size_t size = span_size(payload);
    char *bytes = nrm_source_allocate(in, (base64 ? size - size / 4 : size) + 1);
    const char *end = !bytes   ? NULL
                      : base64 ? decode_base64(payload, bytes)
                               : decode_percents(payload, bytes);
    return end ? (neighbour){.bytes = {bytes, end}} : (neighbour){.cause = "it is not base64"};
}

neighbour nrm_gltf_load_uri(reader *in, const char *uri, span payload) {
    if (nrm_is_data_uri(uri)) {
        return decode_data(in, uri, payload);
    }
    if (nrm_is_url(uri)) {
        return (neighbour){.cause = "it is a URL, and none is fetched"};
    }
    char *path = nrm_source_allocate(in, strlen(uri) + 1);
    if (!path || decode_percents((span){uri, uri + strlen(uri)}, path) != path + strlen(path)) {
        return (neighbour){.cause = "a path cannot hold a NUL"};
    }
    /* Exporters on Windows write these. */
    for (char *at = strchr(path, '\\'); at; at = strchr(at, '\\')) {
        *at = '/';
    }
    const neighbour file = nrm_load_neighbour(in, path);
    /* Others write a name like "100%25.bin" as it is. */
    const bool again = !file.bytes.begin && !file.outside && strcmp(path, uri) != 0;
    return again ? nrm_load_neighbour(in, uri) : file;
}
