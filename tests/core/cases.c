/* The normals_* files of tests/cases, through the library's calls. */
#include "io/cases.h"

#include <math.h>
#include <normalis/surface.h>
#include <string.h>

enum { MOST_VERTICES = 256 };

static const char *const weight_names[] = {"area", "uniform", "angle"}; /* as nrm_weight has them */

static void expect_vector(const char *path, const double found[3], const json_t *wanted) {
    cr_assert(json_is_null(wanted) || json_array_size(wanted) == 3, "%s: no answer", path);
    for (size_t axis = 0; axis < 3; axis++) {
        cr_expect(fabs(found[axis] - json_number_value(json_array_get(wanted, axis))) < 1e-7, "%s",
                  path);
    }
}

/* Once and by a plan. `wanted` has a normal for each of the split's vertices. */
static void expect_normals(const char *path, const nrm_split *split, nrm_weight weight,
                           const json_t *wanted) {
    const nrm_mesh *mesh = &split->mesh;
    cr_assert(mesh->vertex_count == json_array_size(wanted) && mesh->vertex_count <= MOST_VERTICES,
              "%s: %zu vertices", path, mesh->vertex_count);
    double once[MOST_VERTICES][3];
    double planned[MOST_VERTICES][3];
    nrm_options options = {.weight = weight};
    nrm_plan *plan;
    cr_assert_eq(nrm_normals(mesh, mesh->rest, nrm_output_f64(*once), &options, NULL), NRM_OK);
    cr_assert_eq(nrm_plan_create(mesh, &options, &plan, NULL), NRM_OK);
    cr_assert_eq(nrm_plan_normals(plan, mesh->rest, nrm_output_f64(*planned), NULL), NRM_OK);
    nrm_plan_destroy(plan);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        expect_vector(path, once[vertex], json_array_get(wanted, vertex));
        expect_vector(path, planned[vertex], json_array_get(wanted, vertex));
    }
}

static nrm_split *split_by(const nrm_mesh *mesh, nrm_sharing sharing) {
    nrm_split *split;
    cr_assert_eq(nrm_split_create(mesh, &sharing, NULL, &split, NULL), NRM_OK);
    return split;
}

static void expect_vertices(const char *path, const nrm_mesh *mesh, bool weld,
                            const json_t *by_weight) {
    nrm_split *split = split_by(mesh, (nrm_sharing){.weld = weld});
    for (nrm_weight weight = 0; weight <= NRM_WEIGHT_ANGLE; weight++) {
        expect_normals(path, split, weight, json_object_get(by_weight, weight_names[weight]));
    }
    nrm_split_destroy(split);
}

/* `by_face` has, for each face, either the normals of its corners or one for them all. */
static void expect_corners(const char *path, const nrm_mesh *mesh, nrm_sharing sharing,
                           const json_t *by_face) {
    json_t *wanted = json_array();
    for (size_t face = 0; face < mesh->face_count; face++) {
        json_t *answer = json_array_get(by_face, face);
        for (size_t i = 0; i < nrm_first_corner(mesh, face + 1) - nrm_first_corner(mesh, face);
             i++) {
            json_t *own = json_array_get(answer, i);
            json_array_append(wanted, json_is_array(own) ? own : answer);
        }
    }
    sharing.per_corner = true;
    nrm_split *split = split_by(mesh, sharing);
    expect_normals(path, split, NRM_WEIGHT_ANGLE, wanted);
    nrm_split_destroy(split);
    json_decref(wanted);
}

static void expect_vertex_count(const nrm_mesh *mesh, nrm_sharing sharing, size_t count) {
    nrm_split *split = split_by(mesh, sharing);
    cr_expect_eq(split->mesh.vertex_count, count);
    nrm_split_destroy(split);
}

static nrm_sharing at_degrees(double angle) {
    return (nrm_sharing){.shading = NRM_SHADING_CREASED, .crease_angle = angle * M_PI / 180};
}

static void expect_hard_edges(const char *path, const nrm_model *model, const json_t *answers) {
    const nrm_mesh *mesh = &model->mesh;
    const json_t *corners = json_object_get(answers, "corner_normals_angle_weighted");
    const json_t *faces = json_object_get(answers, "face_normals");
    expect_corners(path, mesh, (nrm_sharing){.shading = NRM_SHADING_FLAT}, faces);
    if (strstr(path, "back_to_back")) {
        expect_corners(path, mesh, at_degrees(179), faces);
    } else if (strstr(path, "chamfer")) {
        expect_corners(path, mesh, at_degrees(0), json_object_get(corners, "crease_0"));
        expect_corners(path, mesh, at_degrees(30), json_object_get(corners, "crease_30"));
        expect_corners(path, mesh, at_degrees(45), json_object_get(corners, "crease_60"));
        expect_corners(path, mesh, at_degrees(60), json_object_get(corners, "crease_60"));
        expect_vertex_count(mesh, at_degrees(0), 12);
        expect_vertex_count(mesh, at_degrees(30), 12);
        expect_vertex_count(mesh, at_degrees(60), 8);
    } else if (strstr(path, "smoothing_groups")) {
        uint32_t groups[3] = {0};
        for (const nrm_run *run = model->runs; run < model->runs + model->run_count; run++) {
            for (size_t face = run->first_face; face < 3; face++) {
                groups[face] = run->smoothing_group;
            }
        }
        nrm_sharing sharing = {.smoothing_groups = groups};
        expect_corners(path, mesh, sharing, json_object_get(corners, "groups"));
        expect_vertex_count(mesh, sharing, 10);
    } else if (strstr(path, "zero_area")) {
        expect_vertex_count(mesh, at_degrees(179), 6);
    }
}

static void expect_faults(const char *path, nrm_mesh mesh, const json_t *answers) {
    nrm_findings *found;
    cr_assert_eq(nrm_findings_create(&mesh, NULL, NULL, NULL, &found, NULL), NRM_OK);
    cr_expect_eq(found->degenerate_faces.count, strstr(path, "zero_area") ? 3 : 0, "%s", path);
    cr_expect_eq(found->seam_vertices.count, strstr(path, "uv_seam") ? 4 : 0, "%s", path);
    nrm_findings_destroy(found);

    nrm_winding *winding;
    const json_t *oriented = json_object_get(answers, "oriented_vertex_normals");
    cr_assert_eq(nrm_winding_create(&mesh, NULL, NULL, &winding, NULL), NRM_OK);
    cr_assert_eq(winding->flips.count, oriented != NULL, "%s", path);
    if (oriented) {
        uint32_t indices[12];
        mesh.indices = memcpy(indices, mesh.indices, sizeof indices);
        cr_expect(winding->flips.numbers[0] == 2 && winding->inconsistent_edges == 3);
        cr_assert_eq(nrm_flip_faces(&mesh, &winding->flips, sizeof *indices, indices, NULL),
                     NRM_OK);
        expect_vertices(path, &mesh, false, oriented);
    }
    nrm_winding_destroy(winding);
}

static size_t cases_seen;

static void check_case(const char *path, const json_t *answers) {
    if (strncmp(strrchr(path, '/'), "/normals_", strlen("/normals_")) != 0) {
        return;
    }
    cases_seen++;
    nrm_model model;
    cr_assert_eq(nrm_model_read(path, NULL, &model, NULL), NRM_IO_OK);
    model.mesh.rest = nrm_input_f64(model.positions);
    const char *name = strrchr(path, '/');
    const json_t *plain = json_object_get(answers, "vertex_normals");
    const json_t *welded = json_object_get(answers, "welded_vertex_normals");
    expect_vertices(name, &model.mesh, false, plain);
    expect_vertices(name, &model.mesh, true, welded ? welded : plain);
    expect_hard_edges(name, &model, answers);
    expect_faults(name, model.mesh, answers);
    nrm_model_release(&model);
}

Test(cases, give_their_known_normals) {
    for_each_case(check_case);
    cr_assert_eq(cases_seen, 10);
}
