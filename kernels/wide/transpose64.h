/* Turns f64 points into lanes and back, for wide.h. */
#ifndef NORMALIS_KERNELS_WIDE_TRANSPOSE64_H
#define NORMALIS_KERNELS_WIDE_TRANSPOSE64_H

#if NRM_KERNEL_WIDTH == 128

INLINE void points_to_lanes(const point points[LANES], wide components[4]) {
    UNROLL for (size_t i = 0; i < 4; i++) {
        components[i] = (wide){points[0][i], points[1][i]};
    }
}

INLINE void stage_points(staging *staged, wide3 xyz, wide fourth) {
    *staged = (staging){{WIDE(unpacklo)(xyz.x, xyz.y), WIDE(unpacklo)(xyz.z, fourth),
                         WIDE(unpackhi)(xyz.x, xyz.y), WIDE(unpackhi)(xyz.z, fourth)}};
}

INLINE size_t staged_slot(size_t lane) {
    return lane;
}

#else /* A 4 x 4 transposition in each 256 bits. */

#if NRM_KERNEL_WIDTH == 256
#define LOW_PAIRS(a, b) simde_mm256_permute2f128_pd(a, b, 0x20)
#define HIGH_PAIRS(a, b) simde_mm256_permute2f128_pd(a, b, 0x31)
#else
typedef int64_t places __attribute__((vector_size(sizeof(wide))));
#define PICK(a, b, ...) simde_mm512_permutex2var_pd(a, (simde__m512i)(places){__VA_ARGS__}, b)
#define LOW_PAIRS(a, b) PICK(a, b, 0, 1, 8, 9, 4, 5, 12, 13)
#define HIGH_PAIRS(a, b) PICK(a, b, 2, 3, 10, 11, 6, 7, 14, 15)
#endif

/* Every fourth point, side by side. */
INLINE wide join_points(const point *points) {
#if NRM_KERNEL_WIDTH == 256
    return points[0];
#else
    return simde_mm512_insertf64x4(simde_mm512_castpd256_pd512(points[0]), points[4], 1);
#endif
}

INLINE void transpose(wide a, wide b, wide c, wide d, wide result[4]) {
    wide even_ab = WIDE(unpacklo)(a, b);
    wide even_cd = WIDE(unpacklo)(c, d);
    wide odd_ab = WIDE(unpackhi)(a, b);
    wide odd_cd = WIDE(unpackhi)(c, d);
    result[0] = LOW_PAIRS(even_ab, even_cd);
    result[1] = LOW_PAIRS(odd_ab, odd_cd);
    result[2] = HIGH_PAIRS(even_ab, even_cd);
    result[3] = HIGH_PAIRS(odd_ab, odd_cd);
}

#include "kernels/wide/transpose.h"

#endif

#endif
