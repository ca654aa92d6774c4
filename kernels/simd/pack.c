/* Lanes to and from a view in a packed format, in any number and arrangement. */
#include "kernels/simd/pack.h"

#if NRM_KERNEL_PRECISION == 32

void KERNEL(pack)(const nrm_output *view, wide x, wide y, wide z, wide signs,
                  const uint32_t *listed, size_t first, size_t count) {
    if (count == LANES && nrm_is_together(view->x, view->y, view->z, view->format)) {
        pack_whole(view, x, y, z, signs, listed, first);
        return;
    }
    encoded bits = encode(view->format, (wide3){x, y, z}, signs);
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < count; lane++) {
        nrm_write_bits(view, listed ? listed[lane] : first + lane,
                       bits.low[lane] | (uint64_t)bits.high[lane] << 32);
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

#endif
