/* Undefined normals: no NaN comes out, no noise becomes a direction, and nothing else changes. */
#include "checks.h"

#include <float.h>
#include <math.h>

/* Destroys the mesh. */
static void expect_all_undefined(test_mesh mesh, scenario base, unsigned axes) {
    for (sweep sweep = {.base = base, .axes = axes}; sweep_next(&sweep);) {
        outcome outcome = run(&mesh, &sweep.now);
        for (size_t i = 0; i < outcome.count; i++) {
            REQUIRE(is_fallback(outcome.normals[i], &sweep.now), "%s: result %zu is (%g, %g, %g)",
                    describe(&sweep.now).text, i, outcome.normals[i].xyz[0],
                    outcome.normals[i].xyz[1], outcome.normals[i].xyz[2]);
        }
        REQUIRE(outcome.report.undefined == outcome.count, "%s: counted %zu of %zu",
                describe(&sweep.now).text, outcome.report.undefined, outcome.count);
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

static test_mesh unused_vertices(size_t count) {
    test_mesh mesh = {0};
    for (size_t i = 0; i < count; i++) {
        mesh_add_vertex(&mesh, (double)i, 1, 2);
    }
    return mesh;
}

Test(degenerate, unused_vertices_get_the_fallback_as_it_is) {
    unsigned axes = EVERY_KERNEL | VARY_FORMATS | VARY_NORMALIZING | VARY_WINDING;
    expect_all_undefined(unused_vertices(37), (scenario){0}, axes);
    expect_all_undefined(unused_vertices(37), marked_scenario(), axes);
}

Test(degenerate, long_runs_of_unused_vertices_lie_round_a_used_part) {
    test_mesh mesh = unused_vertices(2500);
    mesh_absorb(&mesh, shape_terrain(3, CELLS_TRIANGLES));
    mesh_absorb(&mesh, unused_vertices(2500));
    expect_right(mesh, EVERY_ENGINE | VARY_PRECISION);
}

Test(degenerate, a_mesh_collapsed_to_a_point_or_a_line) {
    for (int trial = 0; trial < 2 * CELLS_COUNT; trial++) {
        test_mesh mesh = shape_terrain(6, trial / 2);
        for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
            double along = trial % 2 ? round(64 * mesh.points[vertex].xyz[0]) : 0.1;
            mesh.points[vertex] = (point){{3 * along, -5 * along, 7 * along}};
        }
        expect_all_undefined(mesh, marked_scenario(), EVERY_KERNEL | VARY_NORMALIZING);
    }
}

Test(degenerate, faces_that_repeat_vertices_until_no_area_is_left) {
    test_mesh mesh = shape_soup(1, 3);
    MESH_ADD_FACE(&mesh, 2, 1, 0);
    MESH_ADD_FACE(&mesh, 0, 1, 1);
    MESH_ADD_FACE(&mesh, 2, 2, 2);
    MESH_ADD_FACE(&mesh, 0, 1, 0, 2);
    MESH_ADD_FACE(&mesh, 0, 1, 2, 1);
    MESH_ADD_FACE(&mesh, 0, 1, 2, 2, 1, 0);
    expect_oracle(&mesh, marked_scenario(), EVERY_KERNEL, WELL_SHAPED);
    expect_all_undefined(mesh, marked_scenario(), EVERY_VERTEX_KERNEL);
}

Test(degenerate, collapsed_edges_disturb_no_other_vertex) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_terrain(12, cells);
        for (size_t vertex = 28; vertex < 140; vertex += 29) {
            mesh.points[vertex] = mesh.points[vertex + 13];
        }
        expect_oracle(&mesh, marked_scenario(), EVERY_KERNEL | VARY_NORMALIZING, CONDITIONED);
        mesh_destroy(&mesh);
    }
}

Test(degenerate, a_two_sided_curved_sheet_cancels_everywhere) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_all_undefined(shape_two_sided(34, cells), marked_scenario(), EVERY_VERTEX_KERNEL);
    }
}

Test(degenerate, a_two_sided_sheet_cancels_at_any_scale_and_when_stretched) {
    static const double stretches[][3] = {
        {1e-14, 1e-14, 1e-14}, {1e14, 1e14, 1e14}, {30, 1, 1}, {700, 1, 1}, {1e4, 1, 1}};
    for (size_t trial = 0; trial < CELLS_COUNT * COUNT_OF(stretches); trial++) {
        test_mesh mesh = shape_two_sided(7, trial % CELLS_COUNT);
        for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
            for (int axis = 0; axis < 3; axis++) {
                mesh.points[vertex].xyz[axis] *= stretches[trial / CELLS_COUNT][axis];
            }
        }
        mesh_rotate(&mesh, trial);
        expect_all_undefined(mesh, marked_scenario(), EVERY_VERTEX_KERNEL | VARY_NORMALIZING);
    }
}

/* The back has vertices of its own but for the hub, so connectivity alone does not show it. */
Test(degenerate, a_fan_cancels_against_a_copy_that_shares_only_its_hub) {
    static const size_t valences[] = {3, 6, 13, 60, 500, 20000};
    for (size_t i = 0; i < COUNT_OF(valences); i++) {
        size_t valence = valences[i];
        test_mesh mesh = shape_fan(valence, (valence + 3) / 6, true);
        test_mesh back = mesh_copy(&mesh);
        for (size_t face = 0; face < valence; face++) {
            mesh_reverse_face(&back, face);
        }
        mesh_absorb(&mesh, back);
        for (size_t corner = 0; corner < mesh.corner_count; corner++) {
            if (mesh.indices[corner] == valence + 1) {
                mesh.indices[corner] = 0;
            }
        }
        expect_right(mesh, EVERY_VERTEX_KERNEL);
    }
}

/* Flat patches, each a large triangle against two small ones, with the gap between them stitched by
 * a sliver that has only the area that rounding gives it. */
static test_mesh t_junctions(double distance) {
    test_mesh mesh = {0};
    uint64_t seed = 7;
    for (uint64_t sample = 0; sample < 60; sample++) {
        test_mesh patch = {0};
        mesh_add_lone_face(&patch, (point[]){{{-1, 0, 0}}, {{1, 0, 0}}, {{0, 1.5, 0}}}, 3);
        uint32_t middle = mesh_add_vertex(&patch, random_between(&seed, -0.5, 0.5), 0, 0);
        uint32_t below = mesh_add_vertex(&patch, 0, -1, 0);
        MESH_ADD_FACE(&patch, 0, below, middle);
        MESH_ADD_FACE(&patch, middle, below, 1);
        MESH_ADD_FACE(&patch, 0, middle, 1);
        mesh_rotate(&patch, sample);
        mesh_translate(&patch, distance, -0.7 * distance, 0.4 * distance);
        mesh_absorb(&mesh, patch);
    }
    mesh_reorder(&mesh, seed);
    return mesh;
}

/* A sliver's angle at the junction is pi, so its noise would turn that normal by up to 90 degrees.
 */
static void expect_flat_junctions(nrm_format format, double distance) {
    test_mesh mesh = t_junctions(distance);
    sweep sweep = {.base = {.input_format = format, .output_format = format},
                   .axes = EVERY_ENGINE | VARY_WEIGHT};
    while (sweep_next(&sweep)) {
        outcome outcome = run(&mesh, &sweep.now);
        bool faces = sweep.now.path == PATH_FACES;
        REQUIRE(outcome.report.undefined == (faces ? mesh.face_count / 4 : 0),
                "%s at %g: %zu undefined", describe(&sweep.now).text, distance,
                outcome.report.undefined);
        double bound = 8 * scenario_epsilon(&sweep.now) * (1 + distance);
        for (size_t vertex = 0; !faces && vertex < outcome.count; vertex++) {
            point up = point_rotate((point){{0, 0, 1}}, vertex / 5);
            REQUIRE(point_distance(outcome.normals[vertex], up) <= bound,
                    "%s at %g: vertex %zu is out by %g", describe(&sweep.now).text, distance,
                    vertex, point_distance(outcome.normals[vertex], up));
        }
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

Test(degenerate, slivers_along_t_junctions_add_nothing) {
    static const double distances[] = {0, 10, 100, 1000};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        expect_flat_junctions(NRM_FORMAT_F32, distances[i]);
        expect_flat_junctions(NRM_FORMAT_F64, distances[i] * distances[i] * distances[i]);
    }
}

Test(degenerate, a_thin_right_triangle_keeps_its_normal) {
    test_mesh mesh = {0};
    for (int power = 1; power <= 15; power++) {
        double height = pow(10, -power);
        point corners[] = {
            {{0, 0, 0}}, {{0.6, 0.8, 0}}, {{0, 0, height}}, {{0, 0, 0}}, {{0.6, 0.8, 0}}};
        for (int start = 0; start < 3; start++) {
            mesh_add_lone_face(&mesh, corners + start, 3);
        }
    }
    expect_right(mesh, EVERY_KERNEL);
}

/* Seen from the tip, the needle's two long edges round to one vector. */
Test(degenerate, a_needle_counts_among_the_ordinary_faces_of_its_tip) {
    test_mesh mesh = {0};
    for (int power = 4; power <= 12; power++) {
        uint32_t tip = mesh_add_vertex(&mesh, 0.3, 0.6, 0.7);
        mesh_add_vertex(&mesh, 0, 0, 0);
        mesh_add_vertex(&mesh, pow(10, -power), 0, 0);
        mesh_add_vertex(&mesh, 1, 0, 0.5);
        MESH_ADD_FACE(&mesh, tip, tip + 1, tip + 2);
        MESH_ADD_FACE(&mesh, tip, tip + 2, tip + 3);
    }
    scenario base = marked_scenario();
    base.options.weight = NRM_WEIGHT_UNIFORM;
    expect_oracle(&mesh, base, EVERY_ENGINE, WELL_SHAPED);
    mesh_destroy(&mesh);
}

Test(degenerate, a_triangle_one_ulp_wide_keeps_its_normal) {
    test_mesh mesh = {0};
    double far = 1 / FLT_EPSILON;
    point corners[] = {{{far + 1, far, far}}, {{far, far + 1, far}}, {{far, far, far + 1}}};
    mesh_add_lone_face(&mesh, corners, 3);
    expect_right(mesh, EVERY_KERNEL);
}

static void spoil(test_mesh *mesh, size_t vertex) {
    static const double values[] = {NAN, INFINITY, -INFINITY, -NAN};
    mesh->points[vertex].xyz[vertex % 3] = values[vertex % COUNT_OF(values)];
}

Test(degenerate, a_non_finite_position_spoils_only_the_vertices_that_share_its_faces) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_zoo(30, cells);
        for (size_t vertex = 0; vertex < mesh.vertex_count; vertex += 61) {
            spoil(&mesh, vertex);
        }
        expect_right(mesh, EVERY_KERNEL | VARY_NORMALIZING);
    }
}

/* Padding lanes often borrow the first or the last vertex. */
Test(degenerate, each_vertex_in_turn_is_non_finite) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        for (size_t vertex = 0; vertex < 11; vertex++) {
            test_mesh mesh = unused_vertices(1);
            mesh_absorb(&mesh, shape_terrain(2, cells));
            mesh_absorb(&mesh, unused_vertices(1));
            spoil(&mesh, vertex == 10 ? mesh.vertex_count - 1 : vertex);
            expect_right(mesh, EVERY_KERNEL);
        }
    }
}

Test(degenerate, a_face_without_area_still_carries_a_non_finite_position) {
    test_mesh mesh = shape_terrain(4, CELLS_TRIANGLES);
    uint32_t bad = mesh_add_vertex(&mesh, 0, NAN, 0);
    MESH_ADD_FACE(&mesh, 6, 6, bad);
    MESH_ADD_FACE(&mesh, 8, bad, bad);
    MESH_ADD_FACE(&mesh, 16, 17, bad);
    MESH_ADD_FACE(&mesh, 17, 16, bad);
    outcome outcome = run(&mesh, &(scenario){0});
    cr_assert_eq(outcome.report.undefined, 5);
    outcome_destroy(&outcome);
    expect_right(mesh, EVERY_KERNEL);
}

Test(degenerate, a_polygon_along_a_line_has_no_normal_though_two_of_its_corners_are_close) {
    test_mesh mesh = {0};
    uint64_t seed = 8;
    for (int face = 0; face < 300; face++) {
        double along = random_between(&seed, 0.2, 0.8);
        double close = along + random_between(&seed, 1e-5, 1e-4);
        point line[4] = {{{0, 0, 0}}, {{along, 0, 0}}, {{close, 0, 0}}, {{1, 0, 0}}};
        for (size_t i = 0; i < COUNT_OF(line); i++) {
            line[i] = point_rotate(line[i], (uint64_t)face + 1);
        }
        mesh_add_lone_face(&mesh, line, COUNT_OF(line));
    }
    scenario planned = marked_scenario();
    planned.path = PATH_PLAN;
    outcome result = run(&mesh, &planned);
    cr_assert_eq(result.report.undefined, mesh.vertex_count);
    outcome_destroy(&result);
    mesh_destroy(&mesh);
}

Test(degenerate, an_edge_whose_square_underflows_is_not_taken_for_padding) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{1, 0, 0}}, {{0, 1, 0}}}, 3);
    MESH_ADD_FACE(&mesh, 0, 2, mesh_add_vertex(&mesh, 0, 0, 1e-24));
    scenario planned = marked_scenario();
    planned.path = PATH_PLAN;
    planned.options.weight = NRM_WEIGHT_UNIFORM;
    outcome result = run(&mesh, &planned);
    expect_sum(&result, 0, (point){{1, 0, 1}}, &planned);
    outcome_destroy(&result);
    mesh_destroy(&mesh);
}
