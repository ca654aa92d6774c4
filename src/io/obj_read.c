/* Reading Wavefront OBJ. */
#include "mtl.h"
#include "obj.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The three numbers of a corner, v/vt/vn. */
enum { TO_VERTEX, TO_UV, TO_NORMAL, REFERENCE_KINDS };

/* An index may name something further down the file, so the largest is checked at the end. */
typedef struct reference {
    int64_t number;
    const char *place;
} reference;

typedef struct obj_reader {
    reader *in;
    obj_layout *layout;
    const char *at;
    nrm_run run;
    bool run_changed;
    reference largest[REFERENCE_KINDS];
    const char *bad_normal; /* the first place where stored normals make no sense */
} obj_reader;

obj_kind nrm_obj_kind(span keyword) {
    if (span_size(keyword) == 1 && (*keyword.begin == 'f' || *keyword.begin == 'v')) {
        return *keyword.begin == 'f' ? OBJ_FACE : OBJ_VERTEX;
    }
    static const struct {
        const char *keyword;
        obj_kind kind;
    } kinds[] = {{"f", OBJ_FACE},    {"v", OBJ_VERTEX},        {"vn", OBJ_NORMAL},
                 {"vt", OBJ_UV},     {"", OBJ_EMPTY},          {"o", OBJ_OBJECT},
                 {"g", OBJ_GROUP},   {"usemtl", OBJ_MATERIAL}, {"s", OBJ_SMOOTHING},
                 {"l", OBJ_ELEMENT}, {"p", OBJ_ELEMENT},       {"surf", OBJ_ELEMENT},
                 {"fo", OBJ_FACE}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_is(keyword, kinds[i].keyword)) {
            return kinds[i].kind;
        }
    }
    return OBJ_OTHER;
}

static bool read_vertex(obj_reader *obj) {
    const char *place = obj->at;
    double values[7] = {[6] = 1};
    size_t count;
    if (!nrm_read_numbers(obj->in, &obj->at, values, COUNT_OF(values), &count)) {
        return false;
    }
    if (count < 3) {
        return nrm_fail_at(obj->in, place, "a vertex needs three coordinates, and this one has %zu",
                           count);
    }
    const bool colored = count == 6 || count == 7;
    if (count > 3 && !colored && !(count == 4 && values[3] == 1)) {
        nrm_list_phrase(&obj->in->source->extras,
                        count == 4 ? "vertex weights" : "further numbers of vertices");
    }
    return nrm_add_vertex(obj->in, place, values, colored ? values + 3 : NULL);
}

static bool read_uv(obj_reader *obj) {
    double values[3] = {0};
    size_t count;
    if (!nrm_read_numbers(obj->in, &obj->at, values, COUNT_OF(values), &count)) {
        return false;
    }
    if (count == 0) {
        return nrm_fail_at(obj->in, obj->at, "a texture coordinate needs a number");
    }
    if (values[2] != 0) {
        nrm_list_phrase(&obj->in->source->extras, "third texture coordinates");
    }
    return append(obj->in, &obj->in->source->uvs.values, values, 2 * sizeof *values);
}

/* Broken normals are a reason to run this program, so they do not make a file unreadable. */
static void doubt_normals(obj_reader *obj, const char *place) {
    obj->bad_normal = obj->bad_normal ? obj->bad_normal : place;
}

static bool read_normal(obj_reader *obj) {
    double values[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        span word;
        if (!take_plain_number(obj->in, &obj->at, &values[i]) &&
            (!next_word(&obj->at, &word) || !nrm_parse_number(obj->in, word, &values[i]))) {
            doubt_normals(obj, word.begin);
        }
    }
    obj->at = statement_end(obj->at);
    return append(obj->in, &obj->in->source->normals.values, values, sizeof values);
}

static size_t defined_count(const nrm_source *source, int kind) {
    if (kind == TO_VERTEX) {
        return source->positions.count;
    }
    return kind == TO_UV ? source->uvs.values.count : source->normals.values.count;
}

static bool refuse_reference(obj_reader *obj, int kind, reference bad) {
    const char *noun = kind == TO_VERTEX ? "vertex" : "texture coordinate";
    if (kind == TO_NORMAL) {
        doubt_normals(obj, bad.place);
        return true;
    }
    if (bad.number == 0) {
        return nrm_fail_at(obj->in, bad.place, "a face names %s 0, but OBJ counts from 1", noun);
    }
    return nrm_fail_at(obj->in, bad.place, "a face names %s %" PRId64 ", but %s %zu", noun,
                       bad.number, bad.number < 0 ? "the lines above have" : "the file has",
                       defined_count(obj->in->source, kind));
}

static bool add_reference(obj_reader *obj, int kind, reference given) {
    nrm_source *source = obj->in->source;
    const int64_t index =
        given.number + (given.number < 0 ? (int64_t)defined_count(source, kind) : -1);
    if (index < 0) {
        return refuse_reference(obj, kind, given);
    }
    if (given.number > obj->largest[kind].number) {
        obj->largest[kind] = given;
    }
    if (kind == TO_VERTEX) {
        return add_corner(obj->in, (uint32_t)index);
    }
    return nrm_index_corner(obj->in, kind == TO_UV ? &source->uvs : &source->normals,
                            source->indices.count - 1, (uint32_t)index);
}

static bool read_corner(obj_reader *obj, span word) {
    const char *at = word.begin;
    for (int kind = 0; kind < REFERENCE_KINDS; kind++) {
        reference given = {.place = at};
        at = scan_integer(at, &given.number);
        const bool absent = at == given.place;
        if ((absent && kind == TO_VERTEX) || (at != word.end && *at != '/')) {
            break;
        }
        if (!absent && !add_reference(obj, kind, given)) {
            return false;
        }
        if (at++ == word.end) {
            return true;
        }
    }
    return nrm_fail_at(obj->in, word.begin, "'%.*s' is not a corner: v, v/vt, v//vn or v/vt/vn",
                       QUOTED(word));
}

/* Takes back the corners of an "f" that has proved to be a point or a line. */
static void drop_corners(obj_reader *obj, size_t first) {
    nrm_source *source = obj->in->source;
    array *lists[] = {&source->indices, &source->uvs.indices, &source->normals.indices};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        lists[i]->count = lists[i]->count < first ? lists[i]->count : first;
    }
    obj->layout->has_lines = true;
    nrm_list_phrase(&source->extras, POINTS_AND_LINES);
}

static bool read_face(obj_reader *obj) {
    nrm_source *source = obj->in->source;
    const char *place = obj->at;
    const size_t first = source->indices.count;
    span word;
    while (next_word(&obj->at, &word)) {
        if (!read_corner(obj, word)) {
            return false;
        }
    }
    /* On a last line without its newline, it is more likely a face that was cut short. */
    const size_t size = source->indices.count - first;
    if ((size == 1 || size == 2) && *obj->at) {
        drop_corners(obj, first);
        return true;
    }
    if (obj->run_changed) {
        obj->run_changed = false;
        obj->run.first_face = faces_so_far(source);
        const nrm_run plain = {0};
        if (obj->run.first_face && !source->runs.count &&
            !append(obj->in, &source->runs, &plain, sizeof plain)) {
            return false;
        }
        if (!append(obj->in, &source->runs, &obj->run, sizeof obj->run)) {
            return false;
        }
    }
    return nrm_end_face(obj->in, place);
}

/* A name is the rest of its statement, '#' included: 3ds Max writes "usemtl Material #25". */
static bool read_name(obj_reader *obj, const char **name) {
    span text = {skip_blanks(obj->at), line_end(statement_end(obj->at))};
    obj->at = text.end;
    obj->run_changed = true;
    *name = NULL;
    if (span_size(text) == 0) {
        return true;
    }
    char *copy = nrm_source_allocate(obj->in, span_size(text) + 1);
    if (!copy) {
        return false;
    }
    char *end = copy;
    for (const char *at = text.begin; at < text.end;) {
        const bool continues = is_continuation(at) && line_end(at) < text.end;
        *end++ = *(continues ? " " : at);
        at = continues ? next_line(at) : at + 1;
    }
    while (end > copy && is_blank(end[-1])) {
        *--end = '\0';
    }
    *name = copy;
    return true;
}

static void read_smoothing_group(obj_reader *obj) {
    span word;
    int64_t number;
    next_word(&obj->at, &word);
    if (!parse_integer(word, &number)) {
        number = span_size(word) && !span_is(word, "off");
    }
    obj->run.smoothing_group = (uint32_t)number;
    obj->run.faceted = obj->run.smoothing_group == 0;
    obj->run_changed = true;
    obj->at = statement_end(obj->at);
}

/* Any word may be some program's extension. But a line that starts with a number or a stray byte
 * may be a vertex gone wrong, and passing over it would shift every index after it. */
static bool pass_over(obj_reader *obj, span keyword) {
    const char *first = keyword.begin;
    bool plain = !is_digit(first[strspn(first, "+-.")]) &&
                 !(strchr("vVfF", *first) && span_size(keyword) > 1 &&
                   (is_digit(first[1]) || strchr("+-.,;", first[1])));
    for (const char *at = first; at < keyword.end; at++) {
        plain = plain && *at > ' ' && *at < '\x7f';
    }
    if (!plain) {
        return nrm_fail_at(obj->in, first, "'%.*s' is not an OBJ statement", QUOTED(keyword));
    }
    char phrase[64];
    (void)snprintf(phrase, sizeof phrase, "'%.*s' statements", QUOTED(keyword));
    nrm_list_phrase(&obj->in->source->extras, phrase);
    obj->at = statement_end(obj->at);
    return true;
}

static bool read_statement(obj_reader *obj, obj_kind kind, span keyword) {
    switch (kind) {
    case OBJ_EMPTY:
        return true;
    case OBJ_VERTEX:
        return read_vertex(obj);
    case OBJ_UV:
        return read_uv(obj);
    case OBJ_NORMAL:
        return read_normal(obj);
    case OBJ_FACE:
        return read_face(obj);
    case OBJ_OBJECT:
        return read_name(obj, &obj->run.object);
    case OBJ_GROUP:
        return read_name(obj, &obj->run.group);
    case OBJ_MATERIAL:
        return read_name(obj, &obj->run.material);
    case OBJ_SMOOTHING:
        read_smoothing_group(obj);
        return true;
    default:
        return pass_over(obj, keyword);
    }
}

static bool finish(obj_reader *obj) {
    nrm_source *source = obj->in->source;
    if (source->positions.count == 0) {
        return nrm_fail_at(obj->in, obj->at, "the file ends without a vertex");
    }
    for (int kind = 0; kind < REFERENCE_KINDS; kind++) {
        if ((size_t)obj->largest[kind].number > defined_count(source, kind) &&
            !refuse_reference(obj, kind, obj->largest[kind])) {
            return false;
        }
    }
    if (obj->bad_normal) {
        nrm_warn_at(obj->in, obj->bad_normal,
                    "a normal is missing or unreadable, so the stored normals are ignored");
    }
    /* Point clouds pair each v with a vn, and have no faces to say so. */
    const bool paired = source->normals.values.count == source->positions.count;
    if (obj->bad_normal || (source->normals.indices.count == 0 && !paired)) {
        source->normals.values.count = 0;
    }
    if (source->uvs.indices.count == 0 && source->uvs.values.count) {
        source->uvs.values.count = 0;
        nrm_list_phrase(&source->extras, "texture coordinates that no face uses");
    }
    nrm_scale_byte_colors(&source->colors);
    return true;
}

bool nrm_obj_read(reader *in) {
    nrm_source *source = in->source;
    obj_reader obj = {.in = in, .at = source->bytes};
    const size_t path_size = strlen(in->call->path) + 1;
    obj.layout = nrm_source_allocate(in, sizeof *obj.layout + path_size);
    if (!obj.layout || !nrm_require_text(in, source->bytes)) {
        return false;
    }
    memcpy(obj.layout->path, in->call->path, path_size);
    source->layout = obj.layout;
    source->encoding = NRM_ENCODING_ASCII;
    obj.layout->normals_place = source->bytes;
    while (*obj.at) {
        span keyword;
        next_word(&obj.at, &keyword);
        const obj_kind kind = nrm_obj_kind(keyword);
        if (!read_statement(&obj, kind, keyword)) {
            return false;
        }
        if (*obj.at == '#') {
            nrm_list_phrase(&source->extras, "comments");
        }
        obj.at = next_line(obj.at);
        if (source->indices.count == 0 &&
            (kind == OBJ_VERTEX || kind == OBJ_UV || kind == OBJ_NORMAL)) {
            obj.layout->normals_place = obj.at;
        }
    }
    return finish(&obj) && nrm_read_mtl(in);
}
