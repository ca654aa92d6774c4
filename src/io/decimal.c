/* Doubles from decimal text. */
#include "decimal.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static bool parse_whole(const char *begin, const char *end, double *value) {
    char *stop;
    errno = 0;
    *value = strtod(begin, &stop);
    return stop == end && begin != end && !(errno == ERANGE && isinf(*value));
}

bool nrm_parse_decimal(span word, double *value) {
    if (parse_whole(word.begin, word.end, value)) {
        return true;
    }
    char copy[128];
    const char *comma = memchr(word.begin, ',', span_size(word));
    if (!comma || !is_digit(comma[1]) || span_size(word) >= sizeof copy) {
        return false;
    }
    memcpy(copy, word.begin, span_size(word));
    copy[span_size(word)] = '\0';
    copy[comma - word.begin] = '.';
    return parse_whole(copy, copy + span_size(word), value);
}
