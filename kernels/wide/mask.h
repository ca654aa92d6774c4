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
#if NRM_KERNEL_WIDTH == 256
    return WIDE(blendv)(no, yes, (wide)condition);
#else
    return (wide)((condition & (mask)yes) | (~condition & (mask)no));
#endif
}

INLINE unsigned lanes_of(mask condition) {
    return (unsigned)WIDE(movemask)((wide)condition);
}

#endif

/* Whether `value` is among the indices, of which there are at least a vector's worth. */
INLINE bool holds_index(const uint32_t *indices, size_t count, uint32_t value) {
    typedef uint32_t row __attribute__((vector_size(sizeof(wide))));
    size_t width = sizeof(row) / sizeof *indices;
    row found = (row)((row)load(indices + count - width) == value);
    for (size_t i = 0; i + width < count; i += width) {
        found |= (row)((row)load(indices + i) == value);
    }
#if NRM_KERNEL_WIDTH == 512
    return simde_mm512_test_epi32_mask((simde__m512i)found, (simde__m512i)found) != 0;
#elif NRM_KERNEL_WIDTH == 256
    return simde_mm256_movemask_epi8((simde__m256i)found) != 0;
#else
    return simde_mm_movemask_epi8((simde__m128i)found) != 0;
#endif
}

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
