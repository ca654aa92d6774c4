/* The wide-vector vocabulary that every kernel is written in, for the width and precision that
 * NRM_KERNEL_WIDTH and NRM_KERNEL_PRECISION name.
 *
 *   wide   LANES reals, one from each of LANES vertices or faces
 *   mask   a truth value for each lane
 *   point  one vertex: x, y, z and a fourth real
 *
 * Only correctly rounded operations appear here, so that every width gives the same bits. */
#ifndef NORMALIS_KERNELS_WIDE_WIDE_H
#define NORMALIS_KERNELS_WIDE_WIDE_H

#include <normalis/normalis.h>
#include <string.h>

/* An f64 point is wider than an SSE register, but never crosses a call between objects. */
#pragma GCC diagnostic ignored "-Wpsabi"

#if NRM_KERNEL_PRECISION == 32
typedef float real;
#define REAL_FORMAT NRM_FORMAT_F32
#define PER_PRECISION(f32, f64) f32
#else
typedef double real;
#define REAL_FORMAT NRM_FORMAT_F64
#define PER_PRECISION(f32, f64) f64
#endif

#define LANES ((size_t)NRM_KERNEL_WIDTH / NRM_KERNEL_PRECISION)
#define ALL_LANES ((1U << LANES) - 1)

/* For speed each loop is compiled whole, once for every weight and layout. A compact build, which
 * is for checking, leaves that to the compiler and takes a fraction of the time. */
#ifdef NRM_KERNEL_COMPACT
#define INLINE static inline
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#endif

#if NRM_KERNEL_WIDTH == 128
#include <simde/x86/sse2.h>
typedef PER_PRECISION(simde__m128, simde__m128d) wide;
#define WIDE(name) PER_PRECISION(simde_mm_##name##_ps, simde_mm_##name##_pd)
#elif NRM_KERNEL_WIDTH == 256
#include <simde/x86/avx2.h>
typedef PER_PRECISION(simde__m256, simde__m256d) wide;
#define WIDE(name) PER_PRECISION(simde_mm256_##name##_ps, simde_mm256_##name##_pd)
#else
#include "kernels/wide/simde512.h"
typedef PER_PRECISION(simde__m512, simde__m512d) wide;
#define WIDE(name) PER_PRECISION(simde_mm512_##name##_ps, simde_mm512_##name##_pd)
#endif

/* Whether x, y and z alone load and store as quickly as a whole point. SIMDe has no such masks. */
#if NRM_KERNEL_WIDTH == 512 && defined(SIMDE_X86_AVX512VL_NATIVE)
#define HAS_MASKED_POINTS 1
#else
#define HAS_MASKED_POINTS 0
#endif

typedef struct wide3 {
    wide x, y, z;
} wide3;

typedef real point __attribute__((vector_size(4 * sizeof(real))));

/* Rows of LANES points as they leave a transposition; staged_point() finds a lane's. */
typedef struct staging {
    wide rows[4];
} staging;

INLINE wide splat(double value) {
    return WIDE(set1)((real)value);
}

INLINE wide load(const void *source) {
    wide value;
    memcpy(&value, source, sizeof value);
    return value;
}

INLINE void store(void *target, wide value) {
    memcpy(target, &value, sizeof value);
}

INLINE point load_point(const void *source) {
    point value;
    memcpy(&value, source, sizeof value);
    return value;
}

INLINE void store_point(void *target, point value) {
    memcpy(target, &value, sizeof value);
}

INLINE wide square_root(wide a) {
    return WIDE(sqrt)(a);
}

INLINE wide minimum(wide a, wide b) {
    return WIDE(min)(a, b);
}

INLINE wide maximum(wide a, wide b) {
    return WIDE(max)(a, b);
}

INLINE wide absolute(wide a) {
    return WIDE(andnot)(splat(-0.0), a);
}

INLINE wide greater_magnitude(wide a, wide b) {
#if NRM_KERNEL_WIDTH == 512 && defined(SIMDE_X86_AVX512DQ_NATIVE)
    return PER_PRECISION(_mm512_range_ps, _mm512_range_pd)(a, b, 11);
#else
    return maximum(absolute(a), absolute(b));
#endif
}

#include "kernels/wide/mask.h"
#if NRM_KERNEL_PRECISION == 32
#include "kernels/wide/transpose32.h"
#else
#include "kernels/wide/transpose64.h"
#endif

INLINE const real *staged_point(const staging *staged, size_t lane) {
    return (const real *)staged->rows + 4 * staged_slot(lane);
}

/* A lane's point, for a constant lane. Loads and stores limit the loops that scatter, so at full
 * width it comes out of its register. */
INLINE point lane_point(const staging *staged, size_t lane) {
#if HAS_MASKED_POINTS
    wide row = staged->rows[lane % 4];
#if NRM_KERNEL_PRECISION == 32
    return lane < 4    ? _mm512_castps512_ps128(row)
           : lane < 8  ? _mm512_extractf32x4_ps(row, 1)
           : lane < 12 ? _mm512_extractf32x4_ps(row, 2)
                       : _mm512_extractf32x4_ps(row, 3);
#else
    return lane < 4 ? _mm512_castpd512_pd256(row) : _mm512_extractf64x4_pd(row, 1);
#endif
#else
    return load_point(staged_point(staged, lane));
#endif
}

#if NRM_KERNEL_WIDTH == 512
typedef PER_PRECISION(int32_t, int64_t) choices __attribute__((vector_size(sizeof(wide))));

/* Every other lane of a and then of b, from `first` on. */
INLINE wide alternate_lanes(wide a, wide b, size_t first) {
    choices lanes = {0};
    UNROLL for (size_t i = 0; i < LANES; i++) {
        lanes[i] = (int32_t)(2 * i + first);
    }
    return WIDE(permutex2var)(a, (simde__m512i)lanes, b);
}
#endif

INLINE wide3 add(wide3 a, wide3 b) {
    return (wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE wide3 sub(wide3 a, wide3 b) {
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE wide3 scale(wide3 a, wide factor) {
    return (wide3){a.x * factor, a.y * factor, a.z * factor};
}

INLINE wide dot(wide3 a, wide3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE wide3 cross(wide3 a, wide3 b) {
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE wide3 choose3(mask condition, wide3 yes, wide3 no) {
    return (wide3){choose(condition, yes.x, no.x), choose(condition, yes.y, no.y),
                   choose(condition, yes.z, no.z)};
}

/* The sum of the components' magnitudes: at least the length, and NaN if any is. */
INLINE wide taxicab(wide3 a) {
    return absolute(a.x) + absolute(a.y) + absolute(a.z);
}

/* The magnitude of the greatest component. */
INLINE wide reach(wide3 a) {
    return greater_magnitude(greater_magnitude(a.x, a.y), a.z);
}

#endif
