/* The colours of entities, layers and blocks become those of faces. */
#include "drawings.h"

#include <math.h>

SCRATCH_SUITE(dxf_colors);

#define LAYER(name, tags) "0 LAYER|2 " name "|" tags
#define LAYERS(tags) SECTION("TABLES", "0 TABLE|2 LAYER|" tags "0 ENDTAB|")
#define POLYFACE_FACE(tags) "0 VERTEX|70 128|71 1|72 2|73 3|" tags

/* In hexadecimal, with "-" for none. */
static void expect_face_colors(nrm_model model, const char *expected) {
    char text[256] = "";
    char *end = text;
    for (size_t face = 0; model.face_colors && face < model.mesh.face_count; face++) {
        const double *color = model.face_colors + 4 * face;
        end += isnan(color[0]) ? sprintf(end, " -")
                               : sprintf(end, " %02lx%02lx%02lx", lrint(255 * color[0]),
                                         lrint(255 * color[1]), lrint(255 * color[2]));
    }
    cr_expect_str_eq(text + (end > text), expected);
}

static void expect_colors(const char *tags, const char *expected) {
    expect_face_colors(load_drawing(tags), expected);
}

Test(dxf_colors, the_index_and_true_colours) {
    expect_colors(ENTITIES(FACE("62 1|") FACE("62 9|") FACE("62 30|") FACE("62 23|") FACE("62 150|")
                               FACE("62 249|") FACE("62 250|") FACE("62 255|")),
                  "ff0000 c0c0c0 ff7f00 a56752 007fff 261317 333333 ffffff");
    expect_colors(ENTITIES(FACE("420 66051|62 1|") FACE("62 1|420 0|") FACE("420 -1040187137|")),
                  "010203 000000 0000ff");
}

Test(dxf_colors, the_default_is_no_colour) {
    expect_colors(LAYERS(LAYER("0", "62 7|")) ENTITIES(FACE("") FACE("62 7|") FACE("62 0|")), "");
    expect_colors(ENTITIES(FACE("") FACE("62 5|") FACE("62 257|")), "- 0000ff -");
}

Test(dxf_colors, a_layer_colours_what_has_no_colour_of_its_own) {
    expect_colors(SECTION("ENTITIES", FACE("8 a|") FACE("8 a|62 256|") FACE("8 a|62 3|")
                                          FACE("8 a|62 7|") FACE("8 off|") FACE("") FACE("8 b|"))
                      LAYERS(LAYER("A", "62 1|") LAYER("off", "62 -2|") LAYER("0", "420 16|")),
                  "ff0000 ff0000 00ff00 - ffff00 000010 -");
}

Test(dxf_colors, a_block_takes_its_inserts_colour_and_layer) {
    expect_colors(LAYERS(LAYER("a", "62 1|")) BLOCKS(BLOCK(
                      "T", FACE("62 0|") FACE("") FACE("62 5|")) BLOCK("U", INSERT("T", "62 0|")))
                      ENTITIES(INSERT("U", "8 a|62 3|") INSERT("T", "8 a|")),
                  "00ff00 ff0000 0000ff ff0000 ff0000 0000ff");
}

Test(dxf_colors, words_in_place_of_numbers) {
    expect_colors(LAYERS(LAYER("0", "62 1|"))
                      BLOCKS(BLOCK("T", FACE("62 ByBlock|") FACE("62 BYLAYER|")))
                          ENTITIES(INSERT("T", "62 3|")),
                  "00ff00 ff0000");
}

Test(dxf_colors, what_is_no_colour_is_passed_over) {
    expect_colors(LAYERS(LAYER("0", "62 3|")) ENTITIES(FACE("62 color_1|") FACE("62 1.5|") FACE(
                      "62 1.0|") FACE("420 -1073741824|") FACE("62 1|420 -1|")),
                  "00ff00 00ff00 ff0000 00ff00 ff0000");
    expect_colors(
        ENTITIES(MESH("62 2|93 4|90 3|90 0|90 1|90 2|94 0|95 0|90 1|91 7|92 1|90 0|62 1|")),
        "ffff00");
}

Test(dxf_colors, hidden_layers_and_transparency_are_named) {
    const nrm_model model =
        load_drawing(LAYERS(LAYER("off", "62 -7|") LAYER("cold", "70 1|") LAYER("on", "70 4|")
                                LAYER("bare", "70 1|"))
                         ENTITIES(FACE("8 on|440 33554508|") FACE("8 off|") FACE("8 cold|")));
    cr_expect_str_eq(warnings, "in.dxf: layers that are off or frozen are read too: off, cold\n");
    save("out.off", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "transparency");
}

Test(dxf_colors, a_new_drawing_has_them) {
    write_text("in.obj", "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 3 0\nv 0 2 0\no small\nf 1 2 3\nf 1 3 4\n"
                         "o plain\nf 1 2 3 4 5\no mixed\nf 1 2 3 4 5\nf 1 2 3\n");
    nrm_model model = load("in.obj");
    model.face_colors =
        (double[]){1, 0.2, 0, 1, NAN, NAN, NAN, NAN, 0, 0, 1, 1, 1, 0, 0, 1, 0, 1, 0, 1};
    save("out.dxf", &model, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    expect_face_colors(load("out.dxf"), "ff3300 - 0000ff ff0000 00ff00");
}

Test(dxf_colors, a_part_too_large_for_a_polyface_keeps_them) {
    enum { FACES = 40000, PLAIN = 9000 };
    static uint32_t indices[FACES][3];
    static double positions[FACES + 2][3];
    static double colors[FACES][4];
    for (uint32_t i = 0; i < FACES + 2; i++) {
        positions[i][0] = i;
        positions[i][1] = i % 2;
    }
    for (uint32_t i = 0; i < FACES; i++) {
        memcpy(indices[i], (uint32_t[]){i, i + 1, i + 2}, sizeof indices[i]);
        memcpy(colors[i], (double[]){i < PLAIN ? 1 : i % 256 / 255.0, 0, 1, 1}, sizeof colors[i]);
    }
    save("out.dxf",
         &(nrm_model){nrm_triangles(indices[0], FACES, FACES + 2), positions[0],
                      .face_colors = colors[0]},
         NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    const nrm_model model = load("out.dxf");
    cr_assert(model.mesh.face_count == FACES && model.face_colors);
    size_t wrong = 0;
    for (size_t i = 0; i < FACES; i++) {
        const size_t last = ((const uint32_t *)model.mesh.indices)[3 * i + 2];
        wrong += model.face_colors[4 * i] != colors[i][0] ||
                 model.positions[3 * last] != positions[i + 2][0];
    }
    cr_expect(wrong == 0);
}

Test(dxf_colors, meshes_and_the_faces_of_a_polyface) {
    expect_colors(
        ENTITIES(POLYLINE("70 64|62 1|", SQUARE(192) POLYFACE_FACE("") POLYFACE_FACE("62 3|"))
                     POLYLINE("70 16|71 2|72 2|62 5|", SQUARE(64))
                         MESH("93 4|90 3|90 0|90 1|90 2|62 2|")),
        "ff0000 00ff00 0000ff ffff00");
}

Test(dxf_colors, a_gltf_has_them_and_shows_both_sides) {
    const nrm_model drawing = load_drawing(ENTITIES(FACE("62 30|")));
    save("out.glb", &drawing, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    nrm_model model;
    cr_assert(nrm_model_read("out.glb", &(nrm_io_options){.with_materials = true}, &model, NULL) ==
              NRM_IO_OK);
    cr_expect(model.colors[0] == 1 && model.colors[1] == 127 / 255.0 && model.colors[2] == 0);
    cr_expect(nrm_material_of(&model, model.runs)->double_sided);
    nrm_model_release(&model);
}
