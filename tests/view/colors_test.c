/* Materials: their factors, textures and lightmaps multiply in linear light. */
#include "pictures.h"

#include <math.h>
#include <stdlib.h>

SCRATCH_SUITE(colors);

static nrm_material material;

static nrm_model dressed(const char *obj) {
    static const nrm_run run = {.material_number = 1};
    nrm_model model = model_of(obj);
    material = nrm_plain_material();
    material.unlit = true;
    model.materials = &material;
    model.runs = &run;
    model.material_count = model.run_count = 1;
    return model;
}

static nrm_texture texture_of(nrm_image image) {
    nrm_texture texture = {.wrap = {NRM_WRAP_CLAMP, NRM_WRAP_CLAMP}};
    void *png;
    cr_assert(nrm_image_encode(&image, NULL, &png, &texture.size, NULL) == NRM_IO_OK);
    texture.bytes = png;
    return texture;
}

static uint8_t quarters[] = {200, 0, 0, 0, 150, 0, 0, 0, 100, 7, 128, 255}; /* from the top left */

static void expect_color(const picture *drawn, double x, double y, rgb expected) {
    const rgb found = color_at(drawn, x, y);
    cr_expect(color_difference(found, expected) == 0, "at %g,%g: %d %d %d", x, y, found.red,
              found.green, found.blue);
}

Test(colors, an_unlit_texture_is_shown_as_it_is_by_default) {
    nrm_model square = dressed(MAPPED_SQUARE);
    material.base_color_texture = texture_of((nrm_image){2, 2, 3, 8, quarters, 0});
    material.emissive[0] = 1;
    nrm_view_options view = head_on(NRM_VIEW_AUTO);
    const picture drawn = draw(square, view);
    expect_color(&drawn, -0.8, 0.8, (rgb){200, 0, 0});
    expect_color(&drawn, 0.8, 0.8, (rgb){0, 150, 0});
    expect_color(&drawn, 0.8, -0.8, (rgb){7, 128, 255});

    view.camera.eye[2] = -2;
    const picture behind = draw(square, view);
    cr_expect(is_background(color_at(&behind, 0, 0)));
    material.double_sided = true;
    const picture both = draw(square, view);
    expect_color(&both, 0.8, 0.8, (rgb){200, 0, 0});
    free((void *)material.base_color_texture.bytes);
}

Test(colors, each_axis_wraps_in_its_own_way) {
    const nrm_model square = dressed(SQUARE_VERTICES "vt 1.25 1.25\nf 1/1 2/1 3/1 4/1\n");
    material.base_color_texture = texture_of((nrm_image){2, 2, 3, 8, quarters, 0});
    for (size_t axis = 0; axis < 2; axis++) {
        material.base_color_texture.wrap[axis] = NRM_WRAP_REPEAT;
        material.base_color_texture.wrap[!axis] = NRM_WRAP_CLAMP;
        const picture drawn = draw(square, head_on(NRM_VIEW_COLORS));
        expect_color(&drawn, 0.3, 0, axis ? (rgb){7, 128, 255} : (rgb){200, 0, 0});
    }
    free((void *)material.base_color_texture.bytes);
}

Test(colors, a_texture_has_its_own_scale_and_offset) {
    const nrm_model square = dressed(MAPPED_SQUARE);
    material.base_color_texture = texture_of((nrm_image){2, 2, 3, 8, quarters, 0});
    material.base_color_texture.scale[0] = material.base_color_texture.scale[1] = 0.2;
    material.base_color_texture.offset[1] = 0.8;
    const picture drawn = draw(square, head_on(NRM_VIEW_COLORS));
    expect_color(&drawn, 0.8, -0.8, (rgb){200, 0, 0});
    free((void *)material.base_color_texture.bytes);
}

static int encoded(double linear) {
    return (int)lround(255 * nrm_linear_to_srgb(linear));
}

Test(colors, a_lightmap_lights_the_base_colour_on_its_own_coordinates) {
    nrm_model square = dressed(MAPPED_SQUARE);
    const double half = nrm_linear_to_srgb(0.5);
    square.colors = (double[]){1, half, NAN, 1, 1, half, NAN, 1, 1, half, NAN, 1, 1, half, NAN, 1};
    square.lightmap_uvs = (nrm_attribute){(double[]){0, 0}, 1, (uint32_t[4]){0}};
    material =
        (nrm_material){.base_color = {0.5, 0.8, 0.25, 1},
                       .emissive = {0.1, 0, 0},
                       .emissive_strength = 2,
                       .base_color_texture = texture_of((nrm_image){2, 2, 3, 8, quarters, 0}),
                       .lightmap = texture_of((nrm_image){2, 1, 1, 8, (uint8_t[]){180, 0}, 0}),
                       .lightmap_intensity = 3};
    const picture drawn = draw(square, head_on(NRM_VIEW_AUTO));
    const double light = 3 * nrm_srgb_to_linear(180 / 255.0);
    const rgb expected = {encoded(0.2 + 0.5 * light * nrm_srgb_to_linear(7 / 255.0)),
                          encoded(0.4 * light * nrm_srgb_to_linear(128 / 255.0)),
                          encoded(0.25 * light)};
    expect_color(&drawn, 0.8, -0.8, expected);
    free((void *)material.base_color_texture.bytes);
    free((void *)material.lightmap.bytes);
}

Test(colors, what_lies_behind_shows_through_cut_outs_and_glass) {
    nrm_model squares = dressed(MAPPED_SQUARE "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\n"
                                              "f 5/1 6/2 7/3 8/4\n");
    nrm_material both[2] = {material, material};
    squares.materials = both;
    squares.runs = (nrm_run[]){{.material_number = 1}, {.first_face = 1, .material_number = 2}};
    squares.material_count = squares.run_count = 2;
    both[0].base_color_texture =
        texture_of((nrm_image){2, 1, 4, 8, (uint8_t[]){200, 0, 0, 0, 200, 0, 0, 191}, 0});
    both[0].alpha_cutoff = 0.5;
    both[1].base_color[0] = both[1].base_color[2] = 0;
    static const rgb expected[][2] = {[NRM_ALPHA_PLAIN] = {{200, 0, 0}, {200, 0, 0}},
                                      [NRM_ALPHA_BLEND] = {{0, 255, 0}, {150, 64, 0}},
                                      [NRM_ALPHA_MASK] = {{0, 255, 0}, {200, 0, 0}}};
    for (size_t mode = 0; mode < 3; mode++) {
        both[0].alpha_mode = (nrm_alpha_mode)mode;
        const picture drawn = draw(squares, head_on(NRM_VIEW_COLORS));
        expect_color(&drawn, -0.8, 0.1, expected[mode][0]);
        expect_color(&drawn, 0.8, 0.1, expected[mode][1]);
    }
    free((void *)both[0].base_color_texture.bytes);
}

Test(colors, faces_keep_their_own_colours_up_to_a_shared_edge) {
    nrm_model model = dressed(SQUARE_VERTICES "f 1 2 3\nf 1 3 4\n");
    model.face_colors = (double[]){1, 0, 0.2, 1, NAN, NAN, NAN, NAN};
    const picture drawn = draw(model, head_on(NRM_VIEW_COLORS));
    expect_color(&drawn, 0.1, -0.1, (rgb){255, 0, 51});
    expect_color(&drawn, -0.1, 0.1, (rgb){255, 255, 255});
}
