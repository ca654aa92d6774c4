/* Every OBJ and PLY case, whole and cut short; and the real meshes. */
#include "cases.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* Text that stops between two lines can be a smaller mesh; a binary PLY never is. */
static void check_every_length(const char *path, const json_t *answers) {
    (void)answers;
    const contents whole = contents_of(path);
    const nrm_model complete = load(path);
    const char *cut = same_kind(path);
    for (size_t size = 0; size < whole.size; size++) {
        write_bytes(cut, whole.bytes, size);
        nrm_model model;
        nrm_io_error error;
        const nrm_io_status status = nrm_model_read(cut, NULL, &model, &error);
        if (status != NRM_IO_OK) {
            const char *place = error.message + strlen(cut);
            cr_assert(
                status == NRM_IO_ERROR_CONTENT && !strchr(place, '\n') &&
                    (strncmp(place, ": line ", 7) == 0 || strncmp(place, ": offset ", 9) == 0),
                "%s at %zu: %s", path, size, error.message);
            continue;
        }
        cr_assert(!strstr(whole.bytes, "format binary"), "%s at %zu was accepted", path, size);
        cr_assert(model.mesh.face_count <= complete.mesh.face_count);
        model.normals = (nrm_attribute){model.positions, model.mesh.vertex_count, NULL};
        save("/dev/null", &model, NRM_ENCODING_AUTO);
        nrm_model_release(&model);
    }
}

Test(cases, cut_short_at_every_byte) {
    for_each_case(check_every_length);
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

Test(cases, real_meshes_have_their_known_counts) {
    static const struct {
        const char *path;
        size_t vertices, faces;
    } meshes[] = {
        {NORMALIS_SHARED_DIR "/data/meshes/stanford-bunny.obj", 35947, 69451},
        {NORMALIS_SHARED_DIR "/data/meshes/igea.ply", 134345, 268686},
        {NORMALIS_SHARED_DIR "/data/meshes/spot_quadrangulated.obj", 2930, 2928},
        {NORMALIS_SHARED_DIR "/data/cad/cycloidal.ply", 21384, 43368},
        {NORMALIS_SHARED_DIR "/data/cad/fuze_ascii.ply", 502, 1000},
    };
    if (access(NORMALIS_SHARED_DIR "/data", R_OK) != 0) {
        cr_skip_test("NORMALIS_SHARED_DIR is absent");
    }
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        const nrm_model model = load(meshes[i].path);
        cr_expect(model.mesh.vertex_count == meshes[i].vertices, "%s", meshes[i].path);
        cr_expect(model.mesh.face_count == meshes[i].faces, "%s", meshes[i].path);
        save("copy", &model, NRM_ENCODING_AUTO);
        const contents original = contents_of(meshes[i].path);
        const contents copy = contents_of("copy");
        /* Blank lines after a PLY's last record are no part of it. */
        cr_expect(memcmp(copy.bytes, original.bytes, copy.size) == 0 &&
                      copy.size + strspn(original.bytes + copy.size, " \r\n") == original.size,
                  "%s", meshes[i].path);
    }
}
