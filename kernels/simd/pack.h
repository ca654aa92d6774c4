/* Lanes to and from a view in a packed format. */
#ifndef NORMALIS_KERNELS_SIMD_PACK_H
#define NORMALIS_KERNELS_SIMD_PACK_H

#include "kernels/simd/names.h"
#include "kernels/wide/wide.h"

void KERNEL(pack)(const nrm_output *view, wide x, wide y, wide z, wide signs,
                  const uint32_t *listed, size_t first, size_t count);

/* Writes a lane to each of `count` elements: those listed, or else those from `first` on. The
 * vectors and signs are as encode() takes them. */
INLINE void pack(const nrm_output *view, wide3 v, wide signs, const uint32_t *listed, size_t first,
                 size_t count) {
    KERNEL(pack)(view, v.x, v.y, v.z, signs, listed, first, count);
}

/* Reads `count` elements from `first` on. Spare lanes repeat the last. */
wide3 KERNEL(unpack)(const nrm_input *view, size_t first, size_t count);

/* The encodings are defined on f32, so an f64 kernel hands its lanes to its f32 twin. */
#define FOR_F64(name) EXPAND_NAME(name, NRM_KERNEL_ISA, 32)

typedef struct float_lanes {
    float x[NRM_KERNEL_WIDTH / 32], y[NRM_KERNEL_WIDTH / 32], z[NRM_KERNEL_WIDTH / 32];
    float signs[NRM_KERNEL_WIDTH / 32];
} float_lanes;

void FOR_F64(pack_floats)(const nrm_output *view, const float_lanes *lanes, const uint32_t *listed,
                          size_t first, size_t count);
void FOR_F64(unpack_floats)(const nrm_input *view, size_t first, size_t count, float_lanes *lanes);

#if NRM_KERNEL_PRECISION == 32
#include "kernels/wide/encoding.h"

/* Lays out each lane's element in four bytes, or in eight if it `is_long`. */
INLINE void stage_elements(uint32_t (*staged)[2 * LANES], encoded bits, bool is_long) {
    if (is_long) {
        store(*staged, WIDE(unpacklo)((wide)bits.low, (wide)bits.high));
        store(*staged + LANES, WIDE(unpackhi)((wide)bits.low, (wide)bits.high));
    } else {
        store(*staged, (wide)bits.low);
    }
    __asm__("" : "+m"(*staged)); /* loads are quicker than extractions */
}

INLINE const void *staged_element(const uint32_t *staged, size_t lane, bool is_long) {
    return staged + (is_long ? lane / 2 % 2 * LANES + lane / 4 * 4 + lane % 2 * 2 : lane);
}

/* Stores each lane's first `size` bytes. */
INLINE void scatter(char *base, size_t stride, encoded bits, size_t size, const uint32_t *listed) {
    uint32_t staged[2 * LANES];
    stage_elements(&staged, bits, size > 4);
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        char *target = base + (listed ? listed[lane] : lane) * stride;
        uint64_t element = 0;
        memcpy(&element, staged_element(staged, lane, size > 4), size > 4 ? 8 : 4);
        __asm__("" : "+r"(element)); /* one load serves both pieces of an odd size */
        size_t piece = size < 4 ? 2 : 4;
        uint16_t rest = (uint16_t)(element >> 8 * piece);
        memcpy(target, &element, piece);
        memcpy(target + piece, &rest, size - piece);
    }
}

/* pack_whole() is pack() for all lanes, and a view whose elements' bytes lie together. */
#if NRM_KERNEL_WIDTH == 512 && defined(SIMDE_X86_AVX512BW_NATIVE)

/* A masked store serves every size, so this is small enough to inline. That matters: at this width
 * a call would cost a plan's update a tenth of its time. */
INLINE void pack_whole(const nrm_output *view, wide x, wide y, wide z, wide signs,
                       const uint32_t *listed, size_t first) {
    char *base = view->x;
    size_t stride = view->stride;
    size_t size = nrm_element_size(view->format);
    encoded bits = encode(view->format, (wide3){x, y, z}, signs);
    if (size == 4) {
        scatter(base + (listed ? 0 : first * stride), stride, bits, 4, listed);
        return;
    }
    if (size == 2) {
        scatter(base + (listed ? 0 : first * stride), stride, bits, 2, listed);
        return;
    }
    __mmask16 bytes = (__mmask16)low_bits((unsigned)size);
    uint32_t staged[2 * LANES];
    stage_elements(&staged, bits, true);
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        _mm_mask_storeu_epi8(base + (listed ? listed[lane] : first + lane) * stride, bytes,
                             _mm_loadl_epi64(staged_element(staged, lane, true)));
    }
}

#else

INLINE void pack_as(nrm_format format, const nrm_output *view, wide3 vectors, wide signs,
                    const uint32_t *listed, size_t first) {
    encoded bits = encode(format, vectors, signs);
    char *base = view->x;
    if (listed) {
        scatter(base, view->stride, bits, nrm_element_size(format), listed);
    } else {
        scatter(base + first * view->stride, view->stride, bits, nrm_element_size(format), NULL);
    }
}

/* Out of line, so that the kernels stay small; but static, and it calls nothing, so that the
 * compiler knows which registers it leaves alone. A kernel would otherwise save them all at each
 * call. */
static __attribute__((noinline, unused)) void pack_whole(const nrm_output *view, wide x, wide y,
                                                         wide z, wide signs, const uint32_t *listed,
                                                         size_t first) {
    switch (view->format) {
#define CASE(format)                                                                               \
    case format:                                                                                   \
        pack_as(format, view, (wide3){x, y, z}, signs, listed, first);                             \
        break
        CASE(NRM_FORMAT_F16);
        CASE(NRM_FORMAT_SNORM16);
        CASE(NRM_FORMAT_SNORM8);
        CASE(NRM_FORMAT_SNORM10);
        CASE(NRM_FORMAT_UNORM10);
        CASE(NRM_FORMAT_OCT16);
        CASE(NRM_FORMAT_OCT8);
#undef CASE
    default:
        __builtin_unreachable();
    }
}

#endif
#endif

#endif
