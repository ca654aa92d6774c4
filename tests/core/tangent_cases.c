/* Tangents with known answers: the tangents_* files of tests/cases, and the reference MikkTSpace's
 * output where NORMALIS_SHARED_DIR has it. */
#include "io/cases.h"

#include <math.h>
#include <normalis/tangents.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CORNERS = 18000, COLUMNS = 12 };

/* A position, a normal, a UV, and a tangent with its sign. */
static float records[MOST_CORNERS][COLUMNS];
static float found[MOST_CORNERS][4];
static uint32_t indices[MOST_CORNERS];

static nrm_tangent_source source_of(float (*rows)[COLUMNS]) {
    return (nrm_tangent_source){.positions = nrm_input_strided_f32(*rows, sizeof *rows),
                                .normals = nrm_input_strided_f32(*rows + 3, sizeof *rows),
                                .uvs = nrm_input_uv_f32(*rows + 6, sizeof *rows)};
}

/* A record whose sign is zero asks only for a unit tangent in the plane of its normal. */
static void expect_records(const char *name, const uint32_t *places, size_t count, double bound) {
    double worst = 0;
    size_t wrong_signs = 0;
    for (size_t corner = 0; corner < count; corner++) {
        const float *wanted = records[corner];
        const float *tangent = found[places[corner]];
        nrm_difference apart;
        nrm_compare(nrm_input_f32(tangent), nrm_input_f32(wanted + (wanted[11] != 0 ? 8 : 3)), 1,
                    &apart);
        double length = hypotf(hypotf(tangent[0], tangent[1]), tangent[2]);
        worst = fmax(worst, fabs(apart.angle - (wanted[11] != 0 ? 0 : acos(0))) + fabs(length - 1));
        wrong_signs += wanted[11] != 0 ? tangent[3] != wanted[11] : fabsf(tangent[3]) != 1;
    }
    cr_log_info("%s: the worst is %.2g radians out", name, worst);
    cr_expect(worst < bound && wrong_signs == 0, "%s: %g, %zu signs", name, worst, wrong_signs);
}

/* Splits a mesh whose vertices are records, and updates a plan of it at rest. */
static void expect_plan(const char *name, const nrm_mesh *mesh, const nrm_options *options,
                        double bound) {
    static float vertices[2 * MOST_CORNERS][COLUMNS];
    static float normals[MOST_CORNERS][3];
    nrm_tangent_source source = source_of(records);
    nrm_split *split;
    cr_assert_eq(nrm_split_tangents(mesh, &source, options, &split, NULL), NRM_OK);
    cr_assert_eq(nrm_split_copy(split, sizeof *records, records, 0, vertices, 0), NRM_OK);
    source = source_of(vertices);
    nrm_mesh planned = split->buffer_mesh;
    planned.rest = source.positions;
    planned.uvs = source.uvs;
    planned.authored_normals = source.normals;
    nrm_plan *plan;
    cr_assert_eq(nrm_plan_create(&planned, options, &plan, NULL), NRM_OK);
    nrm_frame frame = {.positions = planned.rest,
                       .normals = nrm_output_f32(*normals),
                       .tangents = nrm_tangent_output_strided(found, 0, NRM_FORMAT_F32)};
    cr_assert_eq(nrm_plan_update(plan, &frame, NULL), NRM_OK);
    expect_records(name, planned.indices, mesh->face_count * mesh->face_size, bound);
    nrm_plan_destroy(plan);
    nrm_split_destroy(split);
}

/* Once and by plans, with a vertex for each record and with those welded. Returns how many tangents
 * are undefined. */
static size_t expect_tangents(const char *name, size_t count, size_t face_size, nrm_options options,
                              double bound) {
    nrm_tangent_source source = source_of(records);
    nrm_mesh mesh = nrm_triangles(indices, count / face_size, count);
    mesh.face_size = face_size;
    mesh.rest = source.positions;
    for (uint32_t corner = 0; corner < count; corner++) {
        indices[corner] = corner;
    }
    nrm_split *welded;
    cr_assert_eq(nrm_split_create(&mesh, &(nrm_sharing){.weld = true}, NULL, &welded, NULL),
                 NRM_OK);
    nrm_report report = {0};
    for (options.isa = NRM_ISA_REFERENCE; options.isa <= NRM_ISA_NEON; options.isa++) {
        if (nrm_isa_available(options.isa)) {
            nrm_tangent_output output = nrm_tangent_output_strided(found, 0, NRM_FORMAT_F32);
            cr_assert_eq(nrm_tangents(&mesh, &source, output, &options, &report), NRM_OK);
            expect_records(name, indices, count, bound);
            expect_plan(name, &mesh, &options, bound);
            expect_plan(name, &welded->mesh, &options, bound);
        }
    }
    nrm_split_destroy(welded);
    return report.undefined;
}

static size_t read_table(const char *path) {
    FILE *file = fopen(path, "r");
    char line[512];
    cr_assert(file && fgets(line, sizeof line, file), "%s", path);
    size_t count = 0;
    for (; count < MOST_CORNERS && fgets(line, sizeof line, file); count++) {
        char *comma = line + strcspn(line, ",");
        for (size_t column = 0; column < COLUMNS; column++) {
            records[count][column] = strtof(comma + 1, &comma);
        }
    }
    cr_assert_eq(fclose(file), 0);
    return count;
}

Test(tangents, agree_with_the_reference_mikktspace) {
    static const struct {
        const char *path;
        size_t face_size, corner_count;
    } tables[] = {{NORMALIS_SHARED_DIR "/data/tangents/spot_triangles.csv", 3, 17568},
                  {NORMALIS_SHARED_DIR "/data/tangents/spot_mirrored_uv.csv", 3, 17568},
                  {NORMALIS_SHARED_DIR "/data/tangents/spot_quads.csv", 4, 11712}};
    if (access(NORMALIS_SHARED_DIR "/data/tangents", R_OK) != 0) {
        cr_skip_test("NORMALIS_SHARED_DIR is absent");
    }
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        size_t count = read_table(tables[i].path);
        cr_assert_eq(count, tables[i].corner_count);
        expect_tangents(tables[i].path, count, tables[i].face_size, (nrm_options){0}, 1e-3);
    }
}

static void copy_numbers(const json_t *answers, const char *key, size_t row, float *target) {
    const json_t *numbers = json_array_get(json_object_get(answers, key), row);
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        target[i] = (float)json_number_value(json_array_get(numbers, i));
    }
}

/* Fills the records of a case's triangles, all but their UVs, and returns their count. */
static size_t read_answers(const json_t *answers) {
    const json_t *faces = json_object_get(answers, "face_indices");
    memset(records, 0, sizeof records);
    for (size_t corner = 0; corner < 3 * json_array_size(faces); corner++) {
        json_int_t vertex =
            json_integer_value(json_array_get(json_array_get(faces, corner / 3), corner % 3));
        copy_numbers(answers, "positions", (size_t)vertex, records[corner]);
        copy_numbers(answers, "face_normals", corner / 3, records[corner] + 3);
        copy_numbers(answers, "face_tangents", corner / 3, records[corner] + 8);
    }
    return 3 * json_array_size(faces);
}

static size_t cases_seen;

static void check_obj(const char *path, const json_t *answers) {
    if (!strstr(strrchr(path, '/'), "/tangents_")) {
        return;
    }
    cases_seen++;
    nrm_model model;
    cr_assert_eq(nrm_model_read(path, NULL, &model, NULL), NRM_IO_OK);
    size_t count = read_answers(answers);
    const uint32_t *uvs = model.uvs.indices ? model.uvs.indices : model.mesh.indices;
    for (size_t i = 0; i < 2 * count; i++) {
        records[i / 2][6 + i % 2] = (float)model.uvs.values[2 * (size_t)uvs[i / 2] + i % 2];
    }
    bool mirrored = strstr(strrchr(path, '/'), "mirrored");
    cr_expect_eq(expect_tangents(path, count, 3, (nrm_options){0}, 1e-6), mirrored ? 0 : 6);

    nrm_tangent_source source = source_of(records);
    source.positions = nrm_input_f64(model.positions);
    source.normals_per_corner = source.uvs_per_corner = true;
    nrm_split *split;
    cr_assert_eq(nrm_split_tangents(&model.mesh, &source, NULL, &split, NULL), NRM_OK);
    cr_expect_eq(split->mesh.vertex_count, count);
    nrm_split_destroy(split);

    for (size_t corner = 0; corner < count; corner++) {
        records[corner][7] = mirrored ? 1 - records[corner][7] : -records[corner][7];
    }
    expect_tangents(path, count, 3, (nrm_options){.v_down = true}, 1e-6);
    nrm_model_release(&model);
}

Test(tangents, of_the_obj_cases_are_right) {
    for_each_case(check_obj);
    cr_assert_eq(cases_seen, 2);
}

static void decode_base64(const char *text, size_t size, uint8_t *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t bit = 0; bit < 8 * size; bit++) {
        long digit = strchr(digits, text[bit / 6]) - digits;
        bytes[bit / 8] = (uint8_t)(bytes[bit / 8] << 1 | (digit >> (5 - bit % 6) & 1));
    }
}

Test(tangents, of_the_gltf_case_need_v_down) {
    const char *name = "tangents_gltf_v_points_down.gltf";
    json_t *expected = json_load_file(CASES_DIR "/expected.json", 0, NULL);
    json_t *gltf = json_load_file(CASES_DIR "/tangents_gltf_v_points_down.gltf", 0, NULL);
    size_t count = read_answers(json_object_get(json_object_get(expected, "cases"), name));
    const char *uri = "";
    cr_assert(count == 3 && json_unpack(gltf, "{s:[{s:s}]}", "buffers", "uri", &uri) == 0);
    float numbers[15] = {0}; /* three positions, then three UVs */
    decode_base64(uri + strcspn(uri, ",") + 1, sizeof numbers, (uint8_t *)numbers);
    for (size_t corner = 0; corner < count; corner++) {
        memcpy(records[corner] + 6, numbers + 9 + 2 * corner, 2 * sizeof(float));
    }
    expect_tangents(name, count, 3, (nrm_options){.v_down = true}, 1e-6);
    records[0][11] = records[1][11] = records[2][11] = -1;
    expect_tangents(name, count, 3, (nrm_options){0}, 1e-6);
    json_decref(gltf);
    json_decref(expected);
}
