/* Meshes whose size or shape would expose quadratic work, a narrow counter or a bloated plan. */
#include "checks.h"

#include <math.h>
#include <string.h>

enum { MILLION = 1000000 };

static void expect_lean_plan(const test_mesh *mesh, nrm_weight weight) {
    nrm_mesh connectivity = mesh_connectivity(mesh);
    nrm_options options = {.weight = weight};
    nrm_plan *plan;
    cr_assert_eq(nrm_plan_create(&connectivity, &options, &plan, NULL), NRM_OK);
    double triangles = (double)(mesh->corner_count - 2 * mesh->face_count);
    double bytes = (double)nrm_plan_size(plan) / triangles;
    cr_assert_leq(bytes, 32, "%g bytes a triangle, with weight %d", bytes, weight);
    nrm_plan_destroy(plan);
}

/* Destroys the mesh. */
static void expect_lean_and_right(test_mesh mesh, nrm_weight weight, int threads) {
    expect_lean_plan(&mesh, weight);
    scenario base = marked_scenario();
    base.options.weight = weight;
    base.options.threads = threads;
    expect_oracle(&mesh, base, VARY_VERTEX_PATH, WELL_SHAPED);
    mesh_destroy(&mesh);
}

Test(large, a_million_faces_round_one_vertex) {
    test_mesh mesh = shape_fan(MILLION, MILLION / 6, true);
    expect_lean_plan(&mesh, NRM_WEIGHT_AREA);
    scenario base = marked_scenario();
    base.options.threads = 2;
    /* nrm_normals sums in f32, so at the hub only the bound that grows with valence holds. */
    expect_oracle(&mesh, base, 0, CONDITIONED);
    base.path = PATH_PLAN;
    expect_oracle(&mesh, base, 0, WELL_SHAPED);
    mesh_destroy(&mesh);
}

Test(large, an_open_fan_past_sixteen_bits_with_angle_weights) {
    expect_lean_and_right(shape_fan(70000, 0, false), NRM_WEIGHT_ANGLE, 1);
}

Test(large, a_scattered_triangle_soup) {
    test_mesh mesh = shape_soup(40000, 3);
    mesh_scatter(&mesh, 1);
    expect_lean_plan(&mesh, NRM_WEIGHT_ANGLE);
    expect_lean_and_right(mesh, NRM_WEIGHT_AREA, 3);
}

Test(large, a_polygon_past_sixteen_bits) {
    expect_lean_and_right(shape_polygon(70000), NRM_WEIGHT_AREA_ANGLE, 2);
}

/* Each face leaves out other vertices, and starts at another corner. */
Test(large, more_large_faces_on_the_same_vertices_than_a_plan_can_remember) {
    enum { CORNERS = 1100 };
    test_mesh gear = shape_polygon(CORNERS);
    test_mesh mesh = mesh_copy(&gear);
    for (size_t face = 1; face < 70; face++) {
        uint32_t corners[CORNERS];
        size_t count = 0;
        for (size_t i = 0; i < CORNERS; i++) {
            corners[count] = gear.indices[(i + 13 * face) % CORNERS];
            count += i % 400 >= 2;
        }
        mesh_add_face(&mesh, corners, count);
    }
    MESH_ADD_FACE(&mesh, 0, 300, 600);
    scenario base = {.path = PATH_PLAN, .options.weight = NRM_WEIGHT_ANGLE};
    expect_oracle(&mesh, base, VARY_ISA, WELL_SHAPED);
    mesh_destroy(&gear);
    mesh_destroy(&mesh);
}

Test(large, many_faces_on_one_edge) {
    test_mesh mesh = {0};
    uint64_t seed = 8;
    mesh_add_vertex(&mesh, 0, 0, 0);
    mesh_add_vertex(&mesh, 1, 0, 0);
    for (int page = 0; page < 70000; page++) {
        MESH_ADD_FACE(&mesh, 0, 1, mesh_add_vertex(&mesh, 0.5, 1, random_between(&seed, 0, 1)));
    }
    expect_lean_and_right(mesh, NRM_WEIGHT_UNIFORM, 2);
}

/* Large enough for 64 threads on every path, so that each count really runs. */
static void expect_every_thread_count(call_path path) {
    test_mesh mesh = shape_terrain(370, CELLS_TRIANGLES);
    scenario scenario = {.path = path, .options.threads = 1};
    test_call serial = call_prepare(&mesh, &scenario);
    test_call shared = call_prepare(&mesh, &scenario);
    cr_assert_eq(call_execute(&serial), NRM_OK);
    const float *expected = serial.output.normals.x;
    float *found = shared.output.normals.x;
    size_t count = 3 * serial.result_count;
    for (int threads = 2; threads <= 64; threads++) {
        memset(found, 0, count * sizeof *found);
        shared.options.threads = threads;
        cr_assert_eq(call_execute(&shared), NRM_OK);
        cr_assert_eq(shared.report.threads, THREADED ? threads : 1, "%d of %d ran",
                     shared.report.threads, threads);
        for (size_t i = 0; i < count; i++) {
            REQUIRE(fabsf(found[i] - expected[i]) <= (path == PATH_PLAN ? 0 : 1e-6),
                    "%d threads: result %zu differs", threads, i / 3);
        }
    }
    call_destroy(&serial);
    call_destroy(&shared);
    mesh_destroy(&mesh);
}

Test(large, nrm_normals_on_each_of_1_to_64_threads) {
    expect_every_thread_count(PATH_ONCE);
}

Test(large, a_plan_on_each_of_1_to_64_threads) {
    expect_every_thread_count(PATH_PLAN);
}

Test(large, face_normals_on_each_of_1_to_64_threads) {
    expect_every_thread_count(PATH_FACES);
}

Test(large, plans_of_ordinary_meshes_keep_at_most_32_bytes_a_triangle) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh meshes[] = {shape_terrain(100, cells), shape_zoo(100, cells)};
        for (size_t i = 0; i < COUNT_OF(meshes); i++) {
            for (nrm_weight weight = 0; weight <= NRM_WEIGHT_MAX; weight++) {
                expect_lean_plan(&meshes[i], weight);
            }
            mesh_destroy(&meshes[i]);
        }
    }
}

Test(large, a_plan_takes_no_more_memory_for_more_threads) {
    test_mesh mesh = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    nrm_mesh connectivity = mesh_connectivity(&mesh);
    nrm_plan *plans[2];
    cr_assert_eq(nrm_plan_create(&connectivity, &(nrm_options){.threads = 1}, plans, NULL), NRM_OK);
    cr_assert_eq(nrm_plan_create(&connectivity, &(nrm_options){.threads = 64}, plans + 1, NULL),
                 NRM_OK);
    cr_assert_eq(nrm_plan_size(plans[0]), nrm_plan_size(plans[1]));
    nrm_plan_destroy(plans[0]);
    nrm_plan_destroy(plans[1]);
    mesh_destroy(&mesh);
}

Test(large, a_strip_has_a_lean_plan) {
    expect_lean_and_right(shape_band(20000, CELLS_TRIANGLES), NRM_WEIGHT_AREA, 2);
}

Test(large, short_strips_have_lean_plans) {
    for (size_t triangles = 4; triangles <= 20; triangles += 2) {
        test_mesh cards = {0};
        for (size_t card = 0; card < 400; card++) {
            mesh_absorb(&cards, shape_band(triangles, CELLS_TRIANGLES));
        }
        expect_lean_and_right(cards, NRM_WEIGHT_AREA, 2);
    }
}

Test(large, small_meshes_have_lean_plans) {
    for (size_t side = 9; side <= 30; side++) {
        test_mesh mesh = shape_terrain(side, CELLS_TRIANGLES);
        expect_lean_plan(&mesh, NRM_WEIGHT_AREA);
        mesh_destroy(&mesh);
    }
}

Test(large, unused_vertices_count_against_the_size_of_a_plan) {
    test_mesh mesh = shape_terrain(60, CELLS_TRIANGLES);
    for (size_t unused = 9 * mesh.vertex_count; unused > 0; unused--) {
        mesh_add_vertex(&mesh, 0, 0, 0);
    }
    expect_lean_and_right(mesh, NRM_WEIGHT_AREA, 2);
}
