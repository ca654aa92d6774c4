/* Reading tables of plain records, in pieces that threads share. */
#include "records.h"
#include "ply_binary.h"

#include <normalis/parallel.h>

#include <math.h>

/* A piece stays in the cache between two passes. Progress is reported after each round. */
enum { PIECE_SIZE = 1 << 17, PIECES_IN_ROUND = 64 };
enum { MOST_COLUMNS = 63, MOST_CORNERS = 8 };

/* Bit i of a piece's findings says that column i exceeds a float. */
static const uint64_t found_point = UINT64_C(1) << MOST_COLUMNS;

typedef struct piece {
    span bytes; /* afterwards, those that were not taken */
    size_t first, count, taken;
    uint64_t findings;
} piece;

typedef struct column {
    ply_type type;
    double *values; /* of the first record; NULL if they are not kept */
    size_t stride;
    double divisor;
} column;

typedef struct table {
    void (*take)(const struct table *, piece *);
    nrm_encoding encoding;
    size_t record_size; /* in binary */
    size_t width;       /* columns of a vertex, or corners of a face */
    column columns[MOST_COLUMNS];
    const double *positions;
    ply_type length_type;
    uint32_t *corners;
    uint64_t vertex_count;
    piece pieces[PIECES_IN_ROUND];
    size_t round_size;
    uint64_t findings;
} table;

/* ---- Text. Taking eight digits at once reads into the padding that follows a source. ---- */

static const int64_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

/* Most runs of digits are as long as the last. Taking that for granted, until a branch finds
 * otherwise, lets the processor start on the next number before it has measured this one. */
typedef struct scanner {
    const char *at;
    uint64_t stop; /* the top bit of the first byte after the digits */
    size_t digits;
    bool point;
} scanner;

/* Takes one to eight digits. Each step joins neighbours in all lanes of a word. */
static inline bool take_digits(scanner *text, uint64_t *value) {
    uint64_t word;
    memcpy(&word, text->at, sizeof word);
    word = le64toh(word) ^ 0x3030303030303030;
    const uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
    if (__builtin_expect((others & -others) != text->stop, 0)) {
        if (others & 0x80) {
            return false;
        }
        text->stop = others & -others;
        text->digits = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    }
    word <<= 64 - 8 * text->digits;
    word = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    *value = word * (1 + (UINT64_C(10000) << 32)) >> 32;
    text->at += text->digits;
    return true;
}

/* These two pass the spaces before a number, and demand a gap after it. */
static inline bool take_whole(scanner *text, uint64_t *value) {
    text->at = past_spaces(text->at);
    return take_digits(text, value) && is_gap(*text->at);
}

static inline bool take_decimal(scanner *text, double *value) {
    const char *begin = past_spaces(text->at);
    const char *first = begin + (*begin == '-');
    const char *at = first;
    uint64_t whole = 0;
    uint64_t fraction;
    for (; is_digit(*at); at++) {
        whole = 10 * whole + (uint64_t)(*at - '0');
    }
    /* With up to 15 digits both operands are exact, and the division rounds once. */
    text->at = at + 1;
    if (*at == '.' && at - first < 8 && take_digits(text, &fraction) && is_gap(*text->at)) {
        const int64_t scale = tens[text->digits];
        *value = (double)((int64_t)whole * scale + (int64_t)fraction) /
                 (double)(scale * (1 - 2 * (first - begin)));
        return text->point = true;
    }
    double other = 0;
    bool point = false;
    text->at = nrm_scan_decimal(begin, &other, &point);
    text->point |= point;
    *value = other;
    return text->at && is_gap(*text->at);
}

static inline bool take_line_end(scanner *text) {
    if (*text->at != '\n') {
        text->at = past_spaces(text->at);
        text->at += *text->at == '\r';
    }
    return *text->at++ == '\n';
}

static inline bool take_vertex(const table *rows, scanner *text, piece *part) {
    for (size_t i = 0; i < rows->width; i++) {
        const column *own = &rows->columns[i];
        double value;
        uint64_t whole;
        if (own->type >= PLY_FLOAT) {
            if (!take_decimal(text, &value)) {
                return false;
            }
            if (own->type == PLY_FLOAT && (float)value != value) {
                part->findings |= UINT64_C(1) << i;
            }
        } else if (take_whole(text, &whole) &&
                   (double)(int64_t)whole <= nrm_ply_types[own->type].highest) {
            value = (double)(int64_t)whole / own->divisor;
        } else {
            return false;
        }
        if (own->values) {
            own->values[(part->first + part->taken) * own->stride] = value;
        }
    }
    return true;
}

static inline bool take_face(const table *rows, scanner *text, piece *part) {
    uint32_t *corners = rows->corners + (part->first + part->taken) * rows->width;
    text->at = past_spaces(text->at);
    if (*text->at++ != (char)('0' + rows->width) || !is_gap(*text->at)) {
        return false;
    }
    for (size_t i = 0; i < rows->width; i++) {
        uint64_t vertex;
        if (!take_whole(text, &vertex) || vertex >= rows->vertex_count) {
            return false;
        }
        corners[i] = (uint32_t)vertex;
    }
    return true;
}

/* It works on a copy, since the neighbours of a piece belong to other threads. */
static inline void take_lines(const table *rows, piece *shared,
                              bool (*take)(const table *, scanner *, piece *)) {
    piece part = *shared;
    scanner text = {part.bytes.begin, .digits = 8};
    for (; part.taken < part.count && take(rows, &text, &part) && take_line_end(&text);
         part.taken++) {
        part.bytes.begin = text.at;
    }
    part.findings |= text.point ? found_point : 0;
    *shared = part;
}

static void take_text_vertices(const table *rows, piece *part) {
    take_lines(rows, part, take_vertex);
}

static void take_text_faces(const table *rows, piece *part) {
    take_lines(rows, part, take_face);
}

/* ---- Binary. A piece is taken whole or not at all. ---- */

static void keep_piece_if(piece *part, bool plain) {
    part->taken = plain ? part->count : 0;
    part->bytes.begin = plain ? part->bytes.end : part->bytes.begin;
}

static void decode_column(const table *rows, column own, const char *at, piece part) {
    const bool usual = own.type == PLY_FLOAT && rows->encoding == NRM_ENCODING_LITTLE_ENDIAN;
    for (size_t i = part.first; i < part.first + part.count; i++, at += rows->record_size) {
        own.values[i * own.stride] = usual
                                         ? float_at(at, NRM_ENCODING_LITTLE_ENDIAN)
                                         : decode_value(at, own.type, rows->encoding) / own.divisor;
    }
}

static void take_binary_vertices(const table *rows, piece *part) {
    const char *at = part->bytes.begin;
    for (const column *own = rows->columns; own < rows->columns + rows->width; own++) {
        if (own->values) {
            decode_column(rows, *own, at, *part);
        }
        at += nrm_ply_types[own->type].size;
    }
    bool finite = true;
    for (size_t i = 3 * part->first; i < 3 * (part->first + part->count); i++) {
        finite &= isfinite(rows->positions[i]) != 0;
    }
    keep_piece_if(part, finite);
}

static void take_binary_faces(const table *rows, piece *part) {
    const nrm_encoding order = rows->encoding;
    const size_t length_size = nrm_ply_types[rows->length_type].size;
    uint32_t *corner = rows->corners + part->first * rows->width;
    uint32_t highest = 0;
    bool even = true;
    for (const char *at = part->bytes.begin; at < part->bytes.end;) {
        even &= (length_size == 1 ? (uint8_t)*at : word_at(at, order)) == rows->width;
        at += length_size;
        for (size_t i = 0; i < rows->width; i++, at += sizeof *corner) {
            const uint32_t vertex = *corner++ = word_at(at, order);
            highest = vertex > highest ? vertex : highest;
        }
    }
    keep_piece_if(part, even && highest < rows->vertex_count);
}

/* ---- Pieces ---- */

/* Sums that fit a byte let the compiler take a vector of characters at a time. */
static void count_lines(void *context, size_t item, size_t worker) {
    (void)worker;
    piece *part = &((table *)context)->pieces[item];
    size_t count = 0;
    for (span left = part->bytes; left.begin < left.end;) {
        const size_t size = span_size(left) < 240 ? span_size(left) : 240;
        uint8_t lines = 0;
        for (size_t i = 0; i < size; i++) {
            lines += left.begin[i] == '\n';
        }
        count += lines;
        left.begin += size;
    }
    part->count = count;
}

static void take_piece(void *context, size_t item, size_t worker) {
    (void)worker;
    table *rows = context;
    rows->take(rows, &rows->pieces[item]);
}

/* Cuts a round's pieces for up to `count` records from `first` on, and returns how many. Rounds
 * grow, so that little is wasted on a table that is not plain. */
static size_t cut_pieces(table *rows, const nrm_options *threads, span left, size_t first,
                         size_t count) {
    const size_t record_size = rows->record_size;
    size_t cut = 0;
    rows->round_size =
        rows->round_size < PIECES_IN_ROUND / 2 ? 2 * rows->round_size + 2 : PIECES_IN_ROUND;
    for (; cut < rows->round_size; cut++) {
        const size_t room = span_size(left) < PIECE_SIZE ? span_size(left) : PIECE_SIZE;
        const char *last = record_size ? NULL : memrchr(left.begin, '\n', room);
        const size_t size = record_size ? room - room % record_size
                            : last      ? (size_t)(last + 1 - left.begin)
                                        : 0;
        if (!size) {
            break;
        }
        rows->pieces[cut] =
            (piece){{left.begin, left.begin + size}, .count = record_size ? size / record_size : 0};
        left.begin += size;
    }
    if (!record_size) {
        nrm_for_each(threads, cut, count_lines, rows);
    }
    size_t used = 0;
    for (; used < cut && count; used++) {
        piece *part = &rows->pieces[used];
        part->first = first;
        part->count = part->count < count ? part->count : count;
        part->bytes.end =
            record_size ? part->bytes.begin + part->count * record_size : part->bytes.end;
        first += part->count;
        count -= part->count;
    }
    return used;
}

static size_t take_table(reader *in, table *rows, const char **cursor, size_t count) {
    const nrm_source *source = in->source;
    const nrm_options threads = nrm_reading_threads(in, source->size);
    span left = {rows->record_size ? *cursor : next_record(*cursor), source->bytes + source->size};
    size_t taken = 0;
    for (bool plain = true; plain && taken < count;) {
        const size_t cut = cut_pieces(rows, &threads, left, taken, count - taken);
        nrm_for_each(&threads, cut, take_piece, rows);
        plain = cut > 0;
        for (const piece *part = rows->pieces; plain && part < rows->pieces + cut; part++) {
            taken += part->taken;
            rows->findings |= part->findings;
            left.begin = part->bytes.begin;
            plain = part->taken == part->count;
        }
        if (taken < count) {
            nrm_progress(in->call, READING,
                         (double)(left.begin - source->bytes) / (double)source->size);
        }
    }
    *cursor = taken ? left.begin : *cursor;
    return taken;
}

/* ---- Vertices and faces ---- */

typedef struct vector_list {
    array *list;
    ply_role first_role;
    size_t width;
} vector_list;

/* Makes room for the vectors, and points the columns that are their numbers there. */
static bool lay_columns(reader *in, const ply_element *vertices, vector_list to, table *rows) {
    if (to.list->count || !nrm_reserve(in, to.list, vertices->count, to.width * sizeof(double))) {
        return false;
    }
    for (size_t i = 0; i < rows->width; i++) {
        const size_t axis = (size_t)vertices->properties[i].role - to.first_role;
        if (axis < to.width) {
            rows->columns[i].values = (double *)to.list->items + axis;
            rows->columns[i].stride = to.width;
        }
    }
    return true;
}

size_t nrm_take_plain_vertices(reader *in, const char **cursor, ply_element *vertices) {
    nrm_source *source = in->source;
    const bool text = source->encoding == NRM_ENCODING_ASCII;
    const vector_list lists[] = {{&source->positions, PLY_X, 3},
                                 {&source->normals.values, PLY_NX, 3},
                                 {&source->uvs.values, PLY_U, 2},
                                 {&source->colors, PLY_RED, 4}};
    table rows = {text ? take_text_vertices : take_binary_vertices, source->encoding,
                  .width = vertices->property_count};
    bool plain = vertices->count && rows.width <= MOST_COLUMNS;
    for (size_t i = 0; plain && i < rows.width; i++) {
        const ply_property *property = &vertices->properties[i];
        rows.columns[i] = (column){property->type, .divisor = color_divisor(property)};
        rows.record_size += text ? 0 : nrm_ply_types[property->type].size;
        plain = !property->is_list;
    }
    for (size_t i = 0; plain && i < COUNT_OF(lists); i++) {
        plain =
            !has_role(vertices, lists[i].first_role) || lay_columns(in, vertices, lists[i], &rows);
    }
    rows.positions = source->positions.items;
    const size_t taken = plain ? take_table(in, &rows, cursor, vertices->count) : 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        lists[i].list->count += has_role(vertices, lists[i].first_role) ? taken : 0;
    }
    for (size_t i = 0; !has_role(vertices, PLY_ALPHA) && i < source->colors.count; i++) {
        ((double(*)[4])source->colors.items)[i][3] = 1;
    }
    for (size_t i = 0; plain && i < rows.width; i++) {
        vertices->properties[i].exceeds_float |= rows.findings >> i & 1;
    }
    in->decimal_points |= (rows.findings & found_point) != 0;
    return taken;
}

size_t nrm_take_plain_faces(reader *in, const char **cursor, size_t count,
                            const ply_property *corners, size_t vertex_count) {
    nrm_source *source = in->source;
    const bool text = source->encoding == NRM_ENCODING_ASCII;
    const size_t length_size = nrm_ply_types[corners->length_type].size;
    const size_t left = (size_t)(source->bytes + source->size - *cursor);
    if (!count || source->indices.count || left < length_size || length_size == 2 ||
        corners->length_type >= PLY_FLOAT ||
        (corners->type != PLY_INT && corners->type != PLY_UINT)) {
        return 0;
    }
    const double length = text ? *next_record(*cursor) - '0'
                               : decode_value(*cursor, corners->length_type, source->encoding);
    const size_t size = length >= 3 && length <= MOST_CORNERS ? (size_t)length : 0;
    if (!size || count > NRM_MAX_COUNT / size || 2 * count * size > left ||
        !nrm_reserve(in, &source->indices, count * size, sizeof(uint32_t))) {
        return 0;
    }
    table rows = {text ? take_text_faces : take_binary_faces,
                  source->encoding,
                  text ? 0 : length_size + size * sizeof(uint32_t),
                  size,
                  .length_type = corners->length_type,
                  .corners = source->indices.items,
                  .vertex_count = vertex_count < INT32_MAX ? vertex_count : INT32_MAX};
    source->even_faces = take_table(in, &rows, cursor, count);
    source->even_size = size;
    source->indices.count = source->even_faces * size;
    return source->even_faces;
}
