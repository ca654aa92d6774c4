/* Reading a PLY header: the elements, their properties, and what those mean. */
#include "ply.h"

#include <stdio.h>

typedef struct header_reader {
    reader *in;
    ply_layout *layout;
    const char *at;
    ply_property *next_property;
} header_reader;

static const struct {
    const char *element;
    const char *names[4];
} role_names[PLY_NO_ROLE] = {
    [PLY_X] = {"vertex", {"x"}},
    [PLY_Y] = {"vertex", {"y"}},
    [PLY_Z] = {"vertex", {"z"}},
    [PLY_NX] = {"vertex", {"nx", "normal_x"}},
    [PLY_NY] = {"vertex", {"ny", "normal_y"}},
    [PLY_NZ] = {"vertex", {"nz", "normal_z"}},
    [PLY_U] = {"vertex", {"s", "u", "texture_u", "texture_s"}},
    [PLY_V] = {"vertex", {"t", "v", "texture_v", "texture_t"}},
    [PLY_RED] = {"vertex", {"red", "r", "diffuse_red"}},
    [PLY_GREEN] = {"vertex", {"green", "g", "diffuse_green"}},
    [PLY_BLUE] = {"vertex", {"blue", "b", "diffuse_blue"}},
    [PLY_ALPHA] = {"vertex", {"alpha", "a", "diffuse_alpha"}},
    [PLY_CORNERS] = {"face", {"vertex_indices", "vertex_index"}},
    [PLY_CORNER_UVS] = {"face", {"texcoord"}},
    [PLY_STRIPS] = {"tristrips", {"vertex_indices", "vertex_index"}},
};

static ply_role role_of(const ply_element *element, const ply_property *property) {
    for (ply_role role = 0; role < PLY_NO_ROLE; role++) {
        const bool face_color = is_color(role) && span_is(element->name, "face");
        if (!(face_color || span_is(element->name, role_names[role].element)) ||
            has_role(element, role) || property->is_list != (role >= PLY_CORNERS)) {
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(role_names[role].names) && role_names[role].names[i]; i++) {
            if (span_is(property->name, role_names[role].names[i])) {
                return role;
            }
        }
    }
    return PLY_NO_ROLE;
}

static bool read_format(header_reader *ply) {
    span *word = &ply->layout->format_word;
    if (word->begin || ply->layout->element_count) {
        return nrm_fail_at(ply->in, ply->at, "there must be one format line, before the elements");
    }
    next_word(&ply->at, word);
    for (nrm_encoding each = NRM_ENCODING_ASCII; each <= NRM_ENCODING_BIG_ENDIAN; each++) {
        if (span_is(*word, nrm_ply_encoding_name(each))) {
            ply->in->source->encoding = each;
            return true;
        }
    }
    return nrm_fail_at(ply->in, word->begin,
                       "the format is '%.*s', not ascii, binary_little_endian or binary_big_endian",
                       QUOTED(*word));
}

static bool read_element(header_reader *ply) {
    ply_element *element = &ply->layout->elements[ply->layout->element_count++];
    span word;
    int64_t count;
    next_word(&ply->at, &element->name);
    if (!next_word(&ply->at, &word) || !parse_integer(word, &count) || count < 0) {
        return nrm_fail_at(ply->in, word.begin, "element '%.*s' needs a count, not '%.*s'",
                           QUOTED(element->name), QUOTED(word));
    }
    element->count = (size_t)count;
    element->count_word = word;
    element->properties = ply->next_property;
    if (span_is(element->name, "vertex")) {
        if (ply->layout->vertices) {
            return nrm_fail_at(ply->in, word.begin, "a second element 'vertex'");
        }
        ply->layout->vertices = element;
    }
    return true;
}

static bool find_type(span word, ply_type *type) {
    for (*type = 0; *type < PLY_TYPE_COUNT; ++*type) {
        if (span_is(word, nrm_ply_types[*type].name) ||
            span_is(word, nrm_ply_types[*type].sized_name)) {
            return true;
        }
    }
    return false;
}

static bool read_type(header_reader *ply, span word, ply_type *type) {
    return find_type(word, type) ||
           nrm_fail_at(ply->in, word.begin, "'%.*s' is not a PLY type", QUOTED(word));
}

static bool read_property(header_reader *ply, const char *line) {
    if (ply->layout->element_count == 0) {
        return nrm_fail_at(ply->in, line, "a property before any element");
    }
    ply_element *element = &ply->layout->elements[ply->layout->element_count - 1];
    ply_property *property = ply->next_property++;
    element->property_count++;
    next_word(&ply->at, &property->type_word);
    property->is_list = span_is(property->type_word, "list");
    if (property->is_list) {
        next_word(&ply->at, &property->length_word);
        next_word(&ply->at, &property->type_word);
        if (!read_type(ply, property->length_word, &property->length_type)) {
            return false;
        }
    }
    const bool named = next_word(&ply->at, &property->name);
    /* Some examples in the format's own description put the name first: "property red uint8". */
    if (!property->is_list && !find_type(property->type_word, &property->type) &&
        find_type(property->name, &property->type)) {
        const span name = property->type_word;
        property->type_word = property->name;
        property->name = name;
    }
    if (!read_type(ply, property->type_word, &property->type)) {
        return false;
    }
    if (!named) {
        return nrm_fail_at(ply->in, line, "a property needs a name");
    }
    property->line = (span){line, next_line(ply->at)};
    property->role = role_of(element, property);
    element->roles |= 1U << property->role;
    return true;
}

static bool read_line(header_reader *ply) {
    const char *line = ply->at;
    span keyword;
    if (!next_word(&ply->at, &keyword)) {
        return true;
    }
    if (span_is(keyword, "format")) {
        return read_format(ply);
    }
    if (span_is(keyword, "element")) {
        return read_element(ply);
    }
    if (span_is(keyword, "property")) {
        return read_property(ply, line);
    }
    /* Old Blender left out the word "comment". Among the elements it could be a misspelling. */
    if (ply->layout->element_count && !span_is(keyword, "comment") &&
        !span_is(keyword, "obj_info")) {
        return nrm_fail_at(ply->in, line, "'%.*s' does not belong in a PLY header",
                           QUOTED(keyword));
    }
    nrm_list_phrase(&ply->in->source->extras, "comments");
    return true;
}

/* Finds the line "end_header", and makes room for the elements and properties before it. */
static const char *survey(header_reader *ply) {
    size_t elements = 1;
    size_t properties = 1;
    const char *line = ply->at;
    for (; *line; line = next_line(line)) {
        const char *at = line;
        span keyword;
        next_word(&at, &keyword);
        elements += span_is(keyword, "element");
        properties += span_is(keyword, "property");
        if (span_is(keyword, "end_header")) {
            ply->layout->elements = nrm_source_allocate(ply->in, elements * sizeof(ply_element));
            ply->next_property = nrm_source_allocate(ply->in, properties * sizeof(ply_property));
            return ply->layout->elements && ply->next_property ? line : NULL;
        }
    }
    const nrm_source *source = ply->in->source;
    nrm_fail_at(ply->in, line, "the header stops%s without 'end_header'",
                line < source->bytes + source->size ? " at a NUL byte," : "");
    return NULL;
}

/* Half a vector is only more properties. */
static void require_together(ply_element *element, ply_role first, unsigned needed, unsigned all) {
    const unsigned needed_bits = ((1U << needed) - 1) << first;
    if ((element->roles & needed_bits) != needed_bits) {
        element->roles &= ~(((1U << all) - 1) << first);
    }
}

static void list_extras(nrm_source *source, const ply_element *element) {
    const bool known = element->roles & ~(1U << PLY_NO_ROLE);
    for (size_t i = 0; i < element->property_count && element->count; i++) {
        const ply_property *property = &element->properties[i];
        if (property->role != PLY_NO_ROLE && has_role(element, property->role)) {
            continue;
        }
        char phrase[128];
        if (known) {
            (void)snprintf(phrase, sizeof phrase, "%.*s property '%.*s'", QUOTED(element->name),
                           QUOTED(property->name));
        } else {
            (void)snprintf(phrase, sizeof phrase, "element '%.*s'", QUOTED(element->name));
        }
        nrm_list_phrase(&source->extras, phrase);
    }
}

static bool check_roles(reader *in, ply_element *element) {
    const char *missing = NULL;
    if (span_is(element->name, "vertex")) {
        for (ply_role role = PLY_X; role <= PLY_Z && !missing; role++) {
            missing = has_role(element, role) ? NULL : role_names[role].names[0];
        }
    } else if ((span_is(element->name, "face") || span_is(element->name, "tristrips")) &&
               element->count && !has_role(element, PLY_CORNERS) &&
               !has_role(element, PLY_STRIPS)) {
        missing = "list ... vertex_indices";
    }
    require_together(element, PLY_NX, 3, 3);
    require_together(element, PLY_U, 2, 2);
    require_together(element, PLY_RED, 3, 4);
    list_extras(in->source, element);
    return !missing || nrm_fail_at(in, element->name.begin, "element '%.*s' has no property '%s'",
                                   QUOTED(element->name), missing);
}

/* Takes the least that an element can occupy from `room`. */
static bool check_count(reader *in, const ply_element *element, size_t *room) {
    size_t least = 0;
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        const ply_type type = property->is_list ? property->length_type : property->type;
        least += in->source->encoding == NRM_ENCODING_ASCII ? 2 : nrm_ply_types[type].size;
    }
    if (least && element->count > *room / least) {
        return nrm_fail_at(in, element->name.begin,
                           "the file is too short for %zu of element '%.*s': it has room for at "
                           "most %zu",
                           element->count, QUOTED(element->name), *room / least);
    }
    *room -= element->count * least;
    return true;
}

static bool check_header(reader *in, ply_layout *layout, const char *last_line) {
    const nrm_source *source = in->source;
    if (!layout->format_word.begin || !layout->vertices) {
        return nrm_fail_at(in, last_line, "the header has no %s",
                           layout->vertices ? "format line" : "element 'vertex'");
    }
    for (size_t i = 0; i < layout->element_count; i++) {
        if (has_role(&layout->elements[i], PLY_CORNER_UVS) && layout->elements[i].count) {
            layout->vertices->roles &= ~(1U << PLY_U); /* the faces' coordinates say more */
        }
    }
    /* The last line of text may lack its newline. */
    size_t room = (size_t)(source->bytes + source->size - layout->header.end) +
                  (source->encoding == NRM_ENCODING_ASCII);
    for (size_t i = 0; i < layout->element_count; i++) {
        if (!check_roles(in, &layout->elements[i]) ||
            !check_count(in, &layout->elements[i], &room)) {
            return false;
        }
    }
    return true;
}

static bool delimit(reader *in, ply_layout *layout, const char *first_line, const char *last_line) {
    span keyword;
    next_word(&last_line, &keyword);
    const char *end = keyword.end + strspn(keyword.end, " \t");
    if (*end != '\n' && *end != '\r' && end != in->source->bytes + in->source->size) {
        return nrm_fail_at(in, end, "'end_header' must end its line");
    }
    /* Where lines end in a lone CR, an LF after the last is the first byte of the data. */
    const bool lone_return = *end == '\r' && strcmp(newline_of(first_line), "\r") == 0;
    layout->header = (span){first_line, lone_return ? end + 1 : next_line(end)};
    return true;
}

bool nrm_ply_recognises(span bytes) {
    return span_is(first_word(bytes.begin), "ply");
}

bool nrm_ply_read_header(reader *in) {
    header_reader ply = {.in = in, .at = next_record(in->source->bytes)};
    span magic;
    next_word(&ply.at, &magic);
    if (!span_is(magic, "ply")) {
        return nrm_fail_at(in, magic.begin, "a PLY file must start with 'ply'");
    }
    ply.at = next_line(ply.at);
    ply.layout = nrm_source_allocate(in, sizeof *ply.layout);
    const char *last_line = ply.layout ? survey(&ply) : NULL;
    if (!last_line) {
        return false;
    }
    for (const char *line = ply.at; line < last_line; line = next_line(line)) {
        ply.at = line;
        if (!read_line(&ply)) {
            return false;
        }
        if (ply.at > line_end(line)) {
            return nrm_fail_at(in, line, "a line of a PLY header cannot be continued");
        }
    }
    in->source->layout = ply.layout;
    return delimit(in, ply.layout, magic.begin, last_line) &&
           check_header(in, ply.layout, last_line);
}
