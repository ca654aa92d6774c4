/* What each mode puts in a picture. */
#include "pictures.h"

#include <math.h>
#include <stdlib.h>

SCRATCH_SUITE(modes);

#define TILTED_SQUARE(normal) SQUARE_VERTICES "vn " normal "\nf 1//1 2//1 3//1 4//1\n"

static rgb centre_of(nrm_model model, nrm_view_options view) {
    const picture drawn = draw(model, view);
    return color_at(&drawn, 0.2, -0.1);
}

static rgb lit_color(const char *obj) {
    return centre_of(model_of(obj), head_on(NRM_VIEW_LIT));
}

Test(modes, light_has_ambient_diffuse_and_specular_parts) {
    const rgb away = lit_color(TILTED_SQUARE("0 -1 -1"));
    const rgb level = lit_color(SQUARE);
    const rgb facing = lit_color(TILTED_SQUARE("-0.48 0.64 0.6"));
    const rgb mirroring = lit_color(TILTED_SQUARE("-0.48 0.64 1.6"));
    cr_expect(40 < away.red && away.red < level.red - 60 && level.red < facing.red - 15);
    cr_expect(facing.red < mirroring.red - 10);
}

Test(modes, flat_light_ignores_the_vertex_normals) {
    const nrm_model tilted = model_of(TILTED_SQUARE("1 0 1"));
    cr_expect(color_difference(centre_of(tilted, head_on(NRM_VIEW_FLAT)), lit_color(SQUARE)) == 0);
    cr_expect(color_difference(centre_of(tilted, head_on(NRM_VIEW_LIT)), lit_color(SQUARE)) > 20);
}

Test(modes, stored_normals_are_shown_and_the_missing_ones_computed) {
    const nrm_model half = model_of(SQUARE_VERTICES "vn 3 0 -4\nf 1//1 2//1 3//1\nf 1 3 4\n");
    nrm_view_options view = head_on(NRM_VIEW_NORMALS);
    const picture drawn = draw(half, view);
    cr_expect(color_difference(color_at(&drawn, 0.5, -0.5), (rgb){204, 128, 26}) <= 1);
    cr_expect(color_difference(color_at(&drawn, -0.5, 0.5), (rgb){128, 128, 255}) == 0);

    view.computed_normals = (nrm_attribute){(double[]){0, -1, 0}, 1, (uint32_t[6]){0}};
    const picture given = draw(half, view);
    cr_expect(color_difference(color_at(&given, 0.5, -0.5), color_at(&drawn, 0.5, -0.5)) == 0);
    cr_expect(color_difference(color_at(&given, -0.5, 0.5), (rgb){128, 0, 128}) == 0);
}

Test(modes, a_line_runs_from_green_to_red_for_its_length) {
    nrm_view_options view = head_on(NRM_VIEW_MEAN_LINES);
    view.line_length = 2;
    const picture drawn = draw(model_of(TILTED_SQUARE("0.8 0 0.6")), view);
    cr_expect(is_green(color_at(&drawn, 0.02, 0.01)) && is_red(color_at(&drawn, 1.55, 0.01)));
    cr_expect(is_background(color_at(&drawn, 1.7, 0.01)) &&
              !is_green(color_at(&drawn, -0.1, 0.01)));
}

/* The root lies in the surface and at the picture's centre, so rounding alone would decide. */
Test(modes, a_root_shows_whole_from_the_front_and_never_from_behind) {
    const nrm_model square = model_of(SQUARE);
    for (int i = 0; i < 20; i++) {
        const double angle = (i - i % 2 - 8) * 0.125;
        nrm_view_options view = head_on(NRM_VIEW_FACE_LINES);
        view.line_length = 0.001;
        view.camera.orthographic = i % 2;
        view.camera.eye[0] = 2 * sin(angle);
        view.camera.eye[2] = 2 * cos(angle);
        const picture front = draw(square, view);
        view.camera.eye[2] *= -1;
        const picture behind = draw(square, view);
        for (size_t corner = 0; corner < 4; corner++) {
            const size_t x = SIDE / 2 - corner % 2;
            const size_t y = SIDE / 2 - corner / 2;
            const rgb root = front.pixels[y][x];
            cr_expect(root.blue < 0.8 * front.pixels[y + 4][x].blue, "view %d", i);
            cr_expect(color_difference(behind.pixels[y][x], behind.pixels[y + 4][x]) == 0,
                      "view %d", i);
        }
    }
}

Test(modes, lines_behind_another_surface_are_hidden) {
#define SMALL_FACE "v -.3 0 -1\nv .3 0 -1\nv 0 .3 -1.3\nf -3 -2 -1\n"
    nrm_view_options view = head_on(NRM_VIEW_VERTEX_LINES);
    view.line_length = 0.5;
    const picture bare = draw(model_of(SMALL_FACE), view);
    const picture covered = draw(model_of(SQUARE SMALL_FACE), view);
    const picture cover = draw(model_of(SQUARE), view);
    cr_expect(count_pixels(&bare, is_green) >= 6 && picture_difference(&covered, &cover) == 0);
}

Test(modes, faults_mark_back_faces_and_bad_normals_alone) {
    const nrm_view_options view = head_on(NRM_VIEW_FAULTS);
    const picture clean = draw(torus(40, 1, 0), (nrm_view_options){.mode = NRM_VIEW_FAULTS});
    cr_expect(count_pixels(&clean, is_magenta) + count_pixels(&clean, is_yellow) +
                  clean.report.lines ==
              0);

    const picture wound =
        draw(model_of(SQUARE_VERTICES "vn 0 0 1\nf 1//1 2//1 3//1\nf 1//1 4//1 3//1\n"), view);
    cr_expect(is_magenta(color_at(&wound, -0.5, 0.5)) && !is_magenta(color_at(&wound, 0.5, -0.5)));

    const picture bad =
        draw(model_of(SQUARE_VERTICES
                      "vn 0 0 1\nvn 0 0 -1\nvn 0 0 0\nvn nan 0 0\nf 1//1 2//2 3//3 4//4\n"),
             view);
    cr_expect(bad.report.lines == 3 && is_yellow(color_at(&bad, 0.8, -0.8)) &&
              !is_yellow(color_at(&bad, -0.8, -0.8)));
    cr_expect(is_yellow(color_at(&bad, -1.01, 1.01)) &&
              is_background(color_at(&bad, -1.01, -1.01)));
}

/* Two sheets leave one edge at a sharp angle. The normal on their seam is behind the first. */
Test(modes, a_normal_that_suits_a_face_across_a_seam_gets_no_pin) {
#define FOLDED_SHEET                                                                               \
    "v 0 0 0\nv 0 1 0\nv -1 0 0\nv -0 0 0\nv 0 1 0\nv -1 0 -1\nvn 1 0 -0.1\nvn 0 0 1\nf 1//1 "     \
    "2//1 3//2\n"
    const nrm_view_options view = {.mode = NRM_VIEW_FAULTS};
    cr_expect(draw(model_of(FOLDED_SHEET), view).report.lines == 2);
    cr_expect(draw(model_of(FOLDED_SHEET "f 5//1 4//1 6//1\n"), view).report.lines == 0);
}

/* (0.48, 0.6, 0.64) */
static uint16_t leaning[3] = {48496, 52428, 53739};
static const nrm_image leaning_map = {1, 1, 3, 16, leaning, 0};

static void expect_mapped(nrm_model model, nrm_view_options view, const char *like) {
    const rgb expected = lit_color(like);
    cr_expect(color_difference(centre_of(model, view), expected) <= 1, "%s", like);
}

Test(modes, a_normal_map_lights_as_its_normals_would) {
    const nrm_model turned = model_of(SQUARE_VERTICES SQUARE_UVS "f 1/4 2/1 3/2 4/3\n");
    const nrm_model mirrored = model_of(SQUARE_VERTICES SQUARE_UVS "f 1/2 2/1 3/4 4/3\n");
    nrm_model square = model_of(MAPPED_SQUARE);
    nrm_view_options view = head_on(NRM_VIEW_AUTO);
    view.normal_map = &leaning_map;
    expect_mapped(square, view, TILTED_SQUARE("0.48 0.6 0.64"));
    expect_mapped(turned, view, TILTED_SQUARE("-0.6 0.48 0.64"));
    expect_mapped(mirrored, view, TILTED_SQUARE("-0.48 0.6 0.64"));
    view.object_space = true;
    expect_mapped(turned, view, TILTED_SQUARE("0.48 0.6 0.64"));
    view.object_space = false;
    view.map_encoding.green_down = true;
    expect_mapped(square, view, TILTED_SQUARE("0.48 -0.6 0.64"));
    square.tangents = (nrm_attribute){(double[]){-1, 0, 0, -1}, 1, (uint32_t[4]){0}};
    expect_mapped(square, view, TILTED_SQUARE("-0.48 -0.6 0.64"));
}

static nrm_model tangent_lines(nrm_model model, size_t most) {
    const nrm_view_options view = {.mode = NRM_VIEW_TANGENTS, .most_lines = most, .line_length = 1};
    cr_assert(nrm_view_write("lines.obj", &model, &view, NULL, NULL, NULL) == NRM_IO_OK);
    return load("lines.obj");
}

/* Thinned lines get their tangents from the few faces round them. */
Test(modes, thinning_changes_no_tangent) {
    const nrm_model all = tangent_lines(torus(30, 1, 0), NRM_VIEW_ALL_LINES);
    const nrm_model few = tangent_lines(torus(30, 1, 0), 150);
    cr_assert(all.mesh.vertex_count > (size_t)6 * 900 && few.mesh.vertex_count > 120 &&
              few.mesh.vertex_count <= 300);
    for (size_t i = 0; i < few.mesh.vertex_count; i += 6) {
        bool found = false;
        for (size_t j = 0; j < all.mesh.vertex_count; j += 6) {
            double gap = 0;
            for (size_t k = 0; k < 18; k++) {
                gap += fabs(few.positions[3 * i + k] - all.positions[3 * j + k]);
            }
            found |= gap == 0;
        }
        cr_assert(found, "frame %zu", i / 6);
    }
}

Test(modes, each_material_has_its_own_map_and_a_bad_one_is_left_out) {
    nrm_material materials[2] = {nrm_plain_material(), nrm_plain_material()};
    void *png;
    size_t size;
    cr_assert(nrm_image_encode(&leaning_map, NULL, &png, &size, NULL) == NRM_IO_OK);
    materials[0].normal_texture = (nrm_texture){.bytes = png, .size = size};
    materials[1].normal_texture = (nrm_texture){.bytes = "text", .size = 4};
    materials[1].name = "broken";
    nrm_model model = model_of(SQUARE_VERTICES SQUARE_UVS "f 1/1 2/2 3/3\nf 1/1 3/3 4/4\n");
    model.materials = materials;
    model.material_count = model.run_count = 2;
    model.runs = (nrm_run[]){{.material_number = 1}, {.first_face = 1, .material_number = 2}};
    const picture drawn = draw(model, head_on(NRM_VIEW_NORMAL_MAP));
    expect_part(warnings, "left out the normal map of broken: this is not a PNG");
    cr_expect(color_difference(color_at(&drawn, 0.5, -0.5),
                               lit_color(TILTED_SQUARE("0.48 0.6 0.64"))) <= 1);
    cr_expect(color_difference(color_at(&drawn, -0.5, 0.5), lit_color(SQUARE)) == 0);
    materials[0].normal_scale = 0.25;
    const picture weaker = draw(model, head_on(NRM_VIEW_NORMAL_MAP));
    cr_expect(color_difference(color_at(&weaker, 0.5, -0.5),
                               lit_color(TILTED_SQUARE("0.12 0.15 0.64"))) <= 1);
    free(png);
}
