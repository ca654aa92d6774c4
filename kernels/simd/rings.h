/* Rings in lanes, or in bytes. Only the f32 build of each instruction set has kernels for them. */
#ifndef NORMALIS_KERNELS_SIMD_RINGS_H
#define NORMALIS_KERNELS_SIMD_RINGS_H

#include <simde/x86/ssse3.h>

#include "kernels/ring.h"
#include "kernels/simd/load.h"
#include "kernels/simd/names.h"
#include "kernels/wide/encoding.h"

nrm_classifier KERNEL(classify);
nrm_drafter KERNEL(draft);

typedef int8_t narrow __attribute__((vector_size(16)));

/* The lanes, which must fit, in the first LANES bytes. gcc converts a vector lane by lane. */
INLINE narrow narrowed(integers values) {
    simde__m128i quarters[4] = {{0}, {0}, {0}, {0}};
    memcpy(quarters, &values, sizeof values);
    return (narrow)simde_mm_packs_epi16(simde_mm_packs_epi32(quarters[0], quarters[1]),
                                        simde_mm_packs_epi32(quarters[2], quarters[3]));
}

INLINE words select_words(integers condition, words yes, words no) {
    return (yes & (words)condition) | (no & ~(words)condition);
}

/* Four rows: the four numbers, or sixteen bytes, of `size` at each lane's start. */
INLINE void gather_rows(const void *first, size_t size, const uint32_t starts[], words rows[4]) {
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        points[lane] = load_point((const char *)first + starts[lane] * size);
    }
    wide found[4];
    points_to_lanes(points, found);
    UNROLL for (size_t row = 0; row < 4; row++) {
        rows[row] = (words)found[row];
    }
}

INLINE integers sizes_from(const uint32_t starts[]) {
    return (integers)load(starts + 1) - (integers)load(starts);
}

/* A bit for each lane in which a comparison of whole numbers holds. */
INLINE unsigned lanes_where(integers condition) {
#if NRM_KERNEL_WIDTH == 512
    return simde_mm512_test_epi32_mask((simde__m512i)condition, (simde__m512i)condition);
#else
    return lanes_of(condition);
#endif
}

#endif
