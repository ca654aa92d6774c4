/* The least and greatest of some indices. */
#include "kernels/simd/names.h"
#include "kernels/wide/wide.h"

#if NRM_KERNEL_WIDTH == 128
#include <simde/x86/sse4.1.h>
typedef simde__m128i row;
#define ROW(name) simde_mm_##name##_epu32
#elif NRM_KERNEL_WIDTH == 256
typedef simde__m256i row;
#define ROW(name) simde_mm256_##name##_epu32
#else
typedef simde__m512i row;
#define ROW(name) simde_mm512_##name##_epu32
#endif

#define ROW_INDICES (sizeof(row) / sizeof(uint32_t))

/* The compiler vectorises these loops well enough for the rarer types. */
#define RETURN_RANGE(type, lows, highs, count)                                                     \
    type least = (type)-1;                                                                         \
    type greatest = 0;                                                                             \
    for (size_t i = 0; i < (count); i++) {                                                         \
        type low;                                                                                  \
        type high;                                                                                 \
        memcpy(&low, (const char *)(lows) + i * sizeof low, sizeof low);                           \
        memcpy(&high, (const char *)(highs) + i * sizeof high, sizeof high);                       \
        least = low < least ? low : least;                                                         \
        greatest = high > greatest ? high : greatest;                                              \
    }                                                                                              \
    return (nrm_range) {                                                                           \
        least, greatest                                                                            \
    }

/* For at least a row of indices. Rows may overlap, so all but the first and last are aligned. */
static nrm_range range_of_rows(const char *indices, size_t count) {
    const char *last = indices + count * sizeof(uint32_t) - sizeof(row);
    row lows[2] = {(row)load(indices), (row)load(last)};
    row highs[2] = {lows[0], lows[1]};
    indices += -(uintptr_t)indices % sizeof(row) / sizeof(uint32_t) * sizeof(uint32_t);
    for (; indices < last; indices += 2 * sizeof(row)) {
        row pair[2] = {(row)load(indices),
                       (row)load(indices + sizeof(row) < last ? indices + sizeof(row) : last)};
        for (size_t i = 0; i < 2; i++) {
            lows[i] = ROW(min)(lows[i], pair[i]);
            highs[i] = ROW(max)(highs[i], pair[i]);
        }
    }
    row least_row = ROW(min)(lows[0], lows[1]);
    row greatest_row = ROW(max)(highs[0], highs[1]);
    RETURN_RANGE(uint32_t, &least_row, &greatest_row, ROW_INDICES);
}

nrm_range KERNEL(index_range)(const nrm_corners *corners) {
    const void *indices = corners->indices;
    if (corners->type == NRM_INDEX_U16) {
        RETURN_RANGE(uint16_t, indices, indices, corners->count);
    }
    if (corners->type == NRM_INDEX_U64) {
        RETURN_RANGE(uint64_t, indices, indices, corners->count);
    }
    if (corners->count < ROW_INDICES) {
        RETURN_RANGE(uint32_t, indices, indices, corners->count);
    }
    return range_of_rows(indices, corners->count);
}

/* An index past 32 bits is past any mesh's vertices. */
INLINE nrm_range convert(nrm_corners corners, nrm_index_type type, uint32_t *restrict target) {
    uint64_t bits = 0;
    uint32_t least = UINT32_MAX;
    uint32_t greatest = 0;
    for (size_t i = 0; i < corners.count; i++) {
        uint64_t stored = nrm_read_index(corners.indices, type, i);
        uint32_t index = (uint32_t)stored;
        bits |= stored;
        least = index < least ? index : least;
        greatest = index > greatest ? index : greatest;
        target[i] = index - corners.base;
    }
    return (nrm_range){least, bits > UINT32_MAX ? SIZE_MAX : greatest};
}

nrm_range KERNEL(convert_indices)(const nrm_corners *corners, uint32_t *target) {
    if (corners->type == NRM_INDEX_U16) {
        return convert(*corners, NRM_INDEX_U16, target);
    }
    return corners->type == NRM_INDEX_U64 ? convert(*corners, NRM_INDEX_U64, target)
                                          : convert(*corners, NRM_INDEX_U32, target);
}
