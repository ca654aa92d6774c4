/* The least and greatest of some indices, in a loop that the compiler vectorises. */
#include "kernels/simd/names.h"

/* Several vectors' worth, so that no comparison waits for the one before. */
#define COLUMNS(type) (3 * NRM_KERNEL_WIDTH / 8 / sizeof(type))

#define DEFINE_RANGE(name, type)                                                                   \
    static nrm_range name(const char *indices, size_t count) {                                     \
        type least[COLUMNS(type)];                                                                 \
        type greatest[COLUMNS(type)] = {0};                                                        \
        memset(least, 0xff, sizeof least);                                                         \
        for (; count >= COLUMNS(type); count -= COLUMNS(type), indices += sizeof least) {          \
            _Pragma("GCC unroll 3") for (size_t i = 0; i < COLUMNS(type); i++) {                   \
                type index;                                                                        \
                memcpy(&index, indices + i * sizeof index, sizeof index);                          \
                least[i] = index < least[i] ? index : least[i];                                    \
                greatest[i] = index > greatest[i] ? index : greatest[i];                           \
            }                                                                                      \
        }                                                                                          \
        type low = least[0];                                                                       \
        type high = 0;                                                                             \
        for (size_t i = 0; i < COLUMNS(type); i++) {                                               \
            low = least[i] < low ? least[i] : low;                                                 \
            high = greatest[i] > high ? greatest[i] : high;                                        \
        }                                                                                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            type index;                                                                            \
            memcpy(&index, indices + i * sizeof index, sizeof index);                              \
            low = index < low ? index : low;                                                       \
            high = index > high ? index : high;                                                    \
        }                                                                                          \
        return (nrm_range){low, high};                                                             \
    }

DEFINE_RANGE(range_u16, uint16_t)
DEFINE_RANGE(range_u32, uint32_t)
DEFINE_RANGE(range_u64, uint64_t)

nrm_range KERNEL(index_range)(const nrm_corners *corners) {
    switch (corners->type) {
    case NRM_INDEX_U16:
        return range_u16(corners->indices, corners->count);
    case NRM_INDEX_U64:
        return range_u64(corners->indices, corners->count);
    default:
        return range_u32(corners->indices, corners->count);
    }
}
