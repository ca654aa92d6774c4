/* The keywords of ASCII STL. Line breaks matter only after names and remarks. */
#include "stl.h"

/* `word` is in lower case. */
static inline bool is_word(span text, const char *word) {
    return (*text.begin | 0x20) == *word && span_is(text, word);
}

static stl_keyword keyword_of(span word) {
    if (is_word(word, "vertex")) {
        return STL_VERTEX;
    }
    if (is_word(word, "outer") || is_word(word, "loop") || is_word(word, "outerloop")) {
        return STL_LOOP;
    }
    if (is_word(word, "facet") || is_word(word, "facetnormal")) {
        return STL_FACET;
    }
    if (is_word(word, "endloop")) {
        return STL_END_LOOP;
    }
    if (is_word(word, "endfacet")) {
        return STL_END_FACET;
    }
    if (is_word(word, "solid") || is_word(word, "endsolid")) {
        return is_word(word, "solid") ? STL_SOLID : STL_END_SOLID;
    }
    return is_word(word, "color") || strchr("#;/!%", *word.begin) ? STL_REMARK : STL_UNKNOWN;
}

/* Takes the next word on any line. Only white space ends it, since "-1.#IND" and "C:\" are words.
 */
static inline span take_word(const char **cursor) {
    const char *at = *cursor;
    while (*at && (unsigned char)*at <= ' ') {
        at++;
    }
    const char *begin = at;
    while ((unsigned char)*at > ' ') {
        at++;
    }
    *cursor = at;
    return (span){begin, at};
}

/* "end solid" is "endsolid". */
static stl_keyword join_end(const char **cursor) {
    const char *ahead = *cursor;
    const stl_keyword second = keyword_of(take_word(&ahead));
    if (second != STL_LOOP && second != STL_FACET && second != STL_SOLID) {
        return STL_UNKNOWN;
    }
    *cursor = ahead;
    return second == STL_LOOP ? STL_END_LOOP : second == STL_FACET ? STL_END_FACET : STL_END_SOLID;
}

/* A stored normal is never used, so any words will do for its numbers. */
static const char *end_of_normal(const char *at) {
    for (size_t i = 0; i < 4; i++) {
        const char *ahead = at;
        const span word = take_word(&ahead);
        if (!span_size(word) || (*word.begin >= 'A' && keyword_of(word) != STL_UNKNOWN)) {
            break;
        }
        at = ahead;
    }
    return at;
}

/* A name ends with its line, or at the first facet of a file that is all one line. */
static const char *end_of_name(const char *at) {
    while (!ends_line(*past_spaces(at))) {
        const char *ahead = at;
        const span word = take_word(&ahead);
        const char *further = ahead;
        if (!span_size(word) || memchr(at, '\n', (size_t)(word.begin - at)) ||
            (is_word(word, "facet") && is_word(take_word(&further), "normal"))) {
            break;
        }
        at = ahead;
    }
    return at;
}

stl_keyword nrm_stl_next(const char **cursor, span *word, span *rest) {
    *word = take_word(cursor);
    stl_keyword keyword = span_size(*word) ? keyword_of(*word) : STL_END_OF_FILE;
    if (keyword == STL_UNKNOWN && is_word(*word, "end")) {
        keyword = join_end(cursor);
    }
    rest->begin = *cursor;
    if (keyword == STL_FACET) {
        rest->begin = word->begin + strlen("facet");
        *cursor = end_of_normal(*cursor);
    } else if (keyword == STL_SOLID || keyword == STL_END_SOLID) {
        *cursor = end_of_name(*cursor);
    } else if (keyword == STL_REMARK) {
        *cursor = line_end(*cursor);
    }
    rest->end = *cursor;
    return keyword;
}
