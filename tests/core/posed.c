/* Test meshes with their rest pose, as splitting and the surface checks take them. */
#include "posed.h"

#include <math.h>

nrm_mesh posed(const test_mesh *mesh) {
    nrm_mesh view = mesh_connectivity(mesh);
    view.rest = nrm_input_strided_f64(mesh->points, sizeof(point));
    return view;
}

test_mesh unwelded(test_mesh mesh) {
    test_mesh soup = mesh_copy(&mesh);
    soup.points = resize_array(soup.points, mesh.corner_count, sizeof(point));
    soup.vertex_count = mesh.corner_count;
    for (uint32_t corner = 0; corner < mesh.corner_count; corner++) {
        soup.points[corner] = mesh.points[mesh.indices[corner]];
        soup.indices[corner] = corner;
    }
    mesh_destroy(&mesh);
    return soup;
}

test_mesh shape_book(size_t count) {
    test_mesh book = {0};
    mesh_add_vertex(&book, 0, 0, 0);
    mesh_add_vertex(&book, 0, 0, 1);
    uint64_t seed = count;
    for (uint32_t page = 0; page < count; page++) {
        double angle = random_between(&seed, 0, DEGREES(360));
        uint32_t tip = mesh_add_vertex(&book, cos(angle), sin(angle), 0.5);
        MESH_ADD_FACE(&book, page % 2, 1 - page % 2, tip);
    }
    return book;
}

nrm_split *split_of(const test_mesh *mesh, nrm_sharing sharing) {
    nrm_mesh view = posed(mesh);
    nrm_split *split;
    nrm_report report;
    REQUIRE(nrm_split_create(&view, &sharing, NULL, &split, &report) == NRM_OK, "%s", report.cause);
    return split;
}

void expect_survives_failures(nrm_status (*attempt)(const void *context, const nrm_options *options,
                                                    nrm_report *report),
                              const void *context) {
    for (size_t failing = 1;; failing++) {
        ledger account = {.failing_request = failing};
        nrm_allocator allocator = ledger_allocator(&account);
        nrm_report report;
        nrm_status status = attempt(context, &(nrm_options){.allocator = &allocator}, &report);
        REQUIRE(account.live_blocks == 0 && !account.used_by_other_thread, "request %zu", failing);
        if (account.requests < failing) {
            REQUIRE(status == NRM_OK && failing > 2, "%zu requests", account.requests);
            return;
        }
        REQUIRE(status == NRM_ERROR_MEMORY && report.cause, "request %zu", failing);
    }
}
