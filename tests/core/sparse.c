/* Surfaces that use few of a mesh's vertices. */
#include "seams.h"

#include <normalis/solver.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const nrm_options skipping = {.skip_unused = true};

/* Scatters the vertices among twice as many unused ones, and a long unused tail. */
static test_mesh diluted(test_mesh mesh) {
    for (size_t extra = 2 * mesh.vertex_count; extra > 0; extra--) {
        mesh_add_vertex(&mesh, 1, 2, 3);
    }
    mesh_scatter(&mesh, 11);
    for (size_t extra = 0; extra < 2100; extra++) {
        mesh_add_vertex(&mesh, 1, 2, 3);
    }
    return mesh;
}

static void expect_only_used(const test_mesh *mesh, scenario way) {
    answer *answers = oracle(mesh, &way);
    bool *used = calloc(mesh->vertex_count, sizeof *used);
    for (size_t corner = 0; corner < mesh->corner_count; corner++) {
        used[mesh->indices[corner]] = true;
    }
    way.options.skip_unused = true;
    test_call untouched = call_prepare(mesh, &way);
    outcome before = call_finish(&untouched);
    outcome after = run(mesh, &way);
    size_t undefined = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        point normal = after.normals[vertex];
        const answer *right = &answers[vertex];
        bool holds =
            !used[vertex] ? !memcmp((char *)&normal, (char *)&before.normals[vertex], sizeof normal)
            : right->defined
                ? relative_error(normal, right, &way) <= conditioned_bound(&way, right->condition)
                : is_fallback(normal, &way);
        REQUIRE(holds, "%s: vertex %zu is wrong", describe(&way).text, vertex);
        undefined += used[vertex] && !right->defined;
    }
    REQUIRE(after.report.undefined == undefined, "%s: miscounted", describe(&way).text);
    outcome_destroy(&after);
    outcome_destroy(&before);
    free(used);
    free(answers);
}

Test(sparse, unused_vertices_are_left_alone) {
    const unsigned axes[] = {VARY_ISA | VARY_FORMATS, VARY_LAYOUT | VARY_GUARDS, VARY_INDICES};
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh mesh = diluted(kind == CELLS_QUADS ? shape_terrain(8, kind) : shape_zoo(5, kind));
        for (size_t i = 0; i < COUNT_OF(axes); i++) {
            for (sweep ways = {.base = marked_scenario(), .axes = axes[i] | VARY_VERTEX_PATH};
                 sweep_next(&ways);) {
                expect_only_used(&mesh, ways.now);
            }
        }
        mesh_destroy(&mesh);
    }
}

Test(sparse, any_size_from_no_faces_to_enough_for_threads) {
    test_mesh meshes[] = {diluted((test_mesh){0}), diluted(shape_terrain(90, CELLS_TRIANGLES))};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        for (sweep ways = {.base = marked_scenario(), .axes = VARY_VERTEX_PATH | VARY_THREADS};
             sweep_next(&ways);) {
            expect_only_used(&meshes[i], ways.now);
        }
        mesh_destroy(&meshes[i]);
    }
}

Test(sparse, a_call_needs_no_memory_for_unused_vertices_and_touches_none) {
    /* Of the most vertices there can be, only those in the pages of these three can be touched. */
    const uint32_t corners[3] = {NRM_MAX_COUNT - 1, 0, 2000000001};
    const size_t stride = 4 * sizeof(float);
    const size_t size = (size_t)NRM_MAX_COUNT * stride;
    char *arrays[3];
    for (size_t i = 0; i < 3; i++) {
        arrays[i] = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        cr_assert_neq(arrays[i], MAP_FAILED);
        for (size_t corner = 0; corner < 3; corner++) {
            char *page = arrays[i] + corners[corner] * stride / page_size() * page_size();
            cr_assert_eq(mprotect(page, page_size(), PROT_READ | PROT_WRITE), 0);
        }
    }
    ((float *)arrays[0])[4 * (size_t)corners[1]] = 2;
    ((float *)arrays[0])[4 * (size_t)corners[2] + 1] = 3;
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    nrm_options options = {.skip_unused = true, .unnormalized = true, .allocator = &allocator};
    nrm_mesh mesh = nrm_triangles(corners, 1, NRM_MAX_COUNT);
    nrm_sums sums = {arrays[1], NRM_FORMAT_F32};
    uint32_t used[3];
    nrm_list list = {used, 0, 0};
    cr_assert_eq(nrm_used_vertices(&mesh, used, &list.count, &options, NULL), NRM_OK);
    cr_assert_eq(
        nrm_accumulate(&mesh, nrm_input_strided_f32(arrays[0], stride), sums, &options, NULL),
        NRM_OK);
    cr_assert_eq(nrm_finish(sums, NRM_MAX_COUNT, &list, nrm_output_strided_f32(arrays[2], stride),
                            &options, NULL),
                 NRM_OK);
    cr_assert_lt(ledger.peak_bytes, 4096);
    for (size_t i = 0; i < 3; i++) {
        cr_assert_float_eq(((float *)arrays[2])[4 * (size_t)corners[i] + 2], 1, 1e-6);
    }
    for (size_t i = 0; i < 3; i++) {
        munmap(arrays[i], size);
    }
}

Test(sparse, a_plan_keeps_nothing_for_unused_vertices) {
    test_mesh terrain = shape_terrain(20, CELLS_TRIANGLES);
    nrm_mesh mesh = mesh_connectivity(&terrain);
    size_t sizes[2];
    for (size_t i = 0; i < 2; i++, mesh.vertex_count = 1000000) {
        nrm_plan *plan;
        cr_assert_eq(nrm_plan_create(&mesh, &skipping, &plan, NULL), NRM_OK);
        sizes[i] = nrm_plan_size(plan);
        nrm_plan_destroy(plan);
    }
    cr_assert_lt(sizes[1], 2 * sizes[0]);
    mesh_destroy(&terrain);
}

Test(sparse, a_plan_skips_whole_groups_and_their_tangents) {
    /* Vertex 3 shares a used vertex's normal. Vertices 4 and 5 share only each other's. */
    const float xyz[18] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    nrm_mesh mesh = nrm_triangles((uint32_t[]){0, 1, 2}, 1, 6);
    mesh.normal_groups = (uint32_t[]){0, 1, 2, 0, 4, 4};
    for (sweep ways = {.base.options = skipping, .axes = VARY_ISA}; sweep_next(&ways);) {
        for (int with_uvs = 0; with_uvs < 2; with_uvs++) {
            float results[2][6][3] = {0};
            results[0][4][2] = results[0][5][2] = results[1][4][0] = results[1][5][0] = 9;
            nrm_frame frame = {nrm_input_f32(xyz), nrm_output_f32(results[0][0]), {{0}, NULL}};
            mesh.uvs = mesh.rest = with_uvs ? frame.positions : (nrm_input){0};
            frame.tangents.directions = nrm_output_f32(with_uvs ? results[1][0] : NULL);
            nrm_plan *plan;
            cr_assert_eq(nrm_plan_create(&mesh, &ways.now.options, &plan, NULL), NRM_OK);
            cr_assert_eq(nrm_plan_update(plan, &frame, NULL), NRM_OK);
            for (size_t vertex = 0; vertex < 6; vertex++) {
                cr_assert_eq(results[0][vertex][2], vertex < 4 ? 1 : 9);
            }
            cr_assert(results[1][1][0] == (float)with_uvs && results[1][4][0] == 9);
            nrm_plan_destroy(plan);
        }
    }
}

Test(sparse, what_needs_a_plan_says_so) {
    const float xyz[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    float normals[9];
    nrm_mesh mesh = nrm_triangles((uint32_t[]){0, 1, 2}, 1, 3);
    nrm_batch_item item = {
        .mesh = &mesh,
        .frame = {.positions = nrm_input_f32(xyz), .normals = nrm_output_f32(normals)}};
    cr_assert_eq(nrm_batch(&item, 1, &skipping, NULL), NRM_ERROR_ARGUMENT);
    mesh.normal_groups = (uint32_t[]){0, 1, 2};
    cr_assert_eq(nrm_normals(&mesh, item.frame.positions, item.frame.normals, &skipping, NULL),
                 NRM_ERROR_ARGUMENT);
}

Test(sparse, offsets_and_maps_are_honoured) {
    /* From 1, after two corners that belong to no face. */
    const float xyz[9] = {0, 1, 0, 1, 0, 0, 0, 0, 0};
    nrm_mesh mesh = nrm_polygons((uint32_t[]){0, 0, 5, 2, 4}, (uint32_t[]){3, 6}, 1, 5);
    mesh.index_base = 1;
    mesh.position_indices = (uint32_t[]){0, 1, 0, 0, 2};
    mesh.position_count = 3;
    float normals[5][3] = {0};
    cr_assert_eq(
        nrm_normals(&mesh, nrm_input_f32(xyz), nrm_output_f32(normals[0]), &skipping, NULL),
        NRM_OK);
    for (size_t vertex = 0; vertex < 5; vertex++) {
        cr_assert_eq(normals[vertex][2], vertex == 0 || vertex == 2 ? 0 : 1);
    }
    uint32_t used[3];
    size_t count;
    cr_assert_eq(nrm_used_vertices(&mesh, NULL, &count, NULL, NULL), NRM_OK);
    cr_assert_eq(count, 3);
    cr_assert_eq(nrm_used_vertices(&mesh, used, &count, NULL, NULL), NRM_OK);
    cr_assert_arr_eq(used, ((uint32_t[]){5, 2, 4}), sizeof used);
    nrm_report report;
    mesh.vertex_count = 4;
    cr_assert_eq(nrm_used_vertices(&mesh, used, &count, NULL, &report), NRM_ERROR_INDEX);
    cr_assert_eq(report.value, 5);
}

Test(sparse, any_allocation_may_fail_and_a_warm_workspace_needs_none) {
    test_mesh mesh = diluted(shape_terrain(40, CELLS_MIXED));
    test_call call = call_prepare(&mesh, &(scenario){.options = skipping});
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    call.options.allocator = &allocator;
    do {
        ledger.requests = 0;
        ledger.failing_request++;
        cr_assert(call_execute_watched(&call));
        cr_assert_eq(call.status,
                     ledger.requests < ledger.failing_request ? NRM_OK : NRM_ERROR_MEMORY);
        cr_assert_eq(ledger.live_blocks, 0);
    } while (call.status != NRM_OK);
    ledger.failing_request = 0;
    cr_assert_eq(nrm_workspace_create(&allocator, &call.options.workspace), NRM_OK);
    for (size_t turn = 0; turn < 2; turn++) {
        ledger.requests = 0;
        cr_assert_eq(
            nrm_normals(&call.mesh, call.positions, call.output.normals, &call.options, NULL),
            NRM_OK);
    }
    cr_assert_eq(ledger.requests, 0);
    nrm_workspace_destroy(call.options.workspace);
    cr_assert_eq(ledger.live_blocks, 0);
    call_destroy(&call);
    mesh_destroy(&mesh);
}
