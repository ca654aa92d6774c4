/* Stores of xyzxyz... in whole vectors, which can pass the caches by if the output is too large to
 * stay in them. */
#ifndef NORMALIS_KERNELS_WIDE_STREAM_H
#define NORMALIS_KERNELS_WIDE_STREAM_H

#include "kernels/wide/wide.h"

/* `target` is aligned as a wide is. */
INLINE void stream(real *target, wide value) {
#if NRM_KERNEL_WIDTH < 512
    WIDE(stream)(target, value);
#elif defined(SIMDE_X86_AVX512F_NATIVE) /* SIMDe has none of this width */
    PER_PRECISION(_mm512_stream_ps, _mm512_stream_pd)(target, value);
#else
    store(target, value);
#endif
}

/* What store_packed would store. */
INLINE void interleave(wide3 a, wide rows[3]) {
#if NRM_KERNEL_WIDTH == 512
    store_packed((char *)rows, a);
#elif NRM_KERNEL_PRECISION == 32
    wide xy = WIDE(shuffle)(a.x, a.y, 0x88); /* x0 x2 y0 y2, in each 128 bits */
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

INLINE void store_interleaved(uintptr_t target, wide3 xyz, bool streams) {
    wide rows[3];
    interleave(xyz, rows);
    UNROLL for (size_t i = 0; i < 3; i++) {
        if (streams) {
            stream((real *)(target + i * sizeof(wide)), rows[i]);
        } else {
            store((void *)(target + i * sizeof(wide)), rows[i]);
        }
    }
}

/* Other threads may not see such stores until this is called. */
INLINE void end_streams(void) {
    simde_mm_sfence();
}

#endif
