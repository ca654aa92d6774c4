/* Loads and stores of x, y and z without a fourth real: one by one, or packed as xyzxyz... */
#ifndef NORMALIS_KERNELS_WIDE_TRIPLES_H
#define NORMALIS_KERNELS_WIDE_TRIPLES_H

#include "kernels/wide/wide.h"

INLINE point load_xyz(const void *source) {
#if HAS_MASKED_POINTS
    return PER_PRECISION(_mm_maskz_loadu_ps, _mm256_maskz_loadu_pd)(7, source);
#else
    real z;
    memcpy(&z, (const char *)source + 2 * sizeof z, sizeof z);
#if NRM_KERNEL_PRECISION == 32
    double xy;
    memcpy(&xy, source, sizeof xy);
    return simde_mm_movelh_ps((simde__m128)simde_mm_set_sd(xy), simde_mm_set_ss(z));
#else
    real xy[2];
    memcpy(xy, source, sizeof xy);
    return (point){xy[0], xy[1], z, 0};
#endif
#endif
}

/* Lanes made ready for store_xyz(). Without masks, each is two overlapping pairs, xy and yz. */
INLINE void stage_triples(staging *staged, wide3 a) {
#if HAS_MASKED_POINTS
    stage_points(staged, a, a.z);
#else
    *staged = (staging){{WIDE(unpacklo)(a.x, a.y), WIDE(unpackhi)(a.x, a.y),
                         WIDE(unpacklo)(a.y, a.z), WIDE(unpackhi)(a.y, a.z)}};
#endif
}

INLINE void store_xyz(char *target, const staging *staged, size_t lane) {
#if HAS_MASKED_POINTS
    PER_PRECISION(_mm_mask_storeu_ps, _mm256_mask_storeu_pd)
    (target, 7, load_point(staged_point(staged, lane)));
#else
    typedef PER_PRECISION(double, simde__m128d) pair;
    size_t block = 16 / sizeof(real); /* of lanes that are unpacked together */
    size_t place = lane / block * 16 + lane % (block / 2) * sizeof(pair);
    UNROLL for (size_t i = 0; i < 2; i++) {
        pair value;
        memcpy(&value, (const char *)&staged->rows[2 * i + lane % block / (block / 2)] + place,
               sizeof value);
        memcpy(target + i * sizeof(real), &value, sizeof value);
    }
#endif
}

#if NRM_KERNEL_WIDTH == 512

INLINE wide3 load_packed(const char *source) {
    wide components[3];
    UNROLL for (size_t component = 0; component < 3; component++) {
        choices early = {0};
        choices late = {0};
        UNROLL for (size_t i = 0; i < LANES; i++) {
            size_t at = 3 * i + component;
            early[i] = (int32_t)(at % (2 * LANES));
            late[i] = (int32_t)(at < 2 * LANES ? i : at - LANES);
        }
        wide most =
            WIDE(permutex2var)(load(source), (simde__m512i)early, load(source + sizeof(wide)));
        components[component] =
            WIDE(permutex2var)(most, (simde__m512i)late, load(source + 2 * sizeof(wide)));
    }
    return (wide3){components[0], components[1], components[2]};
}

INLINE void interleave(wide3 a, wide rows[3]) {
    UNROLL for (size_t row = 0; row < 3; row++) {
        choices from_xy = {0};
        choices from_z = {0};
        UNROLL for (size_t i = 0; i < LANES; i++) {
            size_t lane = (row * LANES + i) / 3;
            size_t component = (row * LANES + i) % 3;
            from_xy[i] = (int32_t)(component == 1 ? LANES + lane : lane);
            from_z[i] = (int32_t)(component == 2 ? LANES + lane : i);
        }
        wide xy = WIDE(permutex2var)(a.x, (simde__m512i)from_xy, a.y);
        rows[row] = WIDE(permutex2var)(xy, (simde__m512i)from_z, a.z);
    }
}

#else /* Shuffles work within each 128 bits. */

INLINE wide3 load_packed(const char *source) {
    wide3 rows = {load(source), load(source + sizeof(wide)), load(source + 2 * sizeof(wide))};
#if NRM_KERNEL_WIDTH == 256
    rows =
        (wide3){WIDE(permute2f128)(rows.x, rows.y, 0x30), WIDE(permute2f128)(rows.x, rows.z, 0x21),
                WIDE(permute2f128)(rows.y, rows.z, 0x30)};
#endif
#if NRM_KERNEL_PRECISION == 32
    wide xy = WIDE(shuffle)(rows.y, rows.z, 0x9e); /* x2 y2 x3 y3 */
    wide yz = WIDE(shuffle)(rows.x, rows.y, 0x49); /* y0 z0 y1 z1 */
    return (wide3){WIDE(shuffle)(rows.x, xy, 0x8c), WIDE(shuffle)(yz, xy, 0xd8),
                   WIDE(shuffle)(yz, rows.z, 0xcd)};
#else
    return (wide3){WIDE(shuffle)(rows.x, rows.y, 0xa & ALL_LANES),
                   WIDE(shuffle)(rows.x, rows.z, 0x5 & ALL_LANES),
                   WIDE(shuffle)(rows.y, rows.z, 0xa & ALL_LANES)};
#endif
}

INLINE void interleave(wide3 a, wide rows[3]) {
#if NRM_KERNEL_PRECISION == 32
    wide xy = WIDE(shuffle)(a.x, a.y, 0x88); /* x0 x2 y0 y2 */
    wide yz = WIDE(shuffle)(a.y, a.z, 0xdd); /* y1 y3 z1 z3 */
    wide zx = WIDE(shuffle)(a.z, a.x, 0xd8); /* z0 z2 x1 x3 */
    rows[0] = WIDE(shuffle)(xy, zx, 0x88);
    rows[1] = WIDE(shuffle)(yz, xy, 0xd8);
    rows[2] = WIDE(shuffle)(zx, yz, 0xdd);
#else
    rows[0] = WIDE(unpacklo)(a.x, a.y);
    rows[1] = WIDE(shuffle)(a.z, a.x, 0xa & ALL_LANES);
    rows[2] = WIDE(unpackhi)(a.y, a.z);
#endif
#if NRM_KERNEL_WIDTH == 256
    wide3 halves = {rows[0], rows[1], rows[2]};
    rows[0] = WIDE(permute2f128)(halves.x, halves.y, 0x20);
    rows[1] = WIDE(permute2f128)(halves.z, halves.x, 0x30);
    rows[2] = WIDE(permute2f128)(halves.y, halves.z, 0x31);
#endif
}

#endif

INLINE void store_packed(char *target, wide3 xyz) {
    wide rows[3];
    interleave(xyz, rows);
    UNROLL for (size_t row = 0; row < 3; row++) {
        store(target + row * sizeof(wide), rows[row]);
    }
}

#endif
