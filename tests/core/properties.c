/* Seeded changes to a mesh, whose effect on its normals is known. */
#include "checks.h"

#include <math.h>
#include <stdlib.h>

/* What a change does to the results: a zeroed one does nothing. */
typedef struct effect {
    uint64_t rotation;          /* the seed, or 0 */
    const uint32_t *new_number; /* of each vertex */
    bool reverses;
    double
        slack; /* what rounding the changed positions may add, in units of the contract's bound */
} effect;

/* Destroys `changed`. */
static void expect_effect(const test_mesh *mesh, test_mesh changed, effect effect, unsigned axes) {
    for (sweep sweep = {.base = marked_scenario(), .axes = axes}; sweep_next(&sweep);) {
        outcome before = run(mesh, &sweep.now);
        sweep.now.options.clockwise = effect.reverses;
        outcome after = run(&changed, &sweep.now);
        for (size_t i = 0; i < before.count; i++) {
            point expected = before.normals[i];
            if (effect.rotation && !is_fallback(expected, &sweep.now)) {
                expected = point_rotate(expected, effect.rotation);
            }
            point found = after.normals[effect.new_number ? effect.new_number[i] : i];
            REQUIRE(point_distance(expected, found) <=
                        (1 + effect.slack) * contract_bound(&sweep.now),
                    "%s: result %zu moved by %g", describe(&sweep.now).text, i,
                    point_distance(expected, found));
        }
        outcome_destroy(&before);
        outcome_destroy(&after);
    }
    mesh_destroy(&changed);
}

Test(properties, normals_turn_with_the_mesh) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        test_mesh mesh = shape_terrain(8 + seed, seed % CELLS_COUNT);
        test_mesh turned = mesh_copy(&mesh);
        mesh_rotate(&turned, seed);
        expect_effect(&mesh, turned, (effect){.rotation = seed, .slack = 1}, EVERY_KERNEL);
        mesh_destroy(&mesh);
    }
}

static test_mesh scaled_copy(const test_mesh *mesh, double factor) {
    test_mesh copy = mesh_copy(mesh);
    mesh_scale(&copy, factor);
    return copy;
}

Test(properties, every_scale_from_1e_minus_15_to_1e15_gives_the_same_normals) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_terrain(4, cells);
        for (int power = -15; power <= 15; power++) {
            expect_effect(&mesh, scaled_copy(&mesh, pow(10, power)), (effect){0}, EVERY_KERNEL);
        }
        mesh_destroy(&mesh);
    }
}

/* Small terrains at `count` scales, evenly spread in exponent, and scattered among each other. */
static test_mesh many_scales(double lowest_power, double highest_power, int count, cells cells) {
    test_mesh mesh = {0};
    test_mesh part = shape_terrain(2, cells);
    for (int i = 0; i < count; i++) {
        double power = lowest_power + (highest_power - lowest_power) * i / (count - 1);
        mesh_rotate(&part, (uint64_t)i);
        mesh_absorb(&mesh, scaled_copy(&part, pow(10, power)));
    }
    mesh_destroy(&part);
    mesh_scatter(&mesh, 3);
    return mesh;
}

Test(properties, scales_from_1e_minus_15_to_1e15_share_one_vector) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(many_scales(-15, 15, 121, cells), EVERY_KERNEL | VARY_NORMALIZING);
    }
}

Test(properties, faces_of_very_different_sizes_meet_at_one_vertex) {
    test_mesh mesh = {0};
    for (int small = -15; small <= 15; small += 3) {
        for (int large = small; large <= 15; large += 3) {
            uint32_t hub = mesh_add_vertex(&mesh, 0, 0, 0);
            double a = pow(10, small);
            double b = pow(10, large);
            mesh_add_vertex(&mesh, a, 0, 0);
            mesh_add_vertex(&mesh, 0, a, 0);
            mesh_add_vertex(&mesh, 0, -b, 0);
            mesh_add_vertex(&mesh, 0, 0, -b);
            MESH_ADD_FACE(&mesh, hub, hub + 1, hub + 2);
            MESH_ADD_FACE(&mesh, hub, hub + 3, hub + 4);
        }
    }
    mesh_rotate(&mesh, 4);
    expect_right(mesh, EVERY_KERNEL | VARY_NORMALIZING);
}

static void expect_range(nrm_format format, double lowest_power, double highest_power,
                         strictness strictness) {
    scenario base = marked_scenario();
    base.input_format = base.output_format = format;
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = many_scales(lowest_power, highest_power, 150, cells);
        expect_oracle(&mesh, base, EVERY_ENGINE | VARY_WEIGHT | VARY_NORMALIZING, strictness);
        mesh_destroy(&mesh);
    }
}

Test(properties, f64_is_right_from_1e_minus_150_to_1e150) {
    expect_range(NRM_FORMAT_F64, -150, 150, WELL_SHAPED);
}

Test(properties, f32_beyond_its_range_is_right_or_the_fallback) {
    expect_range(NRM_FORMAT_F32, -44, -15, RIGHT_OR_FALLBACK);
    expect_range(NRM_FORMAT_F32, 15, 38.3, RIGHT_OR_FALLBACK);
}

Test(properties, f64_beyond_its_range_is_right_or_the_fallback) {
    expect_range(NRM_FORMAT_F64, -165, -150, RIGHT_OR_FALLBACK);
    expect_range(NRM_FORMAT_F64, 150, 165, RIGHT_OR_FALLBACK);
    expect_range(NRM_FORMAT_F64, -322, 308, RIGHT_OR_FALLBACK);
}

Test(properties, a_sum_that_f32_cannot_hold_is_the_counted_fallback) {
    static const double scales[] = {1e-30, 1e30};
    scenario base = marked_scenario();
    base.options.unnormalized = true;
    for (size_t i = 0; i < 2 * COUNT_OF(scales); i++) {
        test_mesh mesh = shape_terrain(4, CELLS_MIXED);
        mesh_scale(&mesh, scales[i / 2]);
        base.input_format = i % 2;
        for (sweep sweep = {.base = base, .axes = EVERY_ENGINE}; sweep_next(&sweep);) {
            outcome outcome = run(&mesh, &sweep.now);
            REQUIRE(outcome.report.undefined == outcome.count &&
                        is_fallback(outcome.normals[0], &base),
                    "%s at scale %g", describe(&sweep.now).text, scales[i / 2]);
            outcome_destroy(&outcome);
        }
        mesh_destroy(&mesh);
    }
}

Test(properties, a_small_part_far_from_the_origin_keeps_its_normals) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        /* On a lattice of 2^-5, f32 holds the moved positions exactly. */
        test_mesh mesh = shape_terrain(9, cells);
        for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
            for (int axis = 0; axis < 3; axis++) {
                mesh.points[vertex].xyz[axis] = round(32 * mesh.points[vertex].xyz[axis]) / 32;
            }
        }
        test_mesh moved = mesh_copy(&mesh);
        mesh_translate(&moved, 500000, -400000, 300000);
        expect_effect(&mesh, moved, (effect){0}, EVERY_KERNEL);
        mesh_destroy(&mesh);
    }
}

Test(properties, normals_follow_relabelled_vertices) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_zoo(24, cells);
        test_mesh relabelled = mesh_copy(&mesh);
        uint32_t *new_number = random_permutation(mesh.vertex_count, cells);
        mesh_relabel(&relabelled, new_number);
        expect_effect(&mesh, relabelled, (effect){.new_number = new_number}, EVERY_VERTEX_KERNEL);
        free(new_number);
        mesh_destroy(&mesh);
    }
}

Test(properties, the_order_of_faces_and_their_first_corners_do_not_matter) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_zoo(24, cells);
        test_mesh reordered = mesh_copy(&mesh);
        mesh_reorder(&reordered, cells);
        expect_effect(&mesh, reordered, (effect){0}, EVERY_VERTEX_KERNEL);
        mesh_destroy(&mesh);
    }
}

Test(properties, reversed_faces_are_the_same_surface_wound_clockwise) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_zoo(6, cells);
        test_mesh reversed = mesh_copy(&mesh);
        for (size_t face = 0; face < mesh.face_count; face++) {
            mesh_reverse_face(&reversed, face);
        }
        expect_effect(&mesh, reversed, (effect){.reverses = true}, EVERY_KERNEL);
        mesh_destroy(&mesh);
    }
}
