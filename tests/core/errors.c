/* Bad arguments: the status, what the report names, and that nothing is written. */
#include "checks.h"

#include <math.h>
#include <stdio.h>

/* Executes and destroys the call. */
static nrm_report expect_refusal(test_call call, nrm_status expected, const scenario *scenario,
                                 const char *fault) {
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    if (!call.options.allocator) {
        call.options.allocator = &allocator;
    }
    bool intact = call_execute_watched(&call);
    REQUIRE(call.status == expected, "%s, with %s: %s", describe(scenario).text, fault,
            nrm_status_text(call.status));
    REQUIRE(intact && ledger.live_blocks == 0, "%s, with %s: wrote or leaked",
            describe(scenario).text, fault);
    REQUIRE(call.report.undefined == 0 && call.report.cause && call.report.cause[0],
            "%s, with %s: the report is incomplete", describe(scenario).text, fault);
    call_destroy(&call);
    return call.report;
}

static void expect_named(test_call call, nrm_status expected, size_t face, uint64_t value,
                         const scenario *scenario) {
    nrm_report report = expect_refusal(call, expected, scenario, "a bad face");
    REQUIRE(report.face == face && report.value == value,
            "%s: named face %zu and value %llu, not %zu and %llu", describe(scenario).text,
            report.face, (unsigned long long)report.value, face, (unsigned long long)value);
}

/* Spoils the last corner too, which must not be the one that is named. */
static void expect_bad_index(const test_mesh *mesh, const scenario *scenario, size_t corner,
                             uint64_t value) {
    test_call call = call_prepare(mesh, scenario);
    void *indices = (void *)call.mesh.indices;
    if (corner % 2) {
        store_index(indices, scenario->index_type, mesh->corner_count - 1, mesh->vertex_count + 9);
    }
    store_index(indices, scenario->index_type, corner, value);
    size_t face = 0;
    while (mesh->offsets[face + 1] <= corner) {
        face++;
    }
    expect_named(call, NRM_ERROR_INDEX, face, value, scenario);
}

Test(errors, an_index_just_too_large_at_each_corner) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_band(35, cells);
        for (sweep sweep = {.axes = EVERY_ENGINE}; sweep_next(&sweep);) {
            for (size_t corner = 0; corner < mesh.corner_count; corner++) {
                expect_bad_index(&mesh, &sweep.now, corner, mesh.vertex_count);
            }
        }
        mesh_destroy(&mesh);
    }
}

Test(errors, bad_indices_of_every_width_and_base) {
    test_mesh mesh = shape_band(35, CELLS_TRIANGLES);
    for (sweep sweep = {.axes = EVERY_ENGINE | VARY_INDICES}; sweep_next(&sweep);) {
        static const unsigned bits[] = {
            [NRM_INDEX_U16] = 16, [NRM_INDEX_U32] = 32, [NRM_INDEX_U64] = 64};
        unsigned width = bits[sweep.now.index_type];
        expect_bad_index(&mesh, &sweep.now, 40, mesh.vertex_count + sweep.now.index_base);
        expect_bad_index(&mesh, &sweep.now, 41, UINT64_MAX >> (64 - width));
        expect_bad_index(&mesh, &sweep.now, 42, (UINT64_C(1) << (width - 1)) + 1);
        expect_bad_index(&mesh, &sweep.now, 44, (UINT64_C(1) << width / 2) + 1);
        if (sweep.now.index_base == 1) {
            expect_bad_index(&mesh, &sweep.now, 46, 0);
        }
    }
    mesh_destroy(&mesh);
}

Test(errors, the_first_bad_index_is_named_whichever_thread_meets_it) {
    test_mesh mesh = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    for (sweep sweep = {.base.options.threads = 3, .axes = EVERY_ENGINE}; sweep_next(&sweep);) {
        expect_bad_index(&mesh, &sweep.now, mesh.corner_count / 2 | 1, UINT32_MAX);
        expect_bad_index(&mesh, &sweep.now, mesh.corner_count - 1, mesh.vertex_count);
    }
    mesh_destroy(&mesh);
}

Test(errors, a_face_in_a_mesh_without_vertices) {
    test_mesh mesh = {0};
    MESH_ADD_FACE(&mesh, 0, 0, 0);
    for (sweep sweep = {.axes = EVERY_ENGINE | VARY_GUARDS}; sweep_next(&sweep);) {
        expect_bad_index(&mesh, &sweep.now, 0, 0);
    }
    mesh_destroy(&mesh);
}

Test(errors, a_face_with_too_few_corners_or_offsets_that_run_backwards) {
    test_mesh mesh = shape_band(20, CELLS_MIXED);
    static const size_t faces[] = {1, 9, 19};
    for (sweep sweep = {.axes = EVERY_ENGINE | VARY_INDICES}; sweep_next(&sweep);) {
        for (size_t trial = 0; trial < 4 * COUNT_OF(faces); trial++) {
            size_t face = faces[trial / 4];
            uint64_t end = mesh.offsets[face] + sweep.now.index_base + trial % 4 - 1;
            test_call call = call_prepare(&mesh, &sweep.now);
            store_index((void *)call.mesh.face_offsets, sweep.now.offset_type, face + 1, end);
            expect_named(call, NRM_ERROR_FACE, face, end, &sweep.now);
        }
    }
    mesh_destroy(&mesh);
}

/* Each of these is one statement on `call`, with the status that it must bring. */
#define EXPECT_FAULT(status, change)                                                               \
    do {                                                                                           \
        test_call call = call_prepare(mesh, scenario);                                             \
        (change);                                                                                  \
        expect_refusal(call, status, scenario, #change);                                           \
    } while (0)

static void expect_bad_meshes(const test_mesh *mesh, const scenario *scenario) {
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.mesh.indices = NULL);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.mesh.index_type = 3);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.mesh.index_base = 2);
    EXPECT_FAULT(NRM_ERROR_FACE, call.mesh.face_size = 2);
    EXPECT_FAULT(NRM_ERROR_FACE, call.mesh.face_size = 0);
}

static void expect_limits(const test_mesh *mesh, const scenario *scenario) {
    EXPECT_FAULT(NRM_ERROR_LIMIT, call.mesh.vertex_count = NRM_MAX_COUNT + (size_t)1);
    EXPECT_FAULT(NRM_ERROR_LIMIT, call.mesh.face_count = NRM_MAX_COUNT + (size_t)1);
    EXPECT_FAULT(NRM_ERROR_LIMIT, call.mesh.face_count = NRM_MAX_COUNT / 3 + 1);
    /* The number of corners wraps round to a small one. */
    EXPECT_FAULT(NRM_ERROR_LIMIT, call.mesh.face_count = SIZE_MAX / 3 + 1);
    EXPECT_FAULT(NRM_ERROR_LIMIT, call.mesh.face_size = SIZE_MAX / 4 + 1);
}

static void expect_bad_offsets(const test_mesh *mesh, const scenario *scenario) {
    static const uint64_t too_many[] = {1, 4, 7, 10, (UINT64_C(1) << 32) + 13};
    static const uint64_t before_base[] = {0, 4, 7, 10, 13};
    EXPECT_FAULT(NRM_ERROR_ARGUMENT,
                 (call.mesh.face_offsets = too_many, call.mesh.offset_type = 3));
    EXPECT_FAULT(NRM_ERROR_LIMIT, call.mesh.face_offsets = too_many);
    EXPECT_FAULT(NRM_ERROR_FACE, call.mesh.face_offsets = before_base);
}

static void expect_bad_positions(const test_mesh *mesh, const scenario *scenario) {
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.positions.x = NULL);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.positions.y = NULL);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.positions.z = NULL);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.positions.format = NRM_FORMAT_OCT8 + 1);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.positions.format = NRM_FORMAT_F16);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.positions.stride = 3);
}

static void expect_bad_normals(const test_mesh *mesh, const scenario *scenario) {
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.output.normals.x = NULL);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.output.normals.y = NULL);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.output.normals.z = NULL);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.output.normals.format = NRM_FORMAT_OCT8 + 1);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.output.normals.stride = 0);
    /* One vector's z would be the next one's x. */
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.output.normals.stride = 8);
}

static void expect_bad_options(const test_mesh *mesh, const scenario *scenario) {
    static const nrm_allocator without_functions = {0};
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.options.weight = NRM_WEIGHT_MAX + 1);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.options.weight = -1);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.options.threads = -1);
    EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.options.fallback[2] = NAN);
    EXPECT_FAULT(NRM_ERROR_ISA, call.options.isa = NRM_ISA_NEON + 1);
    if (scenario->path == PATH_ONCE || scenario->path == PATH_PLAN) {
        EXPECT_FAULT(NRM_ERROR_ARGUMENT, call.options.allocator = &without_functions);
    }
}

static void on_every_engine(void (*check)(const test_mesh *, const scenario *)) {
    test_mesh mesh = shape_band(4, CELLS_TRIANGLES);
    sweep sweep = {
        .base = {.index_base = 1, .offset_type = NRM_INDEX_U64, .placement = BEFORE_GUARD},
        .axes = EVERY_ENGINE};
    while (sweep_next(&sweep)) {
        check(&mesh, &sweep.now);
    }
    mesh_destroy(&mesh);
}

Test(errors, bad_meshes) {
    on_every_engine(expect_bad_meshes);
}

Test(errors, counts_past_the_limit_are_refused_before_any_array_is_read) {
    on_every_engine(expect_limits);
}

Test(errors, bad_offsets) {
    on_every_engine(expect_bad_offsets);
}

Test(errors, bad_positions) {
    on_every_engine(expect_bad_positions);
}

Test(errors, bad_normals) {
    on_every_engine(expect_bad_normals);
}

Test(errors, bad_options) {
    on_every_engine(expect_bad_options);
}

Test(errors, null_objects) {
    float xyz[9] = {0};
    float normals[9];
    nrm_input input = nrm_input_f32(xyz);
    nrm_face_output output = {.normals = nrm_output_f32(normals)};
    nrm_mesh mesh = nrm_triangles(NULL, 0, 3);
    nrm_plan *plan = (nrm_plan *)xyz;
    cr_assert_eq(nrm_normals(NULL, input, output.normals, NULL, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_face_normals(NULL, input, output, NULL, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_plan_create(&mesh, NULL, NULL, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_plan_create(NULL, NULL, &plan, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_null(plan);
    cr_assert_eq(nrm_plan_normals(NULL, input, output.normals, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_workspace_create(NULL, NULL), NRM_ERROR_ARGUMENT);
    nrm_plan_destroy(NULL);
    nrm_workspace_destroy(NULL);
}

Test(errors, every_status_has_its_own_text) {
    for (nrm_status status = NRM_OK; status <= NRM_ERROR_MEMORY + 1; status++) {
        const char *text = nrm_status_text(status);
        cr_assert(text && text[0]);
        for (nrm_status other = NRM_OK; other < status; other++) {
            cr_assert_str_neq(text, nrm_status_text(other));
        }
    }
}

Test(version, is_that_of_the_header) {
    char expected[32];
    (void)snprintf(expected, sizeof expected, "%d.%d.%d", NRM_VERSION_MAJOR, NRM_VERSION_MINOR,
                   NRM_VERSION_PATCH);
    cr_assert_str_eq(nrm_version(), expected);
}
