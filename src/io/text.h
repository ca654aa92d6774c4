/* Splitting NUL-terminated text into lines and words. Lines end in LF, CRLF or CR. A statement is a
 * line up to any '#', and a backslash at the end of a line continues it on the next. */
#ifndef NORMALIS_IO_TEXT_H
#define NORMALIS_IO_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

typedef struct span {
    const char *begin, *end;
} span;

static inline size_t span_size(span text) {
    return (size_t)(text.end - text.begin);
}

static inline bool span_is(span text, const char *word) {
    const size_t size = strlen(word);
    return size == span_size(text) &&
           (memcmp(text.begin, word, size) == 0 || strncasecmp(text.begin, word, size) == 0);
}

/* The arguments of "%.*s" that show a word, or the start of a long one, in a message. */
#define QUOTED(word) (span_size(word) < 40 ? (int)span_size(word) : 40), (word).begin

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool ends_line(char c) {
    return c == '\n' || c == '\r' || c == '\0';
}

static inline bool is_gap(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline const char *past_spaces(const char *at) {
    while (*at == ' ' || *at == '\t') {
        at++;
    }
    return at;
}

static inline const char *line_end(const char *at) {
    while (!ends_line(*at)) {
        at++;
    }
    return at;
}

static inline const char *next_line(const char *at) {
    at = line_end(at);
    at += *at == '\r';
    return at + (*at == '\n');
}

/* The ending of the first line, which new lines should match. */
static inline const char *newline_of(const char *text) {
    const char *end = line_end(text);
    if (*end != '\r') {
        return "\n";
    }
    return end[1] == '\n' ? "\r\n" : "\r";
}

static inline bool is_continuation(const char *at) {
    return *at == '\\' && ends_line(at[1 + strspn(at + 1, " \t")]);
}

static inline const char *skip_blanks(const char *at) {
    while (is_blank(*at) || is_continuation(at)) {
        at = *at == '\\' ? next_line(at) : at + 1;
    }
    return at;
}

/* Takes the statement's next word. At its end the word is empty and the result false. */
static inline bool next_word(const char **cursor, span *word) {
    const char *begin = skip_blanks(*cursor);
    const char *at = begin;
    for (;; at++) {
        if (*at > '#' && *at != '\\') {
            continue;
        }
        /* Old Microsoft libraries print NaN as "1.#QNAN", which must not pass for 1. */
        const bool comment = *at == '#' && (at == begin || at[-1] != '.');
        if (is_blank(*at) || ends_line(*at) || comment || is_continuation(at)) {
            break;
        }
    }
    *word = (span){begin, at};
    *cursor = at;
    return at != begin;
}

/* Passes over lines that have no word. */
static inline const char *next_record(const char *at) {
    at = skip_blanks(at + (*at == '\n'));
    while (*at && (ends_line(*at) || *at == '#')) {
        at = skip_blanks(next_line(at));
    }
    return at;
}

static inline span first_word(const char *text) {
    span word;
    text = next_record(text);
    next_word(&text, &word);
    return word;
}

static inline const char *statement_end(const char *at) {
    span word;
    while (next_word(&at, &word)) {
    }
    return at;
}

/* Takes a sign and up to 18 digits, and returns where they end: `at` if there are none. */
static inline const char *scan_integer(const char *at, int64_t *value) {
    const char *digits = at + (*at == '-' || *at == '+');
    const char *end = digits;
    int64_t magnitude = 0;
    for (; is_digit(*end) && end - digits < 18; end++) {
        magnitude = magnitude * 10 + (*end - '0');
    }
    *value = *at == '-' ? -magnitude : magnitude;
    return end == digits ? at : end;
}

/* As take_plain_number, for a whole number without a sign. */
static inline bool take_plain_integer(const char **cursor, int64_t *value) {
    const char *begin = past_spaces(*cursor);
    const char *end = begin;
    uint64_t number = 0;
    for (; is_digit(*end); end++) {
        number = number * 10 + (uint64_t)(*end - '0');
    }
    if (end == begin || end - begin > 18 || !is_gap(*end)) {
        return false;
    }
    *value = (int64_t)number;
    *cursor = end;
    return true;
}

/* Likewise passes a word that follows a single gap, without reading it. */
static inline bool skip_plain_word(const char **cursor) {
    const char *end = *cursor + is_gap(**cursor);
    const char *begin = end;
    while ((unsigned char)(*end - '+') <= '9' - '+') {
        end++;
    }
    if (end == begin || !is_gap(*end)) {
        return false;
    }
    *cursor = end;
    return true;
}

static inline bool parse_integer(span word, int64_t *value) {
    return scan_integer(word.begin, value) == word.end && word.begin != word.end;
}

#endif
