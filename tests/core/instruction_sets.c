/* Choosing an instruction set: by default, by option, and through NORMALIS_ISA. */
#include "checks.h"

#include <stdlib.h>
#include <string.h>

/* Every path must agree. NRM_ISA_AUTO stands for a refusal. */
static nrm_isa chosen(const char *environment, nrm_isa option) {
    cr_assert_eq(environment ? setenv("NORMALIS_ISA", environment, 1) : unsetenv("NORMALIS_ISA"),
                 0);
    test_mesh mesh = shape_band(3, CELLS_TRIANGLES);
    nrm_isa first = NRM_ISA_AUTO;
    for (sweep sweep = {.base.options.isa = option, .axes = VARY_PATH}; sweep_next(&sweep);) {
        test_call call = call_prepare(&mesh, &sweep.now);
        cr_assert(call_execute_watched(&call));
        cr_assert(call.status == NRM_OK ? call.report.isa != NRM_ISA_AUTO
                                        : call.status == NRM_ERROR_ISA && call.report.cause);
        nrm_isa ran = call.status == NRM_OK ? call.report.isa : NRM_ISA_AUTO;
        if (sweep.now.path == PATH_ONCE) {
            first = ran;
        }
        cr_assert_eq(ran, first, "%s", describe(&sweep.now).text);
        call_destroy(&call);
    }
    mesh_destroy(&mesh);
    return first;
}

Test(instruction_sets, names) {
    static const char *const names[] = {"auto", "reference", "sse2", "avx2", "avx512", "neon"};
    for (nrm_isa isa = 0; isa < COUNT_OF(names); isa++) {
        cr_assert_str_eq(nrm_isa_name(isa), names[isa]);
    }
    cr_assert_null(nrm_isa_name(COUNT_OF(names)));
    cr_assert_null(nrm_isa_name(-1));
}

Test(instruction_sets, availability_follows_the_cpu_and_the_build) {
    cr_assert(nrm_isa_available(NRM_ISA_AUTO) && nrm_isa_available(NRM_ISA_REFERENCE));
    cr_assert_not(nrm_isa_available(NRM_ISA_NEON + 1));
#ifdef __x86_64__
    cr_assert(nrm_isa_available(NRM_ISA_SSE2) && !nrm_isa_available(NRM_ISA_NEON));
    cr_assert_eq(nrm_isa_available(NRM_ISA_AVX2),
                 strstr(WIDER_SETS, "avx2") && __builtin_cpu_supports("avx2"));
    if (strstr(WIDER_SETS, "avx512") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
        cr_assert(nrm_isa_available(NRM_ISA_AVX512));
    }
#else
    cr_assert(nrm_isa_available(NRM_ISA_NEON) && !nrm_isa_available(NRM_ISA_SSE2));
#endif
}

Test(instruction_sets, the_default_is_a_vector_set_and_avx2_or_better_where_there_is_one) {
    nrm_isa isa = chosen(NULL, NRM_ISA_AUTO);
    cr_assert(nrm_isa_available(isa));
    cr_assert(isa >= (nrm_isa_available(NRM_ISA_AVX2) ? NRM_ISA_AVX2 : NRM_ISA_SSE2));
    cr_assert_eq(chosen("", NRM_ISA_AUTO), isa);
    cr_assert_eq(chosen("auto", NRM_ISA_AUTO), isa);
}

Test(instruction_sets, an_option_or_the_environment_selects_any_that_is_available) {
    for (nrm_isa isa = NRM_ISA_REFERENCE; isa <= NRM_ISA_NEON; isa++) {
        nrm_isa expected = nrm_isa_available(isa) ? isa : NRM_ISA_AUTO;
        cr_assert_eq(chosen(NULL, isa), expected, "%s", nrm_isa_name(isa));
        cr_assert_eq(chosen(nrm_isa_name(isa), NRM_ISA_AUTO), expected, "%s", nrm_isa_name(isa));
        cr_assert_eq(chosen("reference", isa), expected, "%s", nrm_isa_name(isa));
        cr_assert_eq(chosen("mmx", isa), expected, "%s", nrm_isa_name(isa));
    }
}

Test(instruction_sets, an_unknown_name_is_refused) {
    static const char *const names[] = {"mmx", "sse", "sse22", "references"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        cr_assert_eq(chosen(names[i], NRM_ISA_AUTO), NRM_ISA_AUTO, "%s", names[i]);
    }
}

Test(instruction_sets, a_plan_keeps_the_set_that_it_was_made_for) {
    test_mesh mesh = shape_band(3, CELLS_TRIANGLES);
    test_call call = call_prepare(&mesh, &(scenario){0});
    nrm_plan *plan;
    setenv("NORMALIS_ISA", "reference", 1);
    cr_assert_eq(nrm_plan_create(&call.mesh, NULL, &plan, NULL), NRM_OK);
    setenv("NORMALIS_ISA", "mmx", 1);
    cr_assert_eq(nrm_plan_normals(plan, call.positions, call.output.normals, &call.report), NRM_OK);
    cr_assert_eq(call.report.isa, NRM_ISA_REFERENCE);
    nrm_plan_destroy(plan);
    call_destroy(&call);
    mesh_destroy(&mesh);
}
