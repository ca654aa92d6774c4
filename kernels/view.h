/* One element at a time from the caller's arrays, whatever their type and alignment. */
#ifndef NORMALIS_KERNELS_VIEW_H
#define NORMALIS_KERNELS_VIEW_H

#include <normalis/normalis.h>
#include <string.h>

static inline size_t nrm_format_size(nrm_format format) {
    return format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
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

typedef struct nrm_vector {
    double x, y, z;
} nrm_vector;

static inline nrm_vector nrm_read_vector(const nrm_input *view, size_t index) {
    size_t offset = index * view->stride;
    return (nrm_vector){nrm_read_number(view->x, offset, view->format),
                        nrm_read_number(view->y, offset, view->format),
                        nrm_read_number(view->z, offset, view->format)};
}

static inline void nrm_write_vector(const nrm_output *view, size_t index, nrm_vector value) {
    size_t offset = index * view->stride;
    nrm_write_number(view->x, offset, view->format, value.x);
    nrm_write_number(view->y, offset, view->format, value.y);
    nrm_write_number(view->z, offset, view->format, value.z);
}

/* Whether y and z directly follow x. */
static inline bool nrm_is_adjacent(const void *x, const void *y, const void *z, size_t size) {
    return (uintptr_t)y == (uintptr_t)x + size && (uintptr_t)z == (uintptr_t)y + size;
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
} nrm_corners;

static inline size_t nrm_corner_vertex(const nrm_corners *corners, size_t corner) {
    return (size_t)(nrm_read_index(corners->indices, corners->type, corner) - corners->base);
}

static inline nrm_corners nrm_some_corners(nrm_corners corners, size_t first, size_t count) {
    corners.indices = (const char *)corners.indices + first * nrm_index_size(corners.type);
    corners.count = count;
    return corners;
}

#endif
