/* Accessors: glTF's typed arrays, in every form that they can be stored in. */
#ifndef NORMALIS_IO_GLTF_ACCESSOR_H
#define NORMALIS_IO_GLTF_ACCESSOR_H

#include "document.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF's arrays are used as they are");

typedef enum gltf_component {
    GLTF_I8 = 5120,
    GLTF_U8 = 5121,
    GLTF_I16 = 5122,
    GLTF_U16 = 5123,
    GLTF_U32 = 5125,
    GLTF_F32 = 5126
} gltf_component;

/* Elements in memory. */
typedef struct gltf_array {
    const void *bytes; /* NULL: all are zero */
    size_t count;
    size_t stride;
    gltf_component component;
    unsigned rows, columns; /* a vector has one column */
    bool normalized;
} gltf_array;

/* Elements that replace some of the dense ones. */
typedef struct gltf_sparse {
    gltf_array indices, values;
} gltf_sparse;

/* It lives until the document is closed. */
typedef struct gltf_accessor {
    gltf_array dense;
    const gltf_sparse *sparse; /* or NULL */
    bool bounded;              /* it has "min" and "max" */
} gltf_accessor;

/* Some elements of an accessor, in any order. */
typedef struct gltf_selection {
    const uint32_t *numbers; /* NULL: the first ones */
    size_t count;
} gltf_selection;

static inline size_t component_size(gltf_component component) {
    return component >= GLTF_U32 ? 4 : component >= GLTF_I16 ? 2 : 1;
}

static inline size_t padded_to_four(size_t size) {
    return (size + 3) & ~(size_t)3;
}

/* A matrix pads each of its columns to four bytes. */
static inline size_t element_size(const gltf_array *elements) {
    const size_t column = elements->rows * component_size(elements->component);
    return elements->columns > 1 ? elements->columns * padded_to_four(column) : column;
}

/* "SCALAR", "VEC3" and so on. */
const char *nrm_gltf_type_name(const gltf_array *elements);

/* The least and the greatest finite value of one component as it is stored; 0 if there is none. */
void nrm_gltf_range(const gltf_array *elements, size_t row, size_t column, double range[2]);

/* The accessor that a member names, once all of it is known to be in the file, or else NULL. Unless
 * `most_rows` is 0 it must be a scalar or a vector of from `least_rows` to that many numbers. */
const gltf_accessor *nrm_gltf_accessor(gltf_document *document, const json_t *object,
                                       const char *key, unsigned least_rows, unsigned most_rows);

/* The same of any shape, by its number. */
const gltf_accessor *nrm_gltf_accessor_at(gltf_document *document, size_t number);

/* The same for a vertex attribute, which must have `count` elements. */
const gltf_accessor *nrm_gltf_attribute(gltf_document *document, const json_t *object,
                                        const char *key, unsigned least_rows, unsigned most_rows,
                                        size_t count);

/* The same for a primitive's indices. */
const gltf_accessor *nrm_gltf_indices(gltf_document *document, const json_t *primitive);

/* Copies elements as they are stored, one every `stride` bytes. */
void nrm_gltf_copy(const gltf_accessor *accessor, gltf_selection selection, void *target,
                   size_t stride);

/* Converts vectors to doubles, one every `width` of them. Does nothing with NULL. */
void nrm_gltf_decode(const gltf_accessor *accessor, gltf_selection selection, double *target,
                     size_t width);

/* Converts the first `count` of a primitive's indices. */
void nrm_gltf_decode_indices(const gltf_accessor *accessor, size_t count, uint32_t *target);

#endif
