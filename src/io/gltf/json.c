/* Changing JSON text on its way to Jansson.
 *
 * An integer beyond 64 bits, or a real beyond a double, travels as a string: a NUL, and then its
 * digits. A string that starts with a NUL already gets a second one, so that no string can come out
 * as a number. */
#include "document.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define MARK "\"\\u0000"

static bool is_in_number(char c) {
    return (c >= '0' && c <= '9') || c == '-' || c == '+' || c == '.' || (c | ' ') == 'e';
}

/* A string with its quotes, a number, or one character. */
static span token_at(const char *begin, const char *end) {
    const char *at = begin + 1;
    if (*begin != '"') {
        while (at < end && is_in_number(*begin) && is_in_number(*at)) {
            at++;
        }
        return (span){begin, at};
    }
    for (; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        size_t backslashes = 0;
        while (*(at - 1 - backslashes) == '\\') {
            backslashes++;
        }
        if (backslashes % 2 == 0) {
            return (span){begin, at + 1};
        }
    }
    return (span){begin, end};
}

static bool starts_with(span text, const char *start) {
    return span_size(text) >= strlen(start) && memcmp(text.begin, start, strlen(start)) == 0;
}

static bool is_too_large(span token) {
    const size_t size = span_size(token);
    if (!is_in_number(*token.begin) ||
        (size < 19 && !memchr(token.begin, 'e', size) && !memchr(token.begin, 'E', size))) {
        return false;
    }
    json_error_t error;
    json_t *number = json_loadb(token.begin, size, JSON_DECODE_ANY, &error);
    const bool overflows = !number && json_error_code(&error) == json_error_numeric_overflow;
    json_decref(number);
    return overflows && (size_t)error.position == size;
}

/* 1 for an escape that is the first half of a surrogate pair, 2 for a second half, or else 0. */
static int surrogate_at(const char *at, const char *end) {
    const bool escape = end - at >= 6 && at[0] == '\\' && at[1] == 'u' && (at[2] | ' ') == 'd' &&
                        isxdigit((uint8_t)at[3]) && isxdigit((uint8_t)at[4]) &&
                        isxdigit((uint8_t)at[5]);
    return !escape || at[3] < '8' ? 0 : (at[3] | ' ') < 'c' ? 1 : 2;
}

/* The parser gets the text as a list of pieces, of which every second is a substitute. */
typedef struct feed {
    reader *in;
    array *payloads, *texts; /* NULL unless the text is the root */
    array pieces;            /* span */
    const char *rest;        /* of the text, from where it is in no piece yet */
    size_t next, taken;      /* which piece the parser has reached, and how much it has of that */
} feed;

static bool substitute(feed *text, span old, const char *with) {
    const span pieces[2] = {{text->rest, old.begin}, {with, with + strlen(with)}};
    text->rest = old.end;
    return append(text->in, &text->pieces, &pieces[0], sizeof(span)) &&
           append(text->in, &text->pieces, &pieces[1], sizeof(span));
}

/* A script that cuts a name short can leave half of a pair in it, which Jansson refuses. */
static bool mend_surrogates(feed *text, span string) {
    for (const char *at = string.begin;
         at < string.end && (at = memchr(at, '\\', (size_t)(string.end - at)));) {
        const int half = surrogate_at(at, string.end);
        const bool paired = half == 1 && surrogate_at(at + 6, string.end) == 2;
        if (half && !paired && !substitute(text, (span){at, at + 6}, "\\ufffd")) {
            return false;
        }
        at += paired ? 12 : at + 1 < string.end ? 2 : 1;
    }
    return true;
}

/* What follows the comma of a data URI without escapes. Its `begin` is NULL for any other token. */
static span payload_of(span token) {
    const char *comma = memchr(token.begin, ',', span_size(token));
    const bool plain = comma && token.end[-1] == '"' && nrm_is_data_uri(token.begin + 1) &&
                       !memchr(token.begin, '\\', span_size(token));
    return plain ? (span){comma + 1, token.end - 1} : (span){0};
}

/* The first comma or closing bracket that is in no string and in no inner value, or else `end`. */
static const char *end_of_element(const char *at, const char *end) {
    for (size_t depth = 0; at < end; at++) {
        if (*at == '"') {
            at = token_at(at, end).end - 1;
        } else if (*at == '{' || *at == '[') {
            depth++;
        } else if (*at == '}' || *at == ']' ? !depth-- : *at == ',' && !depth) {
            break;
        }
    }
    return at;
}

/* Cuts out what follows the bracket of a list, and moves the bracket's end past that. */
static bool cut_elements(feed *text, span *bracket, const char *end, array *texts) {
    const char *first = bracket->end;
    texts->count = 0;
    for (bool more = true; more; bracket->end += more) {
        span element = {bracket->end, end_of_element(bracket->end, end)};
        bracket->end = element.end;
        more = element.end < end && *element.end == ',';
        while (span_size(element) && is_gap(*element.begin)) {
            element.begin++;
        }
        while (span_size(element) && is_gap(element.end[-1])) {
            element.end--;
        }
        if ((span_size(element) || more || texts->count) &&
            !append(text->in, texts, &(gltf_text){element.begin, .size = span_size(element)},
                    sizeof(gltf_text))) {
            return false;
        }
    }
    return substitute(text, (span){first, bracket->end}, "");
}

/* Of a key with its quotes. */
static gltf_list list_under(span key) {
    return span_size(key) > 2 ? list_named((span){key.begin + 1, key.end - 1}) : GLTF_LISTS;
}

static bool cut_into_pieces(feed *text, const char *end) {
    span key = {0}; /* of the root's member */
    span previous = {0};
    gltf_payload found = {0};
    long depth = 0;
    bool cut = true;
    for (span token = {.end = text->rest}; cut && token.end < end;) {
        token = token_at(token.end, end);
        const char c = *token.begin;
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        found.buffer = depth < 2 ? 0 : found.buffer + (depth == 2 && c == ',');
        if (is_too_large(token)) {
            cut = substitute(text, (span){token.begin, token.begin}, MARK) &&
                  substitute(text, (span){token.end, token.end}, "\"");
        } else if (starts_with(token, MARK)) {
            cut = substitute(text, (span){token.begin, token.begin + 1}, MARK) &&
                  mend_surrogates(text, token);
        } else if (c == '[' && depth == 2 && list_under(key) < GLTF_LISTS) {
            cut = cut_elements(text, &token, end, &text->texts[list_under(key)]);
        } else if (c == '"' && depth == 3 && starts_with(key, "\"buffers\"") &&
                   starts_with(previous, "\"uri\"") && (found.text = payload_of(token)).begin) {
            cut = substitute(text, found.text, "") &&
                  append(text->in, text->payloads, &found, sizeof found);
        } else if (c == '"') {
            cut = mend_surrogates(text, token);
        }
        previous = c == '"' ? token : previous;
        key = depth == 1 && text->texts ? previous : key;
    }
    return cut && substitute(text, (span){end, end}, "");
}

static size_t feed_parser(void *buffer, size_t room, void *context) {
    feed *text = context;
    for (; text->next < text->pieces.count; text->next++, text->taken = 0) {
        const span piece = ((const span *)text->pieces.items)[text->next];
        const size_t left = span_size(piece) - text->taken;
        const size_t size = left < room ? left : room;
        if (size) {
            memcpy(buffer, piece.begin + text->taken, size);
            text->taken += size;
            return size;
        }
    }
    return 0;
}

/* Where the parser was after so many bytes. Its own count of lines lacks what was cut out. */
static const char *place_after(const feed *text, size_t position) {
    const span *pieces = text->pieces.items;
    const char *place = pieces->begin;
    for (size_t i = 0; i < text->pieces.count && position; i++) {
        const size_t size = span_size(pieces[i]) < position ? span_size(pieces[i]) : position;
        place = i % 2 ? place : pieces[i].begin + size;
        position -= size;
    }
    return place;
}

static void refuse(io_call *call, span before, const char *cause) {
    size_t line = 1;
    for (const char *at = before.begin; at < before.end; at++) {
        line += *at == '\n';
    }
    nrm_fail(call, NRM_IO_ERROR_CONTENT, "line %zu: the JSON is not valid: %s", line, cause);
}

static json_t *parse_pieces(feed text, const char *end, const char *start) {
    io_call *call = text.in->call;
    const size_t flags = JSON_ALLOW_NUL | (text.texts ? 0 : JSON_DECODE_ANY);
    json_error_t error;
    const bool cut = cut_into_pieces(&text, end);
    json_t *value = cut ? json_load_callback(feed_parser, &text, flags, &error) : NULL;
    if (cut && !value && json_error_code(&error) == json_error_out_of_memory) {
        nrm_fail_memory(call);
    } else if (cut && !value) {
        refuse(call, (span){start, place_after(&text, (unsigned)error.position)}, error.text);
    }
    free(text.pieces.items);
    return value;
}

json_t *nrm_gltf_parse_root(reader *in, span text, array *payloads, array texts[GLTF_LISTS]) {
    /* Some programs pad the JSON with NULs, or start it with a byte-order mark. */
    while (span_size(text) && (!text.end[-1] || text.end[-1] == '\x1a')) {
        text.end--;
    }
    const char *first = text.begin + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    return parse_pieces((feed){in, payloads, texts, .rest = first}, text.end, text.begin);
}

json_t *nrm_gltf_parse(reader *in, span text, const char *start) {
    /* Jansson overlooks one after a number, and it would be copied into the output. */
    const char *nul = memchr(text.begin, '\0', span_size(text));
    if (nul) {
        refuse(in->call, (span){start, nul}, "it has a NUL byte");
        return NULL;
    }
    /* This refuses all that needs a substitute. */
    json_t *value = json_loadb(text.begin, span_size(text), 0, NULL);
    return value ? value : parse_pieces((feed){in, .rest = text.begin}, text.end, start);
}

const char *nrm_gltf_long_digits(const json_t *value) {
    const char *text = json_string_value(value);
    return json_string_length(value) > 1 && !text[0] && text[1] ? text + 1 : NULL;
}

double nrm_gltf_value_of(const json_t *number) {
    if (json_is_number(number)) {
        return json_number_value(number);
    }
    const char *digits = nrm_gltf_long_digits(number);
    const double value = digits ? strtod(digits, NULL) : NAN;
    return isfinite(value) ? value : NAN;
}
