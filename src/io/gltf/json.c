/* JSON text as Jansson's values. Jansson itself gets only the strings and numbers that are not
 * plain: over a whole file it would take most of a command's time, and could leave nothing as text.
 *
 * A folded value travels as a string: a NUL, and then its JSON. A string that starts with a NUL
 * already gets a second one, so that no string can come out as anything else. */
#include "document.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { DEEPEST_VALUE = 2048 };

typedef struct parser {
    reader *in;
    const char *start; /* of line 1 */
    const char *at, *end;
    size_t depth;
    array *payloads, *texts; /* NULL unless the text is the root */
    bool checks_lists;       /* rather than cutting them out */
    size_t foldable;         /* how many objects have been met that could be folded */
} parser;

/* Each takes a value, and gives NULL after a failure. `key` is empty in an array. */
typedef json_t *value_parser(parser *text, span key);

static json_t *refuse(parser *text, const char *cause) {
    size_t line = 1;
    size_t column = 1;
    for (const char *at = text->start; at < text->at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    cause = text->at < text->end && !*text->at ? "it has a NUL byte" : cause;
    nrm_fail(text->in->call, NRM_IO_ERROR_CONTENT,
             "line %zu: the JSON is not valid: %s, in column %zu", line, cause, column);
    return NULL;
}

static json_t *made(parser *text, json_t *value) {
    if (!value) {
        nrm_fail_memory(text->in->call);
    }
    return value;
}

/* Passes white space, and returns what follows it. */
static char peek(parser *text) {
    while (text->at < text->end && is_gap(*text->at)) {
        text->at++;
    }
    return *(text->at < text->end ? text->at : "");
}

static bool take(parser *text, char wanted) {
    const bool found = peek(text) == wanted;
    text->at += found;
    return found;
}

static bool starts_with(span text, const char *start) {
    return span_size(text) >= strlen(start) && memcmp(text.begin, start, strlen(start)) == 0;
}

/* ---- Strings and numbers ---- */

static bool is_in_number(char c) {
    return is_digit(c) || c == '-' || c == '+' || c == '.' || (c | ' ') == 'e';
}

/* The string that starts at a quote, with both of its quotes. */
static span string_at(const char *begin, const char *end) {
    for (const char *at = begin + 1; (at = memchr(at, '"', (size_t)(end - at))); at++) {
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

/* Takes a string of printable ASCII without escapes. For any other, `begin` is NULL. */
static span take_plain_string(parser *text) {
    const char *begin = text->at + 1;
    const char *at = begin;
    while (at < text->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\') {
        at++;
    }
    if (at == text->end || *at != '"') {
        return (span){0};
    }
    text->at = at + 1;
    return (span){begin, at};
}

/* 1 for an escape that is the first half of a surrogate pair, 2 for a second half, or else 0. */
static int surrogate_at(const char *at, const char *end) {
    const bool escape = end - at >= 6 && at[0] == '\\' && at[1] == 'u' && (at[2] | ' ') == 'd' &&
                        isxdigit((uint8_t)at[3]) && isxdigit((uint8_t)at[4]) &&
                        isxdigit((uint8_t)at[5]);
    return !escape || at[3] < '8' ? 0 : (at[3] | ' ') < 'c' ? 1 : 2;
}

/* A script that cuts a name short can leave half of a pair in it, which Jansson refuses. */
static void mend_surrogates(char *at, const char *end) {
    while (at < end && (at = memchr(at, '\\', (size_t)(end - at)))) {
        const int half = surrogate_at(at, end);
        const bool paired = half == 1 && surrogate_at(at + 6, end) == 2;
        if (half && !paired) {
            at[2] = at[3] = at[4] = 'f';
            at[5] = 'd';
        }
        at += paired ? 12 : at + 1 < end ? 2 : 1;
    }
}

static json_t *load_between(const char *before, span token, const char *after,
                            json_error_t *error) {
    char *copy = malloc(strlen(before) + span_size(token) + strlen(after) + 1);
    if (!copy) {
        return NULL;
    }
    const char *end = stpcpy(mempcpy(stpcpy(copy, before), token.begin, span_size(token)), after);
    mend_surrogates(copy, end);
    json_t *value = json_loadb(copy, (size_t)(end - copy), JSON_DECODE_ANY | JSON_ALLOW_NUL, error);
    free(copy);
    return value;
}

/* Leaves a string or a number to Jansson. */
static json_t *load_token(parser *text, span token) {
    static const char mark[] = "\"\\u0000";
    const bool marked = starts_with(token, mark);
    json_error_t error = {0};
    json_t *value =
        load_between(marked ? mark : "", (span){token.begin + marked, token.end}, "", &error);
    if (json_error_code(&error) == json_error_numeric_overflow &&
        (size_t)error.position == span_size(token)) {
        value = load_between(mark, token, "\"", &error);
    }
    if (!value && error.text[0]) {
        return refuse(text, error.text);
    }
    text->at = token.end;
    return made(text, value);
}

static json_t *parse_string(parser *text) {
    const span plain = take_plain_string(text);
    return plain.begin ? made(text, json_stringn_nocheck(plain.begin, span_size(plain)))
                       : load_token(text, string_at(text->at, text->end));
}

static json_t *parse_number(parser *text) {
    const char *first = text->at + (*text->at == '-');
    span token = {text->at, first};
    bool plain = is_digit(*first) && !(*first == '0' && is_digit(first[1]));
    bool whole = true;
    for (; token.end < text->end && is_in_number(*token.end); token.end++) {
        plain &= *token.end != '.' || is_digit(token.end[1]);
        whole &= is_digit(*token.end);
    }
    int64_t integer = 0;
    double real = 0;
    if (!plain || (whole ? !parse_integer(token, &integer)
                         : nrm_scan_decimal(token.begin, &real, &(bool){0}) != token.end)) {
        return load_token(text, token);
    }
    text->at = token.end;
    return made(text, whole ? json_integer(integer) : json_real(real));
}

/* ---- Objects and arrays ---- */

/* NOLINTBEGIN(misc-no-recursion): the depth is limited */
static bool add_member(parser *text, json_t *object, value_parser *parse) {
    if (peek(text) != '"') {
        return refuse(text, "a key in double quotes belongs here");
    }
    span key = take_plain_string(text);
    json_t *decoded = key.begin ? NULL : parse_string(text);
    if (decoded) {
        key.begin = json_string_value(decoded);
        key.end = key.begin + json_string_length(decoded);
    }
    json_t *value = !key.begin ? NULL
                    : decoded && strlen(key.begin) < span_size(key)
                        ? refuse(text, "a key cannot hold a NUL")
                    : take(text, ':') ? parse(text, key)
                                      : refuse(text, "':' belongs here");
    const bool added =
        value && (json_object_setn_new_nocheck(object, key.begin, span_size(key), value) == 0 ||
                  made(text, NULL));
    json_decref(decoded);
    return added;
}

static bool add_item(parser *text, json_t *items, value_parser *parse) {
    json_t *value = parse(text, (span){0});
    return value && (json_array_append_new(items, value) == 0 || made(text, NULL));
}

/* Takes the object or the array whose bracket is next. Of two members alike, the later counts. */
static json_t *parse_inside(parser *text, value_parser *parse) {
    if (text->depth == DEEPEST_VALUE) {
        return refuse(text, "values are nested past the limit of 2048");
    }
    const bool keyed = *text->at++ == '{';
    const char bracket = keyed ? '}' : ']';
    json_t *whole = made(text, keyed ? json_object() : json_array());
    bool good = whole;
    text->depth++;
    for (bool first = true; good && !take(text, bracket); first = false) {
        good = first || take(text, ',') ? (keyed ? add_member : add_item)(text, whole, parse)
                                        : refuse(text, keyed ? "',' or '}' belongs here"
                                                             : "',' or ']' belongs here") != NULL;
    }
    text->depth--;
    json_decref(good ? NULL : whole);
    return good ? whole : NULL;
}

static json_t *parse_value(parser *text, span key) {
    static const char *const words[] = {"true", "false", "null"};
    (void)key;
    const char first = peek(text);
    if (first == '{' || first == '[') {
        return parse_inside(text, parse_value);
    }
    if (first == '"' || first == '-' || is_digit(first)) {
        return first == '"' ? parse_string(text) : parse_number(text);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (starts_with((span){text->at, text->end}, words[i])) {
            text->at += strlen(words[i]);
            return i == 2 ? json_null() : json_boolean(i == 0);
        }
    }
    return refuse(text, "a value belongs here");
}
/* NOLINTEND(misc-no-recursion) */

static json_t *parse_all(parser text, value_parser *parse) {
    json_t *value = parse(&text, (span){0});
    if (value && (peek(&text) || text.at < text.end)) {
        json_decref(value);
        return refuse(&text, text.texts ? "more follows its end" : "',' or ']' belongs here");
    }
    return value;
}

/* ---- An element of a list, of which parts are folded ---- */

static json_t *parse_and_fold(parser *text, span key) {
    const bool folds = peek(text) == '{' && text->foldable++ >= GLTF_FEW_ITEMS;
    const char *begin = text->at;
    json_t *value = parse_value(text, key);
    if (!value || !folds) {
        return value;
    }
    json_decref(value);
    return made(text, nrm_gltf_folded((span){begin, text->at}));
}

static json_t *parse_in_element(parser *text, span key) {
    return peek(text) == '[' &&
                   (is_key(key, "primitives") || is_key(key, "channels") || is_key(key, "samplers"))
               ? parse_inside(text, parse_and_fold)
               : parse_value(text, key);
}

static json_t *parse_element(parser *text, span key) {
    return peek(text) == '{' ? parse_inside(text, parse_in_element) : parse_value(text, key);
}

json_t *nrm_gltf_parse(reader *in, span text, const char *start) {
    return parse_all((parser){in, start, text.begin, text.end, .depth = 2}, parse_element);
}

/* ---- The root, of which parts stay text ---- */

static json_t *parse_in_buffer(parser *text, span key) {
    if (!is_key(key, "uri")) {
        return parse_value(text, key);
    }
    const span uri =
        peek(text) == '"' ? string_at(text->at, text->end) : (span){text->at, text->at};
    const char *comma = memchr(uri.begin, ',', span_size(uri));
    const bool plain = comma && uri.end[-1] == '"' && nrm_is_data_uri(uri.begin + 1) &&
                       !memchr(uri.begin, '\\', span_size(uri));
    ((span *)text->payloads->items)[text->payloads->count - 1] =
        plain ? (span){comma + 1, uri.end - 1} : (span){0};
    if (!plain) {
        return parse_value(text, key);
    }
    text->at = uri.end;
    return made(text, json_stringn_nocheck(uri.begin + 1, (size_t)(comma - uri.begin)));
}

static json_t *parse_buffer(parser *text, span key) {
    return !append(text->in, text->payloads, &(span){0}, sizeof(span)) ? NULL
           : peek(text) == '{' ? parse_inside(text, parse_in_buffer)
                               : parse_value(text, key);
}

/* The first comma or closing bracket that is in no string and in no inner value, or else `end`. */
static const char *end_of_element(const char *at, const char *end) {
    for (size_t depth = 0; at < end; at++) {
        if (*at == '"') {
            at = string_at(at, end).end - 1;
        } else if (*at == '{' || *at == '[') {
            depth++;
        } else if (*at == '}' || *at == ']' ? !depth-- : *at == ',' && !depth) {
            break;
        }
    }
    return at;
}

/* Lists the elements that follow a bracket, and gives an empty array in their place. */
static json_t *cut_elements(parser *text, array *texts) {
    texts->count = 0;
    text->at++;
    for (bool more = peek(text) != ']'; more; more = take(text, ',')) {
        (void)peek(text);
        span element = {text->at, end_of_element(text->at, text->end)};
        text->at = element.end;
        while (span_size(element) && is_gap(element.end[-1])) {
            element.end--;
        }
        if (!append(text->in, texts, &(gltf_text){element.begin, .size = span_size(element)},
                    sizeof(gltf_text))) {
            return NULL;
        }
    }
    /* Such lists are much of the memory, and a file's own do not grow. */
    void *fitted = texts->count ? realloc(texts->items, texts->count * sizeof(gltf_text)) : NULL;
    *texts = fitted ? (array){fitted, texts->count, texts->count} : *texts;
    return take(text, ']') ? made(text, json_array()) : refuse(text, "',' or ']' belongs here");
}

static json_t *check_element(parser *text, span key) {
    json_t *element = parse_value(text, key);
    json_decref(element);
    return element ? json_null() : NULL;
}

static json_t *parse_in_root(parser *text, span key) {
    const gltf_list list = list_named(key);
    if (peek(text) == '[' && list < GLTF_LISTS) {
        return text->checks_lists ? parse_inside(text, check_element)
                                  : cut_elements(text, &text->texts[list]);
    }
    if (peek(text) == '[' && is_key(key, "buffers")) {
        text->payloads->count = 0;
        return parse_inside(text, parse_buffer);
    }
    return parse_value(text, key);
}

static json_t *parse_root(parser *text, span key) {
    (void)key;
    return peek(text) == '{' ? parse_inside(text, parse_in_root) : refuse(text, "'{' belongs here");
}

json_t *nrm_gltf_parse_root(reader *in, span text, array *payloads, array texts[GLTF_LISTS]) {
    /* Some programs pad the JSON with NULs, or start it with a byte-order mark. */
    while (span_size(text) && (!text.end[-1] || text.end[-1] == '\x1a')) {
        text.end--;
    }
    const char *first = text.begin + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    io_call trial = {0};
    parser whole = {&(reader){.call = &trial}, first,         first, text.end,
                    .payloads = payloads,      .texts = texts};
    json_t *root = parse_all(whole, parse_root);
    if (!root && trial.status == NRM_IO_ERROR_CONTENT) {
        /* A quote or a bracket that an element lacks shows only far beyond it. */
        whole.in = in;
        whole.checks_lists = true;
        json_decref(parse_all(whole, parse_root));
    }
    return made(&(parser){.in = in}, root);
}

json_t *nrm_gltf_folded(span text) {
    char *marked = calloc(span_size(text) + 1, 1);
    json_t *value = NULL;
    if (marked) {
        memcpy(marked + 1, text.begin, span_size(text));
        value = json_stringn_nocheck(marked, span_size(text) + 1);
    }
    free(marked);
    return value;
}

const char *nrm_gltf_folded_text(const json_t *value) {
    const char *text = json_string_value(value);
    return json_string_length(value) > 1 && !text[0] && text[1] ? text + 1 : NULL;
}

double nrm_gltf_value_of(const json_t *number) {
    if (json_is_number(number)) {
        return json_number_value(number);
    }
    const char *digits = nrm_gltf_folded_text(number);
    const double value = digits ? strtod(digits, NULL) : NAN;
    return isfinite(value) ? value : NAN;
}
