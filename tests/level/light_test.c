/* Lightmaps against closed forms, and at the places where light or darkness could seep through. */
#include "lit.h"

#include <normalis/image.h>

#include <stdlib.h>

WORKSHOP_SUITE(light);

static const nrm_box room = {{-2, 0, -2}, {2, 2, 2}};

/* What for_points has found. */
static double worst, least = INFINITY;

static void note_error(double found, double wanted) {
    const double error = fabs(found - wanted);
    worst = error <= worst ? worst : error;
}

static void light_directly(double density) {
    shop.settings.density = density;
    shop.settings.bounces = NRM_LEVEL_NO_BOUNCES;
    compile();
}

static double from_point_light(nrm_vector point, nrm_vector normal) {
    const nrm_light *light = &shop.lights[0];
    const nrm_vector to = nrm_sub(nrm_get_xyz(light->position, 0), point);
    return light->intensity * fmax(nrm_dot(to, normal), 0) / pow(nrm_length(to), 3);
}

static void check_point_light(nrm_vector point, nrm_vector normal, double red) {
    note_error(red / from_point_light(point, normal), 1);
}

Test(light, a_point_light_matches_its_closed_form_on_every_wall) {
    add_box(&shop.built, room, true);
    add_light(NRM_LIGHT_POINT, (nrm_vector){0.3, 1.1, -0.4}, 50)->color[2] = 0.25;
    light_directly(12);
    for_points(23, check_point_light);
    cr_expect(worst < 0.01, "%g", worst);
    const nrm_vector below = {0.3, 0, -0.4};
    expect_close(light_at(below, UP, 2), 0.25 * 50 / 1.21, 0.01);
    cr_expect(!shop.warnings[0], "%s", shop.warnings);
}

Test(light, scale_and_distance_from_the_origin_change_nothing) {
    const double scales[] = {1e-6, 1e6};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        shop.built.count = shop.lighting.light_count = 0;
        add_box(&shop.built, room, true);
        skew(&shop.built, scales[i], 1e6 * scales[i]);
        nrm_box box = nrm_empty_box();
        for (size_t corner = 0; corner < 3 * shop.built.count; corner++) {
            box = nrm_box_with(box, shop.built.corners[corner]);
        }
        add_light(NRM_LIGHT_POINT, nrm_box_centre(box), 1);
        light_directly(12 / scales[i]);
        for_points(7, check_point_light);
        cr_expect(worst < 0.01, "%g at %g", worst, scales[i]);
    }
}

Test(light, a_range_fades_a_light_to_nothing) {
    add_floor(3);
    add_light(NRM_LIGHT_POINT, UP, 10)->range = 2;
    light_directly(12);
    expect_close(light_at((nrm_vector){1, 0, 0}, UP, 0), 10 / pow(2, 1.5) * (1 - 4.0 / 16), 0.01);
    cr_expect(light_at((nrm_vector){1.9, 0, 0}, UP, 0) == 0);
}

Test(light, a_spot_fades_between_its_cones) {
    add_floor(2);
    nrm_light *spot = add_light(NRM_LIGHT_SPOT, UP, 10);
    spot->inner_cone = 0.3;
    spot->outer_cone = 0.9;
    light_directly(20);
    const double angles[] = {0.1, 0.6, 1};
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        const nrm_vector point = {tan(angles[i]), 0, 0};
        const double share = fmin(fmax((cos(angles[i]) - cos(0.9)) / (cos(0.3) - cos(0.9)), 0), 1);
        expect_close(light_at(point, UP, 0), from_point_light(point, UP) * share * share, 0.01);
    }
}

Test(light, detail_shades_the_sun_and_glass_dims_it_but_not_the_ambient) {
    begin_part("ground", 0.5);
    add_floor(4);
    begin_part("detail", 0.5);
    add_side(&shop.built, (nrm_box){{-3, 1, -3}, {-1, 1, -1}}, 1, 0, true);
    begin_part("glass", 1)->base_color[3] = 0.25;
    add_side(&shop.built, (nrm_box){{0, 1, 1}, {2, 1, 3}}, 1, 0, true);
    nrm_set_xyz(add_light(NRM_LIGHT_SUN, UP, 1000)->direction, 0, (nrm_vector){0.6, -0.8, 0});
    shop.lighting.ambient[0] = 7;
    light_directly(4);
    expect_close(light_at((nrm_vector){2, 0, -2}, UP, 0), 807, 1e-5);
    expect_close(light_at((nrm_vector){-1.25, 0, -2}, UP, 0), 7, 1e-5);
    expect_close(light_at((nrm_vector){1.75, 0, 2}, UP, 0), 607, 1e-5);
    cr_expect(shop.compiled.report.structural_triangles == 2);
}

Test(light, a_wall_hides_half_the_sky) {
    add_floor(1);
    shop.lighting.sky[1] = 10;
    light_directly(4);
    expect_close(light_at((nrm_vector){0, 0, 0}, UP, 1), 10 * NRM_PI, 1e-5);
    add_side(&shop.built, (nrm_box){{-1, 0, -9}, {1, 9, 9}}, 0, 0, true);
    light_directly(2);
    expect_close(light_at((nrm_vector){-1, 0, 0}, UP, 1), 5 * NRM_PI, 0.03);
}

/* The share of the view from below one corner of a rectangle, at a distance of 1. */
static double view_factor(double a, double b) {
    const double p = hypot(1, a);
    const double q = hypot(1, b);
    return (a / p * atan(b / p) + b / q * atan(a / q)) / (2 * NRM_PI);
}

Test(light, an_emissive_panel_matches_its_view_factor_however_it_is_tiled) {
    begin_part("floor", 0.5);
    add_floor(1);
    nrm_material *panel = begin_part("panel", 0);
    panel->emissive[0] = 0.5;
    panel->emissive_strength = 20;
    for (int i = 0; i < 10; i++) { /* each strip twice */
        const nrm_box strip = {{-0.5 + 0.2 * (i % 5), 1, -0.25}, {-0.3 + 0.2 * (i % 5), 1, 0.25}};
        add_side(&shop.built, strip, 1, 1, true);
    }
    shop.settings.samples = 1024;
    light_directly(4);
    expect_close(light_at((nrm_vector){0, 0, 0}, UP, 0), NRM_PI * 10 * 4 * view_factor(0.5, 0.25),
                 0.01);
    cr_expect(shop.compiled.report.emissive_triangles == 10 && !shop.compiled.report.default_light);
}

static double wanted_everywhere;

static void check_even_light(nrm_vector point, nrm_vector normal, double red) {
    (void)point;
    (void)normal;
    note_error(red / wanted_everywhere, 1);
}

/* Its walls have the luminance Le / (1 - albedo), and get pi times that. */
static void expect_furnace(double gain) {
    shop.materials[0].emissive[0] = 1;
    shop.materials[0].emissive_strength = 3;
    shop.settings.density = 2;
    shop.settings.samples = 512;
    compile();
    wanted_everywhere = NRM_PI * 3 * gain;
    for_points(6, check_even_light);
    cr_expect(worst < 0.025, "%g for a gain of %g", worst, gain);
    expect_close(light_at((nrm_vector){0, 0, 0}, UP, 0), wanted_everywhere, 0.01);
}

Test(light, a_closed_emitting_box_reaches_its_limit) {
    begin_part("box", 0.5);
    add_box(&shop.built, room, true);
    expect_furnace(2);
    shop.materials[0].base_color[0] = 0.8;
    expect_furnace(5);
    shop.settings.bounces = 2;
    expect_furnace(1 + 0.8 + 0.64);
    shop.settings.bounces = NRM_LEVEL_NO_BOUNCES;
    expect_furnace(1);
}

Test(light, textures_and_vertex_colours_tint_the_bounces) {
    uint8_t red[] = {188, 0, 0};
    nrm_texture *texture = &begin_part("box", 1)->base_color_texture;
    void *png;
    cr_assert(nrm_image_encode(&(nrm_image){1, 1, 3, 8, red, 0}, NULL, &png, &texture->size,
                               NULL) == NRM_IO_OK);
    texture->bytes = png;
    add_box(&shop.built, room, true);
    expect_furnace(1 / (1 - nrm_srgb_to_linear(188 / 255.0)));
    double colors[36 * 4];
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        colors[i] = nrm_linear_to_srgb(0.5);
    }
    shop.model.colors = colors;
    expect_furnace(1 / (1 - 0.5 * nrm_srgb_to_linear(188 / 255.0)));
    texture->size = 20;
    expect_furnace(2);
    expect_part(shop.warnings, "leaves out a texture");
    nrm_compiled_level_release(&shop.compiled);
    free(png);
}

/* A square above the floor, whose texture is nearly clear where x < 0. The caller frees that. */
static void *add_grate(void) {
    static const double uvs[] = {0, 0.5, 1, 0.5};
    static uint32_t indices[12];
    uint8_t pixels[] = {255, 25, 255, 25, 255, 255, 255, 255};
    begin_part("ground", 0.5);
    add_floor(4);
    nrm_texture *texture = &begin_part("grate", 0.5)->base_color_texture;
    void *png;
    cr_assert(nrm_image_encode(&(nrm_image){4, 1, 2, 8, pixels, 0}, NULL, &png, &texture->size,
                               NULL) == NRM_IO_OK);
    texture->bytes = png;
    add_side(&shop.built, (nrm_box){{-2, 1, -2}, {2, 1, 2}}, 1, 0, true);
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        indices[i] = shop.built.corners[i].x > 0;
    }
    shop.model.uvs = (nrm_attribute){uvs, 2, indices};
    nrm_set_xyz(add_light(NRM_LIGHT_SUN, UP, 1000)->direction, 0, (nrm_vector){0, -1, 0});
    return png;
}

Test(light, a_textures_scale_and_offset_move_its_shadow) {
    void *png = add_grate();
    shop.materials[1].alpha_mode = NRM_ALPHA_MASK;
    shop.materials[1].alpha_cutoff = 0.25;
    shop.materials[1].base_color_texture.scale[0] = -1;
    shop.materials[1].base_color_texture.offset[0] = 1.1;
    light_directly(4);
    expect_close(light_at((nrm_vector){1, 0, 0}, UP, 0), 1000, 1e-5);
    cr_expect(light_at((nrm_vector){-1, 0, 0}, UP, 0) < 1e-3);
    nrm_compiled_level_release(&shop.compiled);
    free(png);
}

Test(light, a_grate_casts_the_shadow_of_its_texture_and_hides_nothing) {
    static const double passed[] = {
        [NRM_ALPHA_PLAIN] = 0, [NRM_ALPHA_BLEND] = 1000 * 230 / 255.0, [NRM_ALPHA_MASK] = 1000};
    void *png = add_grate();
    shop.materials[1].alpha_cutoff = 0.25;
    shop.settings.exposure = 0.001;
    for (size_t mode = 0; mode < COUNT_OF(passed); mode++) {
        shop.materials[1].alpha_mode = (nrm_alpha_mode)mode;
        light_directly(4);
        expect_close(light_at((nrm_vector){-1, 0, 0}, UP, 0), passed[mode], 1e-5);
        cr_expect(light_at((nrm_vector){1, 0, 0}, UP, 0) < 1e-3);
        cr_expect(shop.compiled.report.detail_triangles == (mode == NRM_ALPHA_PLAIN ? 0 : 2));
    }
    nrm_model written;
    cr_assert(nrm_level_write(&shop.compiled, (nrm_level_files){.level = "level.glb"}, NULL,
                              NULL) == NRM_IO_OK);
    cr_assert(nrm_model_read("level.glb", &(nrm_io_options){.with_materials = true}, &written,
                             NULL) == NRM_IO_OK);
    const nrm_material *grate = &written.materials[1];
    cr_expect(grate->unlit && grate->alpha_mode == NRM_ALPHA_MASK && grate->alpha_cutoff == 0.25);
    cr_expect(grate->base_color_texture.size == shop.materials[1].base_color_texture.size);
    expect_close(nrm_srgb_to_linear(written.colors[4 * (written.mesh.vertex_count - 1)]),
                 0.5 / NRM_PI, 0.01);
    nrm_model_release(&written);
    shop.settings.no_light = true;
    compile();
    cr_expect(shop.compiled.report.detail_triangles == 2);
    nrm_compiled_level_release(&shop.compiled);
    free(png);
}

Test(light, white_walls_that_never_settle_get_advice) {
    begin_part("box", 1);
    add_box(&shop.built, room, true);
    add_light(NRM_LIGHT_POINT, UP, 1);
    shop.settings = (nrm_level_settings){.density = 1, .samples = 16};
    compile();
    expect_part(shop.warnings, "still grows after 64 bounces");
}

/* ---- Walls ---- */

/* The wall runs across the room at a slant to the texels, from 0 to `thickness` along this. */
static const nrm_vector across = {0.96, 0, 0.28};
static double thickness;

static void add_wall(bool near_side, bool far_side) {
    const size_t first = shop.built.count;
    const nrm_box slab = {{0, -0.5, -3}, {thickness, 2.5, 3}};
    for (int end = !near_side; end <= far_side; end++) {
        add_side(&shop.built, slab, 0, end, false);
    }
    for (nrm_vector *at = shop.built.corners + 3 * first;
         at < shop.built.corners + 3 * shop.built.count; at++) {
        *at = (nrm_vector){0.96 * at->x - 0.28 * at->z, at->y, 0.28 * at->x + 0.96 * at->z};
    }
}

static void check_both_rooms(nrm_vector point, nrm_vector normal, double red) {
    /* A point in the plane of the wall belongs to the side that its face looks into. */
    const double depth = nrm_dot(point, across) + 1e-6 * trunc(1.1 * nrm_dot(normal, across));
    if (depth > thickness + 1e-7) {
        note_error(red, 0);
    } else if (depth < -1e-7 && normal.y > 0.9) {
        least = fmin(least, red / from_point_light(point, normal));
    }
}

static void expect_dark_beyond_the_wall(void) {
    shop.settings = (nrm_level_settings){.density = 4, .samples = 16, .no_visibility = true};
    compile();
    for_points(30, check_both_rooms);
    cr_expect(worst == 0, "%g passes a wall of %g", worst, thickness);
    cr_expect(least > 0.9, "a wall of %g darkens the floor to %g", thickness, least);
}

Test(light, no_light_or_shade_passes_a_wall_of_any_thickness_that_charts_run_under) {
    add_light(NRM_LIGHT_POINT, (nrm_vector){-1, 1, 0}, 100);
    const double thicknesses[] = {0, 0.001, 0.1, 0.3, 0.45, 0.9};
    for (size_t i = 0; i < COUNT_OF(thicknesses); i++) {
        thickness = thicknesses[i];
        shop.built.count = shop.part_count = 0;
        begin_part("room", 0.5);
        add_box(&shop.built, room, true);
        begin_part("detail", 0.5);
        add_wall(true, true);
        expect_dark_beyond_the_wall();
    }
}

Test(light, a_single_sheet_stops_light_whichever_way_it_faces) {
    add_light(NRM_LIGHT_POINT, (nrm_vector){-1, 1, 0}, 100);
    for (int i = 0; i < 4; i++) {
        shop.built.count = shop.part_count = 0;
        begin_part("room", 0.5);
        add_box(&shop.built, room, true);
        begin_part("detail", 0.5)->double_sided = i / 2;
        add_wall(i % 2, !(i % 2));
        expect_dark_beyond_the_wall();
        if (i / 2) {
            cr_expect(light_at(UP, nrm_scale(across, -1), 0) > 80);
            cr_expect(light_at(UP, across, 0) == 0);
        }
    }
}

static void check_inside_of_hut(nrm_vector point, nrm_vector normal, double red) {
    if (normal.y > 0.9 && fabs(point.x - 0.1) < 0.15 && fabs(point.z - 0.1) < 0.15 &&
        point.y == 0) {
        note_error(red, 0);
        least = 0;
    }
}

Test(light, walls_too_short_to_cut_a_chart_let_nothing_through_either) {
    add_floor(1);
    const nrm_box hut = {{-0.05, -1, -0.05}, {0.25, 0.5, 0.25}};
    add_box(&shop.built, hut, true);
    add_box(&shop.built, hut, false);
    shop.lighting.sky[0] = 1;
    light_directly(4);
    for_points(60, check_inside_of_hut);
    cr_expect(worst == 0 && least == 0, "%g", worst);
}

static void check_floor_round_pillar(nrm_vector point, nrm_vector normal, double red) {
    if (normal.y > 0.9 && fmax(fabs(point.x), fabs(point.z)) >= 0.6) {
        note_error(red, 100);
    }
}

Test(light, texels_under_a_solid_do_not_darken_the_floor_round_it) {
    add_floor(2.1);
    add_box(&shop.built, (nrm_box){{-0.6, 0, -0.6}, {0.6, 1, 0.6}}, false);
    add_light(NRM_LIGHT_SUN, UP, 100);
    light_directly(4);
    for_points(84, check_floor_round_pillar);
    cr_expect(worst < 1e-3, "%g", worst);
    cr_expect(light_at((nrm_vector){0, 0, 0}, UP, 0) == 0);
}

Test(light, a_double_sided_solid_without_a_bottom_gets_no_faces_inside) {
    begin_part("all", 0.5)->double_sided = true;
    add_floor(2.1);
    for (int i = 0; i < 6; i++) {
        if (i != 2) {
            add_side(&shop.built, (nrm_box){{-0.6, 0, -0.6}, {0.6, 0.05, 0.6}}, i / 2, i % 2,
                     false);
        }
    }
    add_light(NRM_LIGHT_SUN, UP, 100);
    light_directly(4);
    cr_expect(shop.compiled.level.face_count == 2 * 2 + 10);
    for_points(84, check_floor_round_pillar);
    cr_expect(worst < 1e-3, "%g", worst);
}

/* ---- Smooth surfaces ---- */

enum { RINGS = 10, SPOKES = 20 };

static nrm_vector on_ball(int ring, int spoke) {
    const double radius = ring % RINGS ? sin(NRM_PI * ring / RINGS) : 0;
    const double turn = 2 * NRM_PI * (spoke % SPOKES) / SPOKES;
    return (nrm_vector){radius * cos(turn), radius * sin(turn), cos(NRM_PI * ring / RINGS)};
}

static void check_ball(nrm_vector point, nrm_vector normal, double red) {
    (void)normal;
    note_error(red, fmax(nrm_dot(nrm_direction(point), (nrm_vector){0.6, 0.8, 0}), 0));
}

/* The greatest step in the light between the middles of two faces' common edge. */
static double worst_seam(void) {
    static const double middles[3][3] = {{0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}};
    const size_t count = 3 * shop.compiled.level.face_count;
    nrm_vector *points = calloc(count + 1, sizeof *points);
    double step = 0;
    for (size_t i = 0; points && i < count; i++) {
        points[i] = point_of_face(i / 3, middles[i % 3]);
        for (size_t j = 0; j < i; j++) {
            if (nrm_equal(points[i], points[j])) {
                step = fmax(step, fabs(light_on_face(i / 3, middles[i % 3], 0) -
                                       light_on_face(j / 3, middles[j % 3], 0)));
            }
        }
    }
    free(points);
    return step;
}

Test(light, a_faceted_ball_with_smooth_normals_is_lit_as_a_round_one_without_seams) {
    for (int i = 0; i < RINGS * SPOKES; i++) {
        const int ring = i / SPOKES;
        add_triangle(&shop.built, on_ball(ring, i), on_ball(ring + 1, i), on_ball(ring + 1, i + 1));
        add_triangle(&shop.built, on_ball(ring, i), on_ball(ring + 1, i + 1), on_ball(ring, i + 1));
    }
    shop.model.normals = (nrm_attribute){&shop.built.corners->x, 3 * shop.built.count, NULL};
    nrm_set_xyz(add_light(NRM_LIGHT_SUN, UP, 1)->direction, 0, (nrm_vector){-0.6, -0.8, 0});
    shop.settings.detail = "";
    light_directly(12);
    cr_assert(shop.compiled.report.charts > 50);
    for_points(4, check_ball);
    cr_expect(worst < 0.03, "%g", worst);
    cr_expect(worst_seam() < 0.003, "%g", worst_seam());
}

Test(light, no_seam_shows_across_a_t_junction) {
    /* The seam runs askew through the texels of both charts. */
    add_triangle(&shop.built, (nrm_vector){0, 0, 3}, (nrm_vector){0, 0, -3},
                 (nrm_vector){-5, 0, -4});
    add_triangle(&shop.built, (nrm_vector){0, 0, -2.3}, (nrm_vector){0, 0, 2.1},
                 (nrm_vector){7, 0, 5});
    add_light(NRM_LIGHT_POINT, (nrm_vector){0.2, 0.7, 0.1}, 1);
    light_directly(4);
    cr_assert(shop.compiled.report.charts == 2);
    double step = 0;
    for (int i = -20; i <= 20; i++) {
        step = fmax(step, fabs(light_at((nrm_vector){-1e-4, 0, 0.1 * i}, UP, 0) -
                               light_at((nrm_vector){1e-4, 0, 0.1 * i}, UP, 0)));
    }
    const double brightest = light_at((nrm_vector){0, 0, 0.1}, UP, 0);
    cr_expect(step < 0.03 * brightest, "%g of %g", step, brightest);
}

/* ---- No light, and lights in the wrong place ---- */

Test(light, a_closed_room_without_lights_gets_a_default_that_shows_its_shape) {
    add_box(&shop.built, room, true);
    shop.settings.density = 4;
    compile();
    expect_part(shop.warnings, "no lights and no emissive faces");
    const double middle = light_at((nrm_vector){0, 0, 0}, UP, 0);
    const double shown = middle * 0.5 / NRM_PI * shop.compiled.report.exposure;
    cr_expect(shown > 0.4 && shown < 1, "%g", shown);
    cr_expect(light_at((nrm_vector){2, 0, 2}, UP, 0) < 0.6 * middle);
}

Test(light, a_light_in_the_solid_is_pointed_out) {
    add_box(&shop.built, room, true);
    add_light(NRM_LIGHT_POINT, (nrm_vector){0, 2.5, 0}, 1);
    light_directly(1);
    expect_part(shop.warnings, "1 of the lights are not in the level's air");
    expect_part(shop.warnings, "(0, 2.5, 0)");
    expect_part(shop.warnings, "the level is black");
}

Test(light, limiting_lights_to_the_leaves_that_they_reach_loses_nothing) {
    double volume;
    shop.built = dungeon(16, 3, &volume);
    shop.settings.no_light = true;
    compile();
    uint64_t seed = 1;
    for (int i = 0; i < 3; i++) {
        add_light(NRM_LIGHT_POINT, random_air(&shop.compiled.level, &seed), 10);
    }
    double sums[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        shop.settings = (nrm_level_settings){.no_visibility = i};
        light_directly(3);
        const nrm_lightmap *map = shop.compiled.lightmaps;
        for (size_t at = 0; at < 3 * map->width * map->height; at++) {
            sums[i] += map->illuminance[at];
        }
    }
    cr_expect(sums[0] > 0);
    expect_close(sums[0], sums[1], 1e-3);
}
