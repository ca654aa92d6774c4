/* OBJ: what is kept, its dialects, and what is refused. */
#include "scratch.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

SCRATCH_SUITE(obj);

#define NUMBERED_NORMALS "vn 0 0 1\nvn 1 0 1\nvn 2 0 1\n"

static void expect_rewritten(const char *before, const char *after) {
    const nrm_model model = with_numbered_normals(load_text("in.obj", before));
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj", after);
}

Test(obj, keeps_everything_but_the_normals) {
#define TOP                                                                                        \
    "# from C:\\scans\\\n\nmtllib a b.mtl\no part one\nv 0.10 0 0 0.5 # weight\n"                  \
    "v 1 0 \\\n  0 1 0 0\nv\t0 1 0\nvt 0.5\nvt 0 1 0.25\n"
#define MIDDLE "g left right\nusemtl Material #25\ns 3\n"
#define BOTTOM "l 1/1 2/2\np 3\nvp 0.5\ncstype bezier\nvendor_thing 1 \\\n 2\n"
    expect_rewritten(TOP "vn 9 9 9\n" MIDDLE "f -3/-2/-1  2/2/1 \\\n 3/1/1 # a/b\nvn 8 8 8\n"
                         "f 3//2 2//2 1//2\nf 1/ 2// 3/1/\n" BOTTOM,
                     TOP NUMBERED_NORMALS MIDDLE "f -3/-2/1  2/2/2 \\\n 3/1/3 # a/b\n"
                                                 "f 3//3 2//2 1//1\nf 1//1 2//2 3/1/3\n" BOTTOM);
    cr_expect_str_empty(warnings);
}

Test(obj, gives_faces_their_object_group_material_and_smoothing_group) {
    const nrm_model model = load_text("in.obj", TRIANGLE "o a \ng b\\\nc\nusemtl M #2\ns 7\n"
                                                         "f 1 2 3\nf 1 2 3\ns off\ng\nf 1 2 3\n");
    cr_assert(model.run_count == 3 && model.runs[0].first_face == 0 && !model.runs[0].object);
    cr_expect(model.runs[1].first_face == 1 && model.runs[1].smoothing_group == 7);
    cr_expect_str_eq(model.runs[1].group, "b c");
    cr_expect(model.runs[2].first_face == 3 && model.runs[2].smoothing_group == 0);
    cr_expect_str_eq(model.runs[2].object, "a");
    cr_expect_str_eq(model.runs[2].material, "M #2");
    cr_expect_null(model.runs[2].group);
}

Test(obj, resolves_relative_and_forward_indices) {
    const nrm_model model =
        load_text("in.obj", TRIANGLE_VERTICES "f -3 -2 -1\nf 1 2 4 3\nv 1 1 0\nf -1 -2 -3\n");
    expect_faces(&model, "0 1 2, 0 1 3 2, 3 2 1");
}

Test(obj, reads_and_writes_a_normal_for_each_corner) {
    nrm_model model = load_text("in.obj", TRIANGLE "vn 0 0 1\nvn 0 0 -1\nf 3//2 2//2 1//-2\n");
    const uint32_t stored[] = {NRM_NO_INDEX, NRM_NO_INDEX, NRM_NO_INDEX, 1, 1, 0};
    cr_expect_arr_eq(model.normals.indices, stored, sizeof stored);

    model.normals.indices = (const uint32_t[]){0, 0, 0, 1, 1, 1};
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj",
                TRIANGLE_VERTICES "vn 0 0 1\nvn 0 0 -1\nf 1//1 2//1 3//1\nf 3//2 2//2 1//2\n");
}

Test(obj, new_lines_end_as_the_old_ones_do) {
    expect_rewritten("v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3",
                     "v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nvn 0 0 1\r\nvn 1 0 1\r\nvn 2 0 1\r\n"
                     "f 1//1 2//2 3//3");
    expect_rewritten("v 0 0 0\rv 1 0 0\\", "v 0 0 0\rv 1 0 0\\\r\rvn 0 0 1\rvn 1 0 1\r");
}

Test(obj, drops_marks_that_other_programs_misread) {
    expect_rewritten("\xef\xbb\xbfv 0,5 0 0 # a, b\nv 1,250 0 0\nv 0 1 0\nvt ,5 0\nf 1 2 3\n\x1a",
                     "v 0.5 0 0 # a, b\nv 1.250 0 0\nv 0 1 0\nvt .5 0\n" NUMBERED_NORMALS
                     "f 1//1 2//2 3//3\n");
}

Test(obj, reads_utf16_and_utf32_of_either_order) {
    const char text[] = "?" TRIANGLE;
    for (size_t width = 2; width <= 4; width += 2) {
        for (size_t big = 0; big < 2; big++) {
            char wide[4 * sizeof text] = {0};
            for (size_t i = 0; text[i]; i++) {
                wide[width * i + big * (width - 1)] = (char)(i ? text[i] : '\xff');
            }
            wide[big ? width - 2 : 1] = '\xfe';
            write_bytes("IN.OBJ", wide, width * strlen(text));
            const nrm_model model = load("IN.OBJ");
            save("out.obj", &model, NRM_ENCODING_AUTO);
            expect_text("out.obj", TRIANGLE);
            write_bytes("IN.OBJ", wide, 2 * width + 1);
            expect_refusal("IN.OBJ", width == 2 ? "offset 4: the text is not valid UTF-16"
                                                : "offset 8: the text is not valid UTF-32");
        }
    }
}

Test(obj, replaces_broken_normals_with_a_warning) {
    static const char *const files[] = {
        TRIANGLE_VERTICES "vn -1.#IND -1.#IND -1.#IND\nf 1//1 2//1 3//1\n",
        TRIANGLE_VERTICES "f 1//1 2//2 3//3\n",
        TRIANGLE_VERTICES "f 1//0 2//0 3//0\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        cr_expect_null(load_text("in.obj", files[i]).normals.values);
        expect_part(warnings, "in.obj: line 4: a normal is missing or unreadable");
        expect_rewritten(files[i], TRIANGLE_VERTICES NUMBERED_NORMALS "f 1//1 2//2 3//3\n");
    }
}

Test(obj, leaves_no_line_pointing_at_an_old_normal) {
    expect_rewritten(TRIANGLE_VERTICES "vn 1 0 0\nl 1//1 2//1\n",
                     TRIANGLE_VERTICES NUMBERED_NORMALS "l 1 2\n");
    expect_part(warnings, "left out: normals of points, lines");
}

Test(obj, warns_once_of_positions_that_are_not_finite) {
    const nrm_model model = load_text("in.obj", TRIANGLE "v nan 0 0\nv 0 -inf 0\n");
    cr_expect(isnan(model.positions[9]) && isinf(model.positions[13]));
    cr_expect_str_eq(warnings, "in.obj: line 5: a position is not finite, so the faces round it "
                               "have no normal\n");
}

Test(obj, scales_colours_written_as_bytes) {
    const double expected[] = {1, 0.2, 0, 1, 1 / 255.0, 0, 0, 1};
    const nrm_model model = load_text("in.obj", "v 0 0 0 255 51 0\nv 0 0 0 1 0 0\n");
    cr_expect_arr_eq(model.colors, expected, sizeof expected);
}

Test(obj, names_the_line_and_the_cause) {
    static const char *const rows[][2] = {
        {"", "line 1: the file ends without a vertex"},
        {"v 1 2\n", "line 1: a vertex needs three coordinates, and this one has 2"},
        {"\r\n\rv 1 2 x\n", "line 3: 'x' is not a number"},
        {"v 1 2 \\\n 3e\n", "line 2: '3e' is not a number"},
        {"v 1 2 -1.#IND\n", "line 1: '-1.#IND' is not a number"},
        {"v 1,2,3\n", "line 1: '1,2,3' is not a number"},
        {"v 1 2 1e999\n", "line 1: '1e999' is too large a number"},
        {"v 1 2 \x1b[0m\n", "line 1: '?[0m' is not a number"},
        {"v 1 2\xc2\xa0-3\n",
         "line 1: '2\xc2\xa0-3' is not a number (it has a no-break space; use a plain one)"},
        {"vt\n", "line 1: a texture coordinate needs a number"},
        {TRIANGLE "f 1 2", "line 5: a face needs three corners, and this one has 2"},
        {TRIANGLE "f 0 1 2\n", "line 5: a face names vertex 0, but OBJ counts from 1"},
        {TRIANGLE "f 1 2 4\n\n", "line 5: a face names vertex 4, but the file has 3"},
        {TRIANGLE "f 1 2 4294967297\n",
         "line 5: a face names vertex 4294967297, but the file has 3"},
        {TRIANGLE "f 1 2 -4\n", "line 5: a face names vertex -4, but the lines above have 3"},
        {TRIANGLE "f 1/1 2 3\n", "line 5: a face names texture coordinate 1, but the file has 0"},
        {TRIANGLE "f 1 2 3.5\n", "line 5: '3.5' is not a corner: v, v/vt, v//vn or v/vt/vn"},
        {TRIANGLE "f 1 2 /3\n", "line 5: '/3' is not a corner: v, v/vt, v//vn or v/vt/vn"},
        {TRIANGLE "f 1 2 3///\n", "line 5: '3///' is not a corner: v, v/vt, v//vn or v/vt/vn"},
        {"0.5 1 2\n" TRIANGLE, "line 1: '0.5' is not an OBJ statement"},
        {"v-1 1 2\n" TRIANGLE, "line 1: 'v-1' is not an OBJ statement"},
        {TRIANGLE "\xef\xbb\xbfv 1 1 1\n", "line 5: '\xef\xbb\xbfv' is not an OBJ statement"},
        {"v 0.5 0 0\nv 1,234 0 0\n",
         "line 2: the comma in '1,234' may mark decimals or thousands, as other numbers have "
         "decimal points; write it with a point or with neither"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("bad.obj", rows[i][0]);
        expect_refusal("bad.obj", rows[i][1]);
    }
    write_bytes("bad.obj", TRIANGLE "\0f 3 2 1\n", sizeof TRIANGLE + 8);
    expect_refusal("bad.obj",
                   "line 5: a NUL byte: the file is binary, compressed, damaged, or UTF-16 without "
                   "a byte-order mark");
}

Test(obj, faces_of_one_or_two_corners_stay_and_are_no_part_of_the_surface) {
    expect_rewritten(TRIANGLE_VERTICES "vt 0 0\no a\nf 1/1 2/1\no b\nf 1 2 3\nf 3\n",
                     TRIANGLE_VERTICES "vt 0 0\n" NUMBERED_NORMALS
                                       "o a\nf 1/1 2/1\no b\nf 1//1 2//2 3//3\nf 3\n");
    const nrm_model model = load("in.obj");
    expect_faces(&model, "0 1 2");
    expect_objects(&model, "0 b");
    save("out.ply", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "points and lines");
}

Test(obj, warns_of_libraries_that_another_folder_lacks) {
    const nrm_model model = load_text("in.obj", "mtllib my a.mtl\nmtllib b.mtl c.mtl\n" TRIANGLE);
    cr_assert_eq(mkdir("far", 0700), 0);
    write_text("far/b.mtl", "");
    save("far/out.obj", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "copied to this one with their images: 'my a.mtl', 'b.mtl c.mtl'");
    write_text("far/my a.mtl", "");
    write_text("far/c.mtl", "");
    save("far/out.obj", &model, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
}
