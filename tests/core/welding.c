/* Which vertices count as one. */
#include "splitting.h"

Test(welding, joins_equal_finite_positions_within_a_part) {
    static const float positions[][3] = {{0, 1, 2},        {-0.0F, 1, 2}, {1e-44F, 1, 2},
                                         {NAN, 1, 2},      {NAN, 1, 2},   {INFINITY, 1, 2},
                                         {INFINITY, 1, 2}, {0, 1, 2}};
    static const uint32_t parts[] = {4, 9, 4, 4, 4, 4, 4, 9};
    static const uint32_t wanted[][8] = {{0, 0, 2, 3, 4, 5, 6, 0},
                                         {0, 1, 2, 3, 4, 5, 6, 1},
                                         {0, 0, 0, 3, 4, 5, 6, 0},
                                         {0, 1, 0, 3, 4, 5, 6, 1}};
    nrm_mesh mesh = nrm_triangles(NULL, 0, COUNT_OF(positions));
    mesh.rest = nrm_input_f32(*positions);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        nrm_sharing sharing = {.weld = true, .welding = {i < 2 ? 0 : 0.1, i % 2 ? parts : NULL}};
        nrm_split *split;
        cr_assert_eq(nrm_split_create(&mesh, &sharing, NULL, &split, NULL), NRM_OK);
        cr_assert(same_map(split->mesh.normal_groups, wanted[i], 8), "case %zu", i);
        nrm_split_destroy(split);
    }
}

static void expect_as_a_search(const test_mesh *cloud, nrm_welding welding) {
    nrm_split *split = split_of(cloud, (nrm_sharing){.weld = true, .welding = welding});
    cr_assert_not_null(split->mesh.normal_groups);
    for (uint32_t vertex = 0; vertex < cloud->vertex_count; vertex++) {
        uint32_t first = 0;
        while (first < vertex &&
               (group_of(split, first) != first ||
                (welding.parts && welding.parts[first] != welding.parts[vertex]) ||
                point_distance(cloud->points[first], cloud->points[vertex]) > welding.tolerance)) {
            first++;
        }
        REQUIRE(group_of(split, vertex) == first, "vertex %u", vertex);
    }
    nrm_split_destroy(split);
}

Test(welding, with_a_tolerance_matches_a_search_of_all_vertices) {
    static const double places[][2] = {{1, 0}, {1e-120, 0}, {1e120, 0}, {1, -1e9}, {1, 1e15}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        test_mesh cloud = shape_tangle(1500, 0);
        mesh_scale(&cloud, places[i][0]);
        double tolerance = point_distance(cloud.points[0], cloud.points[1]) / 9;
        mesh_translate(&cloud, places[i][1], 0, 0);
        expect_as_a_search(&cloud, (nrm_welding){tolerance, NULL});
        mesh_destroy(&cloud);
    }
}

Test(welding, within_tiny_or_crowded_parts_matches_a_search) {
    enum { COUNT = 1500 };
    test_mesh cloud = shape_tangle(COUNT, 0);
    double tolerance = point_distance(cloud.points[0], cloud.points[1]) / 4;
    for (uint32_t size = 5; size < COUNT; size *= 6) {
        uint32_t parts[COUNT];
        for (uint32_t vertex = 0; vertex < COUNT; vertex++) {
            parts[vertex] = vertex / size;
        }
        expect_as_a_search(&cloud, (nrm_welding){tolerance, parts});
    }
    mesh_destroy(&cloud);
}
