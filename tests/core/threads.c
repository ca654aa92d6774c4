/* Thread counts, callers' threads, and the bits that must not depend on them. */
#include "checks.h"

#include <math.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

/* With slivers and a non-finite position, so that every route takes part. */
static test_mesh rough_zoo(size_t side, cells cells) {
    test_mesh mesh = shape_zoo(side, cells);
    for (int power = 1; power <= 8; power++) {
        test_mesh stretched = shape_terrain(3, cells);
        for (size_t vertex = 0; vertex < stretched.vertex_count; vertex++) {
            stretched.points[vertex].xyz[0] *= pow(7, power);
        }
        mesh_rotate(&stretched, (uint64_t)power);
        mesh_absorb(&mesh, stretched);
    }
    mesh.points[5].xyz[1] = INFINITY;
    mesh_scatter(&mesh, 9);
    return mesh;
}

Test(threads, a_plan_gives_the_same_bits_on_every_instruction_set) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_equal_bits(rough_zoo(48, cells), PATH_PLAN,
                          VARY_WEIGHT | VARY_NORMALIZING | VARY_PRECISION,
                          VARY_VECTOR_ISA | VARY_THREADS);
    }
}

Test(threads, a_plan_gives_the_same_bits_in_every_layout) {
    expect_equal_bits(rough_zoo(6, CELLS_MIXED), PATH_PLAN, VARY_WEIGHT | VARY_FORMATS,
                      VARY_VECTOR_ISA | VARY_LAYOUT);
}

Test(threads, a_plan_gives_the_same_bits_on_1_to_64_threads) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = rough_zoo(THREADED_SIDE, cells);
        scenario scenario = {.path = PATH_PLAN, .options = {.weight = 2 * cells, .threads = 1}};
        outcome serial = run(&mesh, &scenario);
        for (int threads = 2 + (int)cells; threads <= 64; threads += CELLS_COUNT) {
            scenario.options.threads = threads;
            outcome shared = run(&mesh, &scenario);
            REQUIRE(outcomes_identical(&serial, &shared), "%s", describe(&scenario).text);
            REQUIRE(THREADED == (shared.report.threads > 1), "%s", describe(&scenario).text);
            outcome_destroy(&shared);
        }
        outcome_destroy(&serial);
        mesh_destroy(&mesh);
    }
}

Test(threads, one_shot_calls_agree_and_repeat_their_bits_on_1_to_64_threads) {
    test_mesh meshes[] = {shape_terrain(THREADED_SIDE, CELLS_TRIANGLES),
                          shape_zoo(THREADED_SIDE, CELLS_MIXED)};
    for (int threads = 1; threads <= 64; threads++) {
        const test_mesh *mesh = &meshes[threads % 2];
        scenario scenario = {.options = {.weight = threads % 5, .threads = threads}};
        scenario.path = threads % 7 ? PATH_ONCE : PATH_FACES;
        test_call call = call_prepare(mesh, &scenario);
        call_execute(&call);
        REQUIRE((THREADED && threads > 1) == (call.report.threads > 1), "%s",
                describe(&scenario).text);
        struct scenario serial = scenario;
        serial.options.threads = 1;
        outcome expected = run(mesh, &serial);
        nrm_output found = call.output.normals;
        nrm_difference difference;
        nrm_compare(nrm_input_f32(found.x), nrm_input_f64(expected.normals->xyz), expected.count,
                    &difference);
        REQUIRE(difference.angle <= 1e-5, "%s: result %zu is out by %g", describe(&scenario).text,
                difference.index, difference.angle);
        outcome_destroy(&expected);
        expect_ordinary_bits(&call, mesh, &scenario);
    }
    mesh_destroy(&meshes[0]);
    mesh_destroy(&meshes[1]);
}

static void expect_right_on_three_threads(test_mesh mesh, unsigned axes) {
    scenario base = marked_scenario();
    base.options.threads = 3;
    expect_oracle(&mesh, base, axes, WELL_SHAPED);
    mesh_destroy(&mesh);
}

Test(threads, every_kernel_is_right_when_threads_share_scattered_vertices) {
    test_mesh mesh = shape_zoo(90, CELLS_TRIANGLES);
    mesh.points[77].xyz[2] = NAN;
    expect_right_on_three_threads(mesh, EVERY_KERNEL);
}

Test(threads, faces_cancel_across_threads) {
    expect_right_on_three_threads(shape_two_sided(THREADED_SIDE * 3 / 4, CELLS_MIXED),
                                  VARY_VERTEX_PATH | VARY_WEIGHT | VARY_PRECISION);
}

Test(threads, vertices_that_no_thread_touches_get_the_fallback) {
    test_mesh mesh = {0};
    for (int part = 0; part < 4; part++) {
        for (int i = 0; i < 1500; i++) {
            mesh_add_vertex(&mesh, 0, 0, 0);
        }
        if (part < 3) {
            mesh_absorb(&mesh, shape_terrain(THREADED_SIDE / 2, CELLS_TRIANGLES));
        }
    }
    expect_right_on_three_threads(mesh, EVERY_ENGINE);
}

Test(threads, a_small_mesh_stays_on_one_thread) {
    test_mesh mesh = shape_terrain(8, CELLS_TRIANGLES);
    for (sweep sweep = {.base.options.threads = 8, .axes = EVERY_ENGINE}; sweep_next(&sweep);) {
        outcome outcome = run(&mesh, &sweep.now);
        cr_assert_eq(outcome.report.threads, 1, "%s", describe(&sweep.now).text);
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

enum { CALLERS = 4 };

typedef struct caller {
    test_mesh pose;
    test_call call;
    const nrm_plan *plan; /* NULL for a call that stands alone */
    pthread_barrier_t *start;
} caller;

static void *call_repeatedly(void *argument) {
    caller *caller = argument;
    test_call *call = &caller->call;
    for (int frame = 0; frame < 8; frame++) {
        pthread_barrier_wait(caller->start);
        if (caller->plan) {
            call->status = nrm_plan_normals(caller->plan, call->positions, call->output.normals,
                                            &call->report);
        } else {
            call_execute(call);
        }
    }
    return NULL;
}

static void expect_concurrent_calls(const test_mesh *mesh, const scenario *scenario) {
    nrm_mesh connectivity = mesh_connectivity(mesh);
    nrm_plan *plan = NULL;
    if (scenario->path == PATH_PLAN) {
        cr_assert_eq(nrm_plan_create(&connectivity, &scenario->options, &plan, NULL), NRM_OK);
    }
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, CALLERS);
    caller callers[CALLERS];
    pthread_t threads[CALLERS];
    for (size_t i = 0; i < CALLERS; i++) {
        callers[i] = (caller){.pose = mesh_copy(mesh), .plan = plan, .start = &start};
        mesh_rotate(&callers[i].pose, i);
        callers[i].call = call_prepare(&callers[i].pose, scenario);
        cr_assert_eq(pthread_create(&threads[i], NULL, call_repeatedly, &callers[i]), 0);
    }
    for (size_t i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
        expect_ordinary_bits(&callers[i].call, &callers[i].pose, scenario);
        mesh_destroy(&callers[i].pose);
    }
    pthread_barrier_destroy(&start);
    nrm_plan_destroy(plan);
}

Test(threads, many_callers_at_once_each_with_its_own_pose) {
    test_mesh mesh = shape_zoo(64, CELLS_MIXED);
    for (sweep sweep = {.base.options.threads = 2, .axes = EVERY_ENGINE}; sweep_next(&sweep);) {
        expect_concurrent_calls(&mesh, &sweep.now);
    }
    mesh_destroy(&mesh);
}

#ifdef _OPENMP
Test(threads, the_default_count_is_that_of_openmp) {
    test_mesh mesh = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    for (int threads = 1; threads <= 2; threads++) {
        omp_set_num_threads(threads);
        for (sweep sweep = {.axes = VARY_PATH}; sweep_next(&sweep);) {
            outcome outcome = run(&mesh, &sweep.now);
            cr_assert_eq(outcome.report.threads, threads, "%s", describe(&sweep.now).text);
            outcome_destroy(&outcome);
        }
    }
    mesh_destroy(&mesh);
}

Test(threads, a_call_inside_a_parallel_region_is_serial) {
    test_mesh mesh = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    omp_set_max_active_levels(2);
    for (sweep sweep = {.base.options.threads = 4, .axes = VARY_PATH}; sweep_next(&sweep);) {
        test_call calls[CALLERS];
#pragma omp parallel for num_threads(CALLERS)
        for (int i = 0; i < CALLERS; i++) {
            calls[i] = call_prepare(&mesh, &sweep.now);
            call_execute(&calls[i]);
        }
        sweep.now.options.threads = 1;
        for (int i = 0; i < CALLERS; i++) {
            cr_assert_eq(calls[i].report.threads, 1, "%s", describe(&sweep.now).text);
            expect_ordinary_bits(&calls[i], &mesh, &sweep.now);
        }
    }
    mesh_destroy(&mesh);
}

/* A runtime may give fewer threads than it was asked for. */
Test(threads, all_work_is_done_when_openmp_withholds_threads) {
    omp_set_max_active_levels(0);
    expect_right_on_three_threads(shape_terrain(THREADED_SIDE, CELLS_TRIANGLES), VARY_PATH);
}
#endif
