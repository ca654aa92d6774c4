/* The packed formats, to and from f32 lanes. Every path goes through these, so all agree to the
 * bit. docs/vertex-formats.md defines them. */
#ifndef NORMALIS_KERNELS_WIDE_ENCODING_H
#define NORMALIS_KERNELS_WIDE_ENCODING_H

#include "kernels/view.h"
#include "kernels/wide/wide.h"

typedef uint32_t words __attribute__((vector_size(sizeof(wide))));
typedef int32_t integers __attribute__((vector_size(sizeof(wide))));

/* The first four bytes of each lane's element and the next two, with components side by side. */
typedef struct encoded {
    words low, high;
} encoded;

INLINE uint32_t low_bits(unsigned count) {
    return (1U << count) - 1;
}

/* ---- Encoding ---- */

/* The nearest integers, in two's complement in the low bits. Unlike a conversion, this raises no
 * exception on the lanes that hold no normal. */
INLINE words rounded(wide value) {
    return (words)(value + splat(0x1.8p23));
}

INLINE words to_snorm(wide value, unsigned bits) {
    return rounded(value * splat(low_bits(bits - 1)));
}

INLINE words to_unorm10(wide value) {
    return rounded(value * splat(511.5) + splat(511.5));
}

/* In the low 16 bits. Lanes that hold no normal are kept from making a conversion overflow. */
INLINE words to_half(wide value) {
#if NRM_KERNEL_WIDTH == 512 && defined(SIMDE_X86_AVX512DQ_NATIVE)
    wide held = _mm512_range_ps(value, splat(NRM_HALF_MAX), 2);
    return (words)_mm512_cvtepu16_epi32(_mm512_cvtps_ph(held, _MM_FROUND_TO_NEAREST_INT));
#elif NRM_KERNEL_WIDTH == 256
    wide held = maximum(minimum(value, splat(NRM_HALF_MAX)), splat(-NRM_HALF_MAX));
    return (words)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(held, _MM_FROUND_TO_NEAREST_INT));
#else
    /* Adding 2^13 times its own power of two rounds a number to a half's eleven bits. The
     * addend's low bits take the bias off the exponent that is then shifted down to them. */
    wide magnitude = absolute(value);
    words power = (words)maximum(magnitude, splat(0x1p-14)) & 0x7f800000;
    words sum = (words)(magnitude + (wide)(power + (13U << 23) + (uint16_t) - (126U << 10)));
    return (sum + (sum >> 13)) ^ ((words)value >> 16 & 0x8000);
#endif
}

/* `low` in so many bits, with `high` above it. */
INLINE words joined(words low, unsigned bits, words high) {
    return (low & low_bits(bits)) | high << bits;
}

INLINE wide negated_where(mask condition, wide value) {
    return choose(condition, -value, value);
}

/* Negates `value` where `model` is negative. Adding zero makes -0 positive. */
INLINE wide signed_as(wide model, wide value) {
    return (wide)((words)value ^ ((words)(model + splat(0)) & 0x80000000));
}

/* Projects on the octahedron, and folds its lower half outward (Meyer and others, 2010). */
INLINE words to_octahedral(wide3 v, unsigned bits) {
    wide unit = splat(low_bits(bits - 1));
    wide factor = unit / (absolute(v.x) + absolute(v.y) + greater_magnitude(v.z, splat(0x1p-100)));
    wide x = absolute(v.x) * factor;
    wide y = absolute(v.y) * factor;
    mask below = less(v.z, splat(0));
    return joined(rounded(signed_as(v.x, choose(below, unit - y, x))), bits,
                  rounded(signed_as(v.y, choose(below, unit - x, y))));
}

/* A component may pass 1 in magnitude by no more than rounding, or 65504 as a half. `signs` holds
 * +1 or -1 for tangents, and 0 for normals; only the 10-10-10-2 formats have room for it. */
INLINE encoded encode(nrm_format format, wide3 v, wide signs) {
    switch (format) {
    case NRM_FORMAT_F16:
        return (encoded){joined(to_half(v.x), 16, to_half(v.y)), to_half(v.z)};
    case NRM_FORMAT_SNORM16:
        return (encoded){joined(to_snorm(v.x, 16), 16, to_snorm(v.y, 16)), to_snorm(v.z, 16)};
    case NRM_FORMAT_SNORM8:
        return (encoded){
            .low = joined(to_snorm(v.x, 8), 8, joined(to_snorm(v.y, 8), 8, to_snorm(v.z, 8)))};
    case NRM_FORMAT_SNORM10:
        return (encoded){.low = joined(joined(to_snorm(v.x, 10), 10, to_snorm(v.y, 10)), 20,
                                       joined(to_snorm(v.z, 10), 10, rounded(signs)))};
    case NRM_FORMAT_UNORM10:
        return (encoded){.low = joined(joined(to_unorm10(v.x), 10, to_unorm10(v.y)), 20,
                                       joined(to_unorm10(v.z), 10, (words)(signs > splat(0))))};
    case NRM_FORMAT_OCT16:
        return (encoded){.low = to_octahedral(v, 16)};
    default:
        return (encoded){.low = to_octahedral(v, 8)};
    }
}

/* ---- Decoding ---- */

/* From the field of `bits` bits that starts at bit `first`. */
INLINE wide from_snorm(words word, unsigned first, unsigned bits) {
    integers field = (integers)(word << (32 - first - bits)) >> (32 - bits);
    return maximum(__builtin_convertvector(field, wide) / splat(low_bits(bits - 1)), splat(-1));
}

INLINE wide from_unorm(words word, unsigned first, unsigned bits) {
    integers field = (integers)(word >> first & low_bits(bits));
    wide half = splat(low_bits(bits) / 2.0);
    return (__builtin_convertvector(field, wide) - half) / half;
}

/* From the low 16 bits. No step meets a subnormal f32, so flush-to-zero changes nothing. */
INLINE wide from_half(words word) {
    integers field = (integers)(word & 0x7fff);
    words tiny = (words)(field < 0x400);
    words special = (words)(field >= 0x7c00);
    words subnormal = (words)(__builtin_convertvector(field, wide) * splat(0x1p-24));
    words normal = (((words)field << 13) + (112U << 23)) | (special & 0x7f800000);
    return (wide)((tiny & subnormal) | (~tiny & normal) | (word & 0x8000) << 16);
}

INLINE wide3 from_octahedral(words word, unsigned bits) {
    wide x = from_snorm(word, 0, bits);
    wide y = from_snorm(word, bits, bits);
    wide z = splat(1) - absolute(x) - absolute(y);
    wide fold = minimum(z, splat(0));
    wide3 v = {x + negated_where(less(x, splat(0)), fold),
               y + negated_where(less(y, splat(0)), fold), z};
    wide length = square_root(dot(v, v));
    return (wide3){v.x / length, v.y / length, v.z / length};
}

INLINE wide3 decode(nrm_format format, encoded bits) {
    words low = bits.low;
    switch (format) {
    case NRM_FORMAT_F16:
        return (wide3){from_half(low), from_half(low >> 16), from_half(bits.high)};
    case NRM_FORMAT_SNORM16:
        return (wide3){from_snorm(low, 0, 16), from_snorm(low, 16, 16),
                       from_snorm(bits.high, 0, 16)};
    case NRM_FORMAT_SNORM8:
        return (wide3){from_snorm(low, 0, 8), from_snorm(low, 8, 8), from_snorm(low, 16, 8)};
    case NRM_FORMAT_SNORM10:
        return (wide3){from_snorm(low, 0, 10), from_snorm(low, 10, 10), from_snorm(low, 20, 10)};
    case NRM_FORMAT_UNORM10:
        return (wide3){from_unorm(low, 0, 10), from_unorm(low, 10, 10), from_unorm(low, 20, 10)};
    case NRM_FORMAT_OCT16:
        return from_octahedral(low, 16);
    default:
        return from_octahedral(low, 8);
    }
}

#endif
