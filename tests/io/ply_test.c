/* PLY: what is kept, its encodings and dialects, and what is refused. */
#include "scratch.h"

#include <string.h>

SCRATCH_SUITE(ply);

#define ASCII "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define NORMALS "property float nx\nproperty float ny\nproperty float nz\n"
#define CORNERS "property list uchar int vertex_indices\n"
#define HEADER ASCII "element vertex 3\n" XYZ "element face 1\n" CORNERS "end_header\n"
#define VERTICES "0 0 0\n1 0 0\n0 1 0\n"

#define FULL_TOP                                                                                   \
    ASCII "comment made in C:\\\nobj_info two\nelement nothing 999999999999\n"                     \
          "element limits 2\nproperty char a\nproperty uint8 b\nproperty short c\n"                \
          "property ushort d\nproperty int32 e\nproperty uint f\nproperty float g\n"               \
          "property double h\nelement face 1\nproperty list int short tags\n" CORNERS              \
          "element vertex 3\n" XYZ
#define FULL_MIDDLE                                                                                \
    "comment among properties\nproperty list uchar uchar more\nend_header\n"                       \
    "-128 0 -32768 0 -2147483648 0 -0.25 0.1\n"                                                    \
    "127 255 32767 65535 2147483647 4294967295 16777216 1e+300\n2 -1 -2 3 0 1 2\n"

static const char full[] = FULL_TOP FULL_MIDDLE "0 0 0 0\n1 0 0 1 7\n0 1 0 2 8 9\n";
static const char full_with_normals[] =
    FULL_TOP NORMALS FULL_MIDDLE "0 0 0 0 0 1 0\n1 0 0 1 0 1 1 7\n0 1 0 2 0 1 2 8 9\n";

Test(ply, keeps_every_element_property_type_and_comment) {
    const nrm_model model = with_numbered_normals(load_text("in.ply", full));
    save("out.ply", &model, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    expect_text("out.ply", full_with_normals);
}

Test(ply, keeps_them_through_both_byte_orders) {
    const nrm_model text = load_text("in.ply", full);
    save("little.ply", &text, NRM_ENCODING_LITTLE_ENDIAN);
    const nrm_model little = with_numbered_normals(load("little.ply"));
    save("normals.ply", &little, NRM_ENCODING_AUTO);
    expect_part(contents_of("normals.ply").bytes, "binary_little_endian");
    const nrm_model normals = load("normals.ply");
    save("big.ply", &normals, NRM_ENCODING_BIG_ENDIAN);
    const nrm_model big = load("big.ply");
    save("out.ply", &big, NRM_ENCODING_ASCII);
    expect_text("out.ply", full_with_normals);
}

Test(ply, writes_the_bytes_that_the_format_defines) {
    const nrm_model model = load_text("in.ply", ASCII "element vertex 1\nproperty short x\n"
                                                      "property float y\nproperty double z\n"
                                                      "end_header\n-2 1 2\n");
    save("big.ply", &model, NRM_ENCODING_BIG_ENDIAN);
    save("little.ply", &model, NRM_ENCODING_LITTLE_ENDIAN);
    const contents big = contents_of("big.ply");
    const contents little = contents_of("little.ply");
    cr_expect_arr_eq(big.bytes + big.size - 15, "\n\xff\xfe\x3f\x80\0\0\x40\0\0\0\0\0\0\0", 15);
    cr_expect_arr_eq(little.bytes + little.size - 15, "\n\xfe\xff\0\0\x80\x3f\0\0\0\0\0\0\0\x40",
                     15);
}

Test(ply, new_normals_take_the_place_of_the_old) {
    const nrm_model model = with_numbered_normals(
        load_text("in.ply", ASCII "element vertex 1\nproperty char nz\n" XYZ
                                  "property double nx\nproperty char ny\nend_header\n7 1 2 3 8 9"));
    save("out.ply", &model, NRM_ENCODING_AUTO);
    expect_text("out.ply", ASCII "element vertex 1\nproperty double nx\nproperty double ny\n"
                                 "property double nz\n" XYZ "end_header\n0 0 1 1 2 3\n");
}

Test(ply, binary_does_not_round_what_text_declared_float) {
    const nrm_model text =
        load_text("in.ply", ASCII "element vertex 1\n" XYZ "end_header\n5432109.826 0.5 1\n");
    cr_expect(text.positions[0] == 5432109.826);
    save("out.ply", &text, NRM_ENCODING_LITTLE_ENDIAN);
    expect_part(contents_of("out.ply").bytes, "property double x\nproperty float y\n");
    cr_expect(load("out.ply").positions[0] == 5432109.826);
}

Test(ply, strips_skip_joining_triangles_and_stay_strips) {
#define STRIPS "element tristrips 2\nproperty list int uint vertex_indices\nend_header\n"
#define LISTS "8 0 1 2 2 3 3 1 0\n6 0 1 4294967295 3 2 1\n"
    const nrm_model model = with_numbered_normals(
        load_text("in.ply", ASCII "element vertex 4\n" XYZ STRIPS VERTICES "1 1 0\n" LISTS));
    expect_faces(&model, "0 1 2, 1 3 0, 3 2 1");
    save("out.ply", &model, NRM_ENCODING_AUTO);
    expect_part(contents_of("out.ply").bytes, "1 1 0 3 0 1\n" LISTS);
}

Test(ply, text_gives_each_vertex_its_normal_and_texture_coordinates) {
#define SHADED ASCII "element vertex 3\n" XYZ NORMALS "property float s\nproperty float t\n"
#define ONE_FACE "element face 1\n" CORNERS "end_header\n"
    static const char *const files[] = {
        SHADED ONE_FACE "0 0 0 1 2 3 4 5\n1 0 0 6 7 8 9 10\n0 1 0 11 12 13 14 15\n3 0 1 2\n",
        SHADED "property list uchar int more\n" ONE_FACE /* which takes the general path */
               "0 0 0 1 2 3 4 5 0\n1 0 0 6 7 8 9 10 0\n0 1 0 11 12 13 14 15 1 7\n3 0 1 2\n"};
    for (size_t file = 0; file < COUNT_OF(files); file++) {
        write_text("in.ply", files[file]);
        const nrm_model model = load("in.ply");
        for (size_t i = 0; i < 15; i++) {
            const double value = i % 5 < 3 ? model.normals.values[i / 5 * 3 + i % 5]
                                           : model.uvs.values[i / 5 * 2 + i % 5 - 3];
            cr_expect(value == (double)(i + 1), "%zu: %g", i, value);
        }
    }
}

Test(ply, float_colours_may_be_bytes) {
#define FLOAT_COLORS                                                                               \
    ASCII "element vertex 1\n" XYZ                                                                 \
          "property float red\nproperty float green\nproperty float blue\nend_header\n"
    const double *bytes = load_text("a.ply", FLOAT_COLORS "0 0 0 255 51 0\n").colors;
    cr_expect(bytes[0] == 1 && bytes[1] == 0.2 && bytes[2] == 0 && bytes[3] == 1);
    cr_expect(load_text("a.ply", FLOAT_COLORS "0 0 0 2.5 1 0\n").colors[0] == 2.5);
}

Test(ply, tolerates_undeclared_values_after_a_face) {
    const nrm_model model = with_numbered_normals(
        load_text("in.ply", ASCII "element vertex 3\n" XYZ "element face 2\n" CORNERS
                                  "end_header\n" VERTICES "3 0 1 2 7 7\n3 2 1 0 8\n"));
    cr_expect_str_eq(warnings,
                     "in.ply: line 13: face 1 has more values than the header declares\n");
    save("out.ply", &model, NRM_ENCODING_AUTO);
    expect_part(contents_of("out.ply").bytes, "3 0 1 2 7 7\n3 2 1 0 8\n");
    save("out.ply", &model, NRM_ENCODING_BIG_ENDIAN);
    expect_part(warnings, "left out: values that the header does not declare");
    const nrm_model binary = load("out.ply");
    expect_faces(&binary, "0 1 2, 2 1 0");
}

Test(ply, reads_text_as_people_save_it) {
    static const char *const files[] = {
        "\xef\xbb\xbf" HEADER VERTICES "3 0 1 2",
        HEADER "\n0\t0 0 \r\n\n  +1. 0e0 0,0\n0 1 0 # last\n3.0 0 1.0 2\n\n\x1a",
        "\nPLY \rformat ASCII 1.0\rCreated by Blender\r\relement vertex 3\rproperty FLOAT32 X\r"
        "property int y\rproperty double z\relement face 1\rproperty list uint8 float "
        "vertex_index\r"
        "end_header\r0 0 0\r1 0 0\r0 1 0\r3 0 1 2\r",
    };
    const nrm_model clean = load_text("clean.ply", HEADER VERTICES "3 0 1 2\n");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const nrm_model model = with_numbered_normals(load_text("misnamed.obj", files[i]));
        expect_same_surface(&model, &clean);
        for (nrm_encoding encoding = 0; encoding <= NRM_ENCODING_BIG_ENDIAN; encoding++) {
            save("out.ply", &model, encoding);
            const nrm_model again = load("out.ply");
            expect_same_surface(&again, &clean);
        }
    }
}

Test(ply, names_the_line_and_the_cause) {
    static const char *const rows[][2] = {
        {"plywood\n", "line 1: a PLY file must start with 'ply'"},
        {ASCII "element vertex 3\n", "line 4: the header stops without 'end_header'"},
        {ASCII "end_header 1\n", "line 3: 'end_header' must end its line"},
        {ASCII "end_header\n", "line 3: the header has no element 'vertex'"},
        {"ply\nelement vertex 0\nend_header\n", "line 3: the header has no format line"},
        {"ply\nformat binary 1.0\nend_header\n",
         "line 2: the format is 'binary', not ascii, binary_little_endian or binary_big_endian"},
        {ASCII "format ascii 1.0\nend_header\n",
         "line 3: there must be one format line, before the elements"},
        {ASCII XYZ "end_header\n", "line 3: a property before any element"},
        {ASCII "element vertex -1\nend_header\n",
         "line 3: element 'vertex' needs a count, not '-1'"},
        {ASCII "element vertex \\\n1\nend_header\n",
         "line 3: a line of a PLY header cannot be continued"},
        {ASCII "element vertex 0\nelement vertex 0\nend_header\n",
         "line 4: a second element 'vertex'"},
        {ASCII "element a 0\nproperty real x\nend_header\n", "line 4: 'real' is not a PLY type"},
        {ASCII "element a 0\nproperty int\nend_header\n", "line 4: a property needs a name"},
        {ASCII "element a 0\npropety int x\nend_header\n",
         "line 4: 'propety' does not belong in a PLY header"},
        {ASCII "element vertex 0\nproperty int x\nend_header\n",
         "line 3: element 'vertex' has no property 'y'"},
        {ASCII "element vertex 0\n" XYZ "element face 1\nproperty int a\nend_header\n1\n",
         "line 7: element 'face' has no property 'list ... vertex_indices'"},
        {ASCII "element vertex 999999999999999999\n" XYZ "end_header\n" VERTICES,
         "line 3: the file is too short for 999999999999999999 of element 'vertex': it has room "
         "for at most 3"},
        {HEADER VERTICES "3 0 1 3\n",
         "line 13: a face names vertex 3, but the file has 3, counted from 0"},
        {HEADER VERTICES "3 0 -1 2\n",
         "line 13: a face names vertex -1, but the file has 3, counted from 0"},
        {HEADER VERTICES "0\n", "line 13: a face needs three corners, and this one has 0"},
        {HEADER VERTICES "3 0 1 1.5\n",
         "line 13: '1.5' does not fit the type int of property 'vertex_indices'"},
        {HEADER VERTICES "256 0 1 2\n",
         "line 13: '256' does not fit the type uchar of property 'vertex_indices'"},
        {HEADER VERTICES "4 0 1 2",
         "line 13: the file ends before 'vertex_indices' of face 1 of 1 is complete"},
        {HEADER "0 0\n" VERTICES "3 0 1 2\n",
         "line 10: the line ends before 'z' of vertex 1 of 3 is complete"},
        {HEADER "0 0 0 0\n" VERTICES, "line 10: vertex 1 has more values than the header declares"},
        {HEADER VERTICES "3 0 1 2\n3 2 1 0\n",
         "line 14: there is more data than the header's counts declare"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("bad.ply", rows[i][0]);
        expect_refusal("bad.ply", rows[i][1]);
    }
}

Test(ply, names_the_offset_in_binary_data) {
#define BINARY                                                                                     \
    "ply\nformat binary_big_endian 1.0\nelement vertex 0\n" XYZ                                    \
    "element tags 1\nproperty list int uchar tag\nend_header\n"
    cr_assert(strlen(BINARY) == 155);
    write_text("bad.ply", BINARY "\x7f\xff\xff\xff..");
    expect_refusal("bad.ply", "offset 161: the file ends before 'tag' of tags 1 of 1 is complete");
    write_text("bad.ply", BINARY "\xff\xff\xff\xfe");
    expect_refusal("bad.ply", "offset 155: a list cannot have -2 items");
    write_bytes("bad.ply", ASCII "\0end_header\n", sizeof ASCII + 11);
    expect_refusal("bad.ply", "line 3: the header stops at a NUL byte, without 'end_header'");
    write_bytes("bad.ply", BINARY "\0\0\0\0x", 160);
    expect_refusal("bad.ply", "offset 159: there is more data than the header's counts declare");
}

Test(ply, a_name_may_precede_its_type) {
    const nrm_model model =
        load_text("in.ply", ASCII "element vertex 1\n" XYZ
                                  "property red uint8\nproperty green uint8\nproperty blue "
                                  "uint8\nend_header\n0 0 0 0 255 0\n");
    cr_assert_not_null(model.colors);
    cr_expect(model.colors[0] == 0 && model.colors[1] == 1);
}

Test(ply, faces_of_one_or_two_corners_stay_and_are_no_part_of_the_surface) {
#define MIXED                                                                                      \
    ASCII                                                                                          \
    "element vertex 3\n" XYZ                                                                       \
    "element face 4\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n" CORNERS      \
    "end_header\n" VERTICES
    const nrm_model text =
        load_text("in.ply", MIXED "0 0 0 2 0 1\n255 0 0 3 0 1 2\n0 0 0 1 2\n0 255 0 3 2 1 0\n");
    save("binary.ply", &text, NRM_ENCODING_LITTLE_ENDIAN);
    nrm_model models[] = {text, load("binary.ply")};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        expect_faces(&models[i], "0 1 2, 2 1 0");
        cr_expect(models[i].face_colors[0] == 1 && models[i].face_colors[5] == 1);
        models[i].reversed = (const bool[]){false, true};
        save("out.ply", &models[i], NRM_ENCODING_ASCII);
        expect_text("out.ply", MIXED "0 0 0 2 0 1\n255 0 0 3 0 1 2\n0 0 0 1 2\n0 255 0 3 2 0 1\n");
    }
    save("out.obj", &text, NRM_ENCODING_AUTO);
    expect_part(warnings, "points and lines");
}
