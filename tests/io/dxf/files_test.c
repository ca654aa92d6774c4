/* The DXF cases, whole and cut short; and real drawings. */
#include "drawings.h"

#include <glob.h>
#include <jansson.h>
#include <unistd.h>

SCRATCH_SUITE(dxf_files);

static double number_at(const json_t *answers, const char *key, size_t row, size_t column) {
    return json_number_value(
        json_array_get(json_array_get(json_object_get(answers, key), row), column));
}

/* The answers are not welded, so corners are compared by position. */
static void expect_answers(const char *path, const json_t *answers, size_t vertex_count) {
    const nrm_model model = load(path);
    const json_t *faces = json_object_get(answers, "face_indices");
    cr_expect(model.mesh.vertex_count == vertex_count, "%s", path);
    cr_assert(model.mesh.face_count == json_array_size(faces), "%s", path);
    for (size_t face = 0; face < model.mesh.face_count; face++) {
        const size_t first = nrm_first_corner(&model.mesh, face);
        const size_t size = nrm_first_corner(&model.mesh, face + 1) - first;
        cr_assert(size == json_array_size(json_array_get(faces, face)), "%s", path);
        for (size_t i = 0; i < 3 * size; i++) {
            const size_t ours = ((const uint32_t *)model.mesh.indices)[first + i / 3];
            const size_t theirs = (size_t)number_at(answers, "face_indices", face, i / 3);
            cr_expect(model.positions[3 * ours + i % 3] ==
                          number_at(answers, "positions", theirs, i % 3),
                      "%s: face %zu", path, face);
        }
    }
}

Test(dxf_files, cases_have_their_answers) {
    static const struct {
        const char *path;
        size_t vertex_count;
    } cases[] = {{CASES_DIR "/dxf_3dface_entities_only_crlf.dxf", 5},
                 {CASES_DIR "/dxf_polyface_negative_indices.dxf", 5},
                 {CASES_DIR "/dxf_mesh_entity_with_edges_and_creases.dxf", 5},
                 {CASES_DIR "/dxf_insert_nested_scaled_rotated.dxf", 4}};
    json_t *document = json_load_file(CASES_DIR "/expected.json", 0, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = cases[i].path;
        expect_answers(path, json_object_get(json_object_get(document, "cases"), basename(path)),
                       cases[i].vertex_count);
    }
    json_decref(document);
    expect_refusal(CASES_DIR "/dxf_only_3dsolid.dxf",
                   "no mesh entities; 1 3DSOLID (ACIS) cannot be read: convert it to a mesh in the "
                   "CAD program (MESHSMOOTH in AutoCAD), or export it as STL");
}

/* A drawing that is cut short is refused, unless it has lost no face. */
static void cut_at_every_byte(const char *path, size_t face_count) {
    const contents whole = contents_of(path);
    for (size_t size = 0; size < whole.size; size++) {
        write_bytes("cut.dxf", whole.bytes, size);
        nrm_model model;
        nrm_io_error error;
        const nrm_io_status status = nrm_model_read("cut.dxf", NULL, &model, &error);
        cr_assert(status == NRM_IO_OK
                      ? model.mesh.face_count == face_count && size + 16 > whole.size
                      : strstr(error.message, ": line ") || strstr(error.message, ": offset "),
                  "%s at %zu: %s", path, size, error.message);
        nrm_model_release(&model);
    }
}

Test(dxf_files, cut_short_at_every_byte_in_both_encodings) {
    glob_t found;
    cr_assert(glob(CASES_DIR "/dxf_[!o]*", 0, NULL, &found) == 0 &&
              glob(SEEDS_DIR "/drawing.dxf", GLOB_APPEND, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const nrm_model model = load(found.gl_pathv[i]);
        save("binary.dxf", &model, NRM_ENCODING_LITTLE_ENDIAN);
        cut_at_every_byte(found.gl_pathv[i], model.mesh.face_count);
        cut_at_every_byte("binary.dxf", model.mesh.face_count);
    }
    globfree(&found);
}

/* The counts are ezdxf's; tests/peers compares every face with it. */
Test(dxf_files, real_drawings_open_and_are_copied_whole) {
    static const struct {
        const char *path;
        size_t face_count;
    } drawings[] = {{NORMALIS_SHARED_DIR "/data/cad/ezdxf_3dface.dxf", 29},
                    {NORMALIS_SHARED_DIR "/data/cad/ezdxf_uncommon.dxf", 57}};
    if (access(NORMALIS_SHARED_DIR "/data", R_OK) != 0) {
        cr_skip_test("NORMALIS_SHARED_DIR is absent");
    }
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        const nrm_model model = with_numbered_normals(load(drawings[i].path));
        cr_expect(model.mesh.face_count == drawings[i].face_count);
        save("copy.dxf", &model, NRM_ENCODING_AUTO);
        cr_expect_str_eq(warnings, "copy.dxf: left out: vertex normals\n");
        expect_same_bytes("copy.dxf", drawings[i].path);
    }
}
