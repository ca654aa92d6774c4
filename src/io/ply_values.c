/* The names of PLY's types and encodings. */
#include "ply.h"

const ply_type_facts nrm_ply_types[PLY_TYPE_COUNT] = {
    {"char", "int8", 1, INT8_MIN, INT8_MAX},
    {"uchar", "uint8", 1, 0, UINT8_MAX},
    {"short", "int16", 2, INT16_MIN, INT16_MAX},
    {"ushort", "uint16", 2, 0, UINT16_MAX},
    {"int", "int32", 4, INT32_MIN, INT32_MAX},
    {"uint", "uint32", 4, 0, UINT32_MAX},
    {"float", "float32", 4, 0, 0},
    {"double", "float64", 8, 0, 0},
};

const char *nrm_ply_encoding_name(nrm_encoding encoding) {
    static const char *const names[] = {"", "ascii", "binary_little_endian", "binary_big_endian"};
    return names[encoding];
}
