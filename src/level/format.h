/* How a level is stored: a header, then each array in the order below, padded to 8 bytes. All is
 * little-endian, and laid out as the structures of <normalis/level.h> are. */
#ifndef NORMALIS_LEVEL_FORMAT_H
#define NORMALIS_LEVEL_FORMAT_H

#include "visibility.h"

#define LEVEL_SIGNATURE "NRMLEVEL"

/* X(array, bytes of an element, how many) */
#define LEVEL_ARRAYS(X, level)                                                                     \
    X(nodes, sizeof(nrm_level_node), (level)->node_count)                                          \
    X(leaves, sizeof(nrm_level_leaf), (level)->leaf_count)                                         \
    X(sides, sizeof(nrm_level_polygon), (level)->side_count)                                       \
    X(portals, sizeof(nrm_level_portal), (level)->portal_count)                                    \
    X(points, 3 * sizeof(double), (level)->point_count)                                            \
    X(rows, sizeof(uint64_t) * row_words((level)->cluster_count), (level)->cluster_count)          \
    X(groups, sizeof(nrm_level_group), (level)->group_count)                                       \
    X(faces, sizeof(nrm_level_span), (level)->face_count)                                          \
    X(touched, sizeof(uint32_t), (level)->touched_count)                                           \
    X(leak, 3 * sizeof(double), (level)->leak_count)

enum { LEVEL_ARRAY_COUNT = 10 };

typedef struct level_header {
    char signature[8];
    uint32_t version, reserved;
    double low[3], high[3];
    uint32_t counts[LEVEL_ARRAY_COUNT];
} level_header;

static inline size_t padded_to_8(size_t size) {
    return (size + 7) / 8 * 8;
}

static inline void set_bit(uint64_t *row, size_t bit) {
    row[bit / 64] |= (uint64_t)1 << bit % 64;
}

/* Writes the stored form if `bytes` is not NULL, and returns its size. It must be the start of a
 * GLB file's binary chunk, at a multiple of 8 from the start of the file. */
size_t nrm_store_level(const nrm_level *level, char *bytes);

#endif
