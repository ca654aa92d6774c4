/* Layouts, index types and sizes, with nothing touched outside the caller's buffers. */
#include "checks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Twice the widest vector, plus one. */
enum { LARGEST_SIZE = 33 };

static void expect_every_size(cells cells) {
    for (size_t size = 0; size <= LARGEST_SIZE; size++) {
        expect_right(shape_band(size, cells), EVERY_KERNEL);
        expect_right(shape_band(size, cells),
                     EVERY_ENGINE | VARY_PRECISION | VARY_LAYOUT | VARY_GUARDS);
    }
}

Test(buffers, every_number_of_triangles) {
    expect_every_size(CELLS_TRIANGLES);
}

Test(buffers, every_number_of_quads) {
    expect_every_size(CELLS_QUADS);
}

Test(buffers, every_number_of_mixed_faces) {
    expect_every_size(CELLS_MIXED);
}

Test(buffers, every_number_of_vertices_with_the_last_ones_unused) {
    for (size_t size = 0; size <= LARGEST_SIZE; size++) {
        test_mesh mesh = shape_band(size / 3, CELLS_TRIANGLES);
        while (mesh.vertex_count < size) {
            mesh_add_vertex(&mesh, 1, 2, 3);
        }
        expect_right(mesh, EVERY_ENGINE | VARY_FORMATS | VARY_GUARDS);
    }
}

Test(buffers, any_input_layout_goes_with_any_output_layout) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(shape_terrain(6, cells), EVERY_ENGINE | VARY_FORMATS | VARY_LAYOUTS);
    }
}

Test(buffers, every_weight_stops_at_the_guards) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(shape_band(21, cells), EVERY_KERNEL | VARY_FORMATS | VARY_GUARDS);
    }
}

Test(buffers, several_tiles_and_threads_stop_at_the_guards) {
    scenario base = marked_scenario();
    base.options.threads = 3;
    unsigned axes = VARY_VECTOR_ISA | VARY_PATH | VARY_PRECISION | VARY_LAYOUT | VARY_GUARDS;
    test_mesh meshes[] = {shape_terrain(66, CELLS_TRIANGLES), shape_zoo(40, CELLS_MIXED)};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        expect_oracle(&meshes[i], base, axes, WELL_SHAPED);
        mesh_destroy(&meshes[i]);
    }
}

Test(buffers, a_soup_in_order_stops_at_the_guards) {
    for (size_t size = 512; size <= 513; size++) {
        expect_right(shape_soup(size, 3),
                     VARY_VECTOR_ISA | VARY_VERTEX_PATH | VARY_PRECISION | VARY_GUARDS);
    }
}

Test(buffers, every_width_and_base_of_indices_and_offsets) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_right(shape_band(37, cells), EVERY_ENGINE | VARY_INDICES | VARY_GUARDS);
        expect_right(shape_terrain(17, cells), EVERY_ENGINE | VARY_INDICES);
    }
}

Test(buffers, sixteen_bit_indices_reach_their_largest_value) {
    scenario base = marked_scenario();
    base.index_type = NRM_INDEX_U16;
    for (base.index_base = 0; base.index_base <= 1; base.index_base++) {
        test_mesh mesh = shape_band(40, CELLS_TRIANGLES);
        while (mesh.vertex_count + base.index_base < 65536 - 42) {
            mesh_add_vertex(&mesh, 0, 0, 0);
        }
        mesh_absorb(&mesh, shape_band(40, CELLS_TRIANGLES));
        expect_oracle(&mesh, base, EVERY_ENGINE, WELL_SHAPED);
        mesh_destroy(&mesh);
    }
}

Test(buffers, offsets_may_begin_inside_the_indices) {
    test_mesh mesh = shape_terrain(5, CELLS_MIXED);
    test_mesh longer = {.points = mesh.points, .vertex_count = mesh.vertex_count};
    MESH_ADD_FACE(&longer, 60000, 60001, 60002, 60003, 60004);
    for (size_t face = 0; face < mesh.face_count; face++) {
        mesh_add_face(&longer, mesh.indices + mesh.offsets[face],
                      mesh.offsets[face + 1] - mesh.offsets[face]);
    }
    for (sweep sweep = {.axes = EVERY_ENGINE}; sweep_next(&sweep);) {
        test_call call = call_prepare(&mesh, &sweep.now);
        call.mesh.indices = longer.indices;
        call.mesh.face_offsets = longer.offsets + 1;
        call_execute(&call);
        expect_ordinary_bits(&call, &mesh, &sweep.now);
    }
    longer.points = NULL;
    mesh_destroy(&longer);
    mesh_destroy(&mesh);
}

Test(buffers, areas_and_planes_are_each_optional) {
    test_mesh mesh = shape_band(21, CELLS_TRIANGLES);
    sweep sweep = {.base.path = PATH_FACES, .axes = VARY_ISA | VARY_FORMATS | VARY_LAYOUT};
    while (sweep_next(&sweep)) {
        outcome whole = run(&mesh, &sweep.now);
        for (unsigned wanted = 0; wanted < 3; wanted++) {
            test_call call = call_prepare(&mesh, &sweep.now);
            outcome expected = whole;
            if (wanted != 1) {
                call.output.areas = expected.areas = NULL;
            }
            if (wanted != 2) {
                call.output.plane_offsets = expected.plane_offsets = NULL;
            }
            bool intact = call_execute_watched(&call);
            outcome found = call_finish(&call);
            REQUIRE(intact && outcomes_identical(&expected, &found), "%s, outputs %u",
                    describe(&sweep.now).text, wanted);
            outcome_destroy(&found);
        }
        outcome_destroy(&whole);
    }
    mesh_destroy(&mesh);
}

/* Comparing bytes cannot show a gap that is read and written back, which would race with whoever
 * owns it. Here each normal ends at a page that is read-only. */
Test(buffers, gaps_are_not_even_rewritten) {
    test_mesh mesh = shape_band(19, CELLS_TRIANGLES);
    size_t page = page_size();
    buffer pages = buffer_create(2 * page * mesh.vertex_count, AFTER_GUARD);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        cr_assert_eq(mprotect(pages.bytes + (2 * i + 1) * page, page, PROT_READ), 0);
    }
    for (sweep sweep = {.axes = EVERY_ENGINE | VARY_FORMATS}; sweep_next(&sweep);) {
        test_call call = call_prepare(&mesh, &sweep.now);
        char *end = pages.bytes + page;
        call.output.normals = sweep.now.output_format == NRM_FORMAT_F64
                                  ? nrm_output_strided_f64(end - 3 * sizeof(double), 2 * page)
                                  : nrm_output_strided_f32(end - 3 * sizeof(float), 2 * page);
        call_execute(&call);
        expect_ordinary_bits(&call, &mesh, &sweep.now);
    }
    buffer_destroy(&pages);
    mesh_destroy(&mesh);
}

Test(buffers, an_empty_mesh_needs_no_arrays) {
    for (sweep sweep = {.axes = EVERY_ENGINE}; sweep_next(&sweep);) {
        test_call call = {.path = sweep.now.path,
                          .mesh = nrm_triangles(NULL, 0, 0),
                          .positions = nrm_input_f32(NULL),
                          .output.normals = nrm_output_f32(NULL),
                          .options = sweep.now.options};
        cr_assert_eq(call_execute(&call), NRM_OK, "%s", describe(&sweep.now).text);
        cr_assert_eq(call.report.undefined, 0);
    }
}

Test(buffers, a_plan_keeps_no_pointer_into_the_mesh_or_the_options) {
    test_mesh mesh = shape_zoo(6, CELLS_MIXED);
    scenario base = marked_scenario();
    base.path = PATH_PLAN;
    for (sweep sweep = {.base = base, .axes = VARY_ISA | VARY_WEIGHT}; sweep_next(&sweep);) {
        test_call call = call_prepare(&mesh, &sweep.now);
        ledger ledger = {0};
        nrm_allocator allocator = ledger_allocator(&ledger);
        call.options.allocator = &allocator;
        nrm_plan *plan;
        cr_assert_eq(nrm_plan_create(&call.mesh, &call.options, &plan, NULL), NRM_OK);
        memset((void *)call.mesh.indices, 0xFF, mesh.corner_count * sizeof(uint32_t));
        memset((void *)call.mesh.face_offsets, 0xFF, (mesh.face_count + 1) * sizeof(uint32_t));
        memset(&call.mesh, 0xFF, sizeof call.mesh);
        memset(&call.options, 0xFF, sizeof call.options);
        memset(&allocator, 0xFF, sizeof allocator);
        call.status = nrm_plan_normals(plan, call.positions, call.output.normals, &call.report);
        nrm_plan_destroy(plan);
        expect_ordinary_bits(&call, &mesh, &sweep.now);
    }
    mesh_destroy(&mesh);
}
