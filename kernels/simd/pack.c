/* Lanes to a view in a packed format. This is out of line, so that the kernels stay small. */
#include "kernels/simd/pack.h"

#if NRM_KERNEL_PRECISION == 32
#include "kernels/wide/encoding.h"

/* Stores each lane's first `size` bytes. */
INLINE void scatter(const nrm_output *view, encoded bits, size_t size, const uint32_t *listed,
                    size_t first) {
    char *base = view->x;
    size_t stride = view->stride;
    uint32_t lanes[2][LANES];
    memcpy(lanes[0], &bits.low, sizeof bits.low);
    if (size > 4) {
        memcpy(lanes[1], &bits.high, sizeof bits.high);
    }
    __asm__("" : "+m"(lanes)); /* loads are quicker than extractions */
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        char *target = base + (listed ? listed[lane] : first + lane) * stride;
        memcpy(target, &lanes[0][lane], size < 4 ? size : 4);
        if (size > 4) {
            memcpy(target + 4, &lanes[1][lane], size - 4);
        }
    }
}

static __attribute__((noinline)) void scatter_slowly(const nrm_output *view, words low, words high,
                                                     const uint32_t *listed, size_t first,
                                                     size_t count) {
    for (size_t lane = 0; lane < count; lane++) {
        nrm_write_bits(view, listed ? listed[lane] : first + lane,
                       low[lane] | (uint64_t)high[lane] << 32);
    }
}

INLINE void pack_as(nrm_format format, const nrm_output *view, wide3 vectors, wide signs,
                    const uint32_t *listed, size_t first, size_t count) {
    encoded bits = encode(format, vectors, signs);
    if (count < LANES || !nrm_is_together(view->x, view->y, view->z, format)) {
        scatter_slowly(view, bits.low, bits.high, listed, first, count);
    } else if (listed) {
        scatter(view, bits, nrm_element_size(format), listed, 0);
    } else {
        scatter(view, bits, nrm_element_size(format), NULL, first);
    }
}

void KERNEL(pack)(const nrm_output *view, wide x, wide y, wide z, wide signs,
                  const uint32_t *listed, size_t first, size_t count) {
    wide3 vectors = {x, y, z};
    switch (view->format) {
    case NRM_FORMAT_F16:
        pack_as(NRM_FORMAT_F16, view, vectors, signs, listed, first, count);
        break;
    case NRM_FORMAT_SNORM16:
        pack_as(NRM_FORMAT_SNORM16, view, vectors, signs, listed, first, count);
        break;
    case NRM_FORMAT_SNORM8:
        pack_as(NRM_FORMAT_SNORM8, view, vectors, signs, listed, first, count);
        break;
    case NRM_FORMAT_SNORM10:
        pack_as(NRM_FORMAT_SNORM10, view, vectors, signs, listed, first, count);
        break;
    case NRM_FORMAT_UNORM10:
        pack_as(NRM_FORMAT_UNORM10, view, vectors, signs, listed, first, count);
        break;
    case NRM_FORMAT_OCT16:
        pack_as(NRM_FORMAT_OCT16, view, vectors, signs, listed, first, count);
        break;
    default:
        pack_as(NRM_FORMAT_OCT8, view, vectors, signs, listed, first, count);
    }
}

void FOR_F64(pack_floats)(const nrm_output *view, const float_lanes *lanes, const uint32_t *listed,
                          size_t first, size_t count) {
    wide3 vectors = {load(lanes->x), load(lanes->y), load(lanes->z)};
    pack(view, vectors, load(lanes->signs), listed, first, count);
}

#else

void KERNEL(pack)(const nrm_output *view, wide x, wide y, wide z, wide signs,
                  const uint32_t *listed, size_t first, size_t count) {
    float_lanes lanes = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        lanes.x[lane] = (float)x[lane];
        lanes.y[lane] = (float)y[lane];
        lanes.z[lane] = (float)z[lane];
        lanes.signs[lane] = (float)signs[lane];
    }
    FOR_F64(pack_floats)(view, &lanes, listed, first, count);
}

#endif
