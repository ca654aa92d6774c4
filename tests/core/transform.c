/* Normals and tangents through a matrix. */
#include "arrays.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static const nrm_matrix mirroring_shear = {.rows = {{2, 1, 0}, {0, 1, 1}, {0.5, 0, -4}}};

static point times(nrm_matrix m, point v) {
    point result;
    for (size_t i = 0; i < 3; i++) {
        result.xyz[i] =
            (double)((long double)m.rows[i][0] * v.xyz[0] + (long double)m.rows[i][1] * v.xyz[1] +
                     (long double)m.rows[i][2] * v.xyz[2]);
    }
    return result;
}

static point cross(point a, point b) {
    point result;
    for (size_t i = 0; i < 3; i++) {
        result.xyz[i] =
            a.xyz[(i + 1) % 3] * b.xyz[(i + 2) % 3] - a.xyz[(i + 2) % 3] * b.xyz[(i + 1) % 3];
    }
    return result;
}

static point scaled(point a, double factor) {
    return (point){{a.xyz[0] * factor, a.xyz[1] * factor, a.xyz[2] * factor}};
}

/* Turns by one seed, scales the axes, and turns by another. Seed 0 does not turn. */
static nrm_matrix composed(uint64_t before, point scales, uint64_t after) {
    nrm_matrix m = {0};
    for (size_t j = 0; j < 3; j++) {
        point axis = {{j == 0, j == 1, j == 2}};
        axis = before ? point_rotate(axis, before) : axis;
        for (size_t i = 0; i < 3; i++) {
            axis.xyz[i] *= scales.xyz[i];
        }
        axis = after ? point_rotate(axis, after) : axis;
        for (size_t i = 0; i < 3; i++) {
            m.rows[i][j] = axis.xyz[i];
        }
    }
    return m;
}

static nrm_report transform(nrm_matrix m, bool tangents, const array *from, const array *to,
                            nrm_options options) {
    nrm_report report;
    nrm_status status =
        tangents ? nrm_transform_tangents(m, from->from, to->to, to->count, &options, &report)
                 : nrm_transform_normals(m, from->from.directions, to->to.directions, to->count,
                                         &options, &report);
    REQUIRE(status == NRM_OK, "%s", report.cause);
    return report;
}

/* On every instruction set; a `wanted` of zero stands for the fallback. */
static void expect_directions(nrm_matrix m, bool tangents, nrm_format format, const point *given,
                              const point *wanted, size_t count, double bound) {
    array from = array_of(given, format, tangents, count);
    array to = array_create(format, GAPLESS, tangents, count, BEFORE_GUARD);
    EACH_ISA(isa) {
        size_t undefined =
            transform(m, tangents, &from, &to, (nrm_options){.isa = isa, .fallback = {7, 8, 9}})
                .undefined;
        for (size_t i = 0; i < count; i++) {
            point found = array_vector(&to, i);
            bool falls_back = points_equal(wanted[i], (point){{0}});
            undefined -= falls_back;
            REQUIRE(falls_back ? points_equal(found, (point){{7, 8, 9}})
                               : angle_apart(found, wanted[i]) <= bound &&
                                     fabs(point_length(found) - 1) <= bound,
                    "%s, format %d, tangents %d: element %zu is (%g, %g, %g), off by %g",
                    nrm_isa_name(isa), format, tangents, i, found.xyz[0], found.xyz[1],
                    found.xyz[2], angle_apart(found, wanted[i]));
            REQUIRE(!tangents || array_fourth(&to, i) ==
                                     alternating_sign(i) * (nrm_matrix_mirrors(m) ? -1 : 1),
                    "sign %zu", i);
        }
        REQUIRE(undefined == 0, "%s miscounts", nrm_isa_name(isa));
    }
    array_destroy(&from);
    array_destroy(&to);
}

static void expect_both_precisions(nrm_matrix m, bool tangents, const point *given,
                                   const point *wanted, size_t count) {
    expect_directions(m, tangents, NRM_FORMAT_F32, given, wanted, count, 1e-5);
    expect_directions(m, tangents, NRM_FORMAT_F64, given, wanted, count, 1e-13);
}

/* The oracle moves two tangents of each surface, and takes their cross product. */
Test(transform, normals_and_tangents_follow_the_surface) {
    enum { COUNT = 203 };
    uint64_t seed = 3;
    for (uint64_t trial = 1; trial <= 64; trial++) {
        point scales;
        for (size_t i = 0; i < 3; i++) {
            scales.xyz[i] = exp(random_between(&seed, -2, 2)) * (trial >> i & 1 ? -1 : 1);
        }
        double side = copysign(1, scales.xyz[0] * scales.xyz[1] * scales.xyz[2]);
        nrm_matrix m = composed(trial & 8 ? trial : 0, scales, trial & 16 ? trial + 99 : 0);
        cr_assert_eq(nrm_matrix_mirrors(m), side < 0);
        point normals[2][COUNT];
        point tangents[2][COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            point normal = normals[0][i] = random_direction(&seed);
            point tangent = tangents[0][i] = cross(normal, random_direction(&seed));
            tangents[1][i] = times(m, tangent);
            normals[1][i] = scaled(cross(tangents[1][i], times(m, cross(normal, tangent))), side);
        }
        expect_both_precisions(m, false, normals[0], normals[1], COUNT);
        expect_both_precisions(m, true, tangents[0], tangents[1], COUNT);
    }
}

Test(transform, the_size_of_matrix_and_vectors_does_not_matter) {
    static const double sizes[] = {0x1p-1070, 1e-300, 1e-40, 1e20, 1e300};
    const point given[] = {
        {{0, 0, 1}}, {{0, 0, 1e-44}}, {{0, 0, 3e38}}, {{0, 0, 5e-324}}, {{0, 0, 1e308}}};
    for (size_t s = 0; s < 2 * COUNT_OF(sizes); s++) {
        nrm_matrix m = mirroring_shear;
        for (size_t i = 0; i < 9; i++) {
            m.rows[i / 3][i % 3] *= sizes[s / 2];
        }
        point w = s % 2 ? (point){{0, 1, -4}} : (point){{1, -1, -4}};
        expect_directions(m, s % 2, NRM_FORMAT_F32, given, (point[]){w, w, w}, 3, 1e-5);
        expect_directions(m, s % 2, NRM_FORMAT_F64, given, (point[]){w, w, w, w, w}, 5, 1e-13);
    }
}

Test(transform, very_unequal_scales) {
    static const double ratios[] = {1e-4, 1e-20, 1e-40, 1e-130};
    const point given[] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}, {{1, 1, 0}}};
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        double r = ratios[i];
        nrm_matrix m = composed(0, (point){{1 / r, 1, -r}}, 5);
        point normals[] = {given[0], given[1], {{0, 0, -1}}, {{r, 1, 0}}};
        point tangents[] = {given[0], given[1], {{0, 0, -1}}, {{1, r, 0}}};
        for (size_t j = 0; j < 4; j++) {
            normals[j] = point_rotate(normals[j], 5);
            tangents[j] = point_rotate(tangents[j], 5);
        }
        cr_assert(nrm_matrix_mirrors(m));
        expect_both_precisions(m, false, given, normals, 4);
        expect_both_precisions(m, true, given, tangents, 4);
    }
    nrm_matrix beyond = composed(0, (point){{1e300, 1, -1e-300}}, 0);
    expect_both_precisions(beyond, false, given, (point[]){{{0}}, given[1], {{0, 0, -1}}, given[1]},
                           4);
}

/* In f32 lanes most of each sum here would cancel. */
Test(transform, a_steep_shear_keeps_its_accuracy) {
    enum { COUNT = 300 };
    nrm_matrix m = {.rows = {{1, 1000.1, 0}, {0, 1, 0}, {0, 0, 1}}};
    point given[COUNT];
    point wanted[COUNT];
    uint64_t seed = 4;
    for (size_t i = 0; i < COUNT; i++) {
        given[i] = (point){{(float)(random_between(&seed, -1, 1) * (double)i - 1000), 1, 0}};
        wanted[i] = times(m, given[i]);
    }
    expect_directions(m, true, NRM_FORMAT_F32, given, wanted, COUNT, 1e-5);
}

static nrm_matrix rounded_to_f32(nrm_matrix m) {
    float columns[16] = {0};
    for (size_t i = 0; i < 9; i++) {
        columns[i % 3 * 4 + i / 3] = (float)m.rows[i / 3][i % 3];
    }
    return nrm_matrix_f32(columns, 1, 4);
}

/* Turned, a singular matrix has a determinant and cofactors of noise, which must decide nothing. */
Test(transform, singular_matrices) {
    const point zero = {{0}};
    for (uint64_t seed = 0; seed < 80; seed++) {
        nrm_matrix turn = composed(seed / 2, (point){{1, 1, 1}}, 0);
        nrm_matrix back = nrm_matrix_f64(&turn.rows[0][0], 1, 3);
        nrm_matrix after = composed(0, (point){{1, 1, 1}}, seed / 2 * 7);
        nrm_matrix flat = composed(seed / 2, (point){{2, 3, 0}}, seed / 2 * 7);
        nrm_matrix line = composed(seed / 2, (point){{2, 0, 0}}, seed / 2 * 7);
        if (seed % 2) {
            flat = rounded_to_f32(flat);
            line = rounded_to_f32(line);
        }
        point given[] = {times(back, (point){{0, 0, 1}}), times(back, (point){{1, 0, -1}}),
                         times(back, (point){{1, 0, 0}})};
        point up = times(after, (point){{0, 0, 1}});
        point along = times(after, (point){{1, 0, 0}});
        cr_assert(!nrm_matrix_mirrors(flat) && !nrm_matrix_mirrors(line));
        expect_directions(flat, false, NRM_FORMAT_F32, given, (point[]){up, scaled(up, -1), zero},
                          3, 1e-5);
        expect_directions(flat, true, NRM_FORMAT_F32, given, (point[]){zero, along, along}, 3,
                          1e-5);
        expect_both_precisions(line, false, given, (point[]){zero, zero, zero}, 3);
        expect_both_precisions((nrm_matrix){0}, seed % 2, given, (point[]){zero, zero, zero}, 3);
    }
}

Test(transform, a_bad_vector_disturbs_no_other) {
    const point given[] = {
        {{NAN, 1, 0}}, {{0, 0, 2}}, {{0, 0, 0}}, {{0, INFINITY, 0}}, {{0, 0, -1}}};
    const point wanted[] = {{{0}}, {{0, 1, -4}}, {{0}}, {{0}}, {{0, -1, 4}}};
    expect_both_precisions(mirroring_shear, true, given, wanted, COUNT_OF(given));
}

/* Random directions in a format, among which are a few of the careful path's. */
static array filled(nrm_format format, arrangement arrangement, bool tangents, size_t count) {
    point *vectors = resize_array(NULL, count, sizeof *vectors);
    uint64_t seed = 6;
    for (size_t i = 0; i < count; i++) {
        vectors[i] = scaled(random_direction(&seed), i % 13 == 5 ? 0 : i % 11 == 3 ? 1e-20 : 1);
    }
    array source = array_of(vectors, NRM_FORMAT_F64, true, count);
    array made = array_create(format, arrangement, tangents, count, BEFORE_GUARD);
    REQUIRE(!nrm_convert_tangents(source.from, made.to, count, NULL, NULL), "refused");
    array_destroy(&source);
    free(vectors);
    return made;
}

static void expect_same(const array *found, const array *wanted, bool tangents, double distance) {
    for (size_t i = 0; i < found->count; i++) {
        REQUIRE(point_distance(array_vector(found, i), array_vector(wanted, i)) <= distance &&
                    (!tangents || array_fourth(found, i) == array_fourth(wanted, i)),
                "format %d, stride %zu: element %zu", found->to.directions.format,
                found->to.directions.stride, i);
    }
}

static void expect_any_arrangement(nrm_format given, nrm_format format, bool tangents) {
    enum { COUNT = 53 };
    array plain = filled(given, GAPLESS, tangents, COUNT);
    array wanted = array_create(format, GAPLESS, tangents, COUNT, ON_HEAP);
    transform(mirroring_shear, tangents, &plain, &wanted, (nrm_options){0});
    EACH_ISA(isa) {
        double distance = isa == NRM_ISA_REFERENCE ? 2 * format_error(format) + 1e-6 : 0;
        for (int way = 0; way < ARRANGEMENT_COUNT * ARRANGEMENT_COUNT; way++) {
            array from = filled(given, way / ARRANGEMENT_COUNT, tangents, COUNT);
            array to = array_create(format, way % ARRANGEMENT_COUNT, tangents, COUNT, BEFORE_GUARD);
            feclearexcept(FE_ALL_EXCEPT);
            transform(mirroring_shear, tangents, &from, &to, (nrm_options){.isa = isa});
            REQUIRE(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), "an exception");
            expect_same(&to, &wanted, tangents, distance);
            if (given == format) {
                transform(mirroring_shear, tangents, &from, &from, (nrm_options){.isa = isa});
                expect_same(&from, &wanted, tangents, distance);
            }
            array_destroy(&from);
            array_destroy(&to);
        }
    }
    array_destroy(&plain);
    array_destroy(&wanted);
}

Test(transform, every_format_and_arrangement_gives_the_same_bits_also_in_place) {
    EACH_FORMAT(given) {
        EACH_FORMAT(format) {
            expect_any_arrangement(given, format, false);
            expect_any_arrangement(given, format, true);
        }
    }
}

Test(transform, threads_give_the_same_bits_in_place_into_another_format) {
    enum { COUNT = 30011 };
    EACH_FORMAT(format) {
        array from = filled(NRM_FORMAT_F64, INTERLEAVED, true, COUNT);
        array wanted = array_create(format, GAPLESS, true, COUNT, ON_HEAP);
        array to = {
            .to = nrm_tangent_output_strided(from.memory.bytes, from.to.directions.stride, format),
            .from = nrm_tangent_input_strided(from.memory.bytes, from.to.directions.stride, format),
            .count = COUNT};
        nrm_report one =
            transform(mirroring_shear, true, &from, &wanted, (nrm_options){.threads = 1});
        nrm_report three =
            transform(mirroring_shear, true, &from, &to, (nrm_options){.threads = 3});
        cr_assert(one.threads == 1 && three.threads == (THREADED ? 3 : 1));
        cr_assert(one.undefined == (COUNT + 7) / 13 && three.undefined == one.undefined);
        expect_same(&to, &wanted, true, 0);
        array_destroy(&from);
        array_destroy(&wanted);
    }
}

Test(transform, bad_arguments_write_nothing) {
    float xyz[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    nrm_input from = nrm_input_f32(xyz);
    nrm_output to = nrm_output_f32(xyz);
    nrm_matrix m = mirroring_shear;
    nrm_matrix infinite = {.rows = {{-INFINITY}, {0, 1}, {0, 0, 1}}};
    nrm_report report;
    nrm_status refusals[] = {
        nrm_transform_normals(nrm_matrix_f32(NULL, 1, 4), from, to, 2, NULL, NULL),
        nrm_transform_normals(m, nrm_input_f32(NULL), to, 2, NULL, NULL),
        nrm_transform_normals(m, from, nrm_output_strided(NULL, 0, NRM_FORMAT_OCT8), 2, NULL, NULL),
        nrm_transform_normals(m, from, nrm_output_strided_f32(xyz, 16), 2, NULL, NULL),
        nrm_transform_normals(m, from, to, 2, &(nrm_options){.unnormalized = true}, NULL),
        nrm_transform_normals(infinite, from, to, 2, NULL, &report)};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        cr_assert_eq(refusals[i], NRM_ERROR_ARGUMENT, "call %zu", i);
    }
    cr_assert_not_null(strstr(report.cause, "matrix"));
    cr_assert_not(nrm_matrix_mirrors(infinite));
    cr_assert_eq(nrm_convert(from, to, (size_t)NRM_MAX_COUNT + 1, NULL, NULL), NRM_ERROR_LIMIT);
    cr_assert_eq(nrm_transform_normals(m, nrm_input_f32(NULL), nrm_output_f32(NULL), 0, NULL, NULL),
                 NRM_OK);
    cr_assert_arr_eq(xyz, ((float[]){1, 2, 3, 4, 5, 6, 7, 8}), sizeof xyz);
}
