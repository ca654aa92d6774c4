/* The worst element against the oracle. With --verbose, the `growth` tests print the tables of
 * docs/contract.md. */
#include "checks.h"

#include <criterion/options.h>
#include <math.h>
#include <stdlib.h>

Test(accuracy, closed_surfaces) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(shape_torus(12, cells), EVERY_KERNEL);
    }
}

Test(accuracy, several_tiles_in_order) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(shape_terrain(48, cells), EVERY_KERNEL);
    }
}

Test(accuracy, several_tiles_of_every_kind_of_vertex_scattered) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(shape_zoo(48, cells), EVERY_KERNEL);
    }
}

Test(accuracy, every_option_and_mixed_precisions) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(shape_zoo(6, cells),
                     EVERY_KERNEL | VARY_NORMALIZING | VARY_WINDING | VARY_FORMATS);
    }
}

Test(accuracy, closed_and_open_fans_of_every_valence) {
    test_mesh mesh = {0};
    for (size_t valence = 1; valence <= 260; valence += valence < 36 || valence > 253 ? 1 : 29) {
        mesh_absorb(&mesh, shape_fan(valence, 0, false));
        if (valence >= 3) {
            mesh_absorb(&mesh, shape_fan(valence, (valence + 3) / 6, true));
        }
    }
    expect_right(mesh, EVERY_KERNEL | VARY_NORMALIZING);
}

Test(accuracy, polygons_of_every_size_in_one_mesh) {
    test_mesh mesh = {0};
    for (size_t corners = 3; corners <= 40; corners++) {
        mesh_absorb(&mesh, shape_polygon(corners));
    }
    mesh_scatter(&mesh, 1);
    expect_right(mesh, EVERY_KERNEL | VARY_NORMALIZING);
}

Test(accuracy, faces_of_one_size_without_offsets) {
    static const size_t sizes[] = {3, 4, 5, 6, 8, 15, 16, 17};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        expect_right(shape_soup(19, sizes[i]), EVERY_KERNEL | VARY_NORMALIZING);
    }
}

Test(accuracy, polygon_with_more_corners_than_a_tile_has_vertices) {
    test_mesh mesh = shape_polygon(3000);
    mesh_absorb(&mesh, shape_terrain(5, CELLS_MIXED));
    mesh_scatter(&mesh, 2);
    expect_right(mesh, EVERY_KERNEL);
}

/* A roof as one hexagon. Its ridge corners turn neither with the face nor against it, so only
 * rounding could make them reflex. */
Test(accuracy, a_corner_that_bends_straight_out_of_its_polygon_is_not_reflex) {
    static const point roof[] = {{{-1, -1, 0}}, {{0, -1, 1}}, {{1, -1, 0}},
                                 {{1, 1, 0}},   {{0, 1, 1}},  {{-1, 1, 0}}};
    test_mesh mesh = {0};
    for (uint64_t sample = 0; sample < 20; sample++) {
        mesh_add_lone_face(&mesh, roof, COUNT_OF(roof));
        for (size_t i = 0; i < COUNT_OF(roof); i++) {
            mesh.points[sample * COUNT_OF(roof) + i] = point_rotate(roof[i], sample);
        }
    }
    expect_right(mesh, EVERY_KERNEL | VARY_NORMALIZING);
}

/* The last has no compact patches, so its tiles are many and are mostly border. */
Test(accuracy, random_connectivity) {
    static const size_t sizes[][2] = {{4, 9},   {6, 15},    {9, 40},     {12, 200},
                                      {30, 25}, {100, 150}, {4000, 6000}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        test_mesh mesh = shape_tangle(sizes[i][0], sizes[i][1]);
        expect_oracle(&mesh, marked_scenario(), EVERY_KERNEL, CONDITIONED);
        mesh_destroy(&mesh);
    }
}

/* Over all weights and instruction sets, at the vertices that are multiples of `step`. */
static double worst_error(const test_mesh *mesh, size_t step, call_path path, nrm_format format) {
    scenario base = {.path = path, .input_format = format, .output_format = format};
    double worst = 0;
    for (sweep weights = {.base = base, .axes = VARY_WEIGHT}; sweep_next(&weights);) {
        answer *answers = oracle(mesh, &weights.now);
        for (sweep sets = {.base = weights.now, .axes = VARY_VECTOR_ISA}; sweep_next(&sets);) {
            outcome outcome = run(mesh, &sets.now);
            for (size_t i = 0; i < outcome.count; i += step) {
                worst = fmax(worst, relative_error(outcome.normals[i], &answers[i], &base));
            }
            outcome_destroy(&outcome);
        }
        free(answers);
    }
    return worst;
}

/* Checks a mesh against the conditioned bound, logs a row of a table, and destroys the mesh. */
static void expect_growth(const char *name, double parameter, test_mesh mesh, size_t step) {
    expect_oracle(&mesh, marked_scenario(), EVERY_KERNEL, CONDITIONED);
    if (criterion_options.logging_threshold <= CRITERION_INFO) {
        cr_log_info("%s %g: f32 %.1e once, %.1e plan; f64 %.1e once, %.1e plan", name, parameter,
                    worst_error(&mesh, step, PATH_ONCE, NRM_FORMAT_F32),
                    worst_error(&mesh, step, PATH_PLAN, NRM_FORMAT_F32),
                    worst_error(&mesh, step, PATH_ONCE, NRM_FORMAT_F64),
                    worst_error(&mesh, step, PATH_PLAN, NRM_FORMAT_F64));
    }
    mesh_destroy(&mesh);
}

enum { SAMPLES = 200 };

/* Lone triangles of base 1 and height 1 / aspect, turned at random. The apex stands over one end of
 * the base (a needle) or near its middle (a cap). */
static test_mesh slivers(double aspect, bool caps) {
    test_mesh mesh = {0};
    uint64_t seed = 5;
    for (uint64_t sample = 0; sample < SAMPLES; sample++) {
        double apex = caps ? random_between(&seed, -0.2, 0.2) : 0.5;
        point corners[] = {{{-0.5, 0, 0}}, {{0.5, 0, 0}}, {{apex, 1 / aspect, 0}}};
        for (int i = 0; i < 3; i++) {
            corners[i] = point_rotate(corners[i], sample);
        }
        mesh_add_lone_face(&mesh, corners, 3);
    }
    mesh_reorder(&mesh, seed);
    return mesh;
}

Test(growth, with_the_aspect_of_slivers) {
    for (int power = 0; power <= 5; power++) {
        double aspect = pow(10, power);
        expect_growth("needle, aspect", aspect, slivers(aspect, false), 1);
        expect_growth("cap, aspect", aspect, slivers(aspect, true), 1);
    }
}

/* Pairs of mirrored triangles folded about a shared edge, until the sum at either end of the edge
 * is 1 / ratio of its terms. */
static test_mesh folds(double ratio) {
    test_mesh mesh = {0};
    uint64_t seed = 6;
    for (uint64_t sample = 0; sample < SAMPLES; sample++) {
        test_mesh fold = {0};
        double x = random_between(&seed, 0.3, 0.7);
        double y = sqrt(1 - 1 / (ratio * ratio));
        mesh_add_lone_face(&fold, (point[]){{{0, 0, 0}}, {{1, 0, 0}}, {{x, y, 1 / ratio}}}, 3);
        MESH_ADD_FACE(&fold, 1, 0, mesh_add_vertex(&fold, x, y, -1 / ratio));
        mesh_rotate(&fold, sample);
        mesh_absorb(&mesh, fold);
    }
    mesh_reorder(&mesh, seed);
    return mesh;
}

Test(growth, as_faces_come_near_to_cancelling) {
    for (int power = 1; power <= 5; power++) {
        expect_growth("fold, terms / sum", pow(10, power), folds(pow(10, power)), 4);
    }
}

/* Equal terms round the same way every time, which is the worst case for a long sum. */
static test_mesh flat_fan(size_t valence) {
    test_mesh mesh = {0};
    mesh_add_vertex(&mesh, 0, 0, 0);
    for (size_t i = 0; i < valence; i++) {
        mesh_add_vertex(&mesh, cos((double)i), sin((double)i), 0);
        if (i > 0) {
            MESH_ADD_FACE(&mesh, 0, (uint32_t)i, (uint32_t)i + 1);
        }
    }
    return mesh;
}

static test_mesh fans(size_t valence, bool flat) {
    test_mesh mesh = {0};
    for (size_t sample = 0; sample < 20 && mesh.face_count < 9000; sample++) {
        test_mesh fan = flat ? flat_fan(valence) : shape_fan(valence, (valence + 3) / 6, true);
        mesh_rotate(&fan, sample);
        mesh_absorb(&mesh, fan);
    }
    return mesh;
}

Test(growth, with_valence) {
    for (size_t valence = 10; valence <= 10000; valence *= 10) {
        expect_growth("rough fan, valence", (double)valence, fans(valence, false), valence + 1);
        expect_growth("flat fan, valence", (double)valence, fans(valence, true), valence + 1);
    }
}

Test(accuracy, an_f32_plan_loses_nothing_to_valence) {
    test_mesh mesh = fans(10000, true);
    expect_oracle(&mesh, (scenario){.path = PATH_PLAN}, VARY_ISA | VARY_WEIGHT, WELL_SHAPED);
    mesh_destroy(&mesh);
}
