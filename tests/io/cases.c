/* Comparing a model with the answers in expected.json. */
#include "cases.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void for_each_case(void (*check)(const char *path, const json_t *answers)) {
    json_t *document = json_load_file(CASES_DIR "/expected.json", 0, NULL);
    const char *name;
    json_t *answers;
    size_t count = 0;
    json_object_foreach(json_object_get(document, "cases"), name, answers) {
        const char *extension = strrchr(name, '.');
        if (strcmp(extension, ".obj") == 0 || strcmp(extension, ".ply") == 0) {
            char path[4096];
            (void)snprintf(path, sizeof path, CASES_DIR "/%s", name);
            check(path, answers);
            count++;
        }
    }
    json_decref(document);
    cr_assert(count == 17, "found %zu cases", count);
}

json_t *case_answers(const char *path) {
    json_t *document = json_load_file(CASES_DIR "/expected.json", 0, NULL);
    json_t *answers =
        json_incref(json_object_get(json_object_get(document, "cases"), strrchr(path, '/') + 1));
    json_decref(document);
    cr_assert(answers, "%s has no answers", path);
    return answers;
}

double number_at(const json_t *rows, size_t row, size_t column) {
    return json_number_value(json_array_get(json_array_get(rows, row), column));
}

static void expect_polygons(const char *path, const nrm_mesh *mesh, const json_t *faces) {
    cr_assert(mesh->face_count == json_array_size(faces), "%s: faces", path);
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *corners = (const uint32_t *)mesh->indices + nrm_first_corner(mesh, face);
        const size_t size = nrm_first_corner(mesh, face + 1) - nrm_first_corner(mesh, face);
        cr_assert(size == json_array_size(json_array_get(faces, face)), "%s: face %zu", path, face);
        /* The answers may start a face at any of its corners. */
        size_t start = 0;
        while (start < size && corners[start] != number_at(faces, face, 0)) {
            start++;
        }
        for (size_t i = 0; i < size; i++) {
            cr_expect(corners[(start + i) % size] == number_at(faces, face, i), "%s: face %zu",
                      path, face);
        }
    }
}

static void expect_colors(const char *path, const nrm_model *model, const json_t *colors,
                          double scale) {
    for (size_t i = 0; i < 3 * json_array_size(colors); i++) {
        const double value = model->colors[i / 3 * 4 + i % 3];
        const bool none = json_is_null(json_array_get(colors, i / 3));
        const double stored = number_at(colors, i / 3, i % 3) / scale;
        const bool linear = strstr(path, "/gltf_") && stored < 1; /* white is white in both */
        cr_expect(none ? isnan(value) : value == (linear ? nrm_linear_to_srgb(stored) : stored),
                  "%s: colour %zu", path, i / 3);
    }
}

void expect_case_surface(const char *path, const nrm_model *model, const json_t *answers) {
    const json_t *positions = json_object_get(answers, "positions");
    cr_assert(model->mesh.vertex_count == json_array_size(positions), "%s: vertices", path);
    for (size_t i = 0; i < 3 * model->mesh.vertex_count; i++) {
        cr_expect(model->positions[i] == number_at(positions, i / 3, i % 3), "%s: vertex %zu", path,
                  i / 3);
    }
    expect_polygons(path, &model->mesh, json_object_get(answers, "face_indices"));
    expect_colors(path, model, json_object_get(answers, "vertex_colours"), 1);
    expect_colors(path, model, json_object_get(answers, "vertex_colours_u8"), 255);

    const json_t *materials = json_object_get(answers, "face_materials");
    for (size_t face = 0, run = 0; face < json_array_size(materials); face++) {
        run += run + 1 < model->run_count && model->runs[run + 1].first_face == face;
        cr_expect_str_eq(model->runs[run].material,
                         json_string_value(json_array_get(materials, face)));
    }
}

size_t expect_case_normals(const char *path, const nrm_model *model, const json_t *normals) {
    const nrm_mesh *mesh = &model->mesh;
    cr_assert(model->normals.count == mesh->vertex_count, "%s: normals", path);
    cr_assert(json_array_size(normals) == mesh->vertex_count);
    size_t undefined = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const bool none = json_is_null(json_array_get(normals, vertex));
        undefined += none;
        for (size_t axis = 0; axis < 3; axis++) {
            const double expected = none ? axis == 2 : number_at(normals, vertex, axis);
            cr_expect(fabs(model->normals.values[3 * vertex + axis] - expected) < 1e-6,
                      "%s: normal %zu", path, vertex);
        }
    }
    if (model->normals.indices) {
        cr_expect_arr_eq(model->normals.indices, mesh->indices,
                         nrm_first_corner(mesh, mesh->face_count) * sizeof(uint32_t));
    }
    return undefined;
}
