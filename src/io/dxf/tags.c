/* Reading DXF tags, and their values as numbers. */
#include "tags.h"

#include <math.h>

enum { LAST_CODE = 1071 };

dxf_type nrm_dxf_type(int code) {
    static const struct {
        int last;
        dxf_type type;
    } ranges[] = {{9, DXF_TEXT},    {59, DXF_REAL},   {79, DXF_INT16},   {89, DXF_TEXT},
                  {99, DXF_INT32},  {109, DXF_TEXT},  {149, DXF_REAL},   {159, DXF_TEXT},
                  {169, DXF_INT64}, {179, DXF_INT16}, {209, DXF_TEXT},   {239, DXF_REAL},
                  {269, DXF_TEXT},  {289, DXF_INT16}, {299, DXF_INT8},   {309, DXF_TEXT},
                  {319, DXF_CHUNK}, {369, DXF_TEXT},  {389, DXF_INT16},  {399, DXF_TEXT},
                  {409, DXF_INT16}, {419, DXF_TEXT},  {429, DXF_INT32},  {439, DXF_TEXT},
                  {459, DXF_INT32}, {469, DXF_REAL},  {1003, DXF_TEXT},  {1004, DXF_CHUNK},
                  {1009, DXF_TEXT}, {1059, DXF_REAL}, {1070, DXF_INT16}, {LAST_CODE, DXF_INT32}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (code <= ranges[i].last) {
            return ranges[i].type;
        }
    }
    return DXF_TEXT;
}

static bool stop(dxf_tags *tags) {
    tags->place = tags->next = tags->end;
    tags->code = DXF_END;
    return false;
}

static bool cut_short(dxf_tags *tags) {
    nrm_fail_at(tags->in, tags->place, "the file is cut short: it ends inside a tag");
    return stop(tags);
}

/* CRLF that was written in text mode on Windows has two CRs. */
static const char *past_newline(const char *at) {
    at += at[0] == '\r' && at[1] == '\r' && at[2] == '\n';
    at += *at == '\r';
    return at + (*at == '\n');
}

static bool next_in_text(dxf_tags *tags) {
    const char *at = tags->next;
    tags->place = at;
    for (; is_blank(*at) || *at == '\n' || *at == '\r'; at++) {
    }
    if (!*at) {
        return stop(tags);
    }
    const char *digits = at;
    int code = 0;
    for (; is_digit(*at) && code <= LAST_CODE; at++) {
        code = 10 * code + (*at - '0');
    }
    while (is_blank(*at)) {
        at++;
    }
    if (!ends_line(*at) || code > LAST_CODE) {
        const span line = {digits, line_end(digits)};
        nrm_fail_at(tags->in, digits,
                    "'%.*s' is not a group code: a line is missing or extra, or this is not a DXF",
                    QUOTED(line));
        return stop(tags);
    }
    const char *value = past_newline(at);
    if (!*value) {
        return cut_short(tags);
    }
    tags->code = code;
    tags->value = (span){value, line_end(value)};
    tags->next = past_newline(tags->value.end);
    return true;
}

static uint64_t little_endian(span bytes) {
    uint64_t value = 0;
    for (const char *at = bytes.end; at > bytes.begin;) {
        value = value << 8 | (unsigned char)*--at;
    }
    return value;
}

static bool next_in_binary(dxf_tags *tags) {
    const char *at = tags->place = tags->next;
    if (at == tags->end) {
        return stop(tags);
    }
    /* R12 has one byte for a code, and announces a longer one with 255. */
    const bool escaped = tags->form == DXF_BINARY_R12 && *at == '\xff';
    const ptrdiff_t code_size = escaped ? 2 : (ptrdiff_t)tags->form;
    at += escaped;
    if (tags->end - at <= code_size) {
        return cut_short(tags);
    }
    tags->code = (int)little_endian((span){at, at + code_size});
    if (tags->code > LAST_CODE) {
        nrm_fail_at(tags->in, tags->place, "%d is not a group code", tags->code);
        return stop(tags);
    }
    at += code_size;
    const dxf_type type = nrm_dxf_type(tags->code);
    const size_t size = type == DXF_TEXT    ? strlen(at)
                        : type == DXF_CHUNK ? (unsigned char)*at++
                        : type == DXF_REAL  ? sizeof(double)
                                            : (size_t)type;
    if (size + (type == DXF_TEXT) > (size_t)(tags->end - at)) {
        return cut_short(tags);
    }
    tags->value = (span){at, at + size};
    tags->next = at + size + (type == DXF_TEXT);
    return true;
}

bool nrm_dxf_next(dxf_tags *tags) {
    if (!tags_ok(tags)) {
        return stop(tags);
    }
    if (!(tags->form == DXF_LINES ? next_in_text(tags) : next_in_binary(tags))) {
        return false;
    }
    const int code = tags->stored_code = tags->code;
    tags->foreign = code == DXF_APPLICATION_GROUP ? *tag_word(tags).begin == '{'
                                                  : tags->foreign && code != DXF_RECORD;
    if (tags->foreign || code == DXF_APPLICATION_GROUP) {
        tags->code = DXF_COMMENT;
    }
    return true;
}

double nrm_dxf_real(dxf_tags *tags) {
    double value;
    const char *at = tags->value.begin;
    if (tags->form != DXF_LINES) {
        const uint64_t bits = little_endian((span){at, at + sizeof value});
        memcpy(&value, &bits, sizeof value);
    } else if (!(take_plain_number(tags->in, &at, &value) && at == tags->value.end) &&
               !nrm_read_number(tags->in, tag_word(tags), &value)) {
        return 0;
    }
    return value;
}

int64_t nrm_dxf_integer(dxf_tags *tags) {
    if (tags->form != DXF_LINES) {
        const uint64_t sign = (uint64_t)1 << (8 * span_size(tags->value) - 1);
        return (int64_t)((little_endian(tags->value) ^ sign) - sign);
    }
    const span word = tag_word(tags);
    int64_t value;
    if (parse_integer(word, &value)) {
        return value;
    }
    /* Some programs print every number as a real. */
    const double real = nrm_dxf_real(tags);
    if (real == trunc(real) && fabs(real) < 0x1p53) {
        return (int64_t)real;
    }
    nrm_fail_at(tags->in, word.begin, "'%.*s' is not a whole number of a usable size",
                QUOTED(word));
    return 0;
}
