/* Vertices that share a position or a normal. */
#include "seams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Returns how many normals are undefined. */
static size_t compute(const nrm_mesh *mesh, nrm_input positions, nrm_output normals,
                      nrm_options options, bool planned) {
    nrm_report report;
    nrm_plan *plan = NULL;
    nrm_status status = planned ? nrm_plan_create(mesh, &options, &plan, &report)
                                : nrm_normals(mesh, positions, normals, &options, &report);
    if (plan) {
        status = nrm_plan_normals(plan, positions, normals, &report);
    }
    nrm_plan_destroy(plan);
    REQUIRE(status == NRM_OK, "%s", report.cause);
    return report.undefined;
}

static test_mesh varied_mesh(cells cells) {
    test_mesh mesh = shape_zoo(36, cells);
    if (cells == CELLS_MIXED) {
        mesh_absorb(&mesh, shape_polygon(40));
    }
    mesh.points[11].xyz[2] = NAN;
    return mesh;
}

static void expect_whole_normals(const seamed *cut, const point *normals, const point *whole,
                                 size_t undefined) {
    for (size_t vertex = 0; vertex < cut->mesh.vertex_count; vertex++) {
        point expected = whole[cut->sources[vertex]];
        undefined -= point_length(expected) == 0;
        REQUIRE(point_distance(normals[vertex], expected) < 1e-11, "vertex %zu", vertex);
        REQUIRE(point_distance(normals[vertex], normals[cut->groups[vertex]]) == 0, "a seam shows");
    }
    cr_assert_eq(undefined, 0);
}

static void expect_seamless(const test_mesh *whole, const seamed *cut, nrm_weight weight) {
    point *expected = filled(whole->vertex_count, sizeof(point));
    nrm_mesh plain = mesh_connectivity(whole);
    compute(&plain, nrm_input_f64(whole->points->xyz), nrm_output_f64(expected->xyz),
            (nrm_options){.weight = weight, .isa = NRM_ISA_REFERENCE}, false);
    for (unsigned way = 0; way < 8; way++) {
        bool by_source = way & 1;
        nrm_mesh mesh = seamed_connectivity(cut, by_source);
        nrm_options options = {
            .weight = weight, .threads = 3, .isa = way & 2 ? NRM_ISA_REFERENCE : NRM_ISA_AUTO};
        point *normals = filled(mesh.vertex_count, sizeof(point));
        nrm_input positions = nrm_input_f64((by_source ? whole : &cut->mesh)->points->xyz);
        size_t undefined =
            compute(&mesh, positions, nrm_output_f64(normals->xyz), options, way & 4);
        expect_whole_normals(cut, normals, expected, undefined);
        free(normals);
    }
    free(expected);
}

Test(maps, a_mesh_cut_along_seams_has_the_normals_of_the_whole) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh whole = varied_mesh(cells);
        for (cutting cutting = 0; cutting < CUT_COUNT; cutting++) {
            seamed cut = cut_seams(&whole, cutting);
            for (nrm_weight weight = 0; weight <= NRM_WEIGHT_MAX; weight++) {
                expect_seamless(&whole, &cut, weight);
            }
            seamed_destroy(&cut);
        }
        mesh_destroy(&whole);
    }
}

Test(maps, each_face_of_a_torn_seam_uses_its_own_positions) {
    test_mesh whole = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    seamed cut = cut_seams(&whole, CUT_ISLANDS);
    size_t count = cut.mesh.vertex_count;
    uint64_t seed = 1;
    for (size_t vertex = 0; vertex < count; vertex++) {
        cut.mesh.points[vertex].xyz[2] += random_between(&seed, -0.3, 0.3);
    }
    nrm_input positions = nrm_input_f64(cut.mesh.points->xyz);
    nrm_mesh apart = mesh_connectivity(&cut.mesh);
    nrm_mesh joined = seamed_connectivity(&cut, false);
    point *sums = filled(count, sizeof(point));
    point *normals = filled(count, sizeof(point));
    for (unsigned way = 0; way < 4; way++) {
        nrm_options options = {.weight = way & 1 ? NRM_WEIGHT_ANGLE : NRM_WEIGHT_AREA,
                               .unnormalized = true};
        compute(&apart, positions, nrm_output_f64(sums->xyz), options, false);
        for (size_t i = 0; i < 3 * count; i++) {
            sums[cut.groups[i / 3]].xyz[i % 3] +=
                cut.groups[i / 3] < i / 3 ? sums[i / 3].xyz[i % 3] : 0;
        }
        compute(&joined, positions, nrm_output_f64(normals->xyz), options, way & 2);
        for (size_t vertex = 0; vertex < count; vertex++) {
            REQUIRE(point_distance(normals[vertex], sums[cut.groups[vertex]]) < 1e-12, "%zu",
                    vertex);
        }
    }
    free(sums);
    free(normals);
    seamed_destroy(&cut);
    mesh_destroy(&whole);
}

/* Corner i is vertex i, as in a soup, but the maps join them. */
Test(maps, corners_in_order_follow_either_map) {
    test_mesh whole = shape_terrain(20, CELLS_TRIANGLES);
    test_mesh corners = {0};
    uint32_t *groups = filled(whole.corner_count, sizeof *groups);
    uint32_t *firsts = filled(whole.vertex_count, sizeof *firsts);
    for (uint32_t corner = 0; corner < whole.corner_count; corner++) {
        const double *xyz = whole.points[whole.indices[corner]].xyz;
        mesh_add_vertex(&corners, xyz[0], xyz[1], xyz[2]);
        uint32_t *first = &firsts[whole.indices[corner]];
        groups[corner] = *first = *first < corner ? *first : corner;
        if (corner % 3 == 2) {
            MESH_ADD_FACE(&corners, corner - 2, corner - 1, corner);
        }
    }
    seamed cut = {corners, whole.vertex_count, whole.indices, groups};
    expect_seamless(&whole, &cut, NRM_WEIGHT_AREA);

    nrm_mesh flat = seamed_connectivity(&cut, true);
    flat.normal_groups = NULL;
    point *normals = filled(flat.vertex_count, sizeof *normals);
    compute(&flat, nrm_input_f64(whole.points->xyz), nrm_output_f64(normals->xyz), (nrm_options){0},
            false);
    outcome faces = run(&whole, &(scenario){.path = PATH_FACES,
                                            .input_format = NRM_FORMAT_F64,
                                            .output_format = NRM_FORMAT_F64});
    for (size_t corner = 0; corner < whole.corner_count; corner++) {
        REQUIRE(point_distance(normals[corner], faces.normals[corner / 3]) < 1e-13, "%zu", corner);
    }
    outcome_destroy(&faces);
    free(normals);
    free(firsts);
    free(groups);
    mesh_destroy(&corners);
    mesh_destroy(&whole);
}

Test(maps, a_plan_keeps_its_bits_and_its_count_on_every_instruction_set) {
    test_mesh whole = varied_mesh(CELLS_TRIANGLES);
    for (size_t vertex = 0; vertex < whole.vertex_count; vertex += 29) { /* some lie on seams */
        whole.points[vertex].xyz[2] = NAN;
    }
    seamed cut = cut_seams(&whole, CUT_ISLANDS);
    size_t size = 3 * cut.mesh.vertex_count * sizeof(float);
    for (unsigned way = 0; way < 4; way++) {
        nrm_mesh mesh = seamed_connectivity(&cut, way & 1);
        float *xyz = narrowed(way & 1 ? &whole : &cut.mesh);
        float *first = filled(size, 1);
        nrm_options options = {.weight = way & 2 ? NRM_WEIGHT_ANGLE : NRM_WEIGHT_AREA};
        size_t undefined = compute(&mesh, nrm_input_f32(xyz), nrm_output_f32(first), options, true);
        size_t zeros = 0;
        for (const float *normal = first; normal < first + 3 * mesh.vertex_count; normal += 3) {
            zeros += normal[0] == 0 && normal[1] == 0 && normal[2] == 0;
        }
        cr_assert_eq(undefined, zeros);
        for (options.isa = NRM_ISA_SSE2; options.isa <= NRM_ISA_NEON; options.isa++) {
            float *other = filled(size, 1);
            if (nrm_isa_available(options.isa)) {
                cr_assert_eq(
                    compute(&mesh, nrm_input_f32(xyz), nrm_output_f32(other), options, true),
                    zeros);
                cr_assert_arr_eq(first, other, size);
            }
            free(other);
        }
        free(first);
        free(xyz);
    }
    seamed_destroy(&cut);
    mesh_destroy(&whole);
}

Test(maps, face_normals_follow_position_indices) {
    test_mesh whole = varied_mesh(CELLS_MIXED);
    seamed cut = cut_seams(&whole, CUT_AT_RANDOM);
    nrm_mesh meshes[2] = {mesh_connectivity(&whole), seamed_connectivity(&cut, true)};
    point *normals[2];
    for (size_t i = 0; i < 2; i++) {
        normals[i] = filled(whole.face_count, sizeof(point));
        nrm_face_output output = {.normals = nrm_output_f64(normals[i]->xyz)};
        cr_assert_eq(
            nrm_face_normals(&meshes[i], nrm_input_f64(whole.points->xyz), output, NULL, NULL),
            NRM_OK);
    }
    cr_assert_arr_eq(normals[0], normals[1], whole.face_count * sizeof(point));
    free(normals[0]);
    free(normals[1]);
    seamed_destroy(&cut);
    mesh_destroy(&whole);
}

Test(maps, a_bad_map_names_its_vertex) {
    const float xyz[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    float normals[9];
    const uint32_t indices[3] = {0, 1, 2};
    const uint32_t bad[3][3] = {{0, 2, 2}, {0, 0, 1}, {0, 1, 3}};
    for (size_t i = 0; i < 3; i++) {
        nrm_mesh mesh = nrm_triangles(indices, 1, 3);
        *(i < 2 ? &mesh.normal_groups : &mesh.position_indices) = bad[i];
        mesh.position_count = 3;
        nrm_report report;
        nrm_plan *plan;
        cr_assert_eq(nrm_plan_create(&mesh, NULL, &plan, NULL), NRM_ERROR_ARGUMENT);
        cr_assert_eq(nrm_normals(&mesh, nrm_input_f32(xyz), nrm_output_f32(normals), NULL, &report),
                     NRM_ERROR_ARGUMENT);
        cr_assert_eq(report.value, i == 0 ? 1 : 2);
    }
}

Test(maps, a_plan_survives_the_failure_of_each_allocation) {
    test_mesh whole = varied_mesh(CELLS_MIXED);
    seamed cut = cut_seams(&whole, CUT_ISLANDS);
    nrm_mesh mesh = seamed_connectivity(&cut, true);
    for (nrm_isa isa = NRM_ISA_AUTO; isa <= NRM_ISA_REFERENCE; isa++) {
        nrm_plan *plan = NULL;
        for (size_t failing = 1; !plan; failing++) {
            ledger books = {.failing_request = failing};
            nrm_allocator allocator = ledger_allocator(&books);
            nrm_options options = {.isa = isa, .allocator = &allocator, .partial_updates = true};
            nrm_status status = nrm_plan_create(&mesh, &options, &plan, NULL);
            cr_assert_eq(status, books.requests >= failing ? NRM_ERROR_MEMORY : NRM_OK);
            nrm_plan_destroy(plan);
            cr_assert_eq(books.live_blocks, 0);
        }
    }
    seamed_destroy(&cut);
    mesh_destroy(&whole);
}
