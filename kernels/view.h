/* One element at a time from the caller's arrays, whatever their type and alignment. */
#ifndef NORMALIS_KERNELS_VIEW_H
#define NORMALIS_KERNELS_VIEW_H

#include <normalis/normalis.h>

#include "src/support/vector.h"
#include <string.h>

#define NRM_HALF_MAX 65504.0

static inline bool nrm_is_packed(nrm_format format) {
    return format > NRM_FORMAT_F64;
}

/* Whether an element is a single piece, at x. */
static inline bool nrm_is_one_piece(nrm_format format) {
    return format >= NRM_FORMAT_SNORM10;
}

static inline bool nrm_has_sign_bits(nrm_format format) {
    return format == NRM_FORMAT_SNORM10 || format == NRM_FORMAT_UNORM10;
}

static inline bool nrm_is_octahedral(nrm_format format) {
    return format >= NRM_FORMAT_OCT16;
}

/* Of an f32 or an f64. */
static inline size_t nrm_format_size(nrm_format format) {
    return format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
}

/* In any format. The 10-10-10-2 formats count as one component. */
static inline size_t nrm_component_size(nrm_format format) {
    if (!nrm_is_packed(format) || nrm_has_sign_bits(format)) {
        return nrm_format_size(format);
    }
    return format == NRM_FORMAT_SNORM8 || format == NRM_FORMAT_OCT8 ? 1 : 2;
}

static inline size_t nrm_element_size(nrm_format format) {
    size_t components = nrm_has_sign_bits(format) ? 1 : nrm_is_octahedral(format) ? 2 : 3;
    return components * nrm_component_size(format);
}

static inline nrm_input nrm_as_input(nrm_output view) {
    return (nrm_input){view.x, view.y, view.z, view.stride, view.format};
}

static inline double nrm_read_number(const void *first, size_t offset, nrm_format format) {
    const char *source = (const char *)first + offset;
    if (format == NRM_FORMAT_F64) {
        double value;
        memcpy(&value, source, sizeof value);
        return value;
    }
    float value;
    memcpy(&value, source, sizeof value);
    return value;
}

static inline void nrm_write_number(void *first, size_t offset, nrm_format format, double value) {
    char *target = (char *)first + offset;
    if (format == NRM_FORMAT_F64) {
        memcpy(target, &value, sizeof value);
    } else {
        float narrow = (float)value;
        memcpy(target, &narrow, sizeof narrow);
    }
}

/* For the packed formats. `value` is finite, and saturates; `sign` is 0 for a normal. */
void nrm_pack_vector(const nrm_output *view, size_t index, nrm_vector value, double sign);
nrm_vector nrm_unpack_vector(const nrm_input *view, size_t index);

static inline nrm_vector nrm_read_vector(const nrm_input *view, size_t index) {
    if (nrm_is_packed(view->format)) {
        nrm_input copy = *view; /* so that the caller's can stay in registers */
        return nrm_unpack_vector(&copy, index);
    }
    size_t offset = index * view->stride;
    return (nrm_vector){nrm_read_number(view->x, offset, view->format),
                        nrm_read_number(view->y, offset, view->format),
                        nrm_read_number(view->z, offset, view->format)};
}

/* To a view of f32 or f64. It calls nothing, so a kernel's copy of the view stays in registers. */
static inline void nrm_write_numbers(const nrm_output *view, size_t index, nrm_vector value) {
    size_t offset = index * view->stride;
    nrm_write_number(view->x, offset, view->format, value.x);
    nrm_write_number(view->y, offset, view->format, value.y);
    nrm_write_number(view->z, offset, view->format, value.z);
}

static inline void nrm_write_vector(const nrm_output *view, size_t index, nrm_vector value) {
    if (nrm_is_packed(view->format)) {
        nrm_pack_vector(view, index, value, 0);
    } else {
        nrm_write_numbers(view, index, value);
    }
}

/* Whether y and z directly follow x. */
static inline bool nrm_is_adjacent(const void *x, const void *y, const void *z, size_t size) {
    return (uintptr_t)y == (uintptr_t)x + size && (uintptr_t)z == (uintptr_t)y + size;
}

/* Whether an element's bytes lie in a row. */
static inline bool nrm_is_together(const void *x, const void *y, const void *z, nrm_format format) {
    return nrm_is_one_piece(format) || nrm_is_adjacent(x, y, z, nrm_component_size(format));
}

/* The low 1, 2 or 4 bytes of `bits`. Each size is a constant, so that no memcpy is a call. */
static inline void nrm_write_piece(void *first, size_t offset, size_t size, uint32_t bits) {
    char *target = (char *)first + offset;
    if (size == 4) {
        memcpy(target, &bits, 4);
    } else if (size == 2) {
        memcpy(target, &bits, 2);
    } else {
        memcpy(target, &bits, 1);
    }
}

static inline uint32_t nrm_read_piece(const void *first, size_t offset, size_t size) {
    const char *source = (const char *)first + offset;
    if (size == 4) {
        uint32_t bits;
        memcpy(&bits, source, sizeof bits);
        return bits;
    }
    if (size == 2) {
        uint16_t bits;
        memcpy(&bits, source, sizeof bits);
        return bits;
    }
    return (uint8_t)*source;
}

/* A packed element, with its components side by side from the lowest bit. */
static inline void nrm_write_bits(const nrm_output *view, size_t index, uint64_t bits) {
    size_t offset = index * view->stride;
    if (nrm_is_one_piece(view->format)) {
        nrm_write_piece(view->x, offset, nrm_element_size(view->format), (uint32_t)bits);
        return;
    }
    size_t size = nrm_component_size(view->format);
    nrm_write_piece(view->x, offset, size, (uint32_t)bits);
    nrm_write_piece(view->y, offset, size, (uint32_t)(bits >> 8 * size));
    nrm_write_piece(view->z, offset, size, (uint32_t)(bits >> 16 * size));
}

static inline uint64_t nrm_read_bits(const nrm_input *view, size_t index) {
    size_t offset = index * view->stride;
    if (nrm_is_one_piece(view->format)) {
        return nrm_read_piece(view->x, offset, nrm_element_size(view->format));
    }
    size_t size = nrm_component_size(view->format) == 1 ? 1 : 2;
    return nrm_read_piece(view->x, offset, size) |
           (uint64_t)nrm_read_piece(view->y, offset, size) << 8 * size |
           (uint64_t)nrm_read_piece(view->z, offset, size) << 16 * size;
}

/* To a view whose `signs` is not NULL. `sign` is +1 or -1. */
static inline void nrm_write_sign(const nrm_tangent_output *view, size_t index, double sign) {
    nrm_format format = view->directions.format;
    size_t offset = index * view->directions.stride;
    if (!nrm_is_packed(format)) {
        nrm_write_number(view->signs, offset, format, sign);
    } else if (format == NRM_FORMAT_F16) {
        nrm_write_piece(view->signs, offset, 2, sign < 0 ? 0xbc00 : 0x3c00);
    } else {
        size_t size = nrm_component_size(format);
        uint32_t one = size == 1 ? INT8_MAX : INT16_MAX;
        nrm_write_piece(view->signs, offset, size, sign < 0 ? -one : one);
    }
}

/* In any format. `sign` is +1 or -1. */
static inline void nrm_write_tangent(const nrm_tangent_output *view, size_t index,
                                     nrm_vector direction, double sign) {
    if (nrm_is_packed(view->directions.format)) {
        nrm_pack_vector(&view->directions, index, direction, sign);
    } else {
        nrm_write_numbers(&view->directions, index, direction);
    }
    if (view->signs) {
        nrm_write_sign(view, index, sign);
    }
}

/* +1 or -1. In every format but one, the top bit of what is stored means -1. */
static inline double nrm_read_sign(const nrm_tangent_input *view, size_t index) {
    nrm_format format = view->directions.format;
    const uint8_t *first = nrm_has_sign_bits(format) ? view->directions.x : view->signs;
    if (!first) {
        return 1;
    }
    int top = first[index * view->directions.stride + nrm_component_size(format) - 1] >> 7;
    return format == NRM_FORMAT_UNORM10 ? 2 * top - 1 : 1 - 2 * top;
}

/* Copies an element's bits, in any format. */
static inline void nrm_copy_element(const nrm_output *view, size_t from, size_t to) {
    size_t size = nrm_is_one_piece(view->format) ? nrm_element_size(view->format)
                                                 : nrm_component_size(view->format);
    char *components[3] = {view->x, view->y, view->z};
    for (size_t i = 0; i < (nrm_is_one_piece(view->format) ? 1 : 3); i++) {
        if (size == sizeof(double)) {
            memcpy(components[i] + to * view->stride, components[i] + from * view->stride,
                   sizeof(double));
        } else {
            nrm_write_piece(components[i], to * view->stride, size,
                            nrm_read_piece(components[i], from * view->stride, size));
        }
    }
}

static inline size_t nrm_index_size(nrm_index_type type) {
    if (type == NRM_INDEX_U32) {
        return sizeof(uint32_t);
    }
    return type == NRM_INDEX_U16 ? sizeof(uint16_t) : sizeof(uint64_t);
}

static inline uint64_t nrm_read_index(const void *indices, nrm_index_type type, size_t at) {
    const char *source = (const char *)indices + at * nrm_index_size(type);
    if (type == NRM_INDEX_U32) {
        uint32_t value;
        memcpy(&value, source, sizeof value);
        return value;
    }
    if (type == NRM_INDEX_U16) {
        uint16_t value;
        memcpy(&value, source, sizeof value);
        return value;
    }
    uint64_t value;
    memcpy(&value, source, sizeof value);
    return value;
}

/* Consecutive corners: those of a face, or of several. */
typedef struct nrm_corners {
    const void *indices;
    size_t count;
    nrm_index_type type;
    unsigned base;
    const uint32_t *map; /* optional: what each vertex stands for */
} nrm_corners;

static inline size_t nrm_corner_vertex(const nrm_corners *corners, size_t corner) {
    size_t vertex =
        (size_t)(nrm_read_index(corners->indices, corners->type, corner) - corners->base);
    return corners->map ? corners->map[vertex] : vertex;
}

static inline nrm_corners nrm_some_corners(nrm_corners corners, size_t first, size_t count) {
    corners.indices = (const char *)corners.indices + first * nrm_index_size(corners.type);
    corners.count = count;
    return corners;
}

#endif
