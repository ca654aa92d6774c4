/* Comparisons and selection, for wide.h. A comparison with NaN is false. */
#ifndef NORMALIS_KERNELS_WIDE_MASK_H
#define NORMALIS_KERNELS_WIDE_MASK_H

#if NRM_KERNEL_WIDTH == 512

typedef PER_PRECISION(simde__mmask16, simde__mmask8) mask;

INLINE mask less(wide a, wide b) {
    return PER_PRECISION(simde_mm512_cmp_ps_mask, simde_mm512_cmp_pd_mask)(a, b, SIMDE_CMP_LT_OQ);
}

INLINE wide choose(mask condition, wide yes, wide no) {
    return WIDE(mask_blend)(condition, no, yes);
}

INLINE unsigned lanes_of(mask condition) {
    return condition;
}

#else

typedef PER_PRECISION(int32_t, int64_t) mask __attribute__((vector_size(sizeof(wide))));

INLINE mask less(wide a, wide b) {
    return (mask)(a < b);
}

INLINE wide choose(mask condition, wide yes, wide no) {
    return (wide)((condition & (mask)yes) | (~condition & (mask)no));
}

INLINE unsigned lanes_of(mask condition) {
    return (unsigned)WIDE(movemask)((wide)condition);
}

#endif

INLINE mask both(mask a, mask b) {
    return a & b;
}

INLINE mask without(mask a, mask b) {
    return a & (mask)~b;
}

INLINE mask either(mask a, mask b) {
    return a | b;
}

#endif
