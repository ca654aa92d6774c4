/* Reading DXF entities, names and dialects. */
#include "drawings.h"

SCRATCH_SUITE(dxf_read);

Test(dxf_read, a_3dface_loses_whichever_corner_it_repeats) {
    const nrm_model model = load_drawing(
        ENTITIES(FACE("13 0|23 1|") FACE("13 0|23 0|") "0 3DFACE|10 0|11 0|12 1|13 0|23 1|" FACE("")
                     FACE("13 -1|") "0 3DFACE|10 0|11 1|12 1|13 0|"));
    expect_faces(&model, "0 1 2, 0 1 2, 0 1 2, 0 1 2, 0 1 2 3");
    expect_positions(&model, "0 0 0, 1 0 0, 0 1 0, -1 0 0");
    expect_part(warnings, "entities that give no faces: 1 with fewer than three corners");
    cr_expect(model.cad);
}

Test(dxf_read, layers_are_parts_and_3dfaces_are_welded_within_them) {
    const nrm_model model = load_drawing(
        ENTITIES(FACE("8 Roof|") FACE("8 0|") FACE("8 ROOF|") MESH("93 4|90 3|90 0|90 1|90 3|")));
    expect_faces(&model, "0 1 2, 3 4 5, 0 1 2, 6 7 9");
    expect_objects(&model, "0 Roof, 1 0, 2 Roof, 3 0");
    const nrm_model plain = load_drawing(ENTITIES(FACE("8 0|")));
    expect_objects(&plain, "0 -");
}

Test(dxf_read, welding_reaches_across_a_long_file) {
    enum { LENGTH = 4000 };
    FILE *file = fopen("in.dxf", "w");
    print_tags(file, "0 SECTION|2 ENTITIES|");
    for (int i = 0; i < 2 * LENGTH; i++) {
        const int x = i % LENGTH;
        const int y = i / LENGTH;
        for (int layer = 1; layer <= 2; layer++) {
            print_tags(file, "0 3DFACE|8 %d|10 %d|20 %d|11 %d|21 %d|12 %d|22 %d|13 %d|23 %d|",
                       layer, x, y, x + 1, y, x + 1, y + 1, x, y + 1);
        }
    }
    print_tags(file, "0 ENDSEC|");
    cr_assert(fclose(file) == 0);
    const nrm_model model = load("in.dxf");
    cr_assert(model.mesh.vertex_count == (size_t)(LENGTH + 1) * 3 * 2);
    for (size_t face = 0; face < model.mesh.face_count; face++) {
        const size_t vertex = ((const uint32_t *)model.mesh.indices)[4 * face + 2];
        cr_assert(model.positions[3 * vertex] == face / 2 % LENGTH + 1);
    }
}

Test(dxf_read, a_polyface_may_have_false_counts_early_faces_lines_and_layers) {
    const nrm_model model = load_drawing(ENTITIES(POLYLINE(
        "8 a|70 64|71 99|72 0|",
        "0 VERTEX|8 0|70 128|71 -1|72 3|73 4|74 -2|" SQUARE(192) "0 VERTEX|70 128|71 1|72 2|"
                                                                 "0 VERTEX|8 b|70 128|71 1|72 3|73 "
                                                                 "4|74 4|")));
    expect_faces(&model, "0 2 3 1, 0 2 3");
    expect_objects(&model, "0 a, 1 b");
}

#define NINE SQUARE(64) SQUARE(64) VERTEX(64, 5, 5)

Test(dxf_read, polygon_meshes_close_in_either_direction) {
    const nrm_model open = load_drawing(ENTITIES(POLYLINE("70 16|71 3|72 3|", NINE)));
    expect_faces(&open, "0 3 4 1, 1 4 5 2, 3 6 7 4, 4 7 8 5");
    const nrm_model in_m = load_drawing(ENTITIES(POLYLINE("70 17|71 3|72 3|", NINE)));
    expect_faces(&in_m, "0 3 4 1, 1 4 5 2, 3 6 7 4, 4 7 8 5, 6 0 1 7, 7 1 2 8");
    const nrm_model in_n = load_drawing(ENTITIES(POLYLINE("70 48|71 3|72 3|", NINE)));
    expect_faces(&in_n, "0 3 4 1, 1 4 5 2, 2 5 3 0, 3 6 7 4, 4 7 8 5, 5 8 6 3");
    cr_expect(load_drawing(ENTITIES(POLYLINE("70 49|71 3|72 3|", NINE))).mesh.face_count == 9);
}

Test(dxf_read, a_smoothed_polygon_mesh_is_its_fitted_vertices) {
    const nrm_model model =
        load_drawing(ENTITIES(POLYLINE("70 20|71 2|72 2|73 3|74 2|75 6|",
                                       SQUARE(80) SQUARE(72) VERTEX(72, 2, 0) VERTEX(72, 2, 1))));
    expect_positions(&model, "0 0 0, 0 1 0, 1 0 0, 1 1 0, 2 0 0, 2 1 0");
    expect_faces(&model, "0 2 3 1, 2 4 5 3");
    const nrm_model unfitted =
        load_drawing(ENTITIES(POLYLINE("70 20|71 2|72 2|73 6|74 6|", SQUARE(80))));
    expect_faces(&unfitted, "0 2 3 1");
}

Test(dxf_read, a_mesh_is_not_confused_by_codes_that_it_uses_twice) {
    const nrm_model model = load_drawing(ENTITIES(
        "0 MESH|102 {APP|10 7|102 }|92 2|310 ABCD|91 2|92 3|10 0|10 1|10 0|20 1|"
        "93 4|90 3|90 0|999 note|90 1|90 2|94 1|90 0|90 1|95 1|140 1|90 1|91 5|92 1|90 0|"));
    expect_faces(&model, "0 1 2");
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "MESH creases, a MESH's overrides for single faces, the subdivision of "
                          "smooth MESH entities");
}

Test(dxf_read, other_entities_are_counted_and_named) {
    const nrm_model model =
        load_drawing(BLOCKS(BLOCK("*Paper_Space0", FACE("")) BLOCK("B", "0 ARC|")) ENTITIES(
            FACE("") "0 LINE|0 3DSOLID|0 LINE|" POLYLINE("70 8|", SQUARE(32)) FACE("67 1|")
                POLYLINE("67 1|70 16|71 2|72 2|", SQUARE(64)) FACE("60 1|") INSERT("B", "")));
    cr_expect(model.mesh.face_count == 1);
    expect_part(warnings, "in.dxf: 1 3DSOLID (ACIS) cannot be read: convert it to a mesh");
    expect_part(warnings, "2 in paper space, 2 LINE, 1 ARC, 1 invisible, 1 POLYLINE\n");
    expect_drawing_refused(ENTITIES("0 CIRCLE|"), "no mesh entities (3DFACE, polyface or polygon "
                                                  "mesh, MESH) in model space, only 1 CIRCLE");
}

#define NAMED(version, page, layer)                                                                \
    SECTION("HEADER", "9 $ACADVER|1 " version "|9 $DWGCODEPAGE|3 " page "|")                       \
    ENTITIES(FACE("8 " layer "|"))

Test(dxf_read, names_become_utf8) {
    static const char *const cases[][2] = {
        {NAMED("AC1015", "ANSI_1252", "T\xfcr \x80"), "0 Tür €"},
        {NAMED("AC1015", "ANSI_1252", "Tür"), "0 Tür"},
        {NAMED("AC1018", "ansi_1251", "\xd1\xeb\xee\xe9"), "0 Слой"},
        {NAMED("AC1009", "dos850", "T\x81r"), "0 Tür"},
        {NAMED("AC1015", "ANSI_932", "\x95\x5c"), "0 表"},
        {NAMED("AC1032", "ANSI_1251", "Слой"), "0 Слой"},
        {NAMED("AC1015", "nonsense", "T\xfcr"), "0 Tür"},
        {NAMED("AC1015", "ANSI_1252", "\\U+03A9 \\U+D83D\\U+DE00 \\M+1955C"), "0 Ω 😀 表"},
        {NAMED("AC1015", "ANSI_1252", "\\U+0000\\U+D800\\U+12"), "0 \\U+0000\\U+D800\\U+12"},
        {ENTITIES(FACE("8 É|") FACE("8 \\U+00E9|")), "0 É"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const nrm_model model = load_drawing(cases[i][0]);
        expect_objects(&model, cases[i][1]);
    }
}

Test(dxf_read, dialects_give_the_same_mesh) {
    static const char *const texts[] = {
        "\xef\xbb\xbf"
        "999\nhi\n  0\nSECTION\n  2\nentities\n000\n3dface \n 10 \n\t0\n11\n+1e0\n22\n1.\n0\nEOF",
        "0\rSECTION\r2\rENTITIES\r0\r3DFACE\r8\r\r10\r0\r11\r1,0\r22\r1\r70\r0.0\r0\rENDSEC\r\x1a",
        "0\r\r\nSECTION\r\r\n2\r\r\nENTITIES\r\r\n0\r\r\n3DFACE\r\r\n10\r\r\n0\r\r\n\r\r\n11\r\r\n"
        "1\r\r\n22\r\r\n1\r\r\n0\r\r\nEOF\r\r\nmailed by a friend"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const nrm_model model = load_text(i ? "no_extension" : "IN.DXF", texts[i]);
        expect_positions(&model, "0 0 0, 1 0 0, 0 1 0");
    }
}

Test(dxf_read, faults_are_refused_with_their_place) {
    static const char *const cases[][2] = {
        {ENTITIES(FACE("30 1.2.3|")), "line 8: '1.2.3' is not a number"},
        {ENTITIES("0 POLYLINE|70 1.5|"), "line 8: '1.5' is not a whole number of a usable size"},
        {ENTITIES("0 3DFACE|10 0|11 1|"), "line 5: a 3DFACE lacks one of its first three corners"},
        {ENTITIES("0 3DFACE|1.0 10|"), "line 7: '1.0' is not a group code: a line is missing or "
                                       "extra, or this is not a DXF"},
        {ENTITIES(POLYLINE("70 64|", "0 VERTEX|71 1|72 2|73 -5|" SQUARE(192))),
         "line 9: a face names vertex 5, and its polyface mesh has 4"},
        {ENTITIES(POLYLINE("70 16|71 30000|72 30000|", SQUARE(64))),
         "line 5: a polygon mesh of 30000 by 30000 has 4 vertices"},
        {ENTITIES("0 MESH|92 2000000000|10 0|93 0|"),
         "line 5: a MESH declares 2000000000 vertices, and has 1"},
        {ENTITIES(MESH("93 4|90 3|90 0|90 1|90 4|")),
         "line 33: 4 is not a vertex of this MESH: the highest possible is 3"},
        {ENTITIES(MESH("93 2000000000|90 3|90 0|90 1|90 2|94 0|")),
         "line 35: a MESH's face list is shorter than it declares"},
        {ENTITIES(MESH("93 4|90 3|90 0|90 1|90 2|90 3|90 0|90 2|90 3|")),
         "line 35: a MESH's face list is longer than it declares"},
        {"0 SECTION|2 ENTITIES|" FACE(""),
         "line 19: the file is cut short: a section has no ENDSEC"},
        {FACE(""), "line 1: a SECTION or EOF belongs here"}};
    cap_resources(64, 10);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_drawing_refused(cases[i][0], cases[i][1]);
    }
}

Test(dxf_read, a_dwg_is_told_apart_under_any_name) {
    static const char *const names[] = {"plan.dwg", "plan.dxf"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_bytes(names[i], "AC1032\0\0\0\0\0\x68", 12);
        expect_refusal(names[i],
                       "this is a DWG, which cannot be read: save it as DXF in the CAD program");
    }
}
