/* OFF: its family, its faults, and what is written. */
#include "scratch.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

SCRATCH_SUITE(off);

#define VERTICES "0 0 0\n1 0 0\n0 1 0\n"
#define FACE "3 0 1 2\n"
#define CLEAN "OFF\n3 1 0\n" VERTICES FACE

#define expect_numbers(values, ...)                                                                \
    cr_expect_arr_eq(values, ((const double[]){__VA_ARGS__}), sizeof((const double[]){__VA_ARGS__}))

Test(off, reads_the_whole_family_and_gives_it_normals) {
    static const char *const files[] = {
        CLEAN,
        "OFF3 1 0\n" VERTICES FACE,
        "3 1 3\n" VERTICES FACE "0 1\n1 2\n2 0\n",
        "off 3 1\n" VERTICES "3.0 0 1 2 7",
        "\xef\xbb\xbf# a, b\r\nOFF # c\r\n\r\n3\r1\r0\r\t0,0 0 0#d\r\n+1 0 0 \r\n0 1e0 0\r\n3 0\n1 "
        "2\x1a",
        "OFF 3 1 0 0 0 0 1 0\n0 0 1 0 3 0 1 2",
        "OFF\n3 3 0\n" VERTICES "1 0\n2 0 1 1 0 0\n" FACE,
        "OFF\n3 1 0\n0 0 0 9 9 9\n1 0 0 9 9 9\n0 1 0 9 9 9\n" FACE,
        "COFF\n3 1 0\n0 0 0 1 1 1\n1 0 0 5\n0 1 0\n" FACE,
        "NOFF\n3 1 0\n0 0 0 0 0 1\n1 0 0 nan 0 0\n0 1 0 0 0 0\n" FACE,
        "4OFF\n3 1 0\n0 0 0 1\n2 0 0 2\n0 4 0 4\n" FACE,
        "nOFF\n3\n3 1 0\n" VERTICES FACE,
        "STCN4nOFF 3 3 1 0\n0 0 0 1 0 0 1 1 1 1 1 0 0 1 0 0 1 0 0 1\n1 1 1 1 0 0\n"
        "0 1 0 1 0 0 1 1 1 1 1 0 0\n" FACE,
    };
    const nrm_model clean = load_text("clean.off", CLEAN);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const nrm_model model = with_numbered_normals(load_text("in.OFF", files[i]));
        expect_same_surface(&model, &clean);
        for (int binary = 0; binary < 2; binary++) {
            unlink("out.off");
            save("out.off", &model, binary ? NRM_ENCODING_BIG_ENDIAN : NRM_ENCODING_AUTO);
            cr_expect(binary || !warnings[0], "%s", warnings);
            const nrm_model again = load("out.off");
            expect_same_surface(&again, &clean);
            expect_numbers(again.normals.values, 0, 0, 1, 1, 0, 1, 2, 0, 1);
        }
    }
}

Test(off, free_line_breaks_do_not_pass_for_a_vertex_a_line_once_normals_are_added) {
    nrm_model model = with_numbered_normals(
        load_text("in.off", "OFF\n4 1 0\n1 0 0 2 0\n0 4 0 1\n2 0 1\n4 0 1\n2 2 4 0 1\n2 2\n1 3"));
    model.reversed = (const bool[]){true};
    save("out.off", &model, NRM_ENCODING_AUTO);
    const nrm_model again = load("out.off");
    expect_positions(&again, "1 0 0, 2 0 0, 4 0 1, 2 0 1");
    expect_faces(&again, "0 2 2 1");
}

Test(off, a_fourth_coordinate_divides_the_others) {
    const nrm_model model = load_text("in.off", "4OFF\n1 0 0\n2 4 6 -2\n");
    expect_positions(&model, "-1 -2 -3");
}

Test(off, reads_normals_colours_and_texture_coordinates_in_that_order) {
    const nrm_model model =
        load_text("unnamed", "STCNOFF\n3 2 0\n0 0 0 0 0 1 255 51 0 0.5 0.25\n"
                             "1 0 0 0 1 0 0.5 1.0 0 0.25 1 0\n0 1 0 1 0 0 0 0 1 0 1\n"
                             "3 0 1 2 0.5 0.5 0.5 51\n3 2 1 0\n");
    expect_numbers(model.normals.values, 0, 0, 1, 0, 1, 0, 1, 0, 0);
    expect_numbers(model.colors, 1, 0.2, 0, 1, 0.5, 1, 0, 0.25, 0, 0, 1 / 255.0, 1);
    expect_numbers(model.uvs.values, 0.5, 0.25, 1, 0, 0, 1);
    expect_numbers(model.face_colors, 0.5, 0.5, 0.5, 0.2);
    cr_expect(isnan(model.face_colors[4]));
    expect_numbers(load_text("in.off", "OFF\n3 1 0\n" VERTICES "3 0 1 2 1 0 0\n").face_colors, 1, 0,
                   0, 1);
}

#define ZERO "\0\0\0\0"
#define ONE "\x3f\x80\0\0"
#define BINARY_COUNTS "\0\0\0\3\0\0\0\1" ZERO
#define BINARY_FACE "\0\0\0\3" ZERO "\0\0\0\1\0\0\0\2\0\0\0\3" ONE ZERO ZERO

Test(off, binary_gets_normals_in_place) {
    static const char file[] =
        "OFF BINARY\n" BINARY_COUNTS ZERO ZERO ZERO ONE ZERO ZERO ZERO ONE ZERO BINARY_FACE;
    static const char expected[] = "NOFF BINARY\n" BINARY_COUNTS ZERO ZERO ZERO ZERO ZERO ONE ONE
        ZERO ZERO ONE ZERO ONE ZERO ONE ZERO "\x40\0\0\0" ZERO ONE BINARY_FACE;
    write_bytes("in.off", file, sizeof file - 1);
    const nrm_model model = with_numbered_normals(load("in.off"));
    expect_numbers(model.positions, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    expect_numbers(model.face_colors, 1, 0, 0, 1);
    save("out.off", &model, NRM_ENCODING_AUTO);
    write_bytes("expected.off", expected, sizeof expected - 1);
    expect_same_bytes("out.off", "expected.off");
    write_bytes("bad.off", file, sizeof file - 2);
    expect_refusal("bad.off", "offset 87: the file ends before face 1 of 1 is complete");
}

Test(off, hard_edges_and_reversal_keep_all_else) {
    nrm_model model =
        load_text("in.off", "# a\r\nCOFF\r\n3 3 9\r\n0,5 0 0 9 8 7 # b, c\r\n1.0 0 0 6\r\n"
                            "0 1 0 # d\r\n# e\r\n" FACE "2 0 1\r\n3 0 1 2 1 0 0 # f\r\n");
    model.normals = (nrm_attribute){(const double[]){0, 0, 1, 0, 0, -1}, 2,
                                    (const uint32_t[]){0, 0, 0, 1, 1, 0}};
    model.reversed = (const bool[]){false, true};
    save("out.off", &model, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    expect_text("out.off",
                "# a\r\nCNOFF\r\n5 3 9\r\n0.5 0 0 0 0 1 9 8 7 # b, c\r\n1.0 0 0 0 0 1 6\r\n"
                "0 1 0 0 0 1 # d\r\n0.5 0 0 0 0 -1 9 8 7 \r\n1.0 0 0 0 0 -1 6\r\n# e\r\n" FACE
                "2 0 1\r\n3 3 2 4 1 0 0 # f\r\n");
    save("out.ply", &model, NRM_ENCODING_AUTO);
    cr_expect_str_eq(warnings,
                     "out.ply: left out: colour map indices, points and lines, comments\n");
}

Test(off, copies_vertices_for_seams_of_normals_and_of_texture) {
    const nrm_model model =
        load_text("in.obj", "o a\n" TRIANGLE_VERTICES "vt 0 0\nvt 1 1\nvn 0 0 1\nvn 0 1 0\n"
                            "f 1/1/1 2/1/1 3/1/1\nf 1/2/1 2/1/2 3/1/1\n");
    save("out.off", &model, NRM_ENCODING_AUTO);
    cr_expect_str_eq(warnings, "out.off: left out: object names\n");
    expect_text("out.off", "STNOFF\n5 2 0\n0 0 0 0 0 1 0 0\n1 0 0 0 0 1 0 0\n0 1 0 0 0 1 0 0\n"
                           "1 0 0 0 1 0 0 0\n0 0 0 0 0 1 1 1\n3 0 1 2\n3 4 3 2\n");
}

Test(off, keeps_a_big_polygon) {
    enum { SIZE = 1000 };
    static double positions[SIZE][3];
    static uint32_t indices[SIZE];
    for (uint32_t i = 0; i < SIZE; i++) {
        positions[i][0] = cos(i * 2 * M_PI / SIZE);
        positions[i][1] = sin(i * 2 * M_PI / SIZE);
        indices[i] = i;
    }
    const nrm_model model = {nrm_polygons(indices, (const uint32_t[]){0, SIZE}, 1, SIZE),
                             .positions = *positions};
    save("out.off", &model, NRM_ENCODING_AUTO);
    const nrm_model again = load("out.off");
    expect_same_surface(&again, &model);
}

Test(off, names_the_line_and_the_cause) {
    static const char *const rows[][2] = {
        {"", "line 1: an OFF header needs a count of vertices, not ''"},
        {"LIST\n", "line 1: an OFF header needs a count of vertices, not 'LIST'"},
        {"OFF\n3 -1 0\n", "line 2: an OFF header needs a count of faces, not '-1'"},
        {"nOFF\n2\n3 1 0\n", "line 2: the vertices have 2 dimensions, and normals need 3"},
        {"OFF\n999999999999999999 1 0\n" VERTICES,
         "line 2: the file is too short for 999999999999999999 vertices and 1 faces: 19 bytes "
         "follow the header"},
        {"OFF\n3 1 0\n0 0 0\n1 0\n0 1 0\n" FACE, "line 4: vertex 2 needs 3 numbers, and has 2"},
        {"OFF\n3 1 0\n0 0 x\n1 0 0\n0 1 0\n" FACE, "line 3: 'x' is not a number"},
        {"OFF\n3 1 0\n" VERTICES "3 1 2 3\n",
         "line 6: a face names vertex 3, but the file has 3, counted from 0"},
        {"OFF\n3 1 0\n" VERTICES "3 0 1 -1\n",
         "line 6: a face names vertex -1, but the file has 3, counted from 0"},
        {"OFF\n3 1 0\n" VERTICES "3 0 1 1.5\n", "line 6: '1.5' in face 1 is not a whole number"},
        {"OFF\n3 1 0\n" VERTICES "-3 0 1 2\n", "line 6: a face cannot have -3 corners"},
        {"OFF\n3 1 0\n" VERTICES "3 0 1 2 1 1\n",
         "line 6: face 1 has 2 numbers where a colour belongs"},
        {"OFF\n3 2 0\n" VERTICES FACE, "line 7: the file ends before face 2 of 2 is complete"},
        {CLEAN FACE, "line 7: there is more data than the header's counts declare"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("bad.off", rows[i][0]);
        expect_refusal("bad.off", rows[i][1]);
    }
}
