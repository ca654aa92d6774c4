/* Reading an OFF header: [ST][C][N][4][n]OFF [BINARY], a dimension after "n", and three counts. */
#include "off.h"

/* Returns where the keyword ends, or `at` if there is none. A count may follow it without a space.
 */
static const char *scan_keyword(const char *at, off_kind *kind) {
    const size_t size = strspn(at, "STCN4stcn");
    const char *end = at + size + strlen("OFF");
    if (size > strlen("STCN4n") || strncasecmp(at + size, "OFF", 3) != 0 ||
        !(is_digit(*end) || is_blank(*end) || ends_line(*end) || *end == '#')) {
        return at;
    }
    const bool lower_case = at[size] == 'o';
    for (; size && at < end; at++) {
        kind->uvs |= *at == 'T' || *at == 't';
        kind->colors |= *at == 'C' || *at == 'c';
        kind->normals |= *at == 'N' || (*at == 'n' && lower_case);
        kind->homogeneous |= *at == '4';
        kind->dimension |= *at == 'n' && !lower_case;
    }
    return end;
}

bool nrm_off_recognises(span bytes) {
    const char *first = next_record(bytes.begin);
    return scan_keyword(first, &(off_kind){0}) != first;
}

static bool read_count(reader *in, const char **cursor, const char *meaning, span *word,
                       size_t *count) {
    int64_t value = -1;
    if (!in->binary) {
        if (!next_token(cursor, word) || !parse_integer(*word, &value) || value < 0) {
            return nrm_fail_at(in, word->begin, "an OFF header needs %s, not '%.*s'", meaning,
                               QUOTED(*word));
        }
    } else if (in->source->bytes + in->source->size - *cursor < 4) {
        return nrm_fail_at(in, *cursor, "the file ends before %s", meaning);
    } else {
        *word = (span){*cursor, *cursor + 4};
        value = word_at(*cursor, NRM_ENCODING_BIG_ENDIAN);
        *cursor = word->end;
    }
    *count = (size_t)value;
    return true;
}

static bool read_encoding(reader *in, const char **cursor) {
    const char *ahead = *cursor;
    span word;
    next_word(&ahead, &word);
    if (!span_is(word, "BINARY")) {
        in->source->encoding = NRM_ENCODING_ASCII;
        return nrm_require_text(in, in->source->bytes);
    }
    in->source->encoding = NRM_ENCODING_BIG_ENDIAN;
    in->binary = *cursor = next_line(ahead);
    return true;
}

/* The count of edges means nothing, and some leave it out. */
static bool read_counts(reader *in, off_layout *layout, const char *at, size_t *vertex_count) {
    span word;
    size_t dimension = 3;
    size_t edge_count;
    if (layout->kind.dimension && !read_count(in, &at, "a dimension", &word, &dimension)) {
        return false;
    }
    if (dimension != 3) {
        return nrm_fail_at(in, word.begin, "the vertices have %zu dimensions, and normals need 3",
                           dimension);
    }
    if (!read_count(in, &at, "a count of vertices", &layout->vertex_count, vertex_count)) {
        return false;
    }
    const bool one_line = !in->binary && statement_end(at) > skip_blanks(at);
    if (!read_count(in, &at, "a count of faces", &word, &layout->face_count)) {
        return false;
    }
    const bool has_edges = !one_line || statement_end(at) > skip_blanks(at);
    if (has_edges && !read_count(in, &at, "a count of edges", &word, &edge_count)) {
        return false;
    }
    layout->vertices = at;
    return true;
}

static bool check_room(reader *in, const off_layout *layout, size_t vertex_count) {
    off_kind least = layout->kind;
    least.colors = least.colors && in->binary;
    const size_t number_size = in->binary ? 4 : 2;
    const size_t room = (size_t)(in->source->bytes + in->source->size - layout->vertices);
    const size_t numbers = room / number_size;
    return (vertex_count <= numbers / vertex_size(least) &&
            layout->face_count <= numbers - vertex_count * vertex_size(least)) ||
           nrm_fail_at(in, layout->vertex_count.begin,
                       "the file is too short for %zu vertices and %zu faces: %zu bytes follow the "
                       "header",
                       vertex_count, layout->face_count, room);
}

bool nrm_off_read_header(reader *in, size_t *vertex_count) {
    off_layout *layout = in->source->layout = nrm_source_allocate(in, sizeof *layout);
    if (!layout) {
        return false;
    }
    const char *first = next_record(in->source->bytes);
    const char *at = scan_keyword(first, &layout->kind);
    layout->keyword = (span){first, at};
    return read_encoding(in, &at) && read_counts(in, layout, at, vertex_count) &&
           check_room(in, layout, *vertex_count);
}
