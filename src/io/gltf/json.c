/* Changing JSON text on its way to Jansson, and back on its way out.
 *
 * An integer beyond 64 bits travels as a string: a NUL, and then its digits. A string that starts
 * with a NUL already gets a second one, so that no string can come out as a number. */
#include "document.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MARK "\"\\u0000"
enum { MARK_SIZE = sizeof MARK - 1 };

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

static bool is_long_integer(span token) {
    const char *first = token.begin + (*token.begin == '-');
    if (token.end - first < 19 || *first < '1' || *first > '9') {
        return false;
    }
    char *end;
    errno = 0;
    (void)strtoll(token.begin, &end, 10);
    return errno == ERANGE && end == token.end;
}

/* The parser gets the text as a list of pieces. */
typedef struct feed {
    reader *in;
    array pieces;     /* span */
    const char *rest; /* of the text, from where it is in no piece yet */
    size_t next;
} feed;

static bool substitute(feed *text, span old, const char *with) {
    const span pieces[2] = {{text->rest, old.begin}, {with, with + strlen(with)}};
    text->rest = old.end;
    return append(text->in, &text->pieces, &pieces[0], sizeof(span)) &&
           append(text->in, &text->pieces, &pieces[1], sizeof(span));
}

/* What follows the comma of a data URI without escapes. Its `begin` is NULL for any other token. */
static span payload_of(span token) {
    const char *comma = memchr(token.begin, ',', span_size(token));
    const bool plain = comma && token.end[-1] == '"' && nrm_is_data_uri(token.begin + 1) &&
                       !memchr(token.begin, '\\', span_size(token));
    return plain ? (span){comma + 1, token.end - 1} : (span){0};
}

static bool cut_into_pieces(feed *text, const char *end, array *payloads) {
    span list = {0};
    span previous = {0};
    gltf_payload found = {0};
    long depth = 0;
    bool cut = true;
    for (span token = {.end = text->rest}; cut && token.end < end;) {
        token = token_at(token.end, end);
        const char c = *token.begin;
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        found.buffer = depth < 2 ? 0 : found.buffer + (depth == 2 && c == ',');
        if (is_long_integer(token)) {
            cut = substitute(text, (span){token.begin, token.begin}, MARK) &&
                  substitute(text, (span){token.end, token.end}, "\"");
        } else if (starts_with(token, MARK)) {
            cut = substitute(text, (span){token.begin, token.begin + 1}, MARK);
        } else if (c == '"' && depth == 3 && starts_with(list, "\"buffers\"") &&
                   starts_with(previous, "\"uri\"") && (found.text = payload_of(token)).begin) {
            cut = substitute(text, found.text, "") &&
                  append(text->in, payloads, &found, sizeof found);
        }
        previous = c == '"' ? token : previous;
        list = depth == 1 ? previous : list;
    }
    return cut && substitute(text, (span){end, end}, "");
}

static size_t feed_parser(void *buffer, size_t room, void *context) {
    feed *text = context;
    for (; text->next < text->pieces.count; text->next++) {
        span *piece = (span *)text->pieces.items + text->next;
        const size_t size = span_size(*piece) < room ? span_size(*piece) : room;
        if (size) {
            memcpy(buffer, piece->begin, size);
            piece->begin += size;
            return size;
        }
    }
    return 0;
}

json_t *nrm_gltf_parse(reader *in, span text, array *payloads) {
    /* Some programs pad the JSON with NULs, or start it with a byte-order mark. */
    while (span_size(text) && (!text.end[-1] || text.end[-1] == '\x1a')) {
        text.end--;
    }
    feed pieces = {in, .rest = text.begin + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0)};
    json_error_t error;
    const bool cut = cut_into_pieces(&pieces, text.end, payloads);
    json_t *root = cut ? json_load_callback(feed_parser, &pieces, JSON_ALLOW_NUL, &error) : NULL;
    free(pieces.pieces.items);
    if (cut && !root && json_error_code(&error) == json_error_out_of_memory) {
        nrm_fail_memory(in->call);
    } else if (cut && !root) {
        nrm_fail(in->call, NRM_IO_ERROR_CONTENT, "line %d: the JSON is not valid: %s", error.line,
                 error.text);
    }
    return root;
}

double nrm_gltf_value_of(const json_t *number) {
    const char *text = json_string_value(number);
    if (json_string_length(number) > 1 && !text[0] && text[1]) {
        const double value = strtod(text + 1, NULL);
        return isfinite(value) ? value : NAN;
    }
    return json_is_number(number) ? json_number_value(number) : NAN;
}

/* Jansson prints 0.1 as 0.10000000000000001. Returns the token, or a shorter real in `room`. */
static span shortened(span token, char room[DECIMAL_SIZE]) {
    double value;
    if (span_size(token) < 17 || *token.begin == '"' ||
        !memchr(token.begin, '.', span_size(token)) || !nrm_parse_decimal(token, &value)) {
        return token;
    }
    for (int digits = 15; digits < 17; digits++) {
        char *end = nrm_print_decimal(room, value, digits);
        double again;
        *end = '\0';
        if ((size_t)(end - room) < span_size(token) && strpbrk(room, ".e") &&
            nrm_parse_decimal((span){room, end}, &again) && again == value) {
            return (span){room, end};
        }
    }
    return token;
}

/* Works in place, since no token grows. */
static void restore(char *text, size_t size) {
    const char *end = text + size;
    char room[DECIMAL_SIZE];
    for (const char *at = text; at < end;) {
        span token = token_at(at, end);
        at = token.end;
        if (starts_with(token, MARK "\\")) {
            *text++ = '"';
            token.begin += MARK_SIZE;
        } else if (starts_with(token, MARK)) {
            token = (span){token.begin + MARK_SIZE, token.end - 1};
        } else {
            token = shortened(token, room);
        }
        text = (char *)memmove(text, token.begin, span_size(token)) + span_size(token);
    }
    *text = '\0';
}

typedef struct printout {
    reader owner;
    array text;
} printout;

static int take_text(const char *text, size_t size, void *context) {
    printout *out = context;
    if (!nrm_reserve(&out->owner, &out->text, size + 1, 1)) {
        return -1;
    }
    char *end = (char *)out->text.items + out->text.count;
    memcpy(end, text, size);
    end[size] = '\0';
    out->text.count += size;
    return 0;
}

char *nrm_gltf_print(io_call *call, const json_t *root, bool indented) {
    printout out = {.owner.call = call};
    /* Jansson overlooks a failure within a key. */
    if (json_dump_callback(root, take_text, &out, indented ? JSON_INDENT(2) : JSON_COMPACT) != 0 ||
        call->status != NRM_IO_OK) {
        free(out.text.items);
        nrm_fail_memory(call);
        return NULL;
    }
    restore(out.text.items, out.text.count);
    return out.text.items;
}
