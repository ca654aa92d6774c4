/* A split's uses, its sameness on any path, and its errors. */
#include "splitting.h"

#include <fenv.h>

Test(splits, give_the_same_normals_both_ways_and_copy_attributes) {
    test_mesh mesh = with_twins(shape_torus(6, CELLS_MIXED));
    nrm_sharing sharing = welded(35);
    nrm_split *split = split_of(&mesh, sharing);
    size_t count = split->mesh.vertex_count;
    point *copied = resize_array(NULL, count, sizeof *copied);
    cr_assert_eq(nrm_split_copy(split, sizeof(point), mesh.points, 0, copied, 0), NRM_OK);
    point *mapped = normals_of(&split->mesh, mesh.points);
    point *direct = normals_of(&split->buffer_mesh, copied);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        REQUIRE(point_distance(mapped[vertex], direct[group_of(split, vertex)]) < 1e-13, "%u",
                vertex);
        REQUIRE(vertex >= mesh.vertex_count || split->sources[vertex] == vertex, "%u", vertex);
    }

    /* In place, and one member of a record at a time. */
    memset(direct, 0, count * sizeof *direct);
    memcpy(direct, mesh.points, mesh.vertex_count * sizeof *direct);
    for (size_t axis = 0; axis < 3; axis++) {
        double *member = &direct->xyz[axis];
        cr_assert_eq(nrm_split_copy(split, 8, member, 24, member, 24), NRM_OK);
    }
    cr_assert_arr_eq(direct, copied, count * sizeof *copied);
    cr_assert_eq(nrm_split_copy(split, 8, direct, 24, direct, 16), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_split_copy(split, 8, direct, 4, copied, 0), NRM_ERROR_ARGUMENT);
    nrm_split_destroy(split);
    split = split_of(&mesh, (nrm_sharing){.per_corner = true});
    cr_assert_eq(nrm_split_copy(split, 1, direct, 0, direct, 0), NRM_ERROR_ARGUMENT);
    nrm_split_destroy(split);
    free(copied);
    free(mapped);
    free(direct);
    mesh_destroy(&mesh);
}

Test(splits, chain) {
    test_mesh mesh = with_twins(shape_torus(6, CELLS_MIXED));
    nrm_sharing sharing = welded(40);
    nrm_split *first = split_of(&mesh, sharing);
    nrm_split *second;
    cr_assert_eq(nrm_split_create(&first->mesh, NULL, NULL, &second, NULL), NRM_OK);
    expect_same_split(first, second, mesh.corner_count);

    sharing.crease_angle = DEGREES(20);
    nrm_split *direct = split_of(&mesh, sharing);
    for (int weld = 0; weld < 2; weld++) {
        sharing.weld = weld;
        cr_assert_eq(nrm_split_create(&first->mesh, &sharing, NULL, &second, NULL), NRM_OK);
        for (size_t a = 0; a < mesh.corner_count; a++) {
            REQUIRE(second->mesh.position_indices[vertex_at(second, a)] == mesh.indices[a], "%zu",
                    a);
            for (size_t b = 0; b < a; b++) {
                REQUIRE(share(second, a, b) == share(direct, a, b), "%zu and %zu", a, b);
            }
        }
        nrm_split_destroy(second);
    }
    nrm_split_destroy(direct);
    nrm_split_destroy(first);
    mesh_destroy(&mesh);
}

Test(splits, are_the_same_for_any_indices_and_instruction_set) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh mesh = with_twins(shape_zoo(70, kind));
        nrm_sharing sharing = welded(12);
        nrm_split *plain = split_of(&mesh, sharing);
        for (unsigned i = 0; i < 12; i++) {
            test_call call = call_prepare(&mesh, &(scenario){.input_format = NRM_FORMAT_F64,
                                                             .input_layout = i % LAYOUT_COUNT,
                                                             .index_type = i % 3,
                                                             .offset_type = (i + 1) % 3,
                                                             .index_base = i % 2,
                                                             .with_offsets = i / 6,
                                                             .misaligned_numbers = i % 4 == 0,
                                                             .placement = i / 4});
            call.mesh.rest = call.positions;
            nrm_isa isa = NRM_ISA_SSE2 + i % 4;
            nrm_options options = {.isa = nrm_isa_available(isa) ? isa : 0};
            nrm_split *split;
            cr_assert_eq(nrm_split_create(&call.mesh, &sharing, &options, &split, NULL), NRM_OK);
            expect_same_split(plain, split, mesh.corner_count);
            call_destroy(&call);
        }
        nrm_split_destroy(plain);
        mesh_destroy(&mesh);
    }
}

static nrm_split *split_with(const test_mesh *mesh, nrm_sharing sharing, nrm_options options) {
    test_call call = call_prepare(mesh, &(scenario){.input_format = NRM_FORMAT_F64});
    call.mesh.rest = call.positions;
    nrm_split *split;
    nrm_report report;
    cr_assert_eq(nrm_split_create(&call.mesh, &sharing, &options, &split, &report), NRM_OK);
    cr_assert_eq(report.threads, THREADED ? options.threads : 1);
    call_destroy(&call);
    return split;
}

Test(splits, are_the_same_on_any_threads) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh mesh = with_twins(shape_zoo(kind == CELLS_TRIANGLES ? 275 : 330, kind));
        nrm_split *alone = split_with(&mesh, welded(12), (nrm_options){.threads = 1});
        nrm_options shared = {.threads = kind == CELLS_TRIANGLES ? 3 : 2};
        expect_same_split(alone, split_with(&mesh, welded(12), shared), mesh.corner_count);
        nrm_split_destroy(alone);
        mesh_destroy(&mesh);
    }
}

/* The reference path has only the general code, where the others have kernels for small rings. */
Test(splits, are_the_same_for_rings_of_every_size_and_tangle) {
    for (size_t round = 0; round < 80; round++) {
        test_mesh mesh = shape_rings(round);
        nrm_sharing sharing = creased((double)(round * 37 % 180));
        sharing.sharp_edges = mesh.indices;
        sharing.sharp_edge_count = round % 3 ? 0 : mesh.corner_count / 20;
        nrm_split *general =
            split_with(&mesh, sharing, (nrm_options){.threads = 1, .isa = NRM_ISA_REFERENCE});
        EACH_ISA(isa) {
            nrm_options options = {.threads = 1, .isa = isa};
            expect_same_split(general, split_with(&mesh, sharing, options), mesh.corner_count);
        }
        nrm_split_destroy(general);
        mesh_destroy(&mesh);
    }
}

/* Work that grew with the square of these would outlast the test's time limit. */
Test(splits, take_huge_fans_books_and_crowds) {
    enum { HUGE_COUNT = 400000 };
    test_mesh mesh = shape_fan(HUGE_COUNT, HUGE_COUNT / 6, true);
    cr_assert_eq(normal_count(&mesh, creased(170)), mesh.vertex_count);
    mesh_destroy(&mesh);
    mesh = shape_book(HUGE_COUNT);
    cr_assert_eq(normal_count(&mesh, creased(5)), mesh.vertex_count);
    mesh = unwelded(mesh);
    nrm_sharing sharing = {.shading = NRM_SHADING_CREASED, .weld = true, .welding.tolerance = 10};
    cr_assert_eq(normal_count(&mesh, (nrm_sharing){.weld = true, .welding.tolerance = 10}), 1);
    cr_assert_leq(normal_count(&mesh, sharing), HUGE_COUNT);
    mesh_scale(&mesh, 0);
    sharing.welding.tolerance = 0;
    cr_assert_eq(normal_count(&mesh, sharing), 1);
    mesh_destroy(&mesh);
}

static nrm_status split_by_every_rule(const void *context, const nrm_options *options,
                                      nrm_report *report) {
    const test_mesh *mesh = context;
    nrm_mesh view = posed(mesh);
    nrm_sharing sharing = {NRM_SHADING_CREASED,   0.2,  mesh->indices,       mesh->indices, 9,
                           {.values = view.rest}, true, {.tolerance = 1e-3}, false};
    nrm_split *split = (nrm_split *)&view;
    nrm_status status = nrm_split_create(&view, &sharing, options, &split, report);
    REQUIRE((status == NRM_OK) == (split != NULL), "%s", nrm_status_text(status));
    nrm_split_destroy(split);
    return status;
}

Test(splits, survive_each_failed_allocation_and_raise_no_exception) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh mesh = with_twins(shape_two_sided(30, kind));
        mesh_absorb(&mesh, shape_tangle(20, 100));
        feclearexcept(FE_ALL_EXCEPT);
        expect_survives_failures(split_by_every_rule, &mesh);
        cr_assert_eq(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
        mesh_destroy(&mesh);
    }
}

static nrm_report expect_refusal(nrm_mesh mesh, nrm_sharing sharing, nrm_status status,
                                 const char *word) {
    nrm_split *split = (nrm_split *)&mesh;
    nrm_report report;
    cr_assert_eq(nrm_split_create(&mesh, &sharing, NULL, &split, &report), status, "%s", word);
    cr_assert(!split && strstr(report.cause, word), "%s", report.cause);
    return report;
}

Test(splits, name_what_is_wrong) {
    test_mesh box = shape_box(1, 1, 1);
    nrm_mesh mesh = posed(&box);
    nrm_status argument = NRM_ERROR_ARGUMENT;
    expect_refusal(mesh_connectivity(&box), creased(30), argument, "rest pose");
    expect_refusal(mesh, (nrm_sharing){.shading = 3}, argument, "shading");
    expect_refusal(mesh, creased(181), argument, "radians");
    expect_refusal(mesh, creased(NAN), argument, "radians");
    expect_refusal(mesh, (nrm_sharing){.crease_angle = 1}, argument, "CREASED");
    expect_refusal(mesh, (nrm_sharing){.welding.tolerance = 1}, argument, "weld");
    expect_refusal(mesh, (nrm_sharing){.weld = true, .welding.tolerance = -1}, argument,
                   "negative");
    expect_refusal(mesh, (nrm_sharing){.sharp_edge_count = 1}, argument, "null");
    cr_assert_eq(nrm_split_create(&mesh, NULL, NULL, NULL, NULL), argument);

    uint32_t numbers[24] = {[9] = 8};
    nrm_report report =
        expect_refusal(mesh, (nrm_sharing){.sharp_edges = numbers, .sharp_edge_count = 5},
                       NRM_ERROR_INDEX, "sharp edge");
    cr_assert(report.face == 4 && report.value == 8);
    report = expect_refusal(mesh, (nrm_sharing){.stored_normals = {mesh.rest, numbers, 8}},
                            NRM_ERROR_INDEX, "stored normal");
    cr_assert(report.face == 2 && report.value == 8);
    mesh.indices = numbers;
    cr_assert_eq(expect_refusal(mesh, creased(30), NRM_ERROR_INDEX, "vertex").face, 2);
    mesh_destroy(&box);
}
