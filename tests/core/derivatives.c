/* Shape derivatives, against finite differences of the forward calls and by the adjoint identity.
 */
#include "seams.h"

#include <fenv.h>
#include <math.h>
#include <normalis/derivatives.h>
#include <stdlib.h>
#include <string.h>

typedef nrm_status product(const nrm_mesh *, nrm_input, nrm_input, nrm_output, const nrm_options *,
                           nrm_report *);

static product *const products[] = {nrm_normals_jvp, nrm_normals_vjp, nrm_face_normals_jvp,
                                    nrm_face_normals_vjp};

enum { EVERY_DERIVATIVE = EVERY_KERNEL | VARY_NORMALIZING };

/* A mesh with a motion and a gradient, all exact in f32. */
typedef struct problem {
    test_mesh mesh;
    point *motion, *gradient;
    const seamed *cut; /* optional: the connectivity, with maps, over the mesh's positions */
    double size;       /* of the edges and the motion */
    bool by_source;    /* the cut has position indices as well as normal groups */
} problem;

static point *random_vectors(size_t count, uint64_t seed) {
    point *vectors = filled(count, sizeof *vectors);
    for (size_t i = 0; i < 3 * count; i++) {
        vectors[i / 3].xyz[i % 3] = (float)random_between(&seed, -1, 1);
    }
    return vectors;
}

static problem pose(test_mesh mesh) {
    for (size_t i = 0; i < 3 * mesh.vertex_count; i++) {
        mesh.points[i / 3].xyz[i % 3] = (float)mesh.points[i / 3].xyz[i % 3];
    }
    return (problem){mesh,
                     random_vectors(mesh.vertex_count, 1),
                     random_vectors(mesh.vertex_count + mesh.corner_count, 2),
                     NULL,
                     1,
                     true};
}

static void problem_destroy(problem *posed) {
    mesh_destroy(&posed->mesh);
    free(posed->motion);
    free(posed->gradient);
}

static size_t normal_count(const problem *posed, const scenario *how) {
    const test_mesh *mesh = posed->cut ? &posed->cut->mesh : &posed->mesh;
    return how->path == PATH_FACES ? mesh->face_count : mesh->vertex_count;
}

/* A call without faces, which lends its views. */
static test_call views_of(point *vectors, size_t count, scenario how) {
    how.path = PATH_ONCE;
    return call_prepare(&(test_mesh){.points = vectors, .vertex_count = count}, &how);
}

static outcome multiply(const problem *posed, const scenario *how, bool backwards) {
    size_t counts[2] = {posed->mesh.vertex_count, normal_count(posed, how)};
    test_call call = call_prepare(&posed->mesh, how);
    test_call given =
        views_of(backwards ? posed->gradient : posed->motion, counts[backwards], *how);
    test_call results = views_of(posed->gradient, counts[!backwards], *how);
    nrm_mesh mesh = posed->cut ? seamed_connectivity(posed->cut, posed->by_source) : call.mesh;
    feclearexcept(FE_ALL_EXCEPT);
    results.status = products[2 * (how->path == PATH_FACES) + backwards](
        &mesh, call.positions, given.positions, results.output.normals, &how->options,
        &results.report);
    int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    REQUIRE(results.status == NRM_OK, "%s: %s", describe(how).text, results.report.cause);
    REQUIRE(!raised || !(posed->size > 1e-9 && posed->size < 1e9), "%s: exception %d",
            describe(how).text, raised);
    call_destroy(&call);
    call_destroy(&given);
    return call_finish(&results);
}

/* The forward call in f64, a `step` along the motion. */
static point *normals_after(const problem *posed, const scenario *how, double step,
                            nrm_report *report) {
    point *moved = filled(posed->mesh.vertex_count, sizeof *moved);
    for (size_t i = 0; i < 3 * posed->mesh.vertex_count; i++) {
        moved[i / 3].xyz[i % 3] =
            posed->mesh.points[i / 3].xyz[i % 3] + step * posed->motion[i / 3].xyz[i % 3];
    }
    nrm_mesh mesh = posed->cut ? seamed_connectivity(posed->cut, posed->by_source)
                               : mesh_connectivity(&posed->mesh);
    point *normals = filled(normal_count(posed, how), sizeof *normals);
    nrm_input in = nrm_input_f64((double *)moved);
    nrm_face_output out = {.normals = nrm_output_f64((double *)normals)};
    nrm_status status = how->path == PATH_FACES
                            ? nrm_face_normals(&mesh, in, out, &how->options, report)
                            : nrm_normals(&mesh, in, out.normals, &how->options, report);
    REQUIRE(status == NRM_OK, "the forward call failed");
    free(moved);
    return normals;
}

static bool is_precise(const scenario *how) {
    return how->input_format == NRM_FORMAT_F64 && how->output_format == NRM_FORMAT_F64;
}

static void expect_differences(const problem *posed, const scenario *how, const outcome *change,
                               double step) {
    point *after = normals_after(posed, how, step, NULL);
    point *before = normals_after(posed, how, -step, NULL);
    for (size_t i = 0; i < change->count; i++) {
        point slope;
        for (int axis = 0; axis < 3; axis++) {
            slope.xyz[axis] = (after[i].xyz[axis] - before[i].xyz[axis]) / (2 * step);
        }
        double error = point_distance(slope, change->normals[i]) /
                       (point_length(slope) + point_length(after[i]));
        REQUIRE(error < (is_precise(how) ? 1e-6 : 1e-3), "%s: element %zu is off by %g",
                describe(how).text, i, error);
    }
    free(after);
    free(before);
}

static double inner_product(const outcome *results, const point *vectors, double *bulk) {
    double sum = 0;
    for (size_t i = 0; i < 3 * results->count; i++) {
        double result = results->normals[i / 3].xyz[i % 3];
        REQUIRE(isfinite(result), "element %zu is not finite", i / 3);
        double term = result == 0 ? 0 : result * vectors[i / 3].xyz[i % 3];
        sum += term;
        *bulk += fabs(term);
    }
    return sum;
}

static void expect_adjoint(const problem *posed, const scenario *how, const outcome *change,
                           const outcome *gradient) {
    double bulk = 0;
    double error = fabs(inner_product(change, posed->gradient, &bulk) -
                        inner_product(gradient, posed->motion, &bulk));
    REQUIRE(error <= bulk * (is_precise(how) ? 1e-13 : 2e-6), "%s: off by %g in %g",
            describe(how).text, error, bulk);
}

static bool next_derivative(sweep *all) {
    while (sweep_next(all)) {
        nrm_weight weight = all->now.options.weight;
        if (all->now.path == PATH_FACES ? weight == NRM_WEIGHT_AREA
                                        : all->now.path == PATH_ONCE && weight != NRM_WEIGHT_MAX) {
            return true;
        }
    }
    return false;
}

static void expect_derivatives(const problem *posed, scenario base, unsigned axes, double step) {
    size_t tried = 0;
    for (sweep all = {.base = base, .axes = axes}; next_derivative(&all); tried++) {
        outcome change = multiply(posed, &all.now, false);
        outcome gradient = multiply(posed, &all.now, true);
        REQUIRE(change.report.undefined + gradient.report.undefined == 0, "%s: undefined",
                describe(&all.now).text);
        expect_differences(posed, &all.now, &change, step);
        expect_adjoint(posed, &all.now, &change, &gradient);
        outcome_destroy(&change);
        outcome_destroy(&gradient);
    }
    cr_assert_gt(tried, 0);
}

static void expect_smooth(test_mesh mesh, unsigned axes) {
    problem posed = pose(mesh);
    expect_derivatives(&posed, marked_scenario(), axes, 1e-6);
    problem_destroy(&posed);
}

Test(derivatives, of_every_kind_of_face) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_smooth(shape_terrain(9, cells), EVERY_DERIVATIVE | VARY_WINDING);
    }
    for (size_t size = 5; size < 24; size += size < 17 ? 1 : 6) {
        expect_smooth(shape_polygon(size), EVERY_DERIVATIVE);
    }
}

Test(derivatives, of_any_count_of_faces_between_guard_pages) {
    for (size_t count = 1; count < 36; count++) {
        expect_smooth(shape_band(count, CELLS_TRIANGLES),
                      EVERY_ENGINE | VARY_PRECISION | VARY_GUARDS);
    }
}

Test(derivatives, in_any_layout_and_index_type) {
    for (cells cells = 0; cells < CELLS_COUNT; cells += 2) {
        expect_smooth(shape_terrain(5, cells),
                      EVERY_ENGINE | VARY_LAYOUT | VARY_FORMATS | VARY_GUARDS);
        expect_smooth(shape_terrain(5, cells), VARY_PATH | VARY_LAYOUTS);
        expect_smooth(shape_terrain(5, cells), EVERY_ENGINE | VARY_INDICES);
    }
}

Test(derivatives, on_threads) {
    for (cells cells = 0; cells < CELLS_COUNT; cells += 2) {
        problem posed = pose(shape_terrain(THREADED_SIDE, cells));
        scenario how = {.options.threads = 3,
                        .input_format = NRM_FORMAT_F64,
                        .output_format = NRM_FORMAT_F64,
                        .input_layout = cells == CELLS_MIXED ? LAYOUT_SOA : LAYOUT_PACKED};
        expect_derivatives(&posed, how, VARY_PATH, 1e-6);
        scenario crowded = how; /* too many threads for each to keep its own copies */
        crowded.options.threads = 5;
        expect_derivatives(&posed, crowded, VARY_PATH, 1e-6);
        outcome gradient = multiply(&posed, &how, true);
        cr_assert_eq(gradient.report.threads > 1, THREADED);
        outcome_destroy(&gradient);
        seamed cut = cut_seams(&posed.mesh, CUT_ISLANDS);
        posed.cut = &cut;
        expect_derivatives(&posed, how, VARY_PATH, 1e-6);
        seamed_destroy(&cut);
        problem_destroy(&posed);
    }
}

/* Faces that each join far vertices, among so many that the kernels pair their points. */
static test_mesh scattered_faces(size_t size) {
    enum { VERTICES = 200003 };
    test_mesh mesh = {0};
    uint64_t seed = 3;
    for (size_t i = 0; i < VERTICES; i++) {
        mesh_add_vertex(&mesh, random_between(&seed, -1, 1), random_between(&seed, -1, 1),
                        random_between(&seed, -1, 1));
    }
    for (size_t face = 0; face < VERTICES / 2 + 5; face++) {
        uint32_t corners[4];
        for (size_t i = 0; i < size; i++) {
            /* One face has no area, and takes the careful path. */
            corners[i] =
                (uint32_t)((VERTICES - 1 + face * 7919 + (face != 9) * i * 50021) % VERTICES);
        }
        mesh_add_face(&mesh, corners, size);
    }
    return mesh;
}

Test(derivatives, of_faces_scattered_over_a_large_mesh) {
    for (size_t size = 3; size <= 4; size++) {
        problem posed = pose(scattered_faces(size));
        posed.mesh.points[posed.mesh.vertex_count - 1].xyz[0] = 0x1p14; /* which makes slivers */
        scenario how = {.path = PATH_FACES,
                        .options.threads = (int)size - 2,
                        .input_format = size == 3 ? NRM_FORMAT_F32 : NRM_FORMAT_F64,
                        .output_format = size == 3 ? NRM_FORMAT_F32 : NRM_FORMAT_F64,
                        .input_layout = size == 3 ? LAYOUT_PACKED : LAYOUT_SOA};
        scenario exact = how;
        exact.options.isa = NRM_ISA_REFERENCE;
        for (int backwards = 0; backwards < 2; backwards++) {
            outcome found = multiply(&posed, &how, backwards);
            outcome expected = multiply(&posed, &exact, backwards);
            cr_assert_eq(found.report.undefined, 1);
            for (size_t i = 0; i < found.count; i++) {
                REQUIRE(point_distance(found.normals[i], expected.normals[i]) <=
                            1e-3 * (1 + point_length(expected.normals[i])),
                        "%s: element %zu", describe(&how).text, i);
            }
            outcome_destroy(&found);
            outcome_destroy(&expected);
        }
        problem_destroy(&posed);
    }
}

Test(derivatives, through_both_maps) {
    for (cutting cutting = 0; cutting < CUT_COUNT; cutting++) {
        test_mesh mesh = shape_terrain(7, cutting % 2 ? CELLS_MIXED : CELLS_TRIANGLES);
        mesh_absorb(&mesh, shape_polygon(20));
        problem posed = pose(mesh);
        seamed cut = cut_seams(&posed.mesh, cutting);
        posed.cut = &cut;
        expect_derivatives(&posed, marked_scenario(), EVERY_DERIVATIVE, 1e-6);
        problem grouped = pose(mesh_copy(&cut.mesh));
        grouped.cut = &cut;
        grouped.by_source = false;
        expect_derivatives(&grouped, marked_scenario(), EVERY_KERNEL, 1e-6);
        problem_destroy(&grouped);
        seamed_destroy(&cut);
        problem_destroy(&posed);
    }
}

Test(derivatives, at_extreme_scales) {
    static const int exponents[] = {-480, -46, -28, 27, 46, 480};
    for (size_t i = 0; i < 2 * COUNT_OF(exponents); i++) {
        problem posed = pose(shape_terrain(4, i % 2 ? CELLS_MIXED : CELLS_TRIANGLES));
        posed.size = ldexp(1, exponents[i / 2]);
        mesh_scale(&posed.mesh, posed.size);
        mesh_scale(&(test_mesh){.points = posed.motion, .vertex_count = posed.mesh.vertex_count},
                   posed.size);
        scenario how = {.input_format = NRM_FORMAT_F64, .output_format = NRM_FORMAT_F64};
        unsigned precisions = abs(exponents[i / 2]) < 100 ? VARY_PRECISION : 0;
        expect_derivatives(&posed, how, EVERY_ENGINE | VARY_WEIGHT | precisions, 1e-6);
        problem_destroy(&posed);
    }
}

Test(derivatives, of_slivers) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{1, 0, 0}}, {{1, 0x1p-22, 0}}}, 3);
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{1, 0, 0}}, {{0.25, 0, 0x1p-13}}}, 3);
    problem posed = pose(mesh);
    expect_derivatives(&posed, marked_scenario(), EVERY_KERNEL, 0x1p-22 * 1e-4);
    problem_destroy(&posed);
}

Test(derivatives, of_a_quad_that_repeats_a_corner) {
    test_mesh mesh = shape_terrain(1, CELLS_TRIANGLES);
    MESH_ADD_FACE(&mesh, 0, 1, 1, 3);
    MESH_ADD_FACE(&mesh, 2, 0, 3, 2);
    expect_smooth(mesh, EVERY_DERIVATIVE);
}

Test(derivatives, of_a_straight_corner_that_moves_in_its_plane) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{1, 1, 0}}, {{3, 3, 0}}, {{0, 4, 0}}}, 4);
    MESH_ADD_FACE(&mesh, 1, 0, mesh_add_vertex(&mesh, 1, 0, 1));
    problem posed = pose(mesh);
    for (size_t i = 0; i < 4; i++) {
        posed.motion[i].xyz[2] = 0;
    }
    expect_derivatives(&posed, marked_scenario(), EVERY_DERIVATIVE, 1e-6);
    problem_destroy(&posed);
}

Test(derivatives, of_area_weights_include_a_collapsed_face) {
    test_mesh mesh = shape_terrain(1, CELLS_TRIANGLES);
    uint32_t twin =
        mesh_add_vertex(&mesh, mesh.points[0].xyz[0], mesh.points[0].xyz[1], mesh.points[0].xyz[2]);
    MESH_ADD_FACE(&mesh, 0, twin, 1);
    MESH_ADD_FACE(&mesh, twin, 1, 2);
    expect_smooth(mesh, VARY_ISA | VARY_PRECISION | VARY_NORMALIZING);
}

static void expect_zero_where_undefined(const problem *posed) {
    for (sweep all = {.base = marked_scenario(), .axes = EVERY_DERIVATIVE};
         next_derivative(&all);) {
        outcome forward = run(&posed->mesh, &all.now);
        outcome change = multiply(posed, &all.now, false);
        outcome gradient = multiply(posed, &all.now, true);
        size_t undefined = forward.report.undefined;
        REQUIRE(undefined > 0 && change.report.undefined == undefined &&
                    gradient.report.undefined == undefined,
                "%s: %zu and %zu undefined, not %zu", describe(&all.now).text,
                change.report.undefined, gradient.report.undefined, undefined);
        for (size_t i = 0; i < forward.count; i++) {
            REQUIRE(!is_fallback(forward.normals[i], &all.now) ||
                        point_length(change.normals[i]) == 0,
                    "%s: element %zu", describe(&all.now).text, i);
        }
        expect_adjoint(posed, &all.now, &change, &gradient);
        outcome_destroy(&forward);
        outcome_destroy(&change);
        outcome_destroy(&gradient);
    }
}

Test(derivatives, of_undefined_normals_are_zero_and_counted) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_terrain(6, cells);
        mesh_absorb(&mesh, shape_two_sided(2, cells));
        mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{1, 1, 1}}, {{2, 2, 2}}}, 3);
        MESH_ADD_FACE(&mesh, 3, 3, 3);
        mesh_add_vertex(&mesh, 1, 2, 3);
        problem posed = pose(mesh);
        expect_zero_where_undefined(&posed);
        posed.size = INFINITY;
        posed.mesh.points[10].xyz[1] = NAN;
        posed.mesh.points[30].xyz[0] = INFINITY;
        expect_zero_where_undefined(&posed);
        problem_destroy(&posed);
    }
}

Test(derivatives, of_vectors_that_are_not_finite_are_counted) {
    problem posed = pose(shape_terrain(6, CELLS_TRIANGLES));
    posed.size = INFINITY;
    posed.motion[10].xyz[0] = posed.gradient[10].xyz[0] = NAN;
    posed.motion[30].xyz[2] = posed.gradient[30].xyz[2] = INFINITY;
    for (sweep all = {.base = marked_scenario(), .axes = EVERY_DERIVATIVE};
         next_derivative(&all);) {
        outcome change = multiply(&posed, &all.now, false);
        outcome gradient = multiply(&posed, &all.now, true);
        for (size_t i = 0; i < change.count; i++) {
            REQUIRE(isfinite(point_length(change.normals[i])), "%s", describe(&all.now).text);
        }
        for (size_t i = 0; i < gradient.count; i++) {
            REQUIRE(isfinite(point_length(gradient.normals[i])), "%s", describe(&all.now).text);
        }
        cr_assert(change.report.undefined >= 8 && change.report.undefined <= 18);
        cr_assert_eq(gradient.report.undefined, 2);
        outcome_destroy(&change);
        outcome_destroy(&gradient);
    }
    problem_destroy(&posed);
}

static const float square[12] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
static const uint32_t halves[6] = {0, 1, 2, 0, 2, 3};

/* Requires that an error leaves the output alone. */
static nrm_status attempt(product *call, nrm_mesh mesh, nrm_input vectors, nrm_options options,
                          nrm_report *report) {
    float results[12] = {7};
    nrm_status status =
        call(&mesh, nrm_input_f32(square), vectors, nrm_output_f32(results), &options, report);
    cr_assert_eq(results[0] == 7, status != NRM_OK);
    cr_assert_eq(report->cause != NULL, status != NRM_OK);
    return status;
}

Test(derivatives, refuse_bad_input) {
    nrm_mesh mesh = nrm_triangles(halves, 2, 4);
    nrm_input vectors = nrm_input_f32(square);
    nrm_report report;
    for (size_t i = 0; i < 2 * COUNT_OF(products); i++) {
        product *call = products[i / 2];
        nrm_options options = {.isa = i % 2 ? NRM_ISA_REFERENCE : NRM_ISA_AUTO};
        cr_assert_eq(attempt(call, nrm_triangles(halves, 2, 3), vectors, options, &report),
                     NRM_ERROR_INDEX);
        cr_assert(report.face == 1 && report.value == 3);
        cr_assert_eq(attempt(call, mesh, nrm_input_f32(NULL), options, &report),
                     NRM_ERROR_ARGUMENT);
        nrm_input packed = nrm_input_strided(square, 0, NRM_FORMAT_F16);
        cr_assert_eq(attempt(call, mesh, packed, options, &report), NRM_ERROR_ARGUMENT);
        float both[12] = {0};
        cr_assert_eq(call(&mesh, vectors, nrm_input_f32(both), nrm_output_f32(both), NULL, NULL),
                     NRM_ERROR_ARGUMENT);
        nrm_mesh empty = nrm_triangles(NULL, 0, 0);
        cr_assert_eq(call(&empty, (nrm_input){0}, (nrm_input){0}, (nrm_output){0}, &options, NULL),
                     NRM_OK);
        cr_assert_eq(attempt(call, mesh, vectors, (nrm_options){.skip_unused = true}, &report),
                     call == nrm_face_normals_jvp ? NRM_OK : NRM_ERROR_ARGUMENT);
        options.weight = NRM_WEIGHT_MAX;
        cr_assert_eq(attempt(call, mesh, vectors, options, &report),
                     i < 4 ? NRM_ERROR_ARGUMENT : NRM_OK);
    }
}

Test(derivatives, survive_a_failed_allocation_and_keep_a_workspace) {
    nrm_mesh mesh = nrm_triangles(halves, 2, 4);
    static const double wide[12] = {1, 2, 3}; /* so that the f32 positions are copied */
    nrm_report report;
    for (size_t i = 0; i < 2 * COUNT_OF(products); i++) {
        ledger book = {0};
        nrm_allocator allocator = ledger_allocator(&book);
        nrm_options options = {.isa = i % 2 ? NRM_ISA_REFERENCE : NRM_ISA_AUTO,
                               .allocator = &allocator};
        book.failing_request = 1;
        cr_assert_eq(attempt(products[i / 2], mesh, nrm_input_f64(wide), options, &report),
                     NRM_ERROR_MEMORY);
        cr_assert_eq(attempt(products[i / 2], mesh, nrm_input_f64(wide), options, &report), NRM_OK);
        cr_assert_eq(nrm_workspace_create(&allocator, &options.workspace), NRM_OK);
        for (int round = 0; round < 2; round++) {
            cr_assert_eq(attempt(products[i / 2], mesh, nrm_input_f64(wide), options, &report),
                         NRM_OK);
            cr_assert_eq(book.requests, 4);
        }
        nrm_workspace_destroy(options.workspace);
        cr_assert_eq(book.live_blocks, 0);
    }
}
