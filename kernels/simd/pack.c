/* Lanes to and from a view in a packed format. Out of line, so that the kernels stay small. */
#include "kernels/simd/pack.h"

#if NRM_KERNEL_PRECISION == 32
#include "kernels/wide/encoding.h"

/* Stores the first `size` of the bytes at `source`, which has 8 to read. */
INLINE void store_bytes(char *target, const void *source, size_t size) {
#if NRM_KERNEL_WIDTH == 512 && defined(SIMDE_X86_AVX512BW_NATIVE) /* one store in place of two */
    if (size % 3 == 0) {
        _mm_mask_storeu_epi8(target, (__mmask16)low_bits(size), _mm_loadl_epi64(source));
        return;
    }
#endif
    memcpy(target, source, size);
}

/* Stores each lane's first `size` bytes. */
INLINE void scatter(const nrm_output *view, encoded bits, size_t size, const uint32_t *listed,
                    size_t first) {
    char *base = view->x;
    size_t stride = view->stride;
    uint32_t lanes[2 * LANES];
    if (size > 4) {
        store(lanes, WIDE(unpacklo)((wide)bits.low, (wide)bits.high));
        store(lanes + LANES, WIDE(unpackhi)((wide)bits.low, (wide)bits.high));
    } else {
        store(lanes, (wide)bits.low);
    }
    __asm__("" : "+m"(lanes)); /* loads are quicker than extractions */
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        size_t slot = size > 4 ? lane / 2 % 2 * LANES + lane / 4 * 4 + lane % 2 * 2 : lane;
        store_bytes(base + (listed ? listed[lane] : first + lane) * stride, lanes + slot, size);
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

/* Loads the first `size` bytes of LANES elements. */
INLINE encoded gather(const nrm_input *view, size_t size, size_t first) {
    encoded bits = {0};
    size_t offset = first * view->stride;
    UNROLL for (size_t lane = 0; lane < LANES; lane++, offset += view->stride) {
        bits.low[lane] = nrm_read_piece(view->x, offset, size < 4 ? 2 : 4);
        if (size % 3 == 0) {
            bits.high[lane] = nrm_read_piece(view->x, offset + size / 3 * 2, size / 3);
        }
    }
    bits.low |= size == 3 ? bits.high << 16 : bits.low;
    return bits;
}

wide3 KERNEL(unpack)(const nrm_input *view, size_t first, size_t count) {
    size_t size = nrm_element_size(view->format);
    encoded bits = {0};
    if (count < LANES || !nrm_is_together(view->x, view->y, view->z, view->format)) {
        _Pragma("GCC unroll 1") for (size_t lane = 0; lane < LANES; lane++) {
            uint64_t element = nrm_read_bits(view, first + (lane < count ? lane : count - 1));
            bits.low[lane] = (uint32_t)element;
            bits.high[lane] = (uint32_t)(element >> 32);
        }
    } else if (size < 4) {
        bits = size == 2 ? gather(view, 2, first) : gather(view, 3, first);
    } else {
        bits = size == 4 ? gather(view, 4, first) : gather(view, 6, first);
    }
    return decode(view->format, bits);
}

void FOR_F64(unpack_floats)(const nrm_input *view, size_t first, size_t count, float_lanes *lanes) {
    wide3 vectors = KERNEL(unpack)(view, first, count);
    store(lanes->x, vectors.x);
    store(lanes->y, vectors.y);
    store(lanes->z, vectors.z);
}

#else

wide3 KERNEL(unpack)(const nrm_input *view, size_t first, size_t count) {
    float_lanes lanes;
    FOR_F64(unpack_floats)(view, first, count, &lanes);
    wide3 vectors = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        vectors.x[lane] = lanes.x[lane];
        vectors.y[lane] = lanes.y[lane];
        vectors.z[lane] = lanes.z[lane];
    }
    return vectors;
}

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
