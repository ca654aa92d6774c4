/* Reading STL. The order of a facet's corners says which way it faces, and its normal is not read.
 */
#include "stl.h"

#include <math.h>
#include <stdlib.h>

/* Room for the vertices that were last seen. It holds several rows of the finest grid. */
enum { RECENT_BITS = 16, FEW_VERTICES = 1 << 16 };

typedef struct place_in_mesh {
    size_t vertex, corner;
} place_in_mesh;

typedef struct stl_reader {
    reader *in;
    const char *at;
    uint32_t *recent;         /* vertices by a hash of their position. Any may be out of date */
    place_in_mesh solid;      /* where it began */
    size_t welded;            /* vertices of the solid when it was last welded */
    const char *facet, *name; /* of those that are open, or NULL */
    bool in_solid;
    array normals; /* span: the layout */
} stl_reader;

static place_in_mesh here(const stl_reader *stl) {
    return (place_in_mesh){stl->in->source->positions.count, stl->in->source->indices.count};
}

static bool weld_solid(stl_reader *stl) {
    const bool done = nrm_weld_source(stl->in, stl->solid.vertex, stl->solid.corner, NULL);
    stl->welded = here(stl).vertex - stl->solid.vertex;
    return done;
}

static inline uint32_t *recent_at(const stl_reader *stl, nrm_vector position) {
    const double mixed = position.x + M_SQRT2 * position.y + M_E * position.z;
    uint64_t bits;
    memcpy(&bits, &mixed, sizeof bits);
    return &stl->recent[bits * 0x9E3779B97F4A7C15U >> (64 - RECENT_BITS)];
}

/* Most facets follow soon after their neighbours, so this leaves the weld a sixth of the work. */
static inline bool add_stl_corner(stl_reader *stl, const char *place, nrm_vector position) {
    const array *positions = &stl->in->source->positions;
    uint32_t *vertex = recent_at(stl, position);
    if (*vertex < stl->solid.vertex || *vertex >= positions->count ||
        !nrm_equal(nrm_get_xyz(positions->items, *vertex), position)) {
        *vertex = (uint32_t)positions->count;
        if (!nrm_add_vertex(stl->in, place, (double[]){position.x, position.y, position.z}, NULL)) {
            return false;
        }
    }
    return add_corner(stl->in, *vertex);
}

/* Facets in no order leave more than a vertex each. Welding the solid each time that it has doubled
 * then keeps the memory in proportion to the result. */
static inline bool end_face(stl_reader *stl, const char *place) {
    const size_t vertices = here(stl).vertex - stl->solid.vertex;
    return end_any_face(stl->in, place) &&
           (vertices < 2 * stl->welded + FEW_VERTICES ||
            3 * vertices < here(stl).corner - stl->solid.corner || weld_solid(stl));
}

static bool end_solid(stl_reader *stl) {
    const bool done = weld_solid(stl);
    stl->solid = here(stl);
    stl->welded = 0;
    return done;
}

/* ---- Binary ---- */

static size_t declared_count(const char *bytes) {
    return word_at(bytes + STL_TITLE_SIZE, NRM_ENCODING_LITTLE_ENDIAN);
}

/* Text has no such count, short of 7 GB. */
static bool has_binary_size(span bytes) {
    return span_size(bytes) >= STL_HEADER_SIZE &&
           span_size(bytes) - STL_HEADER_SIZE == STL_FACET_SIZE * declared_count(bytes.begin);
}

/* Whether there is nothing but text, or nothing but one byte over and over. */
static bool is_filler(span bytes) {
    const char *at = bytes.begin;
    while (at < bytes.end && ((unsigned char)*at >= ' ' || is_gap(*at))) {
        at++;
    }
    return at == bytes.end || memcmp(bytes.begin, bytes.begin + 1, span_size(bytes) - 1) == 0;
}

/* A program that cannot seek leaves the count at 0 or all ones, and one that appends leaves it too
 * low. But any other count that is too high is all that tells of a file cut between two facets. */
static bool count_facets(reader *in, size_t *count) {
    const nrm_source *source = in->source;
    const char *end = source->bytes + source->size;
    if (source->size < STL_HEADER_SIZE) {
        return nrm_fail_at(in, end, "truncated binary STL: the header alone takes %d bytes",
                           STL_HEADER_SIZE);
    }
    const size_t declared = declared_count(source->bytes);
    const size_t present = (source->size - STL_HEADER_SIZE) / STL_FACET_SIZE;
    const bool whole = (source->size - STL_HEADER_SIZE) % STL_FACET_SIZE == 0;
    const size_t stated = declared == UINT32_MAX && whole ? 0 : declared;
    const size_t size = STL_HEADER_SIZE + STL_FACET_SIZE * stated;
    if (stated > present) {
        return nrm_fail_at(in, end,
                           "truncated binary STL: header declares %zu triangles (%zu bytes), file "
                           "has %zu bytes",
                           declared, size, source->size);
    }
    const span rest = {source->bytes + size, end};
    *count = stated;
    if (present > stated && !is_filler(rest) && (whole || !stated)) {
        *count = present;
        nrm_warn_at(in, source->bytes + STL_TITLE_SIZE,
                    "the header declares %zu triangles, but the file has %zu; all are read",
                    declared, present);
        return whole || nrm_fail_at(in, end, "truncated binary STL: it ends inside a triangle");
    }
    if (!is_filler(rest)) {
        nrm_warn_at(in, rest.begin, "the %zu bytes after the last triangle are not read",
                    span_size(rest));
        nrm_list_phrase(&in->source->extras, "bytes after the last triangle");
    }
    return true;
}

/* Five bits a channel: VisCAM has blue lowest, and Magics red. `base` is the RGBA that Magics puts
 * in the title, for facets without a colour of their own. */
static bool read_word(reader *in, const char *facet, const unsigned char *base) {
    const unsigned word = word_at(facet + STL_WORD_OFFSET - 2, NRM_ENCODING_LITTLE_ENDIAN) >> 16;
    const bool own = !(word & STL_COLOR_BIT) == (base != NULL);
    if (!own && !base) {
        if (word) {
            nrm_list_phrase(&in->source->extras, "attribute words of facets");
        }
        return true;
    }
    double color[4] = {[3] = 1};
    for (unsigned i = 0; i < 3; i++) {
        /* Many programs write that title, and then leave every word at 0. */
        const unsigned level = word >> 5 * (base ? i : 2 - i) & STL_CHANNEL_MOST;
        color[i] = (own && word ? round(level * 255.0 / STL_CHANNEL_MOST) : base[i]) / 255;
    }
    return nrm_color_face(in, faces_so_far(in->source) - 1, color);
}

static bool read_binary(stl_reader *stl) {
    reader *in = stl->in;
    nrm_source *source = in->source;
    size_t count = 0;
    in->binary = source->bytes;
    source->encoding = NRM_ENCODING_LITTLE_ENDIAN;
    if (!count_facets(in, &count) || !nrm_expect(in, count * 2 / 3, count)) {
        return false;
    }
    if (source->bytes[strspn(source->bytes, " ")]) {
        nrm_list_phrase(&source->extras, "the header's text");
    }
    const char *mark = memmem(source->bytes, STL_TITLE_SIZE - 4, "COLOR=", strlen("COLOR="));
    const unsigned char *base = mark ? (const unsigned char *)mark + strlen("COLOR=") : NULL;
    for (const char *facet = source->bytes + STL_HEADER_SIZE; count--; facet += STL_FACET_SIZE) {
        for (const char *at = facet + STL_VECTOR_SIZE; at < facet + STL_WORD_OFFSET;
             at += STL_VECTOR_SIZE) {
            const nrm_vector position = {float_at(at, NRM_ENCODING_LITTLE_ENDIAN),
                                         float_at(at + 4, NRM_ENCODING_LITTLE_ENDIAN),
                                         float_at(at + 8, NRM_ENCODING_LITTLE_ENDIAN)};
            if (!add_stl_corner(stl, facet, position)) {
                return false;
            }
        }
        if (!end_face(stl, facet) || !read_word(in, facet, base)) {
            return false;
        }
    }
    return end_solid(stl);
}

/* ---- Text ---- */

/* A solid becomes a run with its first facet, so an empty one makes none. */
static bool begin_run(stl_reader *stl) {
    nrm_source *source = stl->in->source;
    const nrm_run run = {.first_face = faces_so_far(source), .object = stl->name};
    return append(stl->in, &source->runs, &run, sizeof run);
}

static bool read_vertex(stl_reader *stl, const char *place) {
    double position[3];
    if (!stl->facet) {
        return nrm_fail_at(stl->in, place, "a vertex outside any facet");
    }
    for (size_t i = 0; i < 3; i++) {
        span word;
        if (take_plain_number(stl->in, &stl->at, &position[i])) {
            continue;
        }
        if (!next_word(&stl->at, &word)) {
            return nrm_fail_at(stl->in, place,
                               "a vertex needs three coordinates, and this one has %zu", i);
        }
        if (!nrm_read_number(stl->in, word, &position[i])) {
            return false;
        }
    }
    if (here(stl).corner == stl->solid.corner && !begin_run(stl)) {
        return false;
    }
    return add_stl_corner(stl, place, nrm_get_xyz(position, 0));
}

/* Either "endloop" or "endfacet" will do. */
static bool end_facet(stl_reader *stl) {
    const char *facet = stl->facet;
    stl->facet = NULL;
    return !facet || end_face(stl, facet);
}

static bool change_solid(stl_reader *stl, bool begins, span name) {
    name.begin = span_size(name) ? past_spaces(name.begin) : name.begin;
    char *copy =
        begins && span_size(name) ? nrm_source_allocate(stl->in, span_size(name) + 1) : NULL;
    stl->name = copy ? memcpy(copy, name.begin, span_size(name)) : NULL;
    stl->in_solid = begins;
    return stl->in->call->status == NRM_IO_OK && end_solid(stl);
}

/* Some programs sign their work after the last solid. */
static bool pass_over(stl_reader *stl, span word) {
    if (stl->in_solid || !here(stl).corner || strcasestr(word.begin, "vertex")) {
        return nrm_fail_at(stl->in, word.begin, "'%.*s' is not an STL keyword", QUOTED(word));
    }
    nrm_list_phrase(&stl->in->source->extras, "text after the last solid");
    stl->at += strlen(stl->at);
    return true;
}

static bool read_statement(stl_reader *stl, stl_keyword keyword, span word, span rest) {
    if (stl->facet && (keyword == STL_FACET || keyword == STL_SOLID || keyword == STL_END_SOLID)) {
        return nrm_fail_at(stl->in, word.begin, "'%.*s' inside a facet", QUOTED(word));
    }
    switch (keyword) {
    case STL_VERTEX:
        return read_vertex(stl, word.begin);
    case STL_FACET:
        stl->facet = word.begin;
        stl->in_solid = true;
        return append(stl->in, &stl->normals, &rest, sizeof rest);
    case STL_LOOP:
        return true;
    case STL_END_LOOP:
    case STL_END_FACET:
        return end_facet(stl);
    case STL_SOLID:
    case STL_END_SOLID:
        return change_solid(stl, keyword == STL_SOLID, rest);
    case STL_REMARK:
        nrm_list_phrase(&stl->in->source->extras,
                        span_is(word, "color") ? "'color' statements" : "comments");
        return true;
    default:
        return pass_over(stl, word);
    }
}

/* Programs that write from buffers of a fixed size pad the first name, or the file, with NULs. */
static void remove_padding(nrm_source *source) {
    while (source->size && !source->bytes[source->size - 1]) {
        source->size--;
    }
    for (size_t i = 0; i < source->size && !(source->bytes[i] && ends_line(source->bytes[i]));
         i++) {
        source->bytes[i] = (char)(source->bytes[i] ? source->bytes[i] : ' ');
    }
}

static bool read_text(stl_reader *stl) {
    reader *in = stl->in;
    in->source->encoding = NRM_ENCODING_ASCII;
    if (!nrm_decode_text(in)) {
        return false;
    }
    remove_padding(in->source);
    stl->at = in->source->bytes;
    if (!nrm_require_text(in, stl->at)) {
        return false;
    }
    span word;
    span rest;
    bool begun = false;
    for (stl_keyword keyword; (keyword = nrm_stl_next(&stl->at, &word, &rest));) {
        if (!read_statement(stl, keyword, word, rest)) {
            return false;
        }
        begun = begun || stl->in_solid;
    }
    if (stl->facet || !begun || (stl->in_solid && !here(stl).corner)) {
        return nrm_fail_at(in, stl->at, "the file ends %s a facet",
                           stl->facet ? "inside" : "without");
    }
    if (stl->in_solid) {
        nrm_warn_at(in, stl->at, "there is no 'endsolid', so the file may have been cut short");
    }
    return end_solid(stl);
}

/* ---- Telling them apart: a binary title may well start with "solid" ---- */

static bool starts_facets(const char *at) {
    span word;
    span rest;
    const stl_keyword keyword = nrm_stl_next(&at, &word, &rest);
    return keyword == STL_FACET || keyword == STL_END_SOLID;
}

static bool is_binary(span bytes) {
    const size_t size = span_size(bytes) < 512 ? span_size(bytes) : 512;
    const char *zero = size ? memchr(bytes.begin, '\0', size - 1) : NULL;
    const bool utf16 = strncmp(bytes.begin, "\xff\xfe", 2) == 0 ||
                       strncmp(bytes.begin, "\xfe\xff", 2) == 0 ||
                       (size >= 4 && memcmp(bytes.begin, "\0\0\xfe\xff", 4) == 0);
    const char *second_line = memchr(bytes.begin, '\n', size);
    const size_t count = size >= STL_HEADER_SIZE ? declared_count(bytes.begin) : 0;
    const bool has_facets = count && count <= (span_size(bytes) - STL_HEADER_SIZE) / STL_FACET_SIZE;
    const bool padded_text = !has_facets && second_line && starts_facets(second_line);
    return has_binary_size(bytes) || (zero && !utf16 && !padded_text);
}

bool nrm_stl_recognises(span bytes) {
    return (has_binary_size(bytes) && span_size(bytes) > STL_HEADER_SIZE) ||
           span_is(first_word(bytes.begin), "solid");
}

bool nrm_stl_read(reader *in) {
    stl_reader stl = {.in = in, .recent = calloc(1 << RECENT_BITS, sizeof *stl.recent)};
    const span bytes = {in->source->bytes, in->source->bytes + in->source->size};
    const bool done = !stl.recent        ? nrm_fail_memory(in->call)
                      : is_binary(bytes) ? read_binary(&stl)
                                         : read_text(&stl);
    free(stl.recent);
    if (done && append(in, &in->source->allocations, &stl.normals.items, sizeof(void *))) {
        in->source->layout = stl.normals.items;
        return true;
    }
    free(stl.normals.items);
    return false;
}
