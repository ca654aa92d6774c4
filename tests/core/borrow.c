/* Large meshes without a workspace, for which nrm_normals keeps sums in the caller's output. */
#include "checks.h"

#include <math.h>

/* In f64, the sums of so many vertices are more than an allocator would keep. */
enum { VERTICES = 1000003, SUM_SIZE = 4 * sizeof(double) };

/* A fan, every kind of vertex and a non-finite one, spread thinly and in no order. */
static test_mesh far_flung(void) {
    test_mesh mesh = shape_fan(900, 150, true);
    mesh_absorb(&mesh, shape_zoo(100, CELLS_TRIANGLES));
    mesh.points[1000].xyz[1] = NAN;
    while (mesh.vertex_count < VERTICES) {
        mesh_add_vertex(&mesh, 1, 2, 3);
    }
    uint32_t *numbers = random_permutation(VERTICES, 1);
    mesh_relabel(&mesh, numbers);
    free(numbers);
    for (uint32_t vertex = 0; vertex < 2; vertex++) { /* so that both ends are in use */
        MESH_ADD_FACE(&mesh, vertex, VERTICES - 2, VERTICES - 1);
    }
    return mesh;
}

static scenario in_f64(int threads) {
    scenario base = marked_scenario();
    base.input_format = base.output_format = NRM_FORMAT_F64;
    base.options.threads = threads;
    base.placement = BEFORE_GUARD;
    return base;
}

static void expect_borrowing(const test_mesh *mesh, scenario now) {
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    test_call call = call_prepare(mesh, &now);
    call.options.allocator = &allocator;
    cr_assert_eq(call_execute(&call), NRM_OK);
    cr_assert_eq(ledger.live_blocks, 0);
    size_t others = (size_t)now.options.threads - 1;
    cr_assert_lt(ledger.peak_bytes, (others + 0.3) * SUM_SIZE * mesh->vertex_count);
    now.path = PATH_WORKSPACE;
    expect_ordinary_bits(&call, mesh, &now);
}

Test(borrow, one_buffer_takes_a_quarter_of_its_memory_and_gives_the_same_bits) {
    test_mesh mesh = far_flung();
    for (sweep sweep = {.base = in_f64(1), .axes = VARY_VECTOR_ISA}; sweep_next(&sweep);) {
        expect_borrowing(&mesh, sweep.now);
    }
    mesh_destroy(&mesh);
}

Test(borrow, beside_the_buffer_of_another_thread) {
    test_mesh mesh = far_flung();
    for (size_t face = 0; face < VERTICES / 3; face++) { /* enough to be worth two buffers */
        const uint32_t *corners = mesh.indices + 3 * (1000 + face % 15000);
        MESH_ADD_FACE(&mesh, corners[0], corners[1], corners[2]);
    }
    scenario now = in_f64(2);
    now.output_layout = LAYOUT_MISALIGNED;
    expect_borrowing(&mesh, now);
    mesh_destroy(&mesh);
}

Test(borrow, a_late_bad_index_or_want_of_memory_leaves_nothing_written) {
    test_mesh mesh = far_flung();
    scenario now = in_f64(1);
    test_call call = call_prepare(&mesh, &now);
    for (size_t request = 1; request <= 3; request++) {
        ledger ledger = {.failing_request = request};
        nrm_allocator allocator = ledger_allocator(&ledger);
        call.options.allocator = &allocator;
        cr_assert(call_execute_watched(&call) && call.status == NRM_ERROR_MEMORY);
        cr_assert_eq(ledger.live_blocks, 0);
    }
    call.options.allocator = NULL;
    for (uint32_t face = 0; face < VERTICES / 3; face++) { /* or sizing would find the bad index */
        MESH_ADD_FACE(&mesh, 0, 1, VERTICES - 1);
    }
    call_destroy(&call);
    call = call_prepare(&mesh, &now);
    store_index((void *)call.mesh.indices, NRM_INDEX_U32, mesh.corner_count - 1, VERTICES);
    cr_assert(call_execute_watched(&call) && call.status == NRM_ERROR_INDEX);
    cr_assert_eq(call.report.face, mesh.face_count - 1);
    call_destroy(&call);
    mesh_destroy(&mesh);
}
