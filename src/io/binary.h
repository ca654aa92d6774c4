/* The 32-bit words and floats of binary STL and OFF, in either byte order. */
#ifndef NORMALIS_IO_BINARY_H
#define NORMALIS_IO_BINARY_H

#include "output.h"

#include <endian.h>

static inline uint32_t word_at(const char *bytes, nrm_encoding order) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return order == NRM_ENCODING_BIG_ENDIAN ? be32toh(word) : le32toh(word);
}

static inline float float_at(const char *bytes, nrm_encoding order) {
    const uint32_t word = word_at(bytes, order);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline void store_word(char *bytes, uint32_t word, nrm_encoding order) {
    word = order == NRM_ENCODING_BIG_ENDIAN ? htobe32(word) : htole32(word);
    memcpy(bytes, &word, sizeof word);
}

static inline void store_float(char *bytes, float value, nrm_encoding order) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    store_word(bytes, word, order);
}

static inline void put_word(writer *out, uint32_t word) {
    store_word(room_for(out, sizeof word), word, out->encoding);
    out->used += sizeof word;
}

static inline void put_binary_float(writer *out, float value) {
    store_float(room_for(out, sizeof value), value, out->encoding);
    out->used += sizeof value;
}

#endif
