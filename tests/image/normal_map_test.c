/* Sampling, the encoding of normals, tangent frames, and conversions of a map. */
#include "io/scratch.h"
#include "support/mesh.h"

#include "src/support/geometry.h"

#include <normalis/normal_map.h>
#include <normalis/tangents.h>

#define DEGREES (NRM_PI / 180)

SCRATCH_SUITE(normal_map);

static nrm_vector vector_of(const double xyz[3]) {
    return nrm_get_xyz(xyz, 0);
}

static double apart(nrm_vector a, nrm_vector b) {
    return nrm_length(nrm_sub(a, b));
}

/* Within `spread` of +z along each other axis. */
static nrm_vector random_direction(uint64_t *seed, double spread) {
    const double x = random_between(seed, -spread, spread);
    return nrm_direction((nrm_vector){x, random_between(seed, -spread, spread), 1});
}

static nrm_image new_map(size_t side, nrm_map_encoding encoding) {
    nrm_image map;
    cr_assert(nrm_normal_map_create(side, side, encoding, &map, NULL) == NRM_IO_OK);
    return map;
}

static void put(const nrm_image *map, nrm_map_encoding encoding, size_t i, nrm_vector n) {
    nrm_normal_map_set(map, encoding, i % map->width, i / map->width, (double[]){n.x, n.y, n.z});
}

static nrm_vector got(const nrm_image *map, nrm_map_encoding encoding, size_t i) {
    double normal[3];
    nrm_normal_map_get(map, encoding, i % map->width, i / map->width, normal);
    return vector_of(normal);
}

Test(normal_map, sampling_is_bilinear_with_v_up_and_wraps_as_asked) {
    const nrm_image image = {2, 2, 1, 8, (uint8_t[]){0, 20, 40, 100}, 100};
    static const struct {
        double u, v;
        nrm_wrap wrap;
        double value;
    } cases[] = {{0.25, 0.25, NRM_WRAP_REPEAT, 0.4},   {0.75, 0.75, NRM_WRAP_CLAMP, 0.2},
                 {0.375, 0.5, NRM_WRAP_CLAMP, 0.3},    {0, 0.25, NRM_WRAP_REPEAT, 0.7},
                 {-2.25, 3.25, NRM_WRAP_REPEAT, 1},    {9, -9, NRM_WRAP_CLAMP, 1},
                 {-0.25, 1.75, NRM_WRAP_MIRROR, 0.4},  {1, 1, NRM_WRAP_MIRROR, 0.2},
                 {NAN, INFINITY, NRM_WRAP_CLAMP, 0.4}, {-1e-300, 1e300, NRM_WRAP_REPEAT, 0.4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double values[4];
        nrm_texture_sample(&image, cases[i].u, cases[i].v,
                           (nrm_wrap[]){cases[i].wrap, cases[i].wrap}, values);
        cr_expect(fabs(values[0] - cases[i].value) < 1e-12, "case %zu: %g", i, values[0]);
    }
    cr_expect(fabs(nrm_srgb_to_linear(0.5) - 0.2140411) < 1e-7);
    for (int i = 0; i < 256; i += 5) {
        cr_expect(fabs(nrm_linear_to_srgb(nrm_srgb_to_linear(i / 255.0)) - i / 255.0) < 1e-12);
    }
}

Test(normal_map, known_normals_have_their_known_pixels) {
    nrm_image map = new_map(2, (nrm_map_encoding){0});
    const nrm_vector slope = {-3.0 / 13, 4.0 / 13, 12.0 / 13};
    put(&map, (nrm_map_encoding){0}, 0, (nrm_vector){0, 0, 1});
    put(&map, (nrm_map_encoding){0}, 1, slope);
    put(&map, (nrm_map_encoding){.green_down = true}, 2, slope);
    put(&map, (nrm_map_encoding){0}, 3, (nrm_vector){-7, 7, NAN});
    cr_expect(
        !memcmp(map.samples, (uint8_t[]){128, 128, 255, 98, 167, 245, 98, 88, 245, 0, 255, 0}, 12));
    cr_expect(fabs(acos(got(&map, (nrm_map_encoding){0}, 0).z) / DEGREES - 0.32) < 0.005);
    double sampled[3];
    nrm_normal_map_sample(&map, (nrm_map_encoding){.green_down = true}, 0.25, 0.25,
                          (nrm_wrap[]){NRM_WRAP_CLAMP, NRM_WRAP_CLAMP}, sampled);
    cr_expect(apart(vector_of(sampled), slope) < 0.4 * DEGREES);
    nrm_image_release(&map);
}

Test(normal_map, every_encoding_returns_a_normal_to_within_its_step) {
    for (unsigned kind = 0; kind < 16; kind++) {
        const nrm_map_encoding encoding = {kind & 1 ? 16 : 8, kind & 2, kind & 4, kind & 8};
        nrm_image map = new_map(40, encoding);
        cr_assert(map.channels == (kind & 2 ? 2 : 3) && map.bits == encoding.bits);
        uint64_t seed = kind + 1;
        double worst = 0;
        for (size_t i = 0; i < 1600; i++) {
            const nrm_vector normal = random_direction(&seed, 1);
            put(&map, encoding, i, normal);
            worst = fmax(worst, apart(got(&map, encoding, i), normal));
        }
        /* Each component is off by half a step of 2 / white; a z that is worked out adds more. */
        cr_expect(worst < (kind & 2 ? 2.5 : 1.74) * (kind & 8 ? 2 : 1) / nrm_image_white(&map),
                  "kind %u", kind);
        nrm_image_release(&map);
    }
}

Test(normal_map, dithering_keeps_the_mean_that_rounding_loses) {
    const nrm_vector gentle = nrm_direction((nrm_vector){0.0005, -0.001, 1});
    for (int dither = 0; dither < 2; dither++) {
        const nrm_map_encoding encoding = {.dither = dither};
        nrm_image map = new_map(16, encoding);
        nrm_vector sum = {0};
        for (size_t i = 0; i < 256; i++) {
            put(&map, encoding, i, gentle);
            sum = nrm_add(sum, got(&map, encoding, i));
        }
        const double error = apart(nrm_direction(sum), gentle);
        cr_expect(dither ? error < 2e-4 : error > 4e-3, "%g", error);
        nrm_image_release(&map);
    }
}

/* ---- Frames ---- */

static nrm_frame_corner random_corner(uint64_t *seed, double sign) {
    const nrm_vector n = random_direction(seed, 0.7);
    const nrm_vector t =
        nrm_direction(nrm_cross((nrm_vector){random_between(seed, -0.7, 0.7), 1, 0}, n));
    return (nrm_frame_corner){{n.x, n.y, n.z}, {t.x, t.y, t.z}, sign};
}

Test(normal_map, the_two_conventions_give_their_known_frames) {
    const nrm_frame_corner corners[3] = {
        {{0, 0, 1}, {1, 0, 0}, -1}, {{1, 0, 0}, {0, 0, -1}, -1}, {{0, 0, 1}, {1, 0, 0}, -1}};
    for (nrm_frame_convention convention = 0; convention <= NRM_FRAME_THREE_JS; convention++) {
        const nrm_tangent_frame frame =
            nrm_tangent_frame_at(corners, (double[]){0.25, 0.5, 0.25}, convention);
        const double half = convention == NRM_FRAME_THREE_JS ? sqrt(0.5) : 0.5;
        cr_expect(apart(vector_of(frame.normal), (nrm_vector){half, 0, half}) < 1e-15);
        cr_expect(apart(vector_of(frame.tangent), (nrm_vector){half, 0, -half}) < 1e-15);
        cr_expect(apart(vector_of(frame.bitangent), (nrm_vector){0, -2 * half * half, 0}) < 1e-15);
    }
    double normal[3];
    const nrm_tangent_frame collapsed = {{1, 0, 0}, {2, 0, 0}, {0, 0, 1}};
    cr_expect(!nrm_normal_to_tangent_space(&collapsed, (double[]){0, 1, 0}, normal) &&
              normal[2] == 1);
}

Test(normal_map, the_inverse_is_exact_and_lighting_agrees_in_both_spaces) {
    uint64_t seed = 3;
    double worst = 0;
    for (int turn = 0; turn < 2000; turn++) {
        nrm_frame_corner corners[3];
        for (size_t i = 0; i < 3; i++) {
            corners[i] = random_corner(&seed, turn & 1 ? -1 : 1);
        }
        const bool at_corner = turn & 4;
        const double a = at_corner ? 1 : random_between(&seed, 0, 1);
        const double b = (1 - a) * random_between(&seed, 0, 1);
        const nrm_tangent_frame frame = nrm_tangent_frame_at(corners, (double[]){a, b, 1 - a - b},
                                                             (nrm_frame_convention)(turn >> 1 & 1));
        const nrm_vector n = random_direction(&seed, 2);
        const nrm_vector light = random_direction(&seed, 3);
        double object[3];
        double back[3];
        double local_light[3];
        nrm_normal_to_object_space(&frame, (double[]){n.x, n.y, n.z}, object);
        nrm_normal_to_tangent_space(&frame, object, back);
        nrm_light_to_tangent_space(&frame, (double[]){light.x, light.y, light.z}, local_light);
        const nrm_vector unnormalised =
            nrm_add_scaled(nrm_add_scaled(nrm_scale(vector_of(frame.tangent), n.x),
                                          vector_of(frame.bitangent), n.y),
                           vector_of(frame.normal), n.z);
        const double lit =
            nrm_dot(n, vector_of(local_light)) / (at_corner ? 1 : nrm_length(unnormalised));
        worst =
            fmax(worst, apart(vector_of(back), n) + fabs(lit - nrm_dot(vector_of(object), light)));
    }
    cr_expect(worst < 1e-13, "%g", worst);
}

/* ---- Conversions ---- */

static nrm_image converted(const nrm_image *map, nrm_map_conversion conversion) {
    nrm_image result;
    nrm_io_error error;
    cr_assert(nrm_normal_map_convert(map, &conversion, NULL, &result, &error) == NRM_IO_OK, "%s",
              error.message);
    return result;
}

Test(normal_map, flipping_green_and_widening_lose_nothing) {
    uint8_t samples[256 * 4];
    for (size_t i = 0; i < sizeof samples; i++) {
        samples[i] = (uint8_t)(i / 4 * (2 * (i % 4) + 1));
    }
    const nrm_image map = {16, 16, 4, 8, samples, 0};
    const nrm_map_encoding wide = {.bits = 16, .green_down = true};
    nrm_image there = converted(&map, (nrm_map_conversion){.to = wide});
    cr_expect(nrm_image_get(&there, 1, 0, 1) == 257 * (255 - 3) &&
              nrm_image_get(&there, 1, 0, 3) == 257 * 7);
    for (int dither = 0; dither < 2; dither++) {
        nrm_image back = converted(&there, (nrm_map_conversion){.from = wide, .to.dither = dither});
        cr_expect(back.channels == 4 && !memcmp(back.samples, samples, sizeof samples));
        nrm_image_release(&back);
    }
    nrm_image_release(&there);
}

/* A sheet with ripples, which u and v run over. It is rolled round the y axis by `turn` radians.
 */
enum { COLUMNS = 64, SIDE = 48 };

static nrm_vector ripple_normal(size_t pixel) {
    const size_t row = pixel / SIDE;
    const double u = ((double)(pixel % SIDE) + 0.5) / SIDE;
    const double v = 1 - ((double)row + 0.5) / SIDE;
    return nrm_direction((nrm_vector){0.6 * sin(17 * u), 0.4 * cos(11 * v + u), 1});
}

static nrm_vector rolled(nrm_vector a, double angle) {
    return (nrm_vector){a.x * cos(angle) + a.z * sin(angle), a.y,
                        a.z * cos(angle) - a.x * sin(angle)};
}

/* It has no normals or tangents of its own. Its UVs cover the lower `share` of the map. */
static nrm_model sheet(double turn, bool mirrored, double share) {
    static double positions[2 * (COLUMNS + 1)][3];
    static double uvs[2 * (COLUMNS + 1)][2];
    static uint32_t indices[COLUMNS][4];
    for (uint32_t i = 0; i < COUNT_OF(positions); i++) {
        const uint32_t column = i / 2;
        const double along = (double)column / COLUMNS;
        nrm_set_xyz(positions[i], 0, rolled((nrm_vector){0, i % 2, 1 / turn}, turn * along));
        uvs[i][0] = mirrored ? 1 - along : along;
        uvs[i][1] = i % 2 * share;
        if (column < COLUMNS) {
            memcpy(indices[column],
                   (uint32_t[]){2 * column, 2 * column + 2, 2 * column + 3, 2 * column + 1},
                   sizeof indices[0]);
        }
    }
    return (nrm_model){.mesh = nrm_quads(indices[0], COLUMNS, COUNT_OF(positions)),
                       .positions = positions[0],
                       .uvs = {uvs[0], COUNT_OF(uvs), NULL}};
}

/* The worst error of an object-space map of the rolled ripples, away from the sheet's ends. */
static double rolled_error(const nrm_image *map, double turn, bool mirrored) {
    double worst = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        const double u = ((double)(i % SIDE) + 0.5) / SIDE;
        nrm_vector flat = ripple_normal(i);
        flat.x *= mirrored ? -1 : 1;
        if (u > 1.0 / COLUMNS && u < 1 - 1.0 / COLUMNS) {
            worst = fmax(worst, apart(got(map, (nrm_map_encoding){0}, i),
                                      rolled(flat, turn * (mirrored ? 1 - u : u))));
        }
    }
    return worst;
}

Test(normal_map, a_tangent_space_map_stays_right_when_the_mesh_deforms) {
    const nrm_map_encoding fine = {.bits = 16};
    nrm_image ripples = new_map(SIDE, fine);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        put(&ripples, fine, i, ripple_normal(i));
    }
    for (int kind = 0; kind < 4; kind++) {
        const bool mirrored = kind & 1;
        nrm_model model = sheet(0.5, mirrored, 1);
        nrm_map_conversion how = {.to = fine,
                                  .model = &model,
                                  .to_object_space = true,
                                  .convention = (nrm_frame_convention)(kind >> 1)};
        nrm_image at_rest = converted(&ripples, how);
        how.to_object_space = false;
        nrm_image tangent = converted(&at_rest, how);
        model = sheet(4, mirrored, 1);
        how.to_object_space = true;
        nrm_image bent = converted(&tangent, how);
        cr_expect(rolled_error(&at_rest, 0.5, mirrored) < 0.01 * DEGREES);
        cr_expect(rolled_error(&bent, 4, mirrored) < 0.02 * DEGREES);
        cr_expect(rolled_error(&at_rest, 4, mirrored) > 1, "an object-space map does not follow");
        nrm_image_release(&at_rest);
        nrm_image_release(&tangent);
        nrm_image_release(&bent);
    }
    nrm_image_release(&ripples);
}

Test(normal_map, pixels_beyond_the_uvs_copy_the_nearest) {
    nrm_image level = new_map(8, (nrm_map_encoding){0});
    for (size_t i = 0; i < 64; i++) {
        put(&level, (nrm_map_encoding){0}, i, (nrm_vector){0, 0, 1});
    }
    const nrm_model model = sheet(3, false, 0.5);
    nrm_image object =
        converted(&level, (nrm_map_conversion){.model = &model, .to_object_space = true});
    cr_expect(!memcmp(object.samples, (uint8_t *)object.samples + (size_t)4 * 24, 24));
    cr_expect(got(&object, (nrm_map_encoding){0}, 7).z < -0.9);
    nrm_image_release(&level);
    nrm_image_release(&object);
}

Test(normal_map, opaque_grey_is_not_taken_for_two_channels) {
    uint8_t samples[] = {100, 255, 140, 255};
    const nrm_image map = {2, 1, 2, 8, samples, 0};
    nrm_image converted;
    nrm_io_error error;
    cr_assert(nrm_normal_map_convert(&map, NULL, NULL, &converted, &error) == NRM_IO_ERROR_CONTENT);
    expect_part(error.message, "the image is grey");
    samples[3] = 128;
    cr_expect(nrm_normal_map_convert(&map, NULL, NULL, &converted, &error) == NRM_IO_OK);
    nrm_image_release(&converted);
}
