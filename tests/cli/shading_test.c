/* Hard edges, seams and winding, through the command. */
#include "shell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *document;

static void enter(void) {
    enter_scratch();
    document = json_load_file(CASES_DIR "/expected.json", 0, NULL);
}

static void leave(void) {
    json_decref(document);
    leave_scratch();
}

TestSuite(shading, .init = enter, .fini = leave);

static json_t *answer(const char *name, const char *key) {
    json_t *found = json_object_get(json_object_get(json_object_get(document, "cases"), name), key);
    cr_assert(found, "%s has no %s", name, key);
    return found;
}

static outcome normals(const char *input, const char *output, const char *options) {
    const outcome result = shell("normalis normals %s -o %s %s", input, output, options);
    cr_assert(result.status == 0 && is_one_line(result.out), "%s: %s", options, result.err);
    return result;
}

static const double *normal_at(const nrm_model *model, size_t corner) {
    return model->normals.values + 3 * (size_t)nrm_vector_at(&model->mesh, &model->normals, corner);
}

/* `expected` has for each face a normal, or a normal for each corner. */
static void expect_corners(const char *path, const json_t *expected) {
    const nrm_model model = load(path);
    cr_assert(model.mesh.face_count == json_array_size(expected));
    for (size_t face = 0, corner = 0; face < model.mesh.face_count; face++) {
        const json_t *row = json_array_get(expected, face);
        for (size_t i = 0; corner < nrm_first_corner(&model.mesh, face + 1); i++, corner++) {
            const json_t *normal =
                json_is_array(json_array_get(row, 0)) ? json_array_get(row, i) : row;
            for (size_t axis = 0; axis < 3; axis++) {
                const double value =
                    json_is_null(row) ? axis == 2 : json_number_value(json_array_get(normal, axis));
                cr_expect(fabs(normal_at(&model, corner)[axis] - value) < 1e-6, "%s: face %zu",
                          path, face);
            }
        }
    }
}

static size_t distinct_normals(const char *path) {
    const nrm_model model = load(path);
    size_t count = 0;
    for (size_t i = 0; i < nrm_first_corner(&model.mesh, model.mesh.face_count); i++) {
        nrm_difference difference = {.angle = 1};
        for (size_t earlier = 0; earlier < i && difference.angle > 1e-6; earlier++) {
            nrm_compare(nrm_input_f64(normal_at(&model, i)),
                        nrm_input_f64(normal_at(&model, earlier)), 1, &difference);
        }
        count += difference.angle > 1e-6;
    }
    return count;
}

/* ---- The cases ---- */

static void check_flat(const char *path, const json_t *answers) {
    cr_assert(
        shell("normalis normals '%s' -o out.obj --flat && normalis normals '%s' -o out.ply --flat",
              path, path)
            .status == 0);
    expect_corners("out.obj", json_object_get(answers, "face_normals"));
    expect_corners("out.ply", json_object_get(answers, "face_normals"));
    const nrm_model model = load("out.obj");
    cr_expect(model.mesh.vertex_count == json_array_size(json_object_get(answers, "positions")));
}

Test(shading, flat_gives_every_case_its_face_normals) {
    for_each_case(check_flat);
}

Test(shading, creases_the_chamfer) {
    static const char *const rows[][2] = {{"-w angle --crease 0", "crease_0"},
                                          {"-w angle --crease 30", "crease_30"},
                                          {"-w angle --crease 45", "crease_60"},
                                          {"-w angle --crease=60", "crease_60"}};
    const json_t *expected =
        answer("normals_crease_45_degree_chamfer.obj", "corner_normals_angle_weighted");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        normals(CASE("crease_45_degree_chamfer.obj"), "out.obj", rows[i][0]);
        normals(CASE("crease_45_degree_chamfer.obj"), "out.ply", rows[i][0]);
        expect_corners("out.obj", json_object_get(expected, rows[i][1]));
        expect_corners("out.ply", json_object_get(expected, rows[i][1]));
        cr_expect(load("out.obj").mesh.vertex_count == 8);
        cr_expect(load("out.ply").mesh.vertex_count == (i < 2 ? 12U : 8U));
    }
}

Test(shading, a_crease_parts_faces_that_are_back_to_back) {
    expect_part(normals(CASE("back_to_back_faces_cancel.obj"), "out.obj", "--crease 179").out,
                " 0 undefined");
    expect_corners("out.obj", answer("normals_back_to_back_faces_cancel.obj", "face_normals"));
}

Test(shading, keeps_smoothing_groups_and_says_so) {
    const json_t *expected = json_object_get(
        answer("normals_obj_smoothing_groups.obj", "corner_normals_angle_weighted"), "groups");
    expect_part(normals(CASE("obj_smoothing_groups.obj"), "out.obj", "-w angle").out,
                "hard edges kept from smoothing groups");
    expect_corners("out.obj", expected);
    expect_part(normals("out.obj", "out.ply", "-w angle").out,
                "hard edges kept from stored normals");
    expect_corners("out.ply", expected);
    cr_expect(load("out.ply").mesh.vertex_count == 10);
}

Test(shading, welds_the_seam_and_keeps_its_vertices) {
    const char *weight;
    json_t *expected;
    const nrm_model input = load(CASES_DIR "/normals_uv_seam_duplicate_positions.ply");
    json_object_foreach(answer("normals_uv_seam_duplicate_positions.ply", "welded_vertex_normals"),
                        weight, expected) {
        const outcome result = shell(
            "normalis normals " CASE("uv_seam_duplicate_positions.ply") " -o out.ply --weld -w %s",
            weight);
        expect_part(result.out, "2 normals joined across seams");
        const nrm_model model = load("out.ply");
        expect_case_normals(weight, &model, expected);
        expect_same_surface(&model, &input);
        cr_expect_arr_eq(model.uvs.values, input.uvs.values, 12 * sizeof(double));
    }
}

Test(shading, an_exact_weld_joins_nothing_at_any_scale) {
    expect_part(
        normals(CASE("same_shape_at_1e-4_1e-12_1e12.obj"), "out.obj", "--weld --orient").out,
        "0 normals joined across seams, 0 faces reversed");
}

Test(shading, orients_the_face_that_is_wound_backwards) {
    const char *name = "normals_one_face_wound_backwards.obj";
    expect_part(normals(CASE("one_face_wound_backwards.obj"), "out.obj", "--orient").out,
                "1 faces reversed");
    const nrm_model model = load("out.obj");
    expect_faces(&model, "0 2 1, 0 1 3, 3 1 2, 2 0 3");
    expect_case_normals(name, &model,
                        json_object_get(answer(name, "oriented_vertex_normals"), "area"));
    normals(CASE("one_face_wound_backwards.obj"), "out.ply", "--orient --flat");
    expect_corners("out.ply", answer(name, "oriented_face_normals"));
}

/* ---- What a file's own normals and groups imply ---- */

Test(shading, a_seam_that_was_smooth_stays_smooth) {
    static const char *const options[] = {"-w angle", "-w angle --smooth", "-w angle --crease 80"};
    normals(CASE("uv_seam_duplicate_positions.ply"), "in.ply", "--weld");
    normals("in.ply", "in.obj", "");
    const json_t *expected = json_object_get(
        answer("normals_uv_seam_duplicate_positions.ply", "welded_vertex_normals"), "angle");
    for (size_t i = 0; i < 2 * COUNT_OF(options); i++) {
        const outcome result = normals(i % 2 ? "in.obj" : "in.ply", "out.ply", options[i / 2]);
        cr_expect(!strstr(result.out, "hard edges") && !*result.err, "%s%s", result.out,
                  result.err);
        const nrm_model model = load("out.ply");
        expect_case_normals(options[i / 2], &model, expected);
    }
    normals("in.ply", "out.ply", "--crease 30");
    cr_expect(distinct_normals("out.ply") == 2);
}

Test(shading, hard_edges_stay_when_the_mesh_has_moved) {
    write_text("cube.obj", CUBE_VERTICES CUBE_FACES);
    normals("cube.obj", "hard.obj", "--flat");
    shell("sed 's/^v 1 1 /v 1 1.5 /' hard.obj > moved.obj");
    expect_part(normals("moved.obj", "out.obj", "").out, "hard edges kept from stored normals");
    cr_expect(distinct_normals("out.obj") == 6);
    const nrm_model model = load("out.obj");
    cr_expect(fabs(normal_at(&model, 16)[0] + sqrt(0.2)) < 1e-12);
    cr_expect(!strstr(normals("moved.obj", "out.obj", "--smooth").out, "hard"));
    cr_expect(distinct_normals("out.obj") == 8);
}

Test(shading, a_ply_s_hard_edges_go_only_with_smooth_and_weld) {
    write_text("cube.obj", CUBE_VERTICES CUBE_FACES);
    normals("cube.obj", "hard.ply", "--crease 30");
    expect_part(normals("hard.ply", "out.ply", "--weld").err, "add --smooth or --crease");
    cr_expect(distinct_normals("out.ply") == 6);
    expect_part(normals("hard.ply", "out.ply", "--smooth").err, "add --weld");
    cr_expect(distinct_normals("out.ply") == 6);
    expect_part(normals("hard.ply", "out.ply", "--crease 120").err, "add --weld");
    cr_expect_str_empty(normals("hard.ply", "out.ply", "--smooth --weld").err);
    cr_expect(distinct_normals("out.ply") == 8 && load("out.ply").mesh.vertex_count == 24);
}

/* A closed, bumpy ring of triangles with a seam, whose folds run from nearly nothing to sharp. */
static void write_ring(const char *normal_format) {
    enum { RINGS = 60, SIDES = 9 };
    unsigned short seed[3] = {7, 8, 9};
    FILE *file = fopen("ring.obj", "w");
    for (int i = 0; i < (RINGS + 1) * SIDES; i++) {
        const double round =
            2 * M_PI *
            pow((double)(i / SIDES % RINGS) / RINGS, 3); /* NOLINT(bugprone-integer-division) */
        const double across = 2 * M_PI * (i % SIDES) / SIDES;
        const double radius = 3 + cos(across);
        (void)fprintf(file, "v %.9f %.9f %.9f\n", radius * cos(round), radius * sin(round),
                      sin(across));
    }
    for (int i = 0; i < RINGS * SIDES; i++) {
        const int next = i - i % SIDES + (i + 1) % SIDES;
        const int corners[] = {i, i + SIDES, next + SIDES, i, next + SIDES, next};
        for (int k = 0; normal_format && k < 6; k++) {
            (void)fprintf(file, normal_format, erand48(seed) - 0.5, erand48(seed) - 0.5,
                          erand48(seed) - 0.5);
        }
        for (int k = 0; k < 6; k++) {
            (void)fprintf(file, k % 3 ? " %d" : "f %d", corners[k] + 1);
            if (normal_format) {
                (void)fprintf(file, "//%d", k - 6);
            }
            (void)fputs(k % 3 == 2 ? "\n" : "", file);
        }
    }
    cr_assert(fclose(file) == 0);
}

Test(shading, worthless_stored_normals_are_ignored_aloud) {
    static const char *const formats[] = {"vn %f %f %f\n", "vn 0 0 0\n", "vn nan nan nan\n",
                                          "vn 1 0 0\n"};
    write_ring(NULL);
    normals("ring.obj", "clean.obj", "");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        write_ring(formats[i]);
        expect_part(normals("ring.obj", "out.obj", "").err,
                    "do not fit the surface, so they are ignored");
        expect_same_bytes("out.obj", "clean.obj");
    }
}

Test(shading, a_second_run_changes_nothing) {
    static const char *const options[] = {"",
                                          "--smooth",
                                          "--flat",
                                          "--crease 0",
                                          "--crease 0.01",
                                          "--crease 20",
                                          "--weld",
                                          "--weld=0.01 --crease 30",
                                          "--orient"};
    static const char *const outputs[] = {"once.obj", "once.ply"};
    write_ring(NULL);
    for (size_t i = 0; i < 2 * COUNT_OF(options); i++) {
        normals("ring.obj", outputs[i % 2], options[i / 2]);
        const char *again = strchr(options[i / 2], '=') ? "--weld=0.01" : "";
        const outcome result = shell("for options in '%s' '%s'; do normalis normals %s -o twice "
                                     "$options && cmp %s twice || exit; done",
                                     options[i / 2], again, outputs[i % 2], outputs[i % 2]);
        cr_expect(result.status == 0, "%s %s: %s", outputs[i % 2], options[i / 2], result.out);
    }
}

Test(shading, a_second_run_reverses_no_face_without_area) {
    const char *options = "--crease 40 --weld --orient";
    normals(CASE("zero_area_faces_and_unused_vertex.obj"), "once.ply", options);
    expect_part(normals("once.ply", "twice.ply", options).out, " 0 faces reversed");
    expect_same_bytes("once.ply", "twice.ply");
}

Test(shading, an_obj_s_smoothing_statements_follow_its_normals) {
    static const char *const rows[][2] = {{"", "s 12\ns off\n"},
                                          {"--smooth", "s 1\n"},
                                          {"--flat", "s off\n"},
                                          {"--crease 30", ""},
                                          {"--crease 60", "s 1\n"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        normals(CASE("obj_smoothing_groups.obj"), "out.obj", rows[i][0]);
        cr_expect_str_eq(shell("grep '^s' out.obj").out, rows[i][1]);
    }
    write_text("in.obj", CUBE_VERTICES "s off\n" CUBE_FACES);
    expect_part(normals("in.obj", "out.obj", "").out, "smoothing groups");
    cr_expect(distinct_normals("out.obj") == 6);
}

Test(shading, faces_without_stored_normals_follow_their_groups) {
    write_text("in.obj", CUBE_VERTICES "s off\n" CUBE_FACES
                                       "v 5 0 0\nv 6 0 0\nv 5 1 0\nv 5 -1 1\nvn 0 0.4 0.9\n"
                                       "f 9//1 10//1 11//1\nf 10//1 9//1 12//1\n");
    normals("in.obj", "out.obj", "");
    cr_expect(distinct_normals("out.obj") == 6 + 2); /* one wing is level with the cube's top */
    const nrm_model model = load("out.obj");
    cr_expect_arr_eq(normal_at(&model, 24), normal_at(&model, 28), 3 * sizeof(double));
}

Test(shading, missing_normals_do_not_join_a_seam) {
    write_text("in.obj", TRIANGLE "v 1 0 0\nv 0 0 0\nv 0 -1 1\nf 4 5 6\n"
                                  "v 5 0 0\nv 6 0 0\nv 5 1 0\nvn 0 0 1\nf 7//1 8//1 9//1\n");
    normals("in.obj", "out.obj", "");
    cr_expect(distinct_normals("out.obj") == 2);
}

/* ---- Welding and winding ---- */

Test(shading, a_weld_stays_within_its_tolerance_and_its_parts) {
    static const char *const rows[][4] = {
        {"o a", "0", "--weld", "2 normals joined across seams, "},
        {"o b", "0", "--weld", "0 normals joined across seams within 2 parts"},
        {"g b", "0", "--weld", "2 normals joined"},
        {"o b", "0", "--weld --across-parts", "2 normals joined"},
        {"", "0.001", "--weld", "0 normals joined"},
        {"", "0.001", "--weld=0.0009", "0 normals joined"},
        {"", "0.001", "--weld=0.0011", "2 normals joined"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        shell("printf 'o a\\n" TRIANGLE
              "%s\\nv 1 0 %s\\nv 0 0 %s\\nv 0 -1 1\\nf 4 5 6\\n' > in.obj",
              rows[i][0], rows[i][1], rows[i][1]);
        expect_part(normals("in.obj", "out.obj", rows[i][2]).out, rows[i][3]);
        cr_expect(distinct_normals("out.obj") == (rows[i][3][0] == '2' ? 3U : 2U), "row %zu", i);
    }
}

Test(shading, flip_reverses_faces_and_normals_and_orient_undoes_it) {
    static const char *const names[][3] = {{"a.obj", "b.obj", "c.obj"},
                                           {"a.ply", "b.ply", "c.ply"}};
    write_text("cube.obj", "# kept\n" CUBE_VERTICES CUBE_FACES);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        normals("cube.obj", names[i][0], "--crease 30");
        expect_part(normals(names[i][0], names[i][1], "--flip").out, "6 faces reversed");
        const nrm_model inward = load(names[i][1]);
        cr_expect(normal_at(&inward, 0)[2] == 1 && distinct_normals(names[i][1]) == 6);
        expect_part(normals(names[i][1], names[i][2], "--orient --flip").out, "0 faces reversed");
        expect_part(normals(names[i][1], names[i][2], "--orient").out, "6 faces reversed");
        expect_same_bytes(names[i][2], names[i][0]);
    }
}

Test(shading, a_surface_with_one_side_is_reported_and_left) {
    write_text("in.obj", MOEBIUS_STRIP);
    const outcome result = normals("in.obj", "out.obj", "--orient");
    expect_part(result.err, "5 faces, from face 1 on, cannot be oriented");
    expect_part(result.out, "0 faces reversed");
}
