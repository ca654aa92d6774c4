/* Chooses the kernels for this CPU. */
#include "src/core/dispatch.h"

#include <stdlib.h>

#define ISA_COUNT (NRM_ISA_NEON + 1)

#if defined(__clang__) && __clang_major__ < 19
#define HAS_F16C true /* this compiler cannot ask, and every CPU with AVX2 has it */
#else
#define HAS_F16C __builtin_cpu_supports("f16c")
#endif

static const char *const names[ISA_COUNT] = {"auto", "reference", "sse2", "avx2", "avx512", "neon"};

static const nrm_kernels *const tables[ISA_COUNT][2] = {
#ifdef NRM_HAVE_NEON
    [NRM_ISA_REFERENCE] = {&nrm_kernels_neon_32, &nrm_kernels_neon_64},
    [NRM_ISA_NEON] = {&nrm_kernels_neon_32, &nrm_kernels_neon_64},
#else
    [NRM_ISA_REFERENCE] = {&nrm_kernels_sse2_32, &nrm_kernels_sse2_64},
    [NRM_ISA_SSE2] = {&nrm_kernels_sse2_32, &nrm_kernels_sse2_64},
#endif
#ifdef NRM_HAVE_AVX2
    [NRM_ISA_AVX2] = {&nrm_kernels_avx2_32, &nrm_kernels_avx2_64},
#endif
#ifdef NRM_HAVE_AVX512
    [NRM_ISA_AVX512] = {&nrm_kernels_avx512_32, &nrm_kernels_avx512_64},
#endif
};

const char *nrm_isa_name(nrm_isa isa) {
    return (unsigned)isa < ISA_COUNT ? names[isa] : NULL;
}

bool nrm_isa_available(nrm_isa isa) {
    switch (isa) {
#ifdef NRM_HAVE_AVX2
    case NRM_ISA_AVX2:
        return __builtin_cpu_supports("avx2") && HAS_F16C;
#endif
#if defined(NRM_HAVE_AVX512) && !defined(NRM_EMULATE_AVX512)
    case NRM_ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
#endif
    case NRM_ISA_AUTO:
        return true;
    default:
        return (unsigned)isa < ISA_COUNT && tables[isa][0];
    }
}

static nrm_isa fastest_isa(void) {
#ifdef NRM_HAVE_NEON
    return NRM_ISA_NEON;
#else
    /* VBMI2 leaves out the first AVX-512 CPUs, which lower their clock for 512-bit work. */
    if (__builtin_cpu_supports("avx512vbmi2") && nrm_isa_available(NRM_ISA_AVX512)) {
        return NRM_ISA_AVX512;
    }
    return nrm_isa_available(NRM_ISA_AVX2) ? NRM_ISA_AVX2 : NRM_ISA_SSE2;
#endif
}

nrm_isa nrm_resolve_isa(nrm_isa wanted) {
    if (wanted == NRM_ISA_AUTO) {
        const char *name = getenv("NORMALIS_ISA");
        while (name && *name && wanted < ISA_COUNT && strcmp(name, names[wanted]) != 0) {
            wanted++;
        }
    }
    if (wanted == NRM_ISA_AUTO) {
        return fastest_isa();
    }
    return nrm_isa_available(wanted) ? wanted : NRM_ISA_AUTO;
}

const nrm_kernels *nrm_kernels_for(nrm_isa isa, nrm_format precision) {
    return tables[isa][precision == NRM_FORMAT_F64];
}
