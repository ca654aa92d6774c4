/* Writing from the model: between formats, after an edit, and with no source. */
#include "scratch.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(convert);

static const double corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
static const uint32_t triangle[] = {0, 1, 2};

/* OBJ to ASCII PLY and back. Returns the PLY. */
static const char *through_ply(const char *before, const char *after) {
    const nrm_model obj = load_text("in.obj", before);
    save("between.ply", &obj, NRM_ENCODING_ASCII);
    cr_expect_str_empty(warnings);
    const nrm_model ply = load("between.ply");
    save("out.obj", &ply, NRM_ENCODING_AUTO);
    expect_text("out.obj", after ? after : before);
    return contents_of("between.ply").bytes;
}

Test(convert, uvs_go_with_the_vertices_where_there_is_no_seam) {
    const char *ply = through_ply(TRIANGLE_VERTICES "vt 0.1 0.2\nvt 1 0\nf 1/2 2/1 3/1\n",
                                  TRIANGLE_VERTICES "vt 1 0\nvt 0.1 0.2\nvt 0.1 0.2\n"
                                                    "f 1/1 2/2 3/3\n");
    expect_part(ply, "property double s\nproperty double t\n");
}

Test(convert, a_seam_splits_no_vertex) {
    const char *ply = through_ply(TRIANGLE_VERTICES "vt 0 0\nvt 1 0\nvt 0 1\nvt 2 2\nvt 3 2\n"
                                                    "vt 2 3\nf 1/1 2/2 3/3\nf 3/4 2/5 1/6\n",
                                  NULL);
    expect_part(ply, "texcoord\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1\n");
}

Test(convert, colours_are_bytes_only_if_they_lose_nothing) {
    expect_part(through_ply("v 0 0 0 1 0.2 0\n", NULL), "0 0 0 255 51 0\n");
    expect_part(through_ply("v 0 0 0 1 0.5 0\n", NULL), "property double red\n");
    through_ply("v 0 0 0\nv 0 0 0 1 0 0\n", "v 0 0 0 1 1 1\nv 0 0 0 1 0 0\n");
    expect_part(through_ply("v 0 0 0 1 0 0 0.2\n", "v 0 0 0 1 0 0\n"), "0 0 0 255 0 0 51\n");
    cr_expect_str_eq(warnings, "out.obj: left out: vertex alpha\n");
}

Test(convert, a_polygon_may_have_more_corners_than_a_byte_counts) {
    char text[1024] = TRIANGLE_VERTICES "f";
    char *end = text + strlen(text);
    for (int i = 0; i < 100; i++) {
        end = stpcpy(end, " 1 2 3");
    }
    stpcpy(end, "\n");
    expect_part(through_ply(text, NULL), "list uint int vertex_indices");
}

Test(convert, one_warning_names_what_is_left_out) {
    const nrm_model obj = load_text("in.obj", "# note\nmtllib a.mtl\no a\ng b\nusemtl c\ns 1\n"
                                              "v 0 0 1 2\nl 1 2\nvn 0 0 1\nvn 0 1 0\n" TRIANGLE
                                              "f 1//1 2//1 3//1\nf 1//2 3//2 4//2\n");
    save("out.ply", &obj, NRM_ENCODING_AUTO);
    cr_expect_str_eq(warnings, "out.ply: left out: comments, 'mtllib' statements, vertex weights, "
                               "'l' statements, object names, "
                               "groups, materials, smoothing groups\n");
    const nrm_model ply = load(CASES_DIR "/ply_big_endian_double_extra_props_crlf.ply");
    save("out.obj", &ply, NRM_ENCODING_AUTO);
    cr_expect_str_eq(warnings, "out.obj: left out: comments, element 'camera', vertex property "
                               "'quality', face property 'flags', face property 'extra'\n");
}

Test(convert, an_edit_is_written_rather_than_the_source) {
    nrm_model model = load_text("in.obj", "v 5 5 5\nv 6 6 6\nv 7 7 8\no a\ns 2\nf 1 2 3\n");
    model.positions = corners;
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj", TRIANGLE_VERTICES "o a\ns 2\nf 1 2 3\n");
}

Test(convert, names_stay_names) {
    const nrm_run run = {.object = "a\nv 9 9 9", .material = "b\\"};
    const nrm_model model = {nrm_triangles(triangle, 1, 3), corners, .runs = &run, .run_count = 1};
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj", TRIANGLE_VERTICES "o a_v 9 9 9\nusemtl b_\nf 1 2 3\n");
}

Test(convert, every_double_reads_back_the_same) {
    enum { COUNT = 30000 };
    static double values[COUNT] = {-0.0, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 1e23, 0.1, 0x1p53, 1e-5};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 8; i < COUNT; i++) {
        const int exponent = i % 2 ? (int)(nrand48(seed) % 2000) - 1000 : (int)(i % 80) - 60;
        values[i] = ldexp(erand48(seed) - 0.5 + ldexp(erand48(seed), -48), exponent);
    }
    const nrm_model model = {nrm_triangles(triangle, 1, COUNT / 3), values,
                             .normals = {values, COUNT / 3, NULL}};
    static const char *const paths[] = {"out.obj", "out.ply"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        save(paths[i], &model, NRM_ENCODING_ASCII);
        const nrm_model again = load(paths[i]);
        cr_expect_arr_eq(again.positions, values, sizeof values);
        cr_expect_arr_eq(again.normals.values, values, sizeof values);
    }
}

Test(convert, an_inconsistent_model_is_refused) {
    const nrm_model good = {nrm_triangles(triangle, 1, 3), .positions = corners};
    nrm_model bad[] = {good, good, good, good, good, good, good, good};
    bad[0].mesh.vertex_count = 2;
    bad[1].mesh.face_size = 2;
    bad[2].mesh.index_type = NRM_INDEX_U16;
    bad[3].mesh.indices = NULL;
    bad[4].positions = NULL;
    bad[5].normals = (nrm_attribute){corners, 2, NULL};
    bad[6].uvs = (nrm_attribute){corners, 2, triangle};
    bad[7].run_count = 1;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        cr_expect(nrm_model_write("out.obj", &bad[i], NULL, NULL) == NRM_IO_ERROR_ARGUMENT, "%zu",
                  i);
    }
    cr_expect(nrm_model_write("out.obj", NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_model_write(NULL, &good, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_model_write("out.xyz", &good, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_model_read("out.obj", NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(count_files() == 0);
}
