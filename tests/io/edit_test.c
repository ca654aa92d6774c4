/* Hard edges, reversed faces and smoothing groups, written without losing the rest of a file. */
#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(edit);

static const double axes[] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1};
static const bool first_face[] = {true, false, false};

#define ASCII_PLY "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define NORMAL "property float nx\nproperty float ny\nproperty float nz\n"
#define CORNERS "property list uchar uchar vertex_indices\n"
#define EDGES "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"

Test(edit, an_obj_s_reversed_corners_take_their_uvs_and_normals_along) {
#define HEAD TRIANGLE_VERTICES "v 1 1 0\nvt 0 0\nvt 1 1\n"
    nrm_model model =
        load_text("in.obj", HEAD "vn 0 0 1\nl 1 2\nf 1/1/1  -3/2 \\\n 4//1\t3 # quad\n"
                                 "f 1 2 3\n");
    model.reversed = first_face;
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj", HEAD "vn 0 0 1\nl 1 2\nf 1/1/1  3 \\\n 4//1\t-3/2 # quad\nf 1 2 3\n");
    model.normals = (nrm_attribute){axes, 3, (const uint32_t[]){0, 1, 2, 0, 1, 1, 1}};
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj", HEAD "vn 1 0 0\nvn 0 1 0\nvn 0 0 1\nl 1 2\n"
                                "f 1/1/1  3//1 \\\n 4//3\t-3/2/2 # quad\nf 1//2 2//2 3//2\n");
    cr_expect_str_empty(warnings);
}

Test(edit, a_conversion_reverses_and_copies_too) {
    nrm_model model = load_text("in.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\n"
                                          "vt 1 1\nvt 2 2\nvt 3 3\nf 1/1 2/2 3/3\nf 1/3 2/2 3/1\n");
    model.reversed = first_face;
    model.normals = (nrm_attribute){axes, 4, (const uint32_t[]){0, 1, 2, 0, 0, 3}};
    save("out.ply", &model, NRM_ENCODING_ASCII);
    expect_part(contents_of("out.ply").bytes,
                "end_header\n0 0 0 1 0 0 255 0 0\n1 0 0 0 1 0 0 255 0\n0 1 0 0 0 1 0 0 255\n"
                "1 0 0 1 0 0 0 255 0\n3 0 2 1 6 1 1 3 3 2 2\n3 0 3 2 6 3 3 2 2 1 1\n");
    model.source = NULL;
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_part(contents_of("out.obj").bytes, "f 1/1/1 3/3/3 2/2/2\nf 1/3/1 2/2/1 3/1/4\n");
}

Test(edit, smoothing_groups_are_restated_only_if_they_change) {
    const char *text = TRIANGLE "s 0\ng a\nf 1 2 3\ns 7\n# last\nf 1 2 3\ns 8\n";
    nrm_model model = load_text("in.obj", text);
    cr_assert(model.run_count == 3 && !model.runs[0].faceted && model.runs[1].faceted);
    nrm_run runs[] = {model.runs[0], model.runs[1], model.runs[2]};
    model.runs = runs;
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj", text);
    runs[2].smoothing_group = 2;
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_text("out.obj", TRIANGLE "g a\ns off\nf 1 2 3\n# last\ns 2\nf 1 2 3\n");
}

Test(edit, a_ply_s_copies_have_every_property_and_other_elements_stay_right) {
#define TAGS "property list uchar short tags\nelement face 3\n" CORNERS "property int flags\n"
    nrm_model model = load_text("in.ply", ASCII_PLY "element vertex 3\n" XYZ TAGS EDGES
                                                    "0 0 0 2 7 8\n1.50 0 0 0\n\n0 1 0 1 9\n"
                                                    "3 0 1 2 4\n3 0 1 2 5\n3 0 1 2 6\n1 2\n");
    model.normals = (nrm_attribute){axes, 4, (const uint32_t[]){0, 0, 0, 1, 0, 2, 2, 0, 3}};
    save("out.ply", &model, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    expect_text("out.ply", ASCII_PLY "element vertex 6\n" XYZ NORMAL TAGS EDGES
                                     "0 0 0 1 0 0 2 7 8\n1.50 0 0 1 0 0 0\n0 1 0 1 0 0 1 9\n"
                                     "0 0 0 0 1 0 2 7 8\n0 0 0 0 0 1 2 7 8\n0 1 0 0 0 1 1 9\n"
                                     "3 0 1 2 4\n3 3 1 5 5\n3 4 1 5 6\n1 2\n");
    save("binary.ply", &model, NRM_ENCODING_BIG_ENDIAN);
    const nrm_model binary = load("binary.ply");
    const nrm_model text = load("out.ply");
    expect_same_surface(&binary, &text);
}

Test(edit, a_ply_s_reversed_faces_take_their_lists_along) {
#define LISTS                                                                                      \
    ASCII_PLY "element vertex 3\n" XYZ "element face 2\nproperty list uchar float texcoord\n"      \
              "property list uchar uchar color\n" CORNERS NORMAL "property list uchar int other\n" \
              "end_header\n0 0 0\n1 0 0\n0 1 0\n"
#define SECOND "6 1 2 3 4 5 6 9 1 2 3 4 5 6 7 8 9 3 0 1 2 0 -0.6 0.8 3 1 2 3\n"
    nrm_model model = load_text("in.ply", LISTS SECOND SECOND);
    model.reversed = first_face;
    save("out.ply", &model, NRM_ENCODING_AUTO);
    expect_text("out.ply",
                LISTS "6 1 2 5 6 3 4 9 1 2 3 7 8 9 4 5 6 3 0 2 1 0 0.6 -0.8 3 1 2 3\n" SECOND);
    cr_expect_str_eq(warnings,
                     "out.ply: on reversed faces, these lists keep their order: 'other'\n");
}

/* Each face's corners, from the same one, must stand where they stood and have their normals. */
static void expect_written(const nrm_model *model, const nrm_model *written) {
    cr_assert(written->mesh.face_count == model->mesh.face_count);
    const uint32_t(*before)[3] = model->mesh.indices;
    const uint32_t(*after)[3] = written->mesh.indices;
    for (size_t face = 0; face < model->mesh.face_count; face++) {
        bool found = false;
        for (size_t start = 0; start < 3 && !found; start++) {
            found = true;
            for (size_t i = 0; i < 3; i++) {
                const size_t vertex =
                    after[face][(start + (model->reversed[face] ? 3 - i : i)) % 3];
                const size_t normal = model->normals.indices[3 * face + i];
                found &= written->positions[3 * vertex] == before[face][i] &&
                         written->normals.values[3 * vertex] == model->normals.values[3 * normal];
            }
        }
        cr_assert(found, "face %zu", face);
    }
}

Test(edit, strips_stay_strips_and_narrow_types_widen) {
    enum { VERTICES = 120, LENGTH = 120, MOST_FACES = 3 * LENGTH };
    unsigned short seed[3] = {4, 5, 6};
    for (int round = 0; round < 40; round++) {
        FILE *file = fopen("in.ply", "w");
        (void)fprintf(file,
                      ASCII_PLY
                      "element tristrips 2\nproperty list uchar char vertex_indices\n"
                      "element vertex %d\n" XYZ
                      "element face 1\nproperty list uchar char vertex_indices\nend_header",
                      VERTICES);
        for (int i = 0; i < 2 * LENGTH; i++) {
            if (i % LENGTH == 0) {
                (void)fprintf(file, "\n%d", LENGTH);
            }
            (void)fprintf(file, " %ld", nrand48(seed) % (round % 2 ? 9 : VERTICES) - 1);
        }
        for (int i = 0; i < VERTICES; i++) {
            (void)fprintf(file, "\n%d 0 0", i);
        }
        cr_assert(fputs("\n3 0 1 2\n", file) >= 0 && fclose(file) == 0);
        nrm_model model = with_numbered_normals(load("in.ply"));
        bool reversed[MOST_FACES];
        uint32_t normals[3 * MOST_FACES];
        for (size_t i = 0; i < COUNT_OF(normals); i++) {
            reversed[i / 3] = nrand48(seed) % 4 < round % 5;
            normals[i] = nrand48(seed) % 4 ? 0 : (uint32_t)nrand48(seed) % 3;
        }
        model.reversed = reversed;
        model.normals.indices = normals;
        save("out.ply", &model, (nrm_encoding)(round % 4));
        expect_part(contents_of("out.ply").bytes, "element tristrips 2\nproperty list int int ");
        const nrm_model written = load("out.ply");
        expect_written(&model, &written);
    }
}

Test(edit, a_strip_that_is_reversed_whole_grows_by_one) {
#define STRIP                                                                                      \
    ASCII_PLY                                                                                      \
    "element vertex 5\n" XYZ "element tristrips 1\n"                                               \
    "property list int int vertex_indices\nend_header\n0 0 0\n0 1 0\n1 0 0\n1 1 0\n2 0 0\n"
    nrm_model model = load_text("in.ply", STRIP "6 0 1 2 3 4 -1\n");
    model.reversed = (const bool[]){true, true, true};
    save("out.ply", &model, NRM_ENCODING_AUTO);
    expect_text("out.ply", STRIP "7 0 0 1 2 3 4 -1\n");
}
