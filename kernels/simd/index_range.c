/* The least and greatest of some indices, in a loop that the compiler vectorises. */
#include "kernels/simd/names.h"

#define RETURN_RANGE(type)                                                                         \
    {                                                                                              \
        type least = (type)-1;                                                                     \
        type greatest = 0;                                                                         \
        for (size_t i = 0; i < corners->count; i++) {                                              \
            type index;                                                                            \
            memcpy(&index, (const char *)corners->indices + i * sizeof index, sizeof index);       \
            least = index < least ? index : least;                                                 \
            greatest = index > greatest ? index : greatest;                                        \
        }                                                                                          \
        return (nrm_range){least, greatest};                                                       \
    }

nrm_range KERNEL(index_range)(const nrm_corners *corners) {
    switch (corners->type) {
    case NRM_INDEX_U16:
        RETURN_RANGE(uint16_t)
    case NRM_INDEX_U64:
        RETURN_RANGE(uint64_t)
    default:
        RETURN_RANGE(uint32_t)
    }
}
