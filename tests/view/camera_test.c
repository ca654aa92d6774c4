/* Framing, the camera's options, perspective and clipping. */
#include "cli/shell.h"
#include "pictures.h"

#include <math.h>
#include <stdlib.h>

SCRATCH_SUITE(camera);

/* The fewest pixels between the drawing and an edge of the picture. */
static size_t margin_of(const picture *drawn) {
    size_t margin = SIDE;
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++) {
            const double nearest =
                fmin(fmin((double)x, (double)y), SIDE - 1 - fmax((double)x, (double)y));
            margin =
                is_background(drawn->pixels[y][x]) ? margin : (size_t)fmin((double)margin, nearest);
        }
    }
    return margin;
}

Test(camera, any_orbit_fills_the_picture_with_the_mesh_and_its_lines) {
    for (int i = 0; i < 12; i++) {
        const nrm_camera orbit = {NRM_PLACE_ORBIT,
                                  70 * i,
                                  90 - 180 * i / 11.0,
                                  .up = i % 4,
                                  .field_of_view = 1 + 9 * i,
                                  .orthographic = i % 3 == 1};
        const picture drawn =
            draw(torus(12, 1, 0),
                 (nrm_view_options){i % 2 ? NRM_VIEW_LIT : NRM_VIEW_VERTEX_LINES, .camera = orbit});
        cr_expect(margin_of(&drawn) >= 2 && margin_of(&drawn) <= 5, "%zu at %d", margin_of(&drawn),
                  i);
    }
}

Test(camera, ground_that_runs_into_the_distance_is_centred) {
    const picture drawn = draw(model_of(SQUARE), (nrm_view_options){.camera.up = NRM_UP_Z});
    size_t margins[2] = {SIDE, SIDE};
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        const size_t row = i / SIDE;
        if (!is_background(drawn.pixels[row][i % SIDE])) {
            margins[0] = margins[0] < row ? margins[0] : row;
            margins[1] = SIDE - 1 - row;
        }
    }
    cr_expect(margins[0] > 20 && labs((long)margins[0] - (long)margins[1]) <= 1, "%zu, %zu",
              margins[0], margins[1]);
}

Test(camera, the_picture_is_the_same_at_any_scale_and_place) {
    static const double cases[][2] = {
        {0x1p-450, 0}, {0x1p+450, 0}, {0.125, 4194304}, {0x1p-1000, 0}, {0x1p+1023, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        /* The last two are past the sizes at which the core gives vertex normals. */
        const nrm_view_options view = {.mode = i < 3 ? NRM_VIEW_NORMALS : NRM_VIEW_FLAT};
        const picture plain = draw(torus(16, 1, 0), view);
        const picture moved = draw(torus(16, cases[i][0], cases[i][1]), view);
        cr_expect(picture_difference(&plain, &moved) <= 1, "case %zu", i);
    }
}

Test(camera, unused_and_non_finite_vertices_change_nothing) {
    const picture clean = draw(model_of(SQUARE), (nrm_view_options){0});
    const picture dirty =
        draw(model_of(SQUARE "v 1e30 0 0\nv nan 0 0\nv 0 inf 0\nf 1 2 6\nf 5 7 1\n"),
             (nrm_view_options){0});
    cr_expect(picture_difference(&clean, &dirty) == 0 && dirty.report.triangles == 2);
    expect_part(warnings, "model: 2 triangles are not drawn");
}

Test(camera, a_mesh_without_area_draws_in_every_mode) {
#define ONE_FACE "vt 0 0\nf 1/1 2/1 3/1\n"
    static const char *const meshes[] = {"v 5 5 5\nv 5 5 5\nv 5 5 5\n" ONE_FACE,
                                         "v 0 0 0\nv 0 0 1\nv 0 0 2\n" ONE_FACE,
                                         "v nan 0 0\nv 0 0 1\nv 0 1 0\n" ONE_FACE};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        for (nrm_view_mode mode = NRM_VIEW_LIT; mode < NRM_VIEW_NORMAL_MAP; mode++) {
            const picture drawn = draw(model_of(meshes[i]), (nrm_view_options){.mode = mode});
            cr_expect(count_pixels(&drawn, is_background) > SIDE * SIDE - 400, "mesh %zu, mode %d",
                      i, mode);
        }
    }
}

Test(camera, angles_and_up_axes_show_the_documented_side) {
    static const struct {
        nrm_up_axis up;
        int azimuth, elevation;
        rgb normal;
    } cases[] = {{NRM_UP_Y, 0, 0, {128, 128, 255}},  {NRM_UP_Y, 90, 0, {255, 128, 128}},
                 {NRM_UP_Y, 0, 90, {128, 255, 128}}, {NRM_UP_Z, 0, 0, {128, 0, 128}},
                 {NRM_UP_Z, 90, 0, {255, 128, 128}}, {NRM_UP_Z, 0, -90, {128, 128, 0}},
                 {NRM_UP_X, 0, 0, {128, 128, 0}},    {NRM_UP_AUTO, 0, 0, {128, 0, 128}}};
    nrm_model cube = model_of(CUBE_VERTICES CUBE_FACES);
    cube.cad = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const nrm_camera orbit = {NRM_PLACE_ORBIT, cases[i].azimuth, cases[i].elevation,
                                  .up = cases[i].up};
        const picture drawn = draw(cube, (nrm_view_options){NRM_VIEW_NORMALS, .camera = orbit});
        cr_expect(color_difference(drawn.pixels[SIDE / 2][SIDE / 2], cases[i].normal) <= 3,
                  "case %zu", i);
    }
}

/* Faces pass behind the eye and far beyond the picture. A crack would show the background. */
Test(camera, from_inside_a_closed_mesh_no_sample_is_empty) {
    nrm_model grey = model_of(CUBE_VERTICES CUBE_FACES); /* the colour of a zero normal */
    grey.normals = (nrm_attribute){(double[24]){0}, 8, NULL};
    picture full;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        full.pixels[i / SIDE][i % SIDE] = (rgb){128, 128, 128};
    }
    unsigned seed = 2;
    for (int trial = 0; trial < 40; trial++) {
        nrm_camera inside = {NRM_PLACE_EYE_AND_TARGET, .field_of_view = 10 + 4 * trial};
        for (size_t axis = 0; axis < 3; axis++) {
            inside.eye[axis] = (1 + rand_r(&seed) % (trial % 4 ? 999 : 2)) / 1000.0;
            inside.target[axis] = rand_r(&seed) % 5 - 2;
        }
        const picture drawn = draw(grey, (nrm_view_options){NRM_VIEW_NORMALS, .camera = inside});
        cr_assert(picture_difference(&drawn, &full) == 0, "trial %d", trial);
    }
}

/* A floor runs from behind the eye into the distance, and its normal turns along it. */
Test(camera, normals_are_interpolated_in_space) {
    const nrm_model floor = model_of("v -20 -1 2\nv 20 -1 2\nv 20 -1 -18\nv -20 -1 -18\nvn 1 0 "
                                     "0\nvn 0 1 0\nf 1//1 2//1 3//2 4//2\n");
    const nrm_camera level = {NRM_PLACE_EYE_AND_TARGET, .target = {0, 0, -1}, .field_of_view = 90};
    const picture drawn = draw(floor, (nrm_view_options){NRM_VIEW_NORMALS, .camera = level});
    for (size_t row = SIDE / 2 + 4; row < SIDE; row++) {
        const double along = (2 + 1 / (((double)row + 0.5) * 2 / SIDE - 1)) / 20;
        const double length = hypot(along, 1 - along);
        const rgb expected = {(int)lround(127.5 + 127.5 * (1 - along) / length),
                              (int)lround(127.5 + 127.5 * along / length), 128};
        cr_expect(color_difference(drawn.pixels[row][SIDE - 9], expected) <= 1, "row %zu", row);
    }
    cr_expect(is_background(drawn.pixels[SIDE / 2][SIDE / 2]));
}
