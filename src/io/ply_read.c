/* Reading the records of a PLY file. */
#include "ply_binary.h"
#include "records.h"

#include <math.h>
#include <stdio.h>

typedef struct ply_reader {
    reader *in;
    const char *at, *end;
    nrm_encoding encoding;
    size_t vertex_count;
    ply_element *element;
    size_t record;
    const char *place; /* of the value last read */
    double values[PLY_NO_ROLE + 1];
} ply_reader;

static bool fail_short(ply_reader *ply, const ply_property *property) {
    return nrm_fail_at(ply->in, ply->at, "the %s ends before '%.*s' of %.*s %zu of %zu is complete",
                       ply->at < ply->end && ply->encoding == NRM_ENCODING_ASCII ? "line" : "file",
                       QUOTED(property->name), QUOTED(ply->element->name), ply->record + 1,
                       ply->element->count);
}

static bool parse_value(ply_reader *ply, ply_property *property, ply_type type, double *value) {
    const ply_type_facts *facts = &nrm_ply_types[type];
    int64_t integer;
    span word;
    if (type < PLY_FLOAT && take_plain_integer(&ply->at, &integer)) {
        *value = (double)integer;
    } else if (!take_plain_number(ply->in, &ply->at, value) &&
               !(next_word(&ply->at, &word) ? nrm_read_number(ply->in, word, value)
                                            : fail_short(ply, property))) {
        return false;
    }
    if (type >= PLY_FLOAT) {
        property->exceeds_float |=
            property->type == PLY_FLOAT && (float)*value != *value && !isnan(*value);
        return true;
    }
    if (*value >= facts->lowest && *value <= facts->highest && *value == (double)(int64_t)*value) {
        return true;
    }
    word = first_word(ply->place);
    return nrm_fail_at(ply->in, word.begin, "'%.*s' does not fit the type %s of property '%.*s'",
                       QUOTED(word), facts->name, QUOTED(property->name));
}

static inline bool read_value(ply_reader *ply, ply_property *property, ply_type type,
                              double *value) {
    *value = 0;
    ply->place = ply->at;
    if (ply->encoding == NRM_ENCODING_ASCII) {
        return parse_value(ply, property, type, value);
    }
    if ((size_t)(ply->end - ply->at) < nrm_ply_types[type].size) {
        return fail_short(ply, property);
    }
    *value = decode_value(ply->at, type, ply->encoding);
    ply->at += nrm_ply_types[type].size;
    return true;
}

static bool is_below(double value, double limit) {
    return value >= 0 && value < limit && value == (double)(int64_t)value;
}

static bool check_vertex(ply_reader *ply, double index) {
    return is_below(index, (double)ply->vertex_count) ||
           nrm_fail_at(ply->in, ply->place,
                       "a face names vertex %.15g, but the file has %zu, counted from 0", index,
                       ply->vertex_count);
}

static bool extend_strip(ply_reader *ply, ply_strip *last, double index) {
    uint32_t corners[3];
    if (is_restart(index)) {
        last->length = 0;
        return true;
    }
    return check_vertex(ply, index) &&
           (!advance_strip(last, (uint32_t)index, corners) ||
            (add_corner(ply->in, corners[0]) && add_corner(ply->in, corners[1]) &&
             add_corner(ply->in, corners[2]) && nrm_end_face(ply->in, ply->place)));
}

/* A short cut for the corners of a face: takes those that are plainly right, and returns how many.
 */
static size_t take_plain_corners(ply_reader *ply, ply_type type, size_t length) {
    array *indices = &ply->in->source->indices;
    const bool ascii = ply->encoding == NRM_ENCODING_ASCII;
    if ((type != PLY_INT && type != PLY_UINT) || indices->capacity - indices->count < length ||
        (!ascii && (size_t)(ply->end - ply->at) < 4 * length)) {
        return 0;
    }
    const size_t limit = ply->vertex_count < INT32_MAX ? ply->vertex_count : INT32_MAX;
    uint32_t *corners = (uint32_t *)indices->items + indices->count;
    size_t taken = 0;
    for (; taken < length; taken++) {
        const char *next = ply->at + (ascii ? 0 : 4);
        int64_t vertex = ascii ? 0 : word_at(ply->at, ply->encoding);
        if ((ascii && !take_plain_integer(&next, &vertex)) || (uint64_t)vertex >= limit) {
            break;
        }
        corners[taken] = (uint32_t)vertex;
        ply->at = next;
    }
    indices->count += taken;
    return taken;
}

static bool end_corners(ply_reader *ply, const char *place, size_t count) {
    if (count != 1 && count != 2) {
        return nrm_end_face(ply->in, place);
    }
    ply->in->source->indices.count -= count;
    ply->element->has_lines = true;
    nrm_list_phrase(&ply->in->source->extras, POINTS_AND_LINES);
    return true;
}

static bool read_list(ply_reader *ply, ply_property *property) {
    double length;
    if (!read_value(ply, property, property->length_type, &length)) {
        return false;
    }
    const char *place = ply->place;
    if (!is_below(length, 0x1p32)) {
        return nrm_fail_at(ply->in, place, "a list cannot have %.15g items", length);
    }
    ply_strip last = {0};
    double pair[2];
    size_t i = 0;
    if (property->role == PLY_CORNERS && length > 0) {
        i = take_plain_corners(ply, property->type, (size_t)length);
    }
    for (; i < (size_t)length; i++) {
        double *value = &pair[i % 2];
        bool good = read_value(ply, property, property->type, value);
        if (good && property->role == PLY_CORNERS) {
            good = check_vertex(ply, *value) && add_corner(ply->in, (uint32_t)*value);
        } else if (good && property->role == PLY_STRIPS) {
            good = extend_strip(ply, &last, *value);
        } else if (good && property->role == PLY_CORNER_UVS && i % 2) {
            good = append(ply->in, &ply->in->source->uvs.values, pair, sizeof pair);
        }
        if (!good) {
            return false;
        }
    }
    return property->role != PLY_CORNERS || end_corners(ply, place, i);
}

static bool add_vertex(ply_reader *ply, const char *place, const double *values) {
    reader *in = ply->in;
    const ply_element *element = ply->element;
    return nrm_add_vertex(in, place, values + PLY_X,
                          has_role(element, PLY_RED) ? values + PLY_RED : NULL) &&
           (!has_role(element, PLY_NX) ||
            append(in, &in->source->normals.values, values + PLY_NX, 3 * sizeof *values)) &&
           (!has_role(element, PLY_U) ||
            append(in, &in->source->uvs.values, values + PLY_U, 2 * sizeof *values));
}

/* Ties the pairs that a face has just listed to its corners. */
static bool index_corner_uvs(reader *in, size_t corner, size_t uv) {
    nrm_source *source = in->source;
    if (source->uvs.values.count - uv != source->indices.count - corner) {
        if (source->uvs.values.count > uv && source->indices.count > corner) {
            nrm_list_phrase(&source->extras, "'texcoord' lists of the wrong length");
        }
        source->uvs.values.count = uv;
    }
    for (; uv < source->uvs.values.count; uv++) {
        if (!nrm_index_corner(in, &source->uvs, corner++, (uint32_t)uv)) {
            return false;
        }
    }
    return true;
}

/* Some MeshLab versions write more on a face's line than they declare. On a vertex's line the same
 * could mean that the coordinates are in other columns. */
static bool end_line(ply_reader *ply) {
    span word;
    if (next_word(&ply->at, &word) && !ply->element->has_surplus) {
        char cause[CAUSE_SIZE / 2];
        (void)snprintf(cause, sizeof cause, "%.*s %zu has more values than the header declares",
                       QUOTED(ply->element->name), ply->record + 1);
        if (has_role(ply->element, PLY_X)) {
            return nrm_fail_at(ply->in, word.begin, "%s", cause);
        }
        nrm_warn_at(ply->in, word.begin, "%s", cause);
        nrm_list_phrase(&ply->in->source->extras, PLY_SURPLUS);
        ply->element->has_surplus = true;
    }
    ply->at = next_line(statement_end(ply->at));
    return true;
}

static bool read_record(ply_reader *ply) {
    const ply_element *element = ply->element;
    const bool ascii = ply->encoding == NRM_ENCODING_ASCII;
    const size_t first_corner = ply->in->source->indices.count;
    const size_t first_uv = ply->in->source->uvs.values.count;
    double *values = ply->values;
    values[PLY_ALPHA] = 1;
    ply->at = ascii ? next_record(ply->at) : ply->at;
    const char *place = ply->at;
    for (size_t i = 0; i < element->property_count; i++) {
        ply_property *property = &element->properties[i];
        double *value = &values[property->role];
        if (property->is_list ? !read_list(ply, property)
                              : !read_value(ply, property, property->type, value)) {
            return false;
        }
        if (is_color(property->role)) {
            *value /= color_divisor(property);
        }
    }
    const bool is_face =
        has_role(element, PLY_CORNERS) && ply->in->source->indices.count > first_corner;
    return (!ascii || end_line(ply)) &&
           (!has_role(element, PLY_X) || add_vertex(ply, place, values)) &&
           (!is_face || !has_role(element, PLY_RED) ||
            nrm_color_face(ply->in, faces_so_far(ply->in->source) - 1, values + PLY_RED)) &&
           (!has_role(element, PLY_CORNER_UVS) ||
            index_corner_uvs(ply->in, first_corner, first_uv));
}

static size_t take_plain_records(ply_reader *ply) {
    ply_element *element = ply->element;
    if (has_role(element, PLY_X)) {
        return nrm_take_plain_vertices(ply->in, &ply->at, element);
    }
    return has_role(element, PLY_CORNERS) && element->property_count == 1
               ? nrm_take_plain_faces(ply->in, &ply->at, element->count, element->properties,
                                      ply->vertex_count)
               : 0;
}

static bool read_element(ply_reader *ply, ply_element *element) {
    ply->element = element;
    element->data.begin = ply->at;
    bool good = nrm_expect(ply->in, has_role(element, PLY_X) ? element->count : 0,
                           has_role(element, PLY_CORNERS) ? element->count : 0);
    ply->record = good ? take_plain_records(ply) : 0;
    for (; good && element->property_count && ply->record < element->count; ply->record++) {
        good = read_record(ply);
    }
    element->data.end = ply->at;
    return ply->in->call->status == NRM_IO_OK;
}

/* More data than the header declares means that a count is wrong, and a part of the mesh unread. */
static bool check_end(ply_reader *ply) {
    const char *at = ply->encoding == NRM_ENCODING_ASCII ? next_record(ply->at) : ply->at;
    while (at < ply->end && (is_blank(*at) || ends_line(*at))) {
        at++;
    }
    return at == ply->end ||
           nrm_fail_at(ply->in, at, "there is more data than the header's counts declare");
}

bool nrm_ply_read(reader *in) {
    if (!nrm_ply_read_header(in)) {
        return false;
    }
    const nrm_source *source = in->source;
    const ply_layout *layout = source->layout;
    if (source->encoding != NRM_ENCODING_ASCII) {
        in->binary = layout->header.end;
    } else if (!nrm_require_text(in, layout->header.end)) {
        return false;
    }
    ply_reader ply = {.in = in,
                      .at = layout->header.end,
                      .end = source->bytes + source->size,
                      .encoding = source->encoding,
                      .vertex_count = layout->vertices->count};
    for (size_t i = 0; i < layout->element_count; i++) {
        if (!read_element(&ply, &layout->elements[i])) {
            return false;
        }
    }
    nrm_scale_byte_colors(&in->source->colors);
    nrm_scale_byte_colors(&in->source->face_colors);
    return check_end(&ply);
}
