/* Charts and their pages, and scenes that are untidy or too large. */
#include "lit.h"
#include "support/mesh.h"

#include <stdlib.h>

WORKSHOP_SUITE(charts);

static void compile_with_ambient(nrm_level_settings settings) {
    shop.settings = settings;
    shop.settings.bounces = NRM_LEVEL_NO_BOUNCES;
    shop.lighting.ambient[0] = 1;
    compile();
}

static nrm_box *chart_boxes(void) {
    const size_t count = shop.compiled.report.charts;
    nrm_box *boxes = calloc(count, sizeof *boxes);
    cr_assert(boxes);
    for (size_t i = 0; i < count; i++) {
        boxes[i] = nrm_empty_box();
    }
    for (size_t i = 0; i < 3 * shop.compiled.level.face_count; i++) {
        const nrm_level_face *face = &shop.compiled.faces[i / 3];
        const double *place = face->places[i % 3];
        boxes[face->chart] =
            nrm_box_with(boxes[face->chart], (nrm_vector){place[0], place[1], face->lightmap});
    }
    return boxes;
}

/* Each has a size within the limits, and a gutter that is its own and on its page. */
static void expect_tidy_pages(double least, double greatest, size_t page_size) {
    nrm_box *boxes = chart_boxes();
    size_t faults = 0;
    for (size_t i = 0; i < shop.compiled.report.charts; i++) {
        const nrm_box a = boxes[i];
        const nrm_lightmap *map = &shop.compiled.lightmaps[(size_t)a.low.z];
        const double sides[2] = {round(a.high.x - a.low.x) + 1, round(a.high.y - a.low.y) + 1};
        faults += fmin(sides[0], sides[1]) < least || fmax(sides[0], sides[1]) > greatest;
        faults += a.low.z != a.high.z || map->width > page_size || map->height > page_size;
        faults += a.low.x < 1.5 || a.low.y < 1.5 || a.high.x > (double)map->width - 1.5 ||
                  a.high.y > (double)map->height - 1.5;
        for (const nrm_box *b = boxes; b < boxes + i; b++) {
            faults += a.low.z == b->low.z && a.low.x < b->high.x + 3 && b->low.x < a.high.x + 3 &&
                      a.low.y < b->high.y + 3 && b->low.y < a.high.y + 3;
        }
    }
    free(boxes);
    cr_expect(faults == 0, "%zu", faults);
}

static double worst;

/* Any background that filtering reads would darken it. */
static void check_ambient(nrm_vector point, nrm_vector normal, double red) {
    (void)point;
    (void)normal;
    worst = fabs(red - 1) <= worst ? worst : fabs(red - 1);
}

static void expect_even_light(void) {
    for_points(9, check_ambient);
    cr_expect(worst < 1e-6, "%g", worst);
}

static double area_of_level(void) {
    double area = 0;
    for (size_t face = 0; face < shop.compiled.level.face_count; face++) {
        area += nrm_length(area_of_face(face));
    }
    return area;
}

Test(charts, coplanar_faces_share_a_chart_of_the_density_asked_at_any_slant) {
    for (int i = 0; i < 6; i++) {
        add_side(&shop.built, (nrm_box){{i, 0, 0}, {i + 1, 1, 2}}, 1, 0, true);
    }
    skew(&shop.built, 1, 10);
    compile_with_ambient((nrm_level_settings){.density = 5});
    cr_expect(shop.compiled.report.charts == 1 && shop.compiled.report.texels == (size_t)31 * 11);
    for (size_t i = 0; i < 3 * shop.compiled.level.face_count; i++) {
        const nrm_level_face *face = &shop.compiled.faces[i / 3];
        const double *a = face->places[i % 3];
        const double *b = face->places[(i + 1) % 3];
        const nrm_vector edge = nrm_sub(nrm_get_xyz(face->corners[i % 3], 0),
                                        nrm_get_xyz(face->corners[(i + 1) % 3], 0));
        expect_close(hypot(a[0] - b[0], a[1] - b[1]), 5 * nrm_length(edge), 1e-6);
    }
}

Test(charts, a_vast_ground_leaves_the_rooms_their_texels) {
    add_box(&shop.built, (nrm_box){{0, 1, 0}, {4, 4, 4}}, true);
    add_floor(100);
    compile_with_ambient((nrm_level_settings){0});
    const nrm_level_report *report = &shop.compiled.report;
    cr_expect(report->density < 2 && report->fine_density > 10 && report->charts == 7);
    expect_close((double)report->texels, 6e4 + 6 * 2000, 0.1);
    expect_tidy_pages(30, 512, 2048);
    expect_even_light();
}

Test(charts, a_large_chart_is_cut_without_cracks_and_pages_overflow) {
    add_box(&shop.built, (nrm_box){{0, 0, 0}, {9, 0.1, 5}}, true);
    compile_with_ambient((nrm_level_settings){
        .density = 6, .least_chart = 4, .greatest_chart = 12, .page_size = 32});
    cr_expect(shop.compiled.lightmap_count > 4);
    expect_tidy_pages(4, 12, 32);
    expect_even_light();
    expect_close(area_of_level(), 2 * (45 + 0.9 + 0.5), 1e-12);
    const nrm_level_face *faces = shop.compiled.faces;
    const size_t corners = 3 * shop.compiled.level.face_count;
    size_t paired = 0;
    for (size_t i = 0; i < corners * corners; i++) {
        const size_t a = i / corners;
        const size_t b = i % corners;
        paired += nrm_equal(nrm_get_xyz(faces[a / 3].corners[a % 3], 0),
                            nrm_get_xyz(faces[b / 3].corners[(b + 1) % 3], 0)) &&
                  nrm_equal(nrm_get_xyz(faces[b / 3].corners[b % 3], 0),
                            nrm_get_xyz(faces[a / 3].corners[(a + 1) % 3], 0));
    }
    cr_expect(paired == corners, "%zu of %zu edges have a partner", paired, corners);
}

Test(charts, atlases_are_shared_or_belong_to_one_group) {
    double volume;
    shop.built = dungeon(12, 5, &volume);
    skew(&shop.built, 1, 3);
    compile_with_ambient((nrm_level_settings){.density = 3});
    cr_expect(shop.compiled.lightmap_count == 1);
    expect_tidy_pages(2, 512, 2048);
    expect_even_light();
    compile_with_ambient((nrm_level_settings){.density = 3, .leaf_atlases = true});
    expect_tidy_pages(2, 512, 2048);
    expect_even_light();
    const nrm_level *level = &shop.compiled.level;
    size_t used = 0;
    for (size_t group = 0; group < level->group_count; group++) {
        const nrm_level_span faces = level->groups[group].faces;
        for (size_t i = 0; i < faces.count; i++) {
            cr_assert(shop.compiled.faces[faces.first + i].lightmap == used);
        }
        used += faces.count > 0;
    }
    cr_expect(used > 3 && used == shop.compiled.lightmap_count);
}

Test(charts, a_gentle_spiral_ramp_does_not_lie_over_itself) {
    enum { STEPS = 48 };
    nrm_vector rims[STEPS + 1][2];
    for (int i = 0; i <= STEPS; i++) {
        const double turn = 4 * NRM_PI * i / STEPS;
        rims[i][0] = (nrm_vector){3 * cos(turn), 0.02 * i, 3 * sin(turn)};
        rims[i][1] = (nrm_vector){4 * cos(turn), 0.02 * i, 4 * sin(turn)};
    }
    for (int i = 0; i < STEPS; i++) {
        add_triangle(&shop.built, rims[i][0], rims[i + 1][1], rims[i][1]);
        add_triangle(&shop.built, rims[i][0], rims[i + 1][0], rims[i + 1][1]);
    }
    add_light(NRM_LIGHT_SUN, UP, 100);
    compile_with_ambient((nrm_level_settings){.density = 4});
    const double middle[3] = {0.34, 0.33, 0.33};
    for (size_t face = 0; face < shop.compiled.level.face_count; face++) {
        const double height = point_of_face(face, middle).y;
        const double light = light_on_face(face, middle, 0);
        cr_expect(fabs(height - 0.48) < 0.03 || (height > 0.48 ? light > 70 : light < 30),
                  "%g at %g", light, height);
    }
}

Test(charts, degenerate_faces_t_junctions_and_copies_leave_a_room_as_it_was) {
    const nrm_box box = {{0, 0, 0}, {4, 2, 4}};
    for (int side = 0; side < 6; side++) {
        for (int copy = 0; side != 2 && copy < 400; copy++) {
            add_side(&shop.built, box, side / 2, side % 2, true);
        }
    }
    /* Tiles that meet in T-junctions, and one that lies over others. */
    const nrm_box tiles[] = {{{0, 0, 0}, {1.3, 0, 4}},
                             {{1.3, 0, 0}, {4, 0, 1.7}},
                             {{1.3, 0, 1.7}, {4, 0, 4}},
                             {{1, 0, 1}, {3, 0, 3}}};
    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        add_side(&shop.built, tiles[i], 1, 0, true);
    }
    add_triangle(&shop.built, UP, UP, UP);
    add_triangle(&shop.built, UP, (nrm_vector){1, 1, 1}, (nrm_vector){2, 1, 2});
    add_triangle(&shop.built, UP, (nrm_vector){NAN, 1, 1}, (nrm_vector){2, INFINITY, 2});
    add_triangle(&shop.built, (nrm_vector){0.5, 0, 3}, (nrm_vector){2, 0, 3 + 1e-12},
                 (nrm_vector){3.5, 0, 3});
    add_light(NRM_LIGHT_POINT, (nrm_vector){2, 1.5, 2}, 9);
    compile_with_ambient((nrm_level_settings){.density = 10});
    cr_expect(shop.compiled.report.dropped_triangles == 3 + 399 * 10);
    expect_close(shop.compiled.report.air_volume, 32, 1e-6);
    for (int i = 0; i <= 40; i++) {
        const nrm_vector point = {0.1 * i, 0, 1.7};
        const double distance = nrm_length(nrm_sub(point, (nrm_vector){2, 1.5, 2}));
        expect_close(light_at(point, UP, 0), 1 + 9 * 1.5 / pow(distance, 3), 0.01);
    }
}

Test(charts, a_thousand_overlapping_faces_compile) {
    for (int i = 0; i < 1000; i++) {
        add_triangle(&shop.built, (nrm_vector){0, 0, 0}, (nrm_vector){0, 0, 1 + 1e-4 * i},
                     (nrm_vector){1, 0, 0});
    }
    compile_with_ambient((nrm_level_settings){.density = 8, .detail = ""});
    expect_even_light();
}

static void check_finite(nrm_vector point, nrm_vector normal, double red) {
    (void)point;
    (void)normal;
    worst += !(red >= 0 && red < INFINITY);
}

Test(charts, random_soups_on_a_coarse_grid_get_finite_light) {
    for (uint64_t round = 0; round < 8; round++) {
        uint64_t seed = round;
        shop.built.count = shop.part_count = shop.lighting.light_count = 0;
        for (int i = 0; i < 36; i++) {
            if (i % 9 == 0) {
                nrm_material *material = begin_part("soup", 0.6);
                material->double_sided = i == 9;
                material->emissive[0] = i >= 18;
                material->base_color[3] = i == 27 ? 0.5 : 1;
            }
            double xyz[9];
            for (size_t j = 0; j < COUNT_OF(xyz); j++) {
                xyz[j] = floor(random_between(&seed, 0, 3)) +
                         (round % 2 ? random_between(&seed, 0, 1e-9) : 0);
            }
            add_triangle(&shop.built, nrm_get_xyz(xyz, 0), nrm_get_xyz(xyz, 1),
                         nrm_get_xyz(xyz, 2));
        }
        add_light(NRM_LIGHT_POINT, UP, 5);
        shop.settings = (nrm_level_settings){
            .density = 4, .samples = 5, .greatest_chart = 8, .no_visibility = true};
        compile();
        for_points(2, check_finite);
        cr_expect(worst == 0, "round %d", (int)round);
    }
}

static void expect_limit(const char *advice) {
    cr_expect(try_to_compile() == NRM_IO_ERROR_CONTENT && !shop.compiled.storage);
    expect_part(shop.error.message, advice);
}

Test(charts, scenes_past_a_limit_are_refused_with_advice) {
    add_triangle(&shop.built, UP, UP, UP);
    expect_limit("no face has an area");
    add_triangle(&shop.built, (nrm_vector){0, 0, 0}, (nrm_vector){0, 0, 1e-9},
                 (nrm_vector){1e6, 0, 0});
    shop.settings.density = 1000;
    expect_limit("lower the density");
    add_floor(1000);
    expect_limit("lower the density");
    shop.lighting.light_count = NRM_LEVEL_MAX_LIGHTS + 1;
    expect_limit("use emissive faces");
    add_floor(1e10);
    expect_limit("scale it to metres");

    uint32_t *indices = calloc(NRM_LEVEL_MAX_TRIANGLES + 1, 3 * sizeof *indices);
    const nrm_model vast = {.mesh = nrm_triangles(indices, NRM_LEVEL_MAX_TRIANGLES + 1, 1),
                            .positions = (double[3]){0}};
    cr_expect(nrm_level_compile(&vast, NULL, NULL, &shop.compiled, &shop.error) ==
              NRM_IO_ERROR_CONTENT);
    expect_part(shop.error.message, "simplify it");
    free(indices);
}
