/* nrm_compare: the worst angle between two results, and where it is. */
#include "checks.h"

#include <math.h>

static double angle_between(point a, point b) {
    nrm_difference difference = {-1, 99};
    cr_assert_eq(nrm_compare(nrm_input_f64(a.xyz), nrm_input_f64(b.xyz), 1, &difference), NRM_OK);
    cr_assert_eq(difference.index, 0);
    return difference.angle;
}

Test(compare, tiny_and_nearly_straight_angles_are_accurate_at_any_length) {
    static const double angles[] = {0, 1e-15, 1e-9, 1e-4, 1, M_PI / 2, 3, M_PI - 1e-9, M_PI};
    static const double lengths[] = {1, 1e-200, 7, 1e200};
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        for (size_t j = 0; j < COUNT_OF(lengths) * COUNT_OF(lengths); j++) {
            double a = lengths[j / COUNT_OF(lengths)];
            double b = lengths[j % COUNT_OF(lengths)];
            double found = angle_between((point){{0, a, 0}},
                                         (point){{0, b * cos(angles[i]), b * sin(angles[i])}});
            REQUIRE(fabs(found - angles[i]) <= 1e-14 * angles[i],
                    "%.17g for %.17g, at lengths %g and %g", found, angles[i], a, b);
        }
    }
}

Test(compare, zero_and_non_finite_vectors) {
    const point zero = {{0, -0.0, 0}};
    const point others[] = {{{0, 0, 1}}, {{NAN, 0, 1}}, {{0, INFINITY, 1}}};
    cr_assert_eq(angle_between(zero, zero), 0);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        cr_assert_eq(angle_between(zero, others[i]), M_PI);
        cr_assert_eq(angle_between(others[i], zero), M_PI);
        cr_assert_eq(angle_between(others[i], others[i]), i ? M_PI : 0);
        cr_assert_eq(angle_between(others[0], others[i]), i ? M_PI : 0);
    }
}

Test(compare, names_the_first_of_the_worst_in_any_layout) {
    test_mesh a = {0};
    test_mesh b = {0};
    for (int i = 0; i < 40; i++) {
        mesh_add_vertex(&a, 2, 0, 0);
        mesh_add_vertex(&b, 1, i == 17 || i == 39 ? 1 : i / 64.0, 0);
    }
    for (sweep sweep = {.axes = VARY_LAYOUT | VARY_GUARDS | VARY_PRECISION}; sweep_next(&sweep);) {
        test_call call = call_prepare(&b, &sweep.now);
        nrm_input sides[] = {nrm_input_f64(a.points->xyz), call.positions};
        for (int first = 0; first < 2; first++) {
            nrm_difference difference;
            nrm_status status = nrm_compare(sides[first], sides[!first], 40, &difference);
            REQUIRE(status == NRM_OK && difference.index == 17 &&
                        fabs(difference.angle - M_PI / 4) < 1e-15,
                    "%s: %g at %zu", describe(&sweep.now).text, difference.angle, difference.index);
        }
        call_destroy(&call);
    }
    mesh_destroy(&a);
    mesh_destroy(&b);
}

Test(compare, no_vectors_and_bad_arguments) {
    const float xyz[6] = {0};
    nrm_input good = nrm_input_f32(xyz);
    nrm_input null = nrm_input_f32(NULL);
    nrm_difference difference = {1, 1};
    cr_assert_eq(nrm_compare(null, null, 0, &difference), NRM_OK);
    cr_assert(difference.angle == 0 && difference.index == 0);
    cr_assert_eq(nrm_compare(good, good, 2, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_compare(null, good, 2, &difference), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_compare(good, nrm_input_strided_f32(xyz, 2), 2, &difference),
                 NRM_ERROR_ARGUMENT);
}
