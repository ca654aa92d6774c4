/* Which corners share a normal by smoothing groups and by stored normals. */
#include "splitting.h"

Test(rules, none_leaves_a_mesh_as_it_is) {
    test_mesh zoo = shape_zoo(6, CELLS_MIXED);
    nrm_mesh mesh = mesh_connectivity(&zoo);
    nrm_split *split;
    cr_assert_eq(nrm_split_create(&mesh, NULL, NULL, &split, NULL), NRM_OK);
    cr_assert(split->mesh.vertex_count == zoo.vertex_count && !split->mesh.normal_groups &&
              !split->mesh.position_indices);
    cr_assert(same_map(split->mesh.indices, zoo.indices, zoo.corner_count));
    cr_assert(same_map(split->mesh.face_offsets, zoo.offsets, zoo.face_count + 1));
    nrm_split_destroy(split);
    mesh_destroy(&zoo);

    cr_assert_eq(normal_count(&(test_mesh){0}, (nrm_sharing){NRM_SHADING_CREASED, .weld = true}),
                 0);
}

Test(rules, flat_faces_and_smoothing_groups) {
    test_mesh box = shape_box(1, 2, 3);
    cr_assert_eq(normal_count(&box, (nrm_sharing){.shading = NRM_SHADING_FLAT}), 24);
    uint32_t groups[6] = {0};
    nrm_sharing sharing = {.smoothing_groups = groups};
    cr_assert_eq(normal_count(&box, sharing), 24);
    memset(groups, 0xFF, sizeof groups);
    cr_assert_eq(normal_count(&box, sharing), 8);
    groups[2] = 7;
    cr_assert_eq(normal_count(&box, sharing), 12);
    mesh_destroy(&box);
}

Test(rules, stored_normals_give_back_the_creases_that_made_them) {
    test_mesh torus = shape_torus(6, CELLS_MIXED);
    nrm_split *made = split_of(&torus, creased(35));
    size_t count = made->mesh.vertex_count;
    cr_assert(torus.vertex_count < count && count < torus.corner_count);
    point *normals = normals_of(&made->mesh, torus.points);
    nrm_stored_normals stored = {nrm_input_f64(normals->xyz), made->mesh.indices, count};
    expect_same_split(made, split_of(&torus, (nrm_sharing){.stored_normals = stored}),
                      torus.corner_count);

    /* As a soup, with normals for each vertex that are rounded and of any length. */
    test_mesh soup = unwelded(torus);
    point *rounded = resize_array(NULL, soup.corner_count, sizeof *rounded);
    uint64_t seed = 1;
    for (size_t i = 0; i < 3 * soup.corner_count; i++) {
        double exact = normals[vertex_at(made, i / 3)].xyz[i % 3];
        rounded[i / 3].xyz[i % 3] =
            (exact + random_between(&seed, -1e-4, 1e-4)) * (i / 3 % 2 ? 1e-200 : 40);
    }
    nrm_sharing sharing = {.stored_normals.values = nrm_input_f64(rounded->xyz), .weld = true};
    cr_assert_eq(normal_count(&soup, sharing), count);
    free(rounded);
    free(normals);
    nrm_split_destroy(made);
    mesh_destroy(&soup);
}

/* Normals near the limit of agreement make the result depend on the order of the corners. */
Test(rules, stored_normals_split_alike_by_vertex_and_by_corner) {
    test_mesh mesh = with_twins(with_twins(shape_torus(6, CELLS_MIXED)));
    point *normals = resize_array(NULL, mesh.vertex_count, sizeof *normals);
    uint64_t seed = 3;
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        normals[vertex] = (point){{random_between(&seed, 0, 0.005), 0, 1}};
    }
    nrm_sharing sharing = {.stored_normals.values = nrm_input_f64(normals->xyz), .weld = true};
    nrm_split *by_vertex = split_of(&mesh, sharing);
    cr_assert(by_vertex->mesh.normal_groups);
    sharing.stored_normals.indices = mesh.indices;
    sharing.stored_normals.count = mesh.vertex_count;
    expect_same_split(by_vertex, split_of(&mesh, sharing), mesh.corner_count);
    nrm_split_destroy(by_vertex);
    free(normals);
    mesh_destroy(&mesh);
}

Test(rules, corners_without_a_stored_direction_share_with_each_other) {
    test_mesh fan = shape_fan(4, 1, true);
    static const float values[][3] = {{0, 0, 0}, {NAN, 1, 0}, {0, 0, 1}};
    static const uint32_t by_face[] = {0, 1, UINT32_MAX, 2};
    uint32_t indices[12];
    for (size_t corner = 0; corner < COUNT_OF(indices); corner++) {
        indices[corner] = by_face[corner / 3];
    }
    nrm_sharing sharing = {.stored_normals = {nrm_input_f32(*values), indices, 3}};
    cr_assert_eq(normal_count(&fan, sharing), 5 + 3);
    mesh_destroy(&fan);
}
