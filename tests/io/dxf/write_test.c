/* Writing DXF: from a model, and as a copy of a drawing. */
#include "drawings.h"

#include <stdlib.h>
#include <unistd.h>

SCRATCH_SUITE(dxf_write);

static const nrm_encoding encodings[] = {NRM_ENCODING_ASCII, NRM_ENCODING_LITTLE_ENDIAN};

Test(dxf_write, keeps_polygons_shared_vertices_and_every_digit) {
    const nrm_model model = load_text(
        "in.obj", "v 4500000.123456789 0.1 1e-300\nv 1 0 0\nv 1 1 0\nv 0 1 0\n" TRIANGLE_VERTICES
                  "v 2 2 2\nv 3 3 3\no small\nf 1 2 3 4\nf 1 3 2\no large\nf 5 6 7 8 9\n");
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        save("out.dxf", &model, encodings[i]);
        cr_expect_str_empty(warnings);
        const nrm_model again = load("out.dxf");
        expect_same_surface(&again, &model);
        expect_objects(&again, "0 small, 2 large");
    }
}

Test(dxf_write, names_what_it_cannot_hold) {
    const nrm_model model = with_numbered_normals(load_text(
        "in.obj", TRIANGLE_VERTICES "v 5 5 5 1 0 0\nvt 0 0\nusemtl red\nf 1/1 2/1 3/1\n"));
    save("out.dxf", &model, NRM_ENCODING_AUTO);
    static const char *const losses[] = {"vertex normals", "texture coordinates", "vertex colours",
                                         "materials", "vertices that no face uses"};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        expect_part(warnings, losses[i]);
    }
}

Test(dxf_write, layer_names_are_legal_and_distinct) {
    static const char *const names[] = {"a/b",      "a:b", "A_B_2", "x\n0\nEOF", "É",     "é",
                                        "\\U+0041", "a/b", NULL,    " ",         "T\xfcr"};
    nrm_run runs[COUNT_OF(names) + 1] = {0};
    uint32_t indices[3 * COUNT_OF(runs)];
    char long_name[4000] = "";
    memset(long_name, 'n', sizeof long_name - 1);
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        indices[i] = i % 3;
        runs[i / 3] =
            (nrm_run){i / 3, .object = i / 3 < COUNT_OF(names) ? names[i / 3] : long_name};
    }
    nrm_model model = {nrm_triangles(indices, COUNT_OF(runs), 3),
                       (double[9]){0, 0, 0, 1, 0, 0, 0, 1}, .runs = runs,
                       .run_count = COUNT_OF(runs)};
    save("out.dxf", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "8 of the parts' names changed to suit layers, such as 'a/b' to 'a_b'");
    nrm_model again = load("out.dxf");
    cr_expect(strlen(again.runs[--again.run_count].object) == 255);
    expect_objects(&again,
                   "0 a_b, 2 a_b_2, 3 A_B_2_2, 4 x_0_EOF, 5 É, 6 é_2, 7 _U+0041, 8 0, 9 _, 10 Tür");
}

Test(dxf_write, a_part_too_large_for_a_polyface_stays_one_mesh) {
    enum { MOST = 32767 };
    static double positions[3 * (MOST + 1)];
    static uint32_t indices[3 * (MOST - 1)];
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        indices[i] = (uint32_t)(i / 3 + i % 3);
        positions[i] = (double)i;
    }
    for (size_t count = MOST; count <= MOST + 1; count++) {
        const nrm_model model = {nrm_triangles(indices, count - 2, count), .positions = positions};
        save("out.dxf", &model, NRM_ENCODING_LITTLE_ENDIAN);
        const contents file = contents_of("out.dxf");
        cr_expect(!memmem(file.bytes, file.size, "POLYLINE", 8) == (count > MOST));
        const nrm_model again = load("out.dxf");
        expect_same_surface(&again, &model);
    }
}

Test(dxf_write, a_mesh_whose_faces_are_all_lines_can_be_read_back) {
    const nrm_model model = load_text("in.obj", TRIANGLE_VERTICES "f 1 1 2\n");
    save("out.dxf", &model, NRM_ENCODING_AUTO);
    cr_expect(load("out.dxf").mesh.vertex_count == 2);
    expect_part(warnings, "1 with fewer than three corners");
}

static void expect_unwritten(const nrm_model *model, nrm_encoding encoding, const char *cause) {
    nrm_io_error error;
    const nrm_io_options options = {.encoding = encoding};
    cr_expect(nrm_model_write("out.dxf", model, &options, &error) == NRM_IO_ERROR_CONTENT);
    expect_part(error.message, cause);
    cr_expect(access("out.dxf", F_OK) != 0);
}

Test(dxf_write, refuses_what_the_encoding_cannot_hold) {
    const nrm_model infinite = load_text("in.obj", TRIANGLE "v inf 0 0\nf 1 2 4\n");
    expect_unwritten(&infinite, NRM_ENCODING_AUTO, "the position of vertex 4 is not finite");
    const nrm_model wide = load_drawing(ENTITIES(FACE("") "0 TEXT|71 40000|"));
    expect_unwritten(&wide, NRM_ENCODING_LITTLE_ENDIAN, "40000 is too large for group code 71");
    const nrm_model faulty = load_drawing(ENTITIES(FACE("") "0 LINE|10 x|"));
    expect_unwritten(&faulty, NRM_ENCODING_LITTLE_ENDIAN, "in the input: line 22: 'x' is not a");
}

Test(dxf_write, a_fault_in_the_input_ends_the_reversing) {
    static const char *const drawings[] = {
        ENTITIES("0 LINE|10 x|" FACE("")),
        ENTITIES(POLYLINE("70 16|71 2|72 2|", SQUARE(64) "40 x|"))};
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        nrm_model model = load_drawing(drawings[i]);
        model.reversed = (bool[]){true};
        expect_unwritten(&model, NRM_ENCODING_LITTLE_ENDIAN, "'x' is not a number");
    }
}

#define VARIED                                                                                     \
    ENTITIES(FACE("") "0 X|1  two words |40 0.1|70 -2|90 70000|160 5000000000|290 1|310 00FF1A|"   \
                      "1001 APP|1071 -7|")

Test(dxf_write, a_drawing_changes_its_encoding_and_keeps_every_tag) {
    static const char *const drawings[] = {VARIED,
                                           SECTION("HEADER", "9 $ACADVER|1 AC1015|") VARIED};
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        const nrm_model model = load_drawing(drawings[i]);
        save("binary.dxf", &model, NRM_ENCODING_LITTLE_ENDIAN);
        cr_expect(contents_of("binary.dxf").bytes[23] == (i ? '\0' : 'S'), "R12 has short codes");
        const nrm_model binary = load("binary.dxf");
        save("same.dxf", &binary, NRM_ENCODING_AUTO);
        expect_same_bytes("same.dxf", "binary.dxf");
        save("text.dxf", &binary, NRM_ENCODING_ASCII);
        cr_expect_str_eq(tags_of("text.dxf"), drawings[i]);
    }
}

Test(dxf_write, a_line_break_in_a_binary_string_stays_in_the_string) {
    static const char bytes[] = "AutoCAD Binary DXF\r\n\x1a\0\0SECTION\0\2X\0\1a\n0\rb\0\0EOF";
    write_bytes("in.dxf", bytes, sizeof bytes);
    const nrm_model model = load("in.dxf");
    save("out.dxf", &model, NRM_ENCODING_ASCII);
    cr_expect_str_eq(tags_of("out.dxf"), "0 SECTION|2 X|1 a^J0^Mb|0 EOF|");
}

Test(dxf_write, decimal_commas_become_points) {
    const nrm_model model = load_drawing(ENTITIES(FACE("8 a,b|30 0,5|")));
    save("out.dxf", &model, NRM_ENCODING_AUTO);
    cr_expect_str_eq(tags_of("out.dxf"), ENTITIES(FACE("8 a,b|30 0.5|")));
}

static void expect_reversed(const char *tags, const bool *reversed, const char *result) {
    nrm_model model = load_drawing(tags);
    model.reversed = reversed;
    save("out.dxf", &model, NRM_ENCODING_AUTO);
    cr_expect_str_eq(tags_of("out.dxf"), result);
}

Test(dxf_write, reversed_faces_keep_their_hidden_edges_and_all_else) {
    expect_reversed(ENTITIES(FACE("5 A|70 1|") "1001 APP|" FACE("") FACE("13 -1|70 3|")),
                    (bool[]){true, false, true},
                    ENTITIES("0 3DFACE|5 A|70 8|10 0|20 0|30 0|11 0|21 1|31 0|12 1|22 0|32 0|"
                             "13 1|23 0|33 0|1001 APP|" FACE(
                                 "") "0 3DFACE|10 0|20 0|30 0|"
                                     "11 -1|21 0|31 0|12 0|22 1|32 0|13 1|23 0|33 0|70 12|"));
#define RECORDS(first, second)                                                                     \
    ENTITIES(POLYLINE("70 64|", SQUARE(192) "0 VERTEX|" first "0 VERTEX|" second))
    expect_reversed(RECORDS("71 -1|72 3|73 4|74 2|", "71 1|72 -2|73 3|74 0|"), (bool[]){true, true},
                    RECORDS("71 1|72 2|73 4|74 -3|", "71 1|72 -3|73 2|74 0|"));
    expect_reversed(ENTITIES(MESH("93 9|90 4|90 0|90 1|90 2|90 3|90 3|90 1|90 2|90 3|94 0|")),
                    (bool[]){true, true},
                    ENTITIES(MESH("93 9|90 4|90 0|90 3|90 2|90 1|90 3|90 1|90 3|90 2|94 0|")));
    expect_reversed(ENTITIES(POLYLINE("70 16|71 2|72 2|", SQUARE(64))), (bool[]){true},
                    ENTITIES(POLYLINE("70 16|71 2|72 2|", VERTEX(64, 0, 1) VERTEX(64, 0, 0)
                                                              VERTEX(64, 1, 1) VERTEX(64, 1, 0))));
}

#define TWICE(list) BLOCKS(BLOCK("B", MESH(list))) ENTITIES(INSERT("B", "") INSERT("B", "41 -1|"))

Test(dxf_write, a_block_is_reversed_only_if_all_its_copies_are) {
    nrm_model model = load_drawing(TWICE("93 4|90 3|90 0|90 1|90 2|"));
    model.reversed = (bool[]){true, false};
    expect_unwritten(&model, NRM_ENCODING_AUTO, "in the input: line 31: only some copies");
    expect_reversed(TWICE("93 4|90 3|90 0|90 1|90 2|"), (bool[]){true, true},
                    TWICE("93 4|90 3|90 0|90 2|90 1|"));
}

Test(dxf_write, a_round_trip_through_gltf_stays_upright_and_keeps_its_size) {
    const nrm_model drawing = load_drawing(SECTION("HEADER", "9 $INSUNITS|70 7|")
                                               ENTITIES("0 3DFACE|10 0|11 1|12 0|22 2|32 3|"));
    save("between.glb", &drawing, NRM_ENCODING_AUTO);
    const nrm_model between = load("between.glb");
    expect_positions(&between, "0 0 0, 1000 0 0, 0 3000 -2000");
    save("out.dxf", &between, NRM_ENCODING_AUTO);
    const nrm_model again = load("out.dxf");
    expect_positions(&again, "0 0 0, 1000 0 0, 0 2000 3000");
    expect_part(tags_of("out.dxf"), "$INSUNITS|70 6|");
    expect_part(tags_of("out.dxf"), "$EXTMAX|10 1000|20 2000|30 3000|");
}
