/* Windows: 48 f32 points held in 512-bit registers, from which permutations fetch any 16 several
 * times faster than loads do. */
#ifndef NORMALIS_KERNELS_WIDE_WINDOW_H
#define NORMALIS_KERNELS_WIDE_WINDOW_H

#include "kernels/wide/wide.h"

/* Loads 4 * `quads` points, at these offsets in reals. The other lanes hold no value of use. */
INLINE wide3 gather_quads(const real *points, const uint16_t *offsets, size_t quads) {
    wide rows[4] = {0};
#define INSERT_QUAD(quad)                                                                          \
    UNROLL for (size_t i = 0; i < 4; i++) {                                                        \
        point next = load_point(points + offsets[4 * (quad) + i]);                                 \
        rows[i] = (quad) ? simde_mm512_insertf32x4(rows[i], next, quad)                            \
                         : simde_mm512_castps128_ps512(next);                                      \
    }
    if (quads > 0) {
        INSERT_QUAD(0)
    }
    if (quads > 1) {
        INSERT_QUAD(1)
    }
    if (quads > 2) {
        INSERT_QUAD(2)
    }
    if (quads > 3) {
        INSERT_QUAD(3)
    }
#undef INSERT_QUAD
    wide components[4];
    transpose(rows[0], rows[1], rows[2], rows[3], components);
    return (wide3){components[0], components[1], components[2]};
}

INLINE wide pick_component(wide a, wide b, wide c, simde__m512i places, mask from_c) {
    return WIDE(mask_permutexvar)(WIDE(permutex2var)(a, places, b), from_c, places, c);
}

/* For each lane, the point at its place among the lanes of a, then b, then c. */
INLINE wide3 pick(wide3 a, wide3 b, wide3 c, const uint8_t bytes[LANES]) {
#ifdef SIMDE_X86_AVX512F_NATIVE /* SIMDe lacks this widening */
    simde__m512i places = _mm512_cvtepu8_epi32(simde_mm_loadu_si128(bytes));
#else
    int32_t widened[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        widened[lane] = bytes[lane];
    }
    simde__m512i places = (simde__m512i)load(widened);
#endif
    mask from_c = simde_mm512_test_epi32_mask(places, simde_mm512_set1_epi32(2 * LANES));
    return (wide3){pick_component(a.x, b.x, c.x, places, from_c),
                   pick_component(a.y, b.y, c.y, places, from_c),
                   pick_component(a.z, b.z, c.z, places, from_c)};
}

#endif
