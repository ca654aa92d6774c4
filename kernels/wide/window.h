/* Windows: 48 f32 points held in 512-bit registers, from which permutations fetch any 16 several
 * times faster than loads do. */
#ifndef NORMALIS_KERNELS_WIDE_WINDOW_H
#define NORMALIS_KERNELS_WIDE_WINDOW_H

#include "kernels/wide/wide.h"

/* One of a list of offsets of `size` bytes each. Loads limit a gather, so several come in one. */
INLINE size_t offset_at(const void *offsets, size_t size, size_t place) {
    uint64_t several;
    memcpy(&several, (const char *)offsets + place * size / 8 * 8, sizeof several);
    __asm__("" : "+r"(several));
    several >>= place * size % 8 * 8;
    return size == 2 ? (uint16_t)several : (uint32_t)several;
}

/* Loads 4 * `quads` points, at these offsets in reals. The other lanes hold no value of use. */
INLINE wide3 gather_quads(const real *points, const void *offsets, size_t size, size_t quads) {
    wide rows[4] = {0};
#define INSERT_QUAD(quad)                                                                          \
    UNROLL for (size_t i = 0; i < 4; i++) {                                                        \
        point next = load_point(points + offset_at(offsets, size, 4 * (quad) + i));                \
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

/* For each lane, the point whose place among the lanes of a and then b is in its low byte. */
INLINE wide3 pick_of_two(wide3 a, wide3 b, simde__m512i places) {
    return (wide3){WIDE(permutex2var)(a.x, places, b.x), WIDE(permutex2var)(a.y, places, b.y),
                   WIDE(permutex2var)(a.z, places, b.z)};
}

/* The same among a, then b, then c. */
INLINE wide3 pick(wide3 a, wide3 b, wide3 c, simde__m512i places) {
    mask from_c = simde_mm512_test_epi32_mask(places, simde_mm512_set1_epi32(2 * LANES));
    wide3 others = {WIDE(permutexvar)(places, c.x), WIDE(permutexvar)(places, c.y),
                    WIDE(permutexvar)(places, c.z)};
    return choose3(from_c, others, pick_of_two(a, b, places));
}

#endif
