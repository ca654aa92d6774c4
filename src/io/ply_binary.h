/* Binary values of any PLY type, in either byte order. */
#ifndef NORMALIS_IO_PLY_BINARY_H
#define NORMALIS_IO_PLY_BINARY_H

#include "binary.h"
#include "ply.h"

typedef union ply_value {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} ply_value;

/* Copies one value between the host's byte order and the file's, in either direction. */
static inline void reorder(void *to, const void *from, ply_type type, nrm_encoding encoding) {
    const bool big = encoding == NRM_ENCODING_BIG_ENDIAN;
    ply_value value;
    switch (type) {
    case PLY_CHAR:
    case PLY_UCHAR:
        memcpy(to, from, 1);
        break;
    case PLY_SHORT:
    case PLY_USHORT:
        memcpy(&value, from, 2);
        value.u16 = big ? htobe16(value.u16) : htole16(value.u16);
        memcpy(to, &value, 2);
        break;
    case PLY_INT:
    case PLY_UINT:
    case PLY_FLOAT:
        memcpy(&value, from, 4);
        value.u32 = big ? htobe32(value.u32) : htole32(value.u32);
        memcpy(to, &value, 4);
        break;
    default:
        memcpy(&value, from, 8);
        value.u64 = big ? htobe64(value.u64) : htole64(value.u64);
        memcpy(to, &value, 8);
    }
}

static inline double decode_value(const char *bytes, ply_type type, nrm_encoding encoding) {
    ply_value value;
    reorder(&value, bytes, type, encoding);
    switch (type) {
    case PLY_CHAR:
        return value.i8;
    case PLY_UCHAR:
        return value.u8;
    case PLY_SHORT:
        return value.i16;
    case PLY_USHORT:
        return value.u16;
    case PLY_INT:
        return value.i32;
    case PLY_UINT:
        return value.u32;
    case PLY_FLOAT:
        return value.f32;
    default:
        return value.f64;
    }
}

static inline void encode_value(char *bytes, double value, ply_type type, nrm_encoding encoding) {
    ply_value narrow = {.f64 = value};
    if (type == PLY_FLOAT) {
        narrow.f32 = (float)value;
    } else if (type == PLY_INT || type == PLY_UINT) {
        narrow.u32 = (uint32_t)(int64_t)value;
    } else if (type == PLY_SHORT || type == PLY_USHORT) {
        narrow.u16 = (uint16_t)(int64_t)value;
    } else if (type != PLY_DOUBLE) {
        narrow.u8 = (uint8_t)(int64_t)value;
    }
    reorder(bytes, &narrow, type, encoding);
}

#endif
