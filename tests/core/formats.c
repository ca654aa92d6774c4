/* The packed formats: their encodings, and every call that writes or reads them. */
#include "arrays.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

/* Returns how many got the fallback. */
static size_t convert(const array *from, const array *to, nrm_options options) {
    nrm_report report;
    nrm_status status =
        from->from.signs
            ? nrm_convert_tangents(from->from, to->to, to->count, &options, &report)
            : nrm_convert(from->from.directions, to->to.directions, to->count, &options, &report);
    REQUIRE(status == NRM_OK, "%s", report.cause);
    return report.undefined;
}

static bool same_bytes(const array *a, const array *b) {
    return memcmp(a->memory.bytes, b->memory.bytes, a->memory.size) == 0;
}

/* Converts on every instruction set, which must agree to the bit. */
static array converted(const array *from, nrm_format format, size_t undefined) {
    bool signs = from->from.signs != NULL;
    array first = array_create(format, GAPLESS, signs, from->count, ON_HEAP);
    convert(from, &first, (nrm_options){0});
    EACH_ISA(isa) {
        array again = array_create(format, GAPLESS, signs, from->count, BEFORE_GUARD);
        size_t counted = convert(from, &again, (nrm_options){.isa = isa});
        REQUIRE(counted == undefined && same_bytes(&first, &again),
                "format %d to %d on %s: %zu undefined", from->from.directions.format, format,
                nrm_isa_name(isa), counted);
        buffer_destroy(&again.memory);
    }
    return first;
}

Test(formats, known_bytes) {
    static const struct {
        nrm_format format;
        point vector;
        uint64_t positive, negative; /* as a tangent with either sign */
    } cases[] = {
        {NRM_FORMAT_F16, {{1, -1, 0.5}}, 0x3c003800bc003c00, 0xbc003800bc003c00},
        {NRM_FORMAT_F16, {{1e9, -65520, 0x1p-24}}, 0x3c000001fbff7bff, 0xbc000001fbff7bff},
        {NRM_FORMAT_SNORM16, {{1, -1, 0.5}}, 0x7fff400080017fff, 0x8001400080017fff},
        {NRM_FORMAT_SNORM16, {{1.001, -1e30, 0}}, 0x7fff000080017fff, 0x8001000080017fff},
        {NRM_FORMAT_SNORM8, {{1, -1, -0.5}}, 0x7fc0817f, 0x81c0817f},
        {NRM_FORMAT_SNORM10, {{1, 0, 0}}, 0x400001ff, 0xc00001ff},
        {NRM_FORMAT_SNORM10, {{0, -1, 2}}, 0x5ff80400, 0xdff80400},
        {NRM_FORMAT_UNORM10, {{1, -1, 0}}, 0xe00003ff, 0x200003ff},
        {NRM_FORMAT_OCT16, {{0, 0, 1}}, 0x7fff00000000, 0x800100000000},
        {NRM_FORMAT_OCT16, {{0, 0, -1}}, 0x7fff7fff7fff, 0x80017fff7fff},
        {NRM_FORMAT_OCT16, {{0, -1e-30, 0}}, 0x7fff80010000, 0x800180010000},
        {NRM_FORMAT_OCT8, {{3e30, 0, 0}}, 0x7f007f, 0x81007f},
        {NRM_FORMAT_OCT8, {{-1, 2, -5}}, 0x7f6fa1, 0x816fa1},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        point v = cases[i / 2].vector;
        array from =
            array_of((point[]){v, v, v, v}, i % 2 ? NRM_FORMAT_F64 : NRM_FORMAT_F32, true, 4);
        array to = converted(&from, cases[i / 2].format, 0);
        size_t size = to.to.directions.stride;
        uint64_t found[2] = {0};
        memcpy(&found[0], to.memory.bytes, size);
        memcpy(&found[1], to.memory.bytes + 3 * size, size);
        cr_assert(found[0] == cases[i / 2].positive && found[1] == cases[i / 2].negative,
                  "case %zu: %jx, %jx", i / 2, (uintmax_t)found[0], (uintmax_t)found[1]);
        array_destroy(&from);
        array_destroy(&to);
    }
}

/* Each 16 bits, at any even or odd place in an element, take every value. */
Test(formats, every_code_decodes_by_its_definition_and_encodes_back) {
    enum { COUNT = 1 << 16 };
    EACH_PACKED(format) {
        array codes = array_create(format, GAPLESS, false, COUNT, BEFORE_GUARD);
        size_t size = codes.to.directions.stride;
        size_t not_finite = 0;
        for (size_t i = 0; i < COUNT; i++) {
            uint16_t words[3] = {(uint16_t)i, (uint16_t)(i * 40503), (uint16_t)(i * 12345 + 7)};
            memcpy(codes.memory.bytes + i * size, words, size);
            not_finite += !isfinite(point_length(array_vector(&codes, i)));
        }
        array floats = converted(&codes, NRM_FORMAT_F32, not_finite);
        array doubles = converted(&codes, NRM_FORMAT_F64, not_finite);
        array again = converted(&floats, format, 0);
        for (size_t i = 0; i < COUNT; i++) {
            point wanted = array_vector(&codes, i);
            wanted = isfinite(point_length(wanted)) ? wanted : (point){{0}};
            point found = array_vector(&floats, i);
            REQUIRE(point_distance(found, wanted) <= (format == NRM_FORMAT_F16 ? 0
                                                      : is_octahedral(format)  ? 3e-7
                                                                               : 6e-8) &&
                        points_equal(found, array_vector(&doubles, i)),
                    "format %d decodes element %zu wrongly", format, i);
            REQUIRE(point_distance(array_vector(&again, i), wanted) < 1e-15,
                    "format %d does not encode element %zu back", format, i);
        }
        array_destroy(&codes);
        array_destroy(&floats);
        array_destroy(&doubles);
        array_destroy(&again);
    }
}

Test(formats, halves_round_to_nearest_and_ties_to_even_at_every_boundary) {
    enum { BELOW_MAX = 0x7bff, COUNT = 2 * BELOW_MAX };
    point *vectors = resize_array(NULL, COUNT, sizeof *vectors);
    for (size_t i = 0; i < COUNT; i++) {
        uint16_t code = (uint16_t)(i / 2 | i % 2 << 15);
        float middle = (float)((half_value(code) + half_value(code + 1)) / 2);
        vectors[i] = (point){{nextafterf(middle, 0), middle, nextafterf(middle, 2 * middle)}};
    }
    array from = array_of(vectors, NRM_FORMAT_F32, false, COUNT);
    array to = converted(&from, NRM_FORMAT_F16, 0);
    for (size_t i = 0; i < COUNT; i++) {
        unsigned code = (unsigned)(i / 2 | i % 2 << 15);
        const uint16_t *found = (const uint16_t *)to.memory.bytes + 3 * i;
        REQUIRE(found[0] == code && found[1] == code + code % 2 && found[2] == code + 1, "%x",
                code);
    }
    array_destroy(&from);
    array_destroy(&to);
    free(vectors);
}

/* A 200th of a step to either side of the middle: f32's own rounding may decide nearer ones. */
Test(formats, integers_round_to_nearest_at_every_boundary) {
    static const struct {
        nrm_format format;
        size_t steps; /* from -1 to 1 */
    } cases[] = {{NRM_FORMAT_SNORM16, 65534},
                 {NRM_FORMAT_SNORM8, 254},
                 {NRM_FORMAT_SNORM10, 1022},
                 {NRM_FORMAT_UNORM10, 1023}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        size_t count = 2 * cases[c].steps;
        double step = 2 / (double)cases[c].steps;
        point *vectors = resize_array(NULL, count, sizeof *vectors);
        for (size_t i = 0; i < count; i++) {
            double value = -1 + step * ((double)(i >> 1) + (i % 2 ? 0.505 : 0.495));
            vectors[i] = (point){{value, -value, value}};
        }
        array from = array_of(vectors, NRM_FORMAT_F32, false, count);
        array to = converted(&from, cases[c].format, 0);
        for (size_t i = 0; i < count; i++) {
            double value = -1 + step * (double)((i + 1) >> 1);
            REQUIRE(point_distance(array_vector(&to, i), (point){{value, -value, value}}) < 1e-12,
                    "format %d at %.9f", cases[c].format, vectors[i].xyz[0]);
        }
        array_destroy(&from);
        array_destroy(&to);
        free(vectors);
    }
}

Test(formats, worst_angles) {
    enum { COUNT = 1000000 };
    point *vectors = resize_array(NULL, COUNT, sizeof *vectors);
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        vectors[i] = random_direction(&seed);
    }
    array from = array_of(vectors, NRM_FORMAT_F64, false, COUNT);
    EACH_PACKED(format) {
        array to = array_create(format, GAPLESS, false, COUNT, ON_HEAP);
        convert(&from, &to, (nrm_options){0});
        double worst = 0;
        for (size_t i = 0; i < COUNT; i++) {
            worst = fmax(worst, angle_apart(vectors[i], array_vector(&to, i)));
        }
        cr_log_info("format %d: %.3g radians", format, worst);
        cr_assert(worst <= format_error(format) && 0.9 * format_error(format) < worst,
                  "format %d: %g", format, worst);
        nrm_difference difference;
        cr_assert_eq(nrm_compare(from.from.directions, to.from.directions, COUNT, &difference),
                     NRM_OK);
        cr_assert(fabs(difference.angle - worst) < 3e-7, "format %d: %g", format, difference.angle);
        buffer_destroy(&to.memory);
    }
    buffer_destroy(&from.memory);
    free(vectors);
}

/* Encodes into an arrangement and decodes from it: both must match the reference without gaps. */
static void expect_round_trip(const array *from, array packed, nrm_isa isa) {
    nrm_format format = packed.to.directions.format;
    bool signs = from->from.signs != NULL;
    array wanted = array_create(format, GAPLESS, signs, from->count, ON_HEAP);
    array back =
        array_create(from->to.directions.format, GAPLESS, signs, from->count, BEFORE_GUARD);
    nrm_options options = {.isa = isa};
    convert(from, &wanted, (nrm_options){.isa = NRM_ISA_REFERENCE});
    convert(from, &packed, options);
    REQUIRE(!nrm_convert_tangents(packed.from, back.to, from->count, &options, NULL), "refused");
    for (size_t i = 0; i < from->count; i++) {
        point stored = array_vector(&packed, i);
        double sign = signs ? alternating_sign(i) : 0;
        double stored_sign = format == NRM_FORMAT_UNORM10 && !signs ? -1 : sign;
        REQUIRE(points_equal(stored, array_vector(&wanted, i)) &&
                    angle_apart(stored, array_vector(from, i)) < format_error(format) + 1e-7 &&
                    point_distance(stored, array_vector(&back, i)) < 3e-7 &&
                    array_fourth(&packed, i) == stored_sign && array_fourth(&back, i) == sign,
                "format %d, stride %zu, %s: element %zu of %zu", format,
                packed.to.directions.stride, nrm_isa_name(isa), i, from->count);
    }
    array_destroy(&wanted);
    array_destroy(&back);
    array_destroy(&packed);
}

Test(formats, any_count_and_arrangement_touches_only_its_elements) {
    static const size_t counts[] = {1, 2, 3, 4, 7, 8, 9, 16, 17, 32, 47};
    point vectors[47];
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        vectors[i] = random_direction(&seed);
    }
    for (size_t i = 0; i < 4 * COUNT_OF(counts); i++) {
        array from =
            array_of(vectors, i & 1 ? NRM_FORMAT_F64 : NRM_FORMAT_F32, i & 2, counts[i / 4]);
        EACH_FORMAT(format) {
            EACH_ISA(isa) {
                for (int way = 0; way < 2 * ARRANGEMENT_COUNT; way++) {
                    placement placement = way % 2 ? BEFORE_GUARD : AFTER_GUARD;
                    expect_round_trip(
                        &from, array_create(format, way / 2, i & 2, from.count, placement), isa);
                }
            }
        }
        array_destroy(&from);
    }
}

Test(formats, what_cannot_be_held_gets_the_fallback) {
    const point vectors[] = {{{NAN, 0, 1}}, {{0, -INFINITY, 0}}, {{0, 0, 0}}, {{0, 1e300, 0}}};
    array from = array_of(vectors, NRM_FORMAT_F64, false, COUNT_OF(vectors));
    EACH_FORMAT(format) {
        array zeroed =
            converted(&from, format, 2 + (format == NRM_FORMAT_F32 || is_octahedral(format)));
        double middle = format == NRM_FORMAT_UNORM10 ? 1.0 / 1023 : 0;
        point zero = is_octahedral(format) ? (point){{0, 0, 1}} : (point){{middle, middle, middle}};
        cr_assert(point_distance(array_vector(&zeroed, 0), zero) < 1e-15, "format %d", format);
        convert(&from, &zeroed, (nrm_options){.fallback = {-1, 0, 0}});
        cr_assert_eq(array_vector(&zeroed, 1).xyz[0], -1);
        array_destroy(&zeroed);
    }
    array_destroy(&from);
}

/* Whatever path writes a vertex, it gets the encoding of the normal that it would have had. */
static void expect_encoded_normals(const test_mesh *mesh, const scenario *scenario) {
    test_call call = call_prepare(mesh, scenario);
    call.output.areas = call.output.plane_offsets = NULL;
    array plain = array_create(scenario->input_format, GAPLESS, false, call.result_count, ON_HEAP);
    call.output.normals = plain.to.directions;
    REQUIRE(call_execute(&call) == NRM_OK, "%s", describe(scenario).text);
    size_t undefined = call.report.undefined;
    EACH_PACKED(format) {
        arrangement arrangement =
            (format + scenario->input_format + scenario->options.threads) % ARRANGEMENT_COUNT;
        array wanted = array_create(format, arrangement, false, plain.count, ON_HEAP);
        array found = array_create(format, arrangement, false, plain.count, BEFORE_GUARD);
        convert(&plain, &wanted, (nrm_options){.isa = NRM_ISA_REFERENCE});
        call.output.normals = found.to.directions;
        REQUIRE(call_execute(&call) == NRM_OK && call.report.undefined == undefined &&
                    same_bytes(&wanted, &found),
                "%s: format %d", describe(scenario).text, format);
        array_destroy(&wanted);
        array_destroy(&found);
    }
    array_destroy(&plain);
    call_destroy(&call);
}

Test(formats, every_call_writes_them) {
    for (int variant = 0; variant < 4; variant++) {
        test_mesh mesh =
            variant < 3 ? shape_zoo(9, (cells)variant) : shape_terrain(THREADED_SIDE, CELLS_QUADS);
        sweep sweep = {.base.options = {.threads = variant % 3 + 1 + variant / 3,
                                        .clockwise = variant == 1,
                                        .fallback = {0, variant * -0.75, 0}},
                       .axes = variant < 3 ? EVERY_ENGINE | VARY_PRECISION : VARY_PATH};
        while (sweep_next(&sweep)) {
            expect_encoded_normals(&mesh, &sweep.now);
        }
        mesh_destroy(&mesh);
    }
}

/* Lanes that hold a raw sum, or nothing, are packed too before the careful path replaces them. */
Test(formats, packing_raises_no_exception) {
    test_mesh mesh = shape_two_sided(4, CELLS_TRIANGLES);
    mesh_absorb(&mesh, shape_terrain(5, CELLS_TRIANGLES));
    mesh_scale(&mesh, 9e8);
    mesh_add_lone_face(&mesh, (point[3]){0}, 3);
    for (sweep sweep = {.base.options.threads = 1, .axes = EVERY_ENGINE | VARY_PRECISION};
         sweep_next(&sweep);) {
        test_call call = call_prepare(&mesh, &sweep.now);
        call.output.areas = call.output.plane_offsets = NULL;
        EACH_PACKED(format) {
            array to = array_create(format, GAPLESS, false, call.result_count, ON_HEAP);
            call.output.normals = to.to.directions;
            feclearexcept(FE_ALL_EXCEPT);
            REQUIRE(call_execute(&call) == NRM_OK &&
                        !fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW),
                    "%s: format %d", describe(&sweep.now).text, format);
            array_destroy(&to);
        }
        call_destroy(&call);
    }
    mesh_destroy(&mesh);
}

Test(formats, what_they_cannot_hold_is_refused) {
    const float xyz[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    nrm_mesh mesh = nrm_triangles((const uint32_t[]){0, 1, 2}, 1, 3);
    nrm_input positions = nrm_input_f32(xyz);
    EACH_PACKED(format) {
        char bytes[64] = {0};
        nrm_output to = nrm_output_strided(bytes, 0, format);
        nrm_output cramped = to;
        cramped.stride--;
        nrm_status refusals[] = {
            nrm_normals(&mesh, positions, to, &(nrm_options){.unnormalized = true}, NULL),
            nrm_normals(&mesh, positions, cramped, NULL, NULL),
            nrm_normals(&mesh, nrm_input_strided(xyz, 0, format), to, NULL, NULL),
            nrm_face_normals(&mesh, positions, (nrm_face_output){to, bytes + 32, NULL}, NULL, NULL),
            nrm_face_normals(&mesh, positions, (nrm_face_output){to, NULL, bytes + 32}, NULL, NULL),
            nrm_convert_tangents((nrm_tangent_input){positions, NULL},
                                 (nrm_tangent_output){to, bytes + to.stride}, 3, NULL, NULL),
            nrm_convert(positions, (nrm_output){bytes, bytes + 1, bytes + 2, 8, NRM_FORMAT_OCT8}, 3,
                        NULL, NULL)};
        for (size_t i = 0; i < COUNT_OF(refusals); i++) {
            cr_assert_eq(refusals[i], NRM_ERROR_ARGUMENT, "format %d, call %zu", format, i);
        }
        cr_assert_arr_eq(bytes, (char[64]){0}, sizeof bytes);
    }
}
