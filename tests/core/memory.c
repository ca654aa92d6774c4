/* What allocates and what does not, and survival when an allocation fails. */
#include "checks.h"

#include <math.h>
#include <stdatomic.h>

/* The linker sends the library's calls of malloc here, so one that bypasses the allocator shows. */
static atomic_size_t malloc_calls;
static atomic_bool malloc_fails;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *watched_malloc(size_t size) __asm__("__wrap_malloc");

void *watched_malloc(size_t size) {
    malloc_calls++;
    return malloc_fails ? NULL : real_malloc(size);
}

/* Returns whether the call came as far as the failing request. */
static bool expect_survival(const test_mesh *mesh, const scenario *scenario, ledger ledger) {
    nrm_allocator allocator = ledger_allocator(&ledger);
    test_call call = call_prepare(mesh, scenario);
    call.options.allocator = &allocator;
    bool intact = call_execute_watched(&call);
    bool reached = ledger.requests >= ledger.failing_request;
    REQUIRE(intact && ledger.live_blocks == 0, "%s: wrote or leaked when request %zu failed",
            describe(scenario).text, ledger.failing_request);
    if (call.status == NRM_OK) {
        expect_ordinary_bits(&call, mesh, scenario);
    } else {
        REQUIRE(reached && call.status == NRM_ERROR_MEMORY, "%s: %s", describe(scenario).text,
                nrm_status_text(call.status));
        call_destroy(&call);
    }
    return reached;
}

Test(memory, each_allocation_may_fail) {
    test_mesh meshes[] = {shape_zoo(6, CELLS_TRIANGLES), shape_zoo(6, CELLS_QUADS),
                          shape_zoo(48, CELLS_MIXED), shape_tangle(3000, 4500)};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        sweep sweep = {.base.options.threads = 3, .axes = VARY_ISA | VARY_VERTEX_PATH};
        sweep.base.options.weight = i % 2 ? NRM_WEIGHT_ANGLE : NRM_WEIGHT_AREA;
        while (sweep_next(&sweep)) {
            ledger ledger = {.failing_request = 1};
            for (; expect_survival(&meshes[i], &sweep.now, ledger); ledger.failing_request++) {
                expect_survival(&meshes[i], &sweep.now,
                                (struct ledger){.failing_request = ledger.failing_request,
                                                .keep_failing = true});
            }
            REQUIRE(i < 2 || ledger.failing_request > 1, "%s: the allocator was not used",
                    describe(&sweep.now).text);
        }
        mesh_destroy(&meshes[i]);
    }
}

Test(memory, the_default_allocator_may_fail) {
    test_mesh mesh = shape_terrain(64, CELLS_TRIANGLES);
    test_call call = call_prepare(&mesh, &(scenario){0});
    nrm_workspace *workspace;
    nrm_plan *plan = (nrm_plan *)&call;
    nrm_report planning;
    malloc_fails = true;
    nrm_status statuses[] = {call_execute(&call), nrm_workspace_create(NULL, &workspace),
                             nrm_plan_create(&call.mesh, NULL, &plan, &planning)};
    malloc_fails = false;
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        cr_assert_eq(statuses[i], NRM_ERROR_MEMORY, "call %zu", i);
    }
    cr_assert_null(plan);
    cr_assert(call.report.cause && planning.cause);
    call_destroy(&call);
    mesh_destroy(&mesh);
}

Test(memory, plan_updates_and_face_normals_allocate_nothing) {
    test_mesh mesh = shape_zoo(64, CELLS_MIXED);
    sweep sweep = {.base.options.threads = 3, .axes = VARY_ISA | VARY_WEIGHT | VARY_PRECISION};
    while (sweep_next(&sweep)) {
        test_call call = call_prepare(&mesh, &sweep.now);
        sweep.now.path = PATH_FACES;
        test_call faces = call_prepare(&mesh, &sweep.now);
        nrm_plan *plan;
        size_t before = malloc_calls;
        cr_assert_eq(nrm_plan_create(&call.mesh, &call.options, &plan, NULL), NRM_OK);
        size_t planned = malloc_calls;
        nrm_status status = nrm_plan_normals(plan, call.positions, call.output.normals, NULL);
        REQUIRE(status == NRM_OK && call_execute(&faces) == NRM_OK, "a call failed");
        REQUIRE(before < planned && malloc_calls == planned, "%s", describe(&sweep.now).text);
        nrm_plan_destroy(plan);
        call_destroy(&call);
        call_destroy(&faces);
    }
    mesh_destroy(&mesh);
}

Test(memory, a_plan_reports_the_bytes_that_it_keeps) {
    test_mesh mesh = shape_zoo(40, CELLS_MIXED);
    nrm_mesh connectivity = mesh_connectivity(&mesh);
    for (sweep sweep = {.axes = VARY_ISA | VARY_WEIGHT}; sweep_next(&sweep);) {
        ledger ledger = {0};
        nrm_allocator allocator = ledger_allocator(&ledger);
        sweep.now.options.allocator = &allocator;
        nrm_plan *plan;
        cr_assert_eq(nrm_plan_create(&connectivity, &sweep.now.options, &plan, NULL), NRM_OK);
        cr_assert_eq(nrm_plan_size(plan), ledger.live_bytes, "%s: says %zu and keeps %zu",
                     describe(&sweep.now).text, nrm_plan_size(plan), ledger.live_bytes);
        nrm_plan_destroy(plan);
        cr_assert_eq(ledger.live_blocks, 0);
    }
    mesh_destroy(&mesh);
}

/* Returns how many times the call asked for memory, by either way. */
static size_t use_workspace(nrm_workspace *workspace, const ledger *ledger, const test_mesh *mesh,
                            const scenario *scenario) {
    test_call call = call_prepare(mesh, scenario);
    call.options.workspace = workspace;
    size_t before = ledger->requests + malloc_calls;
    call_execute(&call);
    size_t requests = ledger->requests + malloc_calls - before;
    expect_ordinary_bits(&call, mesh, scenario);
    return requests;
}

Test(memory, a_warm_workspace_allocates_nothing_and_remembers_nothing) {
    test_mesh meshes[] = {shape_band(5, CELLS_QUADS), shape_zoo(48, CELLS_TRIANGLES),
                          shape_zoo(6, CELLS_MIXED)};
    meshes[1].points[9].xyz[0] = NAN;
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    nrm_workspace *workspace;
    cr_assert_eq(nrm_workspace_create(&allocator, &workspace), NRM_OK);
    allocator = (nrm_allocator){0};
    for (int lap = 0; lap < 2; lap++) {
        size_t requests = 0;
        sweep sweep = {.axes = VARY_ISA | VARY_THREADS | VARY_WEIGHT | VARY_PRECISION};
        while (sweep_next(&sweep)) {
            for (size_t i = 0; i < COUNT_OF(meshes); i++) {
                requests += use_workspace(workspace, &ledger, &meshes[i], &sweep.now);
            }
        }
        cr_assert_eq(requests == 0, lap == 1, "lap %d made %zu requests", lap, requests);
    }
    nrm_workspace_destroy(workspace);
    cr_assert_eq(ledger.live_blocks, 0);
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        mesh_destroy(&meshes[i]);
    }
}

Test(memory, a_workspace_that_failed_to_grow_still_serves) {
    test_mesh small = shape_terrain(30, CELLS_TRIANGLES);
    test_mesh large = shape_terrain(70, CELLS_TRIANGLES);
    for (sweep sweep = {.axes = VARY_ISA}; sweep_next(&sweep);) {
        ledger ledger = {0};
        nrm_allocator allocator = ledger_allocator(&ledger);
        nrm_workspace *workspace;
        cr_assert_eq(nrm_workspace_create(&allocator, &workspace), NRM_OK);
        use_workspace(workspace, &ledger, &small, &sweep.now);
        test_call call = call_prepare(&large, &sweep.now);
        call.options.workspace = workspace;
        ledger.failing_request = ledger.requests + 1;
        cr_assert(call_execute_watched(&call));
        cr_assert_eq(call.status, NRM_ERROR_MEMORY, "%s", describe(&sweep.now).text);
        call_destroy(&call);
        use_workspace(workspace, &ledger, &small, &sweep.now);
        use_workspace(workspace, &ledger, &large, &sweep.now);
        nrm_workspace_destroy(workspace);
        cr_assert_eq(ledger.live_blocks, 0);
    }
    mesh_destroy(&small);
    mesh_destroy(&large);
}
