/* Stores of xyzxyz... in whole vectors, which can pass the caches by if the output is too large to
 * stay in them. */
#ifndef NORMALIS_KERNELS_WIDE_STREAM_H
#define NORMALIS_KERNELS_WIDE_STREAM_H

#include "kernels/wide/triples.h"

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
