/* Stanford PLY: its header, and the values that follow it. */
#ifndef NORMALIS_IO_PLY_H
#define NORMALIS_IO_PLY_H

#include "formats.h"

typedef enum ply_type {
    PLY_CHAR,
    PLY_UCHAR,
    PLY_SHORT,
    PLY_USHORT,
    PLY_INT,
    PLY_UINT,
    PLY_FLOAT,
    PLY_DOUBLE,
    PLY_TYPE_COUNT
} ply_type;

typedef struct ply_type_facts {
    const char *name, *sized_name;
    size_t size;
    double lowest, highest; /* of an integer type */
} ply_type_facts;

extern const ply_type_facts nrm_ply_types[PLY_TYPE_COUNT];

/* What a property means to a model. A vector's components are consecutive. */
typedef enum ply_role {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_CORNERS,
    PLY_CORNER_UVS,
    PLY_STRIPS,
    PLY_NO_ROLE
} ply_role;

static inline bool is_color(ply_role role) {
    return role >= PLY_RED && role <= PLY_ALPHA;
}

typedef struct ply_property {
    span line, name, type_word, length_word;
    ply_type type, length_type;
    bool is_list;
    bool exceeds_float; /* declared float, but its text has a value that no float equals */
    ply_role role;
} ply_property;

/* What brings a colour into 0 to 1. For any other property it is 1. */
static inline double color_divisor(const ply_property *property) {
    if (!is_color(property->role) || property->type >= PLY_FLOAT) {
        return 1;
    }
    return property->type == PLY_USHORT ? UINT16_MAX : UINT8_MAX;
}

typedef struct ply_element {
    span name, count_word;
    size_t count;
    ply_property *properties;
    size_t property_count;
    unsigned roles; /* bit r: some property has role r */
    span data;
    bool has_surplus; /* some line has further words after its record */
    bool has_lines;   /* some face has one or two corners, and is no part of the surface */
} ply_element;

#define PLY_SURPLUS "values that the header does not declare"

typedef struct ply_layout {
    span header, format_word;
    ply_element *elements;
    size_t element_count;
    ply_element *vertices;
} ply_layout;

static inline bool has_role(const ply_element *element, ply_role role) {
    return element->roles >> role & 1U;
}

const char *nrm_ply_encoding_name(nrm_encoding encoding);

/* Sets the source's layout and encoding, and checks the counts against the file's size. */
bool nrm_ply_read_header(reader *in);

/* The end of a triangle strip so far. */
typedef struct ply_strip {
    uint32_t older, newer;
    size_t length;
} ply_strip;

static inline bool is_restart(double index) {
    return index == -1 || index == UINT32_MAX;
}

/* Returns whether `vertex` completes a face. Every other triangle is turned, and one that repeats a
 * vertex only joins two strips. */
static inline bool advance_strip(ply_strip *strip, uint32_t vertex, uint32_t corners[3]) {
    const size_t odd = strip->length % 2;
    corners[odd] = strip->older;
    corners[1 - odd] = strip->newer;
    corners[2] = vertex;
    *strip = (ply_strip){strip->newer, vertex, strip->length + 1};
    return strip->length >= 3 && corners[0] != corners[1] && corners[1] != corners[2] &&
           corners[0] != corners[2];
}

bool nrm_ply_recognises(span bytes);
bool nrm_ply_read(reader *in);
void nrm_ply_write(writer *out, const nrm_model *model);
void nrm_ply_rewrite(writer *out, const nrm_model *model);

#endif
