/* Large meshes whose faces move along their vertices, which nrm_normals finishes as it goes. */
#include "checks.h"

enum { FACES = 24000 };

static void add_unused(test_mesh *mesh, size_t count) {
    for (size_t i = 0; i < count; i++) {
        mesh_add_vertex(mesh, 1, 2, 3);
    }
}

/* Sheets and soups in turn, with gaps of unused vertices that are wider than any buffer at each
 * end, and narrower ones between. */
static test_mesh patchwork(void) {
    test_mesh mesh = {0};
    add_unused(&mesh, 20001);
    for (size_t part = 0; mesh.face_count < FACES; part++) {
        mesh_absorb(&mesh, shape_terrain(3 + part % 29, CELLS_TRIANGLES));
        mesh_absorb(&mesh, shape_soup(100 + 37 * part, 3));
        add_unused(&mesh, part % 3 * 211);
    }
    add_unused(&mesh, 20003);
    return mesh;
}

static void expect_small_buffers(const test_mesh *mesh, int threads) {
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    test_call call = call_prepare(mesh, &(scenario){.options.threads = threads});
    call.options.allocator = &allocator;
    cr_assert_eq(call_execute(&call), NRM_OK);
    cr_assert_lt(ledger.peak_bytes, 8 * mesh->vertex_count, "%zu bytes on %d threads",
                 ledger.peak_bytes, threads);
    call_destroy(&call);
}

Test(bands, need_less_than_half_a_sum_for_each_vertex_and_give_the_serial_bits) {
    test_mesh mesh = patchwork();
    expect_small_buffers(&mesh, 1);
    expect_small_buffers(&mesh, 3);
    expect_oracle(&mesh, marked_scenario(), VARY_VECTOR_ISA | VARY_PRECISION, WELL_SHAPED);
    expect_equal_bits(mesh, PATH_ONCE, 0, VARY_THREADS | VARY_LAYOUT);
}

Test(bands, soups_with_wide_indices_from_one) {
    for (size_t size = 3; size <= 4; size++) {
        test_mesh mesh = shape_soup(FACES, size);
        scenario base = {.index_type = NRM_INDEX_U64, .index_base = 1};
        base.options.weight = size == 3 ? NRM_WEIGHT_AREA : NRM_WEIGHT_ANGLE;
        expect_small_buffers(&mesh, 3);
        expect_oracle(&mesh, base, VARY_THREADS | VARY_GUARDS, WELL_SHAPED);
        mesh_destroy(&mesh);
    }
}

Test(bands, one_face_that_reaches_far_back_is_still_added) {
    for (size_t face = FACES / 3; face < FACES; face += FACES / 4) {
        test_mesh mesh = shape_soup(FACES, 3);
        mesh.points[5] = mesh.points[mesh.indices[3 * face]];
        mesh.indices[3 * face] = 5;
        expect_oracle(&mesh, marked_scenario(), VARY_THREADS, CONDITIONED);
        mesh_destroy(&mesh);
    }
}

Test(bands, a_late_bad_index_or_want_of_memory_leaves_nothing_written) {
    test_mesh mesh = shape_soup(FACES, 4);
    for (sweep sweep = {.axes = VARY_THREADS}; sweep_next(&sweep);) {
        ledger ledger = {.failing_request = 1};
        nrm_allocator allocator = ledger_allocator(&ledger);
        test_call call = call_prepare(&mesh, &sweep.now);
        call.options.allocator = &allocator;
        cr_assert(call_execute_watched(&call) && call.status == NRM_ERROR_MEMORY);
        size_t face = FACES - 1000;
        store_index((void *)call.mesh.indices, NRM_INDEX_U32, 4 * face, mesh.vertex_count);
        cr_assert(call_execute_watched(&call) && call.status == NRM_ERROR_INDEX);
        cr_assert_eq(call.report.face, face);
        call_destroy(&call);
    }
    mesh_destroy(&mesh);
}
