/* STL: its dialects, its faults, and what is written. */
#include "scratch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

SCRATCH_SUITE(stl);

#define FIRST "outer loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
#define SECOND "outer loop\nvertex 0 1 0\nvertex 1 0 -0\nvertex 1 1 0\nendloop\nendfacet\n"
#define FACETS "facet normal 0 0 0\n" FIRST "facet normal 0 0 0\n" SECOND
#define SQUARE "solid square\n" FACETS "endsolid square\n"

static void expect_square(const nrm_model *model) {
    static const double positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
    cr_assert(model->mesh.vertex_count == 4);
    cr_expect_arr_eq(model->positions, positions, sizeof positions);
    expect_faces(model, "0 1 2, 2 1 3");
}

static void expect_square_before_and_after(const char *path) {
    const nrm_model model = with_numbered_normals(load(path));
    expect_square(&model);
    for (nrm_encoding encoding = 0; encoding <= NRM_ENCODING_LITTLE_ENDIAN; encoding++) {
        unlink("out.stl");
        save("out.stl", &model, encoding);
        const nrm_model again = load("out.stl");
        expect_square(&again);
    }
}

Test(stl, reads_text_as_programs_write_it) {
    static const char *const files[] = {
        SQUARE,
        "\xef\xbb\xbf\n  solid\n" FACETS "end solid\n\x1a",
        "solid C:\\parts\\\ncolor 1 0 0\n; remark\n" FACETS "endsolid\nMade by a program\n",
        "solid a\n" FACETS,
        FACETS "endsolid",
        "solid\nfacet normal nan -1.#IND00 1,5\n" FIRST "facet\n" SECOND "endsolid\n",
        "SOLID A\r\n\tFACET NORMAL 0 0 1\r\nOUTER LOOP\r\nVERTEX 0,0 0 0\r\nVERTEX +1.0E+000 0 0\r"
        "VERTEX 0 1 0 # third\rEND LOOP\rEND FACET\rfacetnormal 0 0 1\n" SECOND "ENDSOLID",
        ("solid a b facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop "
         "endfacet facet normal 0 0 1 vertex 0 1 0 vertex 1 0 0 vertex 1 1 0 endfacet endsolid"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text("in.STL", files[i]);
        expect_square_before_and_after("in.STL");
    }
    static const char padded[] = "solid a\0\0\0\n" FACETS "endsolid\n\0\0\0";
    write_bytes("unnamed", padded, sizeof padded);
    expect_square_before_and_after("unnamed");
    char wide[2 * sizeof SQUARE] = "\xff\xfe";
    for (size_t i = 0; SQUARE[i]; i++) {
        wide[2 + 2 * i] = SQUARE[i];
    }
    write_bytes("in.stl", wide, sizeof wide);
    expect_square_before_and_after("in.stl");
    load_text("in.stl", "solid a\n" FACETS);
    expect_part(warnings, "line 16: there is no 'endsolid', so the file may have been cut short");
}

Test(stl, solids_are_parts_that_share_no_vertex) {
    const nrm_model model =
        load_text("in.stl", "solid left side \nfacet\n" FIRST "endsolid\nsolid "
                            "empty\nendsolid\nsolid\nfacet\n" SECOND "endsolid");
    expect_faces(&model, "0 1 2, 3 4 5");
    cr_assert(model.run_count == 2 && model.runs[1].first_face == 1 && !model.runs[1].object);
    cr_expect_str_eq(model.runs[0].object, "left side");
}

Test(stl, a_facet_of_four_corners_is_kept_in_text_and_cut_in_binary) {
    const nrm_model model = with_numbered_normals(load_text(
        "in.stl", "facet vertex 0 0 0 vertex 1 0 0 vertex 1 1 0 vertex 0 1 0 endfacet endsolid"));
    save("text.stl", &model, NRM_ENCODING_AUTO);
    save("binary.stl", &model, NRM_ENCODING_LITTLE_ENDIAN);
    const nrm_model text = load("text.stl");
    const nrm_model binary = load("binary.stl");
    expect_faces(&text, "0 1 2 3");
    expect_faces(&binary, "0 1 2, 0 2 3");
}

Test(stl, names_the_line_and_the_cause) {
    static const char *const rows[][2] = {
        {"", "line 1: the file ends without a facet"},
        {"solid a\n", "line 2: the file ends without a facet"},
        {"<html>\n", "line 1: '<html>' is not an STL keyword"},
        {"solid\nfacet\nvertex 0 0 0\n", "line 4: the file ends inside a facet"},
        {"solid\nfacet\nvertex 0 0\n",
         "line 3: a vertex needs three coordinates, and this one has 2"},
        {"solid\nfacet\nvertex 0 0 0 0\n", "line 3: '0' is not an STL keyword"},
        {"solid\nfacet\nvertex 0 O 0\n", "line 3: 'O' is not a number"},
        {"solid\nvertex 0 0 0\n", "line 2: a vertex outside any facet"},
        {"solid\nfacet\nvertex 0 0 0\nfacet\n", "line 4: 'facet' inside a facet"},
        {"solid\nfacet\nvertex 0 0 0\nendloop\n",
         "line 2: a face needs three corners, and this one has 1"},
        {SQUARE "soild b\n" FACETS, "line 17: 'soild' is not an STL keyword"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("bad.stl", rows[i][0]);
        expect_refusal("bad.stl", rows[i][1]);
    }
}

Test(stl, text_changes_only_in_its_normals_and_winding) {
    nrm_model model = with_numbered_normals(
        load_text("in.stl", "solid a, b\r\n facet  normal nan 0 0\r\n# c, d\r\n" FIRST "FACET\n"
                            "vertex 0 1,0 0\n vertex 1 0 0\n  vertex 1 1 0\nendfacet\nendsolid"));
    model.reversed = (const bool[]){false, true};
    save("out.stl", &model, NRM_ENCODING_AUTO);
    cr_expect_str_eq(warnings, "out.stl: left out: vertex normals\n");
    expect_text("out.stl",
                "solid a, b\r\n facet normal 0 0 1\r\n# c, d\r\n" FIRST "FACET NORMAL 0 0 -1\n"
                "vertex 0 1.0 0\n vertex 1 1 0\n  vertex 1 0 0\nendfacet\nendsolid");
}

/* The square, with room for more bytes. */
typedef struct binary_file {
    char bytes[512];
} binary_file;
enum { SQUARE_SIZE = 184 };

static binary_file binary_square(const char *title, uint32_t count, unsigned word) {
    static const float facets[2][12] = {{NAN, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0},
                                        {0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 0}};
    binary_file file = {0};
    (void)snprintf(file.bytes, 80, "%s", title);
    memcpy(file.bytes + 80, &count, sizeof count);
    memcpy(file.bytes + 84, facets[0], sizeof *facets);
    memcpy(file.bytes + 132, &word, 2);
    memcpy(file.bytes + 134, facets[1], sizeof *facets);
    return file;
}

Test(stl, reads_binary_whatever_its_title_count_and_tail) {
    static const struct {
        const char *title;
        uint32_t count;
        const char *tail;
        size_t tail_size;
        const char *warning;
    } rows[] = {
        {"solid a\nfacet normal", 2, "", 0, ""},
        {"solid a\nfacet normal", 2, "\n", 1, ""},
        {"ply\n", 2, "", 0, ""},
        {"\xff\xfe", 2, "", 0, ""},
        {"solid a", 2, "\r\n", 2, ""},
        {"", 2, "", 150, ""},
        {"", 2, "\1\2\3", 3,
         "in.stl: offset 184: the 3 bytes after the last triangle are not read\n"},
        {"", 0, "", 0,
         "in.stl: offset 80: the header declares 0 triangles, but the file has 2; all are read\n"},
        {"", 1, "", 0,
         "in.stl: offset 80: the header declares 1 triangles, but the file has 2; all are read\n"},
        {"", UINT32_MAX, "", 0,
         "in.stl: offset 80: the header declares 4294967295 triangles, but the file has 2; all are "
         "read\n"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        binary_file file = binary_square(rows[i].title, rows[i].count, 0);
        memcpy(file.bytes + SQUARE_SIZE, rows[i].tail, strlen(rows[i].tail));
        write_bytes("in.stl", file.bytes, SQUARE_SIZE + rows[i].tail_size);
        load("in.stl");
        cr_expect_str_eq(warnings, rows[i].warning);
        expect_square_before_and_after("in.stl");
    }
    write_bytes("bad.stl", binary_square("", 0, 0).bytes, SQUARE_SIZE - 1);
    expect_refusal("bad.stl", "offset 183: truncated binary STL: it ends inside a triangle");
}

Test(stl, binary_changes_only_in_its_normals_and_winding) {
    binary_file file = binary_square("solid title", 2, 0x1234);
    memcpy(file.bytes + SQUARE_SIZE, "end", 4);
    write_bytes("in.stl", file.bytes, SQUARE_SIZE + 3);
    nrm_model model = load("in.stl");
    model.reversed = (const bool[]){true, false};
    save("out.stl", &model, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    memcpy(file.bytes + 84, (const float[]){0, 0, -1, 0, 0, 0, 0, 1, 0, 1, 0, 0}, 48);
    memcpy(file.bytes + 134, (const float[]){0, 0, 1}, 12);
    write_bytes("expected.stl", file.bytes, SQUARE_SIZE + 3);
    expect_same_bytes("out.stl", "expected.stl");
    save("out.stl", &model, NRM_ENCODING_ASCII);
    expect_part(warnings, "left out: the header's text, attribute words of facets\n");
}

Test(stl, reads_both_kinds_of_colour) {
    write_bytes("viscam.stl", binary_square("", 2, 0x801F).bytes, SQUARE_SIZE);
    const nrm_model viscam = load("viscam.stl");
    cr_expect_arr_eq(viscam.face_colors, ((const double[]){0, 0, 1, 1}), 4 * sizeof(double));
    cr_expect(isnan(viscam.face_colors[4]));
    write_bytes("magics.stl", binary_square("COLOR=\x33\xff\x33\xff", 2, 0x1F).bytes, SQUARE_SIZE);
    const nrm_model magics = load("magics.stl");
    cr_expect_arr_eq(magics.face_colors, ((const double[]){1, 0, 0, 1, 0.2, 1, 0.2, 1}),
                     8 * sizeof(double));

    save("between.off", &viscam, NRM_ENCODING_AUTO);
    const nrm_model off = load("between.off");
    save("out.stl", &off, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    cr_expect_arr_eq(contents_of("out.stl").bytes + 132, "\x1f\x80", 2);
    save("out.obj", &off, NRM_ENCODING_AUTO);
    cr_expect_str_eq(warnings, "out.obj: left out: face colours\n");
}

Test(stl, names_what_it_cannot_hold_and_keeps_names_as_text) {
    const nrm_model model = with_numbered_normals(load_text(
        "in.obj", "v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 5\nvt 0 0\nusemtl m\no a b\ng c\n"
                  "f 1/1 2/1 3/1\no x facet normal 0\x1b 0\nf 3 2 1\n"));
    save("out.stl", &model, NRM_ENCODING_ASCII);
    cr_expect_str_eq(warnings, "out.stl: left out: vertex normals, texture coordinates, vertex "
                               "colours, groups, materials, vertices that no face uses\n");
    const nrm_model again = load("out.stl");
    cr_assert(again.run_count == 2 && again.mesh.face_count == 2);
    cr_expect_str_eq(again.runs[0].object, "a b");
    cr_expect_str_eq(again.runs[1].object, "x_facet_normal_0__0");
    save("out.stl", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "object names");
}

static void expect_no_binary(const char *text, const char *cause) {
    const nrm_model model = load_text("in.obj", text);
    nrm_io_error error;
    cr_expect(nrm_model_write("out.stl", &model, NULL, &error) == NRM_IO_ERROR_CONTENT);
    expect_part(error.message, cause);
    expect_part(error.message, "--encoding ascii");
    cr_expect(access("out.stl", F_OK) != 0);
    save("text.stl", &model, NRM_ENCODING_ASCII);
    const nrm_model again = load("text.stl");
    expect_same_surface(&again, &model);
}

Test(stl, binary_that_would_collapse_a_face_is_refused) {
    expect_no_binary("v 500000 4100000 0\nv 500001 4100000 0\nv 500000 4100000.1 0\nf 1 2 3\n",
                     "move vertices by up to 0.1 and collapse 1 of 1 faces");
    expect_no_binary("v 0 0 0\nv 1e39 0 0\nv 0 1 0\nf 1 2 3\n", "too large");
    expect_no_binary("v 0 0 0\nv 1e-50 0 0\nv 0 1e-50 0\nf 1 2 3\n", "collapse 1 of 1");

    const nrm_model slivers = load_text("in.obj", TRIANGLE "v 1 1e-60 0\nf 1 2 4\n");
    save("out.stl", &slivers, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    const nrm_model far =
        load_text("in.obj", "v 0 4100000.1 0\nv 9 4100000 0\nv 0 4100009 0\nf 1 2 3\n");
    save("out.stl", &far, NRM_ENCODING_AUTO);
    cr_expect_str_eq(warnings, "out.stl: left out: precision (vertices move by up to 0.1)\n");
}

Test(stl, welds_many_facets_in_any_order) {
    enum { SIDE = 100, CELLS = SIDE * SIDE };
    for (size_t stride = 1; stride < 8000; stride += 7918) { /* both are prime to CELLS */
        FILE *file = fopen("in.stl", "w");
        for (size_t i = 0; i < 2 * (size_t)CELLS; i++) {
            const size_t face = i * stride % (2 * (size_t)CELLS);
            const size_t x = face / 2 % SIDE;
            const size_t y = face / 2 / SIDE;
            (void)fprintf(file,
                          "facet vertex %zu %zu 0 vertex %zu %zu 0 vertex %zu %zu 0 endfacet\n",
                          x + face % 2, y + face % 2, x + 1, y, x, y + 1);
        }
        cr_assert(fclose(file) == 0);
        const nrm_model model = load("in.stl");
        cr_assert(model.mesh.vertex_count == (size_t)(SIDE + 1) * (SIDE + 1));
        size_t right = 0;
        for (size_t i = 0; i < model.mesh.face_count; i++) {
            const size_t cell = i * stride % (2 * (size_t)CELLS) / 2;
            const size_t vertex = ((const uint32_t *)model.mesh.indices)[3 * i + 1];
            const double *position = model.positions + 3 * vertex;
            right += position[0] - 1 + SIDE * position[1] == (double)cell;
        }
        cr_expect(right == 2 * (size_t)CELLS);
    }
}
