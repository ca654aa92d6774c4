/* Turns f32 points into lanes and back, for wide.h: a 4 x 4 transposition in each 128 bits. */
#ifndef NORMALIS_KERNELS_WIDE_TRANSPOSE32_H
#define NORMALIS_KERNELS_WIDE_TRANSPOSE32_H

/* Every fourth point, side by side. */
INLINE wide join_points(const point *points) {
#if NRM_KERNEL_WIDTH == 128
    return points[0];
#elif NRM_KERNEL_WIDTH == 256
    return simde_mm256_insertf128_ps(simde_mm256_castps128_ps256(points[0]), points[4], 1);
#else
    wide row = simde_mm512_castps128_ps512(points[0]);
    row = simde_mm512_insertf32x4(row, points[4], 1);
    row = simde_mm512_insertf32x4(row, points[8], 2);
    return simde_mm512_insertf32x4(row, points[12], 3);
#endif
}

INLINE void transpose(wide a, wide b, wide c, wide d, wide result[4]) {
    wide low_ab = WIDE(unpacklo)(a, b);
    wide low_cd = WIDE(unpacklo)(c, d);
    wide high_ab = WIDE(unpackhi)(a, b);
    wide high_cd = WIDE(unpackhi)(c, d);
    result[0] = WIDE(shuffle)(low_ab, low_cd, 0x44);
    result[1] = WIDE(shuffle)(low_ab, low_cd, 0xee);
    result[2] = WIDE(shuffle)(high_ab, high_cd, 0x44);
    result[3] = WIDE(shuffle)(high_ab, high_cd, 0xee);
}

#include "kernels/wide/transpose.h"

#endif
