/* Every OBJ, PLY, STL and OFF case. */
#include "cases.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(cases);

static const char *same_kind(const char *path) {
    return strcmp(strrchr(path, '.'), ".obj") == 0 ? "out.obj" : "out.ply";
}

static void check_round_trip(const char *path, const json_t *answers) {
    const nrm_model model = with_numbered_normals(load(path));
    expect_case_surface(path, &model, answers);
    save(same_kind(path), &model, NRM_ENCODING_AUTO);
    cr_expect_str_empty(warnings);
    const nrm_model again = load(same_kind(path));
    expect_case_surface(path, &again, answers);
}

Test(cases, read_and_survive_a_round_trip) {
    write_text("obj_colours_materials_round_trip.mtl", ""); /* or its absence gets a warning */
    for_each_case(check_round_trip);
}

static void check_conversions(const char *path, const json_t *answers) {
    (void)answers;
    const nrm_model model = with_numbered_normals(load(path));
    for (nrm_encoding encoding = 0; encoding <= NRM_ENCODING_BIG_ENDIAN; encoding++) {
        const char *target = encoding == NRM_ENCODING_AUTO ? "out.obj" : "out.ply";
        save(target, &model, encoding);
        const nrm_model again = load(target);
        expect_same_surface(&again, &model);
        cr_assert(again.normals.count == model.normals.count);
        cr_expect_arr_eq(again.normals.values, model.normals.values,
                         3 * model.normals.count * sizeof(double));
    }
}

Test(cases, convert_exactly_to_every_format_and_encoding) {
    for_each_case(check_conversions);
}

Test(cases, off_with_colours_comments_and_blank_lines) {
    const char *path = CASES_DIR "/off_colours_comments_blank_lines.off";
    json_t *answers = case_answers(path);
    const nrm_model model = with_numbered_normals(load(path));
    expect_case_surface(path, &model, answers);
    for (nrm_encoding encoding = 0; encoding <= NRM_ENCODING_ASCII; encoding++) {
        save(encoding ? "out.ply" : "out.off", &model, encoding);
        const nrm_model again = load(encoding ? "out.ply" : "out.off");
        expect_case_surface(path, &again, answers);
        cr_expect_arr_eq(again.face_colors, ((const double[]){1, 0, 0, 1}), 4 * sizeof(double));
        cr_expect_arr_eq(again.face_colors + 8, ((const double[]){0.5, 0.25, 1, 1}),
                         4 * sizeof(double));
    }
    json_decref(answers);
}

Test(cases, binary_stl_whose_header_says_solid) {
    const char *path = CASES_DIR "/stl_binary_header_says_solid.stl";
    json_t *answers = case_answers(path);
    const nrm_model model = with_numbered_normals(load(path));
    save("out.stl", &model, NRM_ENCODING_AUTO);
    const char *written = contents_of("out.stl").bytes;
    cr_assert(model.mesh.vertex_count == 4 && model.mesh.face_count == 4 && model.cad);
    for (size_t corner = 0; corner < 12; corner++) {
        const size_t vertex = ((const uint32_t *)model.mesh.indices)[corner];
        for (size_t axis = 0; axis < 3; axis++) {
            cr_expect(model.positions[3 * vertex + axis] ==
                      number_at(json_object_get(answers, "positions"), corner, axis));
        }
        float normal;
        memcpy(&normal, written + 84 + corner / 3 * 50 + corner % 3 * 4, sizeof normal);
        cr_expect(fabs(normal - number_at(json_object_get(answers, "face_normals"), corner / 3,
                                          corner % 3)) < 1e-6);
    }
    json_decref(answers);
}

Test(cases, truncated_binary_stl) {
    expect_refusal(
        CASES_DIR "/stl_binary_truncated.stl",
        "offset 204: truncated binary STL: header declares 4 triangles (284 bytes), file "
        "has 204 bytes");
}

Test(cases, do_not_depend_on_the_host_locale) {
    const char *path = CASES_DIR "/obj_bom_tabs_plus_signs_no_final_newline.obj";
    const nrm_model plain = load(path);
    save("plain.ply", &plain, NRM_ENCODING_ASCII);

    setenv("LOCPATH", LOCALE_DIR, 1);
    if (!setlocale(LC_NUMERIC, "comma")) {
        cr_skip_test("the package 'locales' was missing when the build was configured");
    }
    const nrm_model model = load(path);
    save("comma.ply", &model, NRM_ENCODING_ASCII);
    expect_same_bytes("comma.ply", "plain.ply");

    char half[8];
    (void)snprintf(half, sizeof half, "%.1f", 0.5);
    cr_expect_str_eq(half, "0,5", "the host's locale must be in force again");
}
