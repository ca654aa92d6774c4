/* Areas from f32 corners by arithmetic in double, which caps need. */
#ifndef NORMALIS_KERNELS_WIDE_DOUBLES_H
#define NORMALIS_KERNELS_WIDE_DOUBLES_H

#include "kernels/wide/wide.h"

#if NRM_KERNEL_PRECISION == 32

#if NRM_KERNEL_WIDTH == 128
#define LANE_NUMBERS 0, 1, 2, 3
#elif NRM_KERNEL_WIDTH == 256
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
#else
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#endif

/* Half of the lanes. The compiler would keep a vector of all in memory. */
typedef double doubles __attribute__((vector_size(sizeof(wide))));
typedef float floats __attribute__((vector_size(sizeof(wide) / 2)));

INLINE doubles widen(const wide3 *corner, size_t axis, size_t half) {
    floats lanes;
    memcpy(&lanes, (const char *)corner + (2 * axis + half) * sizeof lanes, sizeof lanes);
#if NRM_KERNEL_WIDTH == 512 && defined(SIMDE_X86_AVX512F_NATIVE) /* gcc would convert in pieces */
    return _mm512_cvtps_pd(lanes);
#elif NRM_KERNEL_WIDTH == 256
    return simde_mm256_cvtps_pd(lanes);
#else
    return __builtin_convertvector(lanes, doubles);
#endif
}

/* Twice the area vector of each lane's polygon. */
INLINE wide3 exact_cross(const wide3 corners[], size_t size) {
    doubles sums[2][3] = {0};
    for (size_t i = 2; i < size; i += 2) {
        const wide3 *next = corners + (i + 1 < size ? i + 1 : 0);
        UNROLL for (size_t half = 0; half < 2; half++) {
            doubles spoke[3];
            doubles across[3];
            UNROLL for (size_t axis = 0; axis < 3; axis++) {
                spoke[axis] = widen(corners + i, axis, half) - widen(corners, axis, half);
                across[axis] = widen(next, axis, half) - widen(corners + i - 1, axis, half);
            }
            UNROLL for (size_t axis = 0; axis < 3; axis++) {
                size_t j = (axis + 1) % 3;
                size_t k = (axis + 2) % 3;
                sums[half][axis] += spoke[j] * across[k] - spoke[k] * across[j];
            }
        }
    }
    wide components[3];
    UNROLL for (size_t axis = 0; axis < 3; axis++) {
        floats low = __builtin_convertvector(sums[0][axis], floats);
        floats high = __builtin_convertvector(sums[1][axis], floats);
        components[axis] = __builtin_shufflevector(low, high, LANE_NUMBERS);
    }
    return (wide3){components[0], components[1], components[2]};
}

#endif

#endif
