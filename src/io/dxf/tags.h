/* A DXF file is a sequence of tags, each a group code and a value, as text or in binary. A tag with
 * the code 0 starts a record, and the tags up to the next such one are its fields. */
#ifndef NORMALIS_IO_DXF_TAGS_H
#define NORMALIS_IO_DXF_TAGS_H

#include "../source.h"

/* With its NUL. */
#define DXF_SENTINEL "AutoCAD Binary DXF\r\n\x1a"

enum {
    DXF_END = -1, /* of the bytes, or after an error */
    DXF_RECORD = 0,
    DXF_NAME = 2,
    DXF_HANDLE = 5,
    DXF_LAYER = 8,
    DXF_VARIABLE = 9,
    DXF_POINT = 10, /* x; y is 10 further on, and z 20 */
    DXF_FLAGS = 70,
    DXF_INDEX = 71, /* the first of a polyface's four */
    DXF_LIST_ITEM = 90,
    DXF_SUBCLASS = 100,
    DXF_APPLICATION_GROUP = 102,
    DXF_OWNER = 330,
    DXF_COMMENT = 999
};

/* An integer's type is its size in a binary file. */
typedef enum dxf_type {
    DXF_TEXT = 0,
    DXF_INT8 = 1,
    DXF_INT16 = 2,
    DXF_INT32 = 4,
    DXF_INT64 = 8,
    DXF_REAL,
    DXF_CHUNK
} dxf_type;

dxf_type nrm_dxf_type(int code);

/* How group codes are stored, which is also their usual size in binary. */
typedef enum dxf_form { DXF_LINES = 0, DXF_BINARY_R12 = 1, DXF_BINARY = 2 } dxf_form;

/* A tag, and the way on from it. A copy can be read again. */
typedef struct dxf_tags {
    reader *in;
    dxf_form form;
    const char *place, *next, *end;
    int code;
    span value;
    /* Between "{NAME" and "}" an application may use any code for its own ends. There `code` is
     * that of a comment, and only this has the real one. */
    int stored_code;
    bool foreign;
} dxf_tags;

/* Stands before the tag at `place`. */
static inline dxf_tags tags_from(reader *in, dxf_form form, const char *place) {
    return (dxf_tags){
        in, form, place, place, in->source->bytes + in->source->size, .code = DXF_END};
}

/* Returns false at the end and after an error. */
bool nrm_dxf_next(dxf_tags *tags);

static inline bool next_field(dxf_tags *tags) {
    return nrm_dxf_next(tags) && tags->code != DXF_RECORD;
}

static inline void skip_fields(dxf_tags *tags) {
    while (next_field(tags)) {
    }
}

static inline bool tags_ok(const dxf_tags *tags) {
    return tags->in->call->status == NRM_IO_OK;
}

/* The value of a tag whose code has a type of text, without the blanks round it. */
static inline span tag_word(const dxf_tags *tags) {
    span word = tags->value;
    while (word.begin < word.end && is_blank(*word.begin)) {
        word.begin++;
    }
    while (word.begin < word.end && is_blank(word.end[-1])) {
        word.end--;
    }
    return word;
}

static inline bool at_record(const dxf_tags *tags, const char *type) {
    return tags->code == DXF_RECORD && span_is(tag_word(tags), type);
}

/* The value of a tag whose code has such a type. An error gives 0, and ends the tags. */
double nrm_dxf_real(dxf_tags *tags);
int64_t nrm_dxf_integer(dxf_tags *tags);

/* Stores the tag if it is a coordinate of one of `count` points, whose first x has the code
 * `first`. */
static inline bool take_coordinate(dxf_tags *tags, int first, unsigned count, double *points) {
    const unsigned offset = (unsigned)(tags->code - first);
    if (offset >= 30 || offset % 10 >= count) {
        return false;
    }
    points[3 * (offset % 10) + offset / 10] = nrm_dxf_real(tags);
    return true;
}

#endif
