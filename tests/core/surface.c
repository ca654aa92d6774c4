/* Winding repair, and the faults of a surface. */
#include "posed.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static void reverse_all(test_mesh *mesh) {
    for (size_t face = 0; face < mesh->face_count; face++) {
        mesh_reverse_face(mesh, face);
    }
}

/* Applies the flips, and returns the counts. */
static nrm_winding orient(test_mesh *mesh, const nrm_welding *welding, bool clockwise) {
    nrm_mesh view = posed(mesh);
    nrm_winding *winding;
    cr_assert_eq(
        nrm_winding_create(&view, welding, &(nrm_options){.clockwise = clockwise}, &winding, NULL),
        NRM_OK);
    cr_assert_eq(nrm_flip_faces(&view, &winding->flips, sizeof(uint32_t), mesh->indices, NULL),
                 NRM_OK);
    nrm_winding counts = *winding;
    nrm_winding_destroy(winding);
    return counts;
}

/* Flips every `period`th face, or none for 0, and requires that the repair undoes just that.
 * Destroys the mesh. */
static nrm_winding expect_restored(test_mesh mesh, uint32_t period) {
    test_mesh spoiled = mesh_copy(&mesh);
    nrm_mesh view = posed(&spoiled);
    uint32_t *faces = resize_array(NULL, mesh.face_count, sizeof *faces);
    nrm_list flips = {faces, 0, 0};
    for (uint32_t face = 0; period && face < mesh.face_count; face += period) {
        faces[flips.count++] = face;
    }
    nrm_flip_faces(&view, &flips, sizeof(uint32_t), spoiled.indices, NULL);
    free(faces);
    nrm_winding counts = orient(&spoiled, NULL, false);
    REQUIRE(counts.flips.count == (period ? (mesh.face_count + period - 1) / period : 0) &&
                memcmp(spoiled.indices, mesh.indices, mesh.corner_count * sizeof(uint32_t)) == 0,
            "%zu flips of %zu faces, with period %u", counts.flips.count, mesh.face_count, period);
    mesh_destroy(&spoiled);
    mesh_destroy(&mesh);
    return counts;
}

/* A cube about (x, y, z). */
static test_mesh cube(double side, double x, double y, double z, bool inward) {
    test_mesh box = shape_box(side, side, side);
    const double *low = box.points[0].xyz;
    mesh_translate(&box, x - side / 2 - low[0], y - side / 2 - low[1], z - side / 2 - low[2]);
    if (inward) {
        reverse_all(&box);
    }
    return box;
}

static test_mesh both(test_mesh mesh, test_mesh part) {
    mesh_absorb(&mesh, part);
    return mesh;
}

Test(winding, turns_closed_surfaces_outward_at_any_scale_and_place) {
    static const double places[][2] = {{1, 0}, {1e-140, 0}, {1e140, 0}, {1, 1e14}};
    for (uint32_t i = 0; i < 4 * COUNT_OF(places) * CELLS_COUNT; i++) {
        test_mesh torus = shape_torus(6, i % CELLS_COUNT);
        mesh_scatter(&torus, i);
        mesh_scale(&torus, places[i / 12][0]);
        mesh_translate(&torus, places[i / 12][1], -places[i / 12][1], 0);
        uint32_t period = i % 4;
        nrm_winding found = expect_restored(i % 5 ? torus : unwelded(torus), period);
        cr_assert(found.components == 1 && found.closed_components == 1);
        cr_assert_eq(found.inconsistent_edges == 0, period < 2);
        cr_assert(period == 2 || found.inside_out_components == (period == 1));
    }
}

Test(winding, follows_the_clockwise_convention) {
    test_mesh box = cube(1, 0, 0, 0, false);
    cr_assert_eq(orient(&box, NULL, true).flips.count, 6);
    cr_assert_eq(orient(&box, NULL, true).flips.count, 0);
    mesh_destroy(&box);
}

Test(winding, keeps_the_side_that_most_of_an_open_surface_has) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh sheet = shape_terrain(9, kind);
        cr_assert_eq(expect_restored(mesh_copy(&sheet), 3).closed_components, 0);
        reverse_all(&sheet);
        expect_restored(unwelded(sheet), 4);
    }
}

Test(winding, sees_across_gaps_within_the_tolerance_and_not_across_parts) {
    test_mesh soup = unwelded(cube(1, 0, 0, 0, true));
    uint32_t parts[24] = {1, 1, 1, 1};
    cr_assert_eq(orient(&soup, &(nrm_welding){0, parts}, false).components, 2);
    for (size_t vertex = 0; vertex < soup.vertex_count; vertex++) {
        soup.points[vertex].xyz[0] += 1e-6 * (double)vertex;
    }
    cr_assert_eq(orient(&soup, NULL, false).components, 6);
    cr_assert_eq(orient(&soup, &(nrm_welding){.tolerance = 1e-3}, false).flips.count, 6);
    mesh_destroy(&soup);
}

static test_mesh hollow_cube(void) {
    test_mesh mesh = both(cube(6, 0, 0, 0, true), cube(10, 0, 0, 0, false));
    return both(both(mesh, cube(2, 0, 0, 0, false)), cube(1, 4, 4, 4, false));
}

Test(winding, keeps_cavities_and_inner_solids_as_they_are_to_their_host) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        test_mesh mesh = hollow_cube();
        if (seed > 2) {
            mesh_rotate(&mesh, seed);
        }
        nrm_winding found = expect_restored(mesh, (uint32_t[]){0, 1, 7}[seed % 3]);
        cr_assert_eq(found.inside_out_components, seed % 3 == 1 ? 4 : 0);
    }

    /* Within a torus's bounds, but in its hole. */
    test_mesh torus = shape_torus(6, CELLS_TRIANGLES);
    test_mesh mesh = both(torus, cube(0.1, 0, 0, 0, true));
    cr_assert_eq(orient(&mesh, NULL, false).flips.count, 6);
    mesh_destroy(&mesh);
}

/* Every other cube has a cavity, which must turn over with it, and only with it. */
Test(winding, finds_hosts_in_walls_floors_and_blocks_of_solids) {
    const size_t sides[][2] = {{1, 24}, {24, 1}, {24, 24}, {8, 8}, {1, 1}};
    for (size_t way = 0; way < COUNT_OF(sides); way++) {
        test_mesh mesh = {0};
        size_t inward = 0;
        for (size_t i = 0; i < 576; i++) {
            size_t row = i / sides[way][0];
            size_t cell[3] = {i % sides[way][0], row % sides[way][1], row / sides[way][1]};
            for (size_t inner = 0; inner <= i % 2; inner++) {
                bool reversed = i % 3 == 0;
                mesh_absorb(&mesh, cube(inner ? 0.25 : 0.5, (double)cell[0], (double)cell[1],
                                        (double)cell[2], reversed != inner));
                inward += reversed;
            }
        }
        cr_assert_eq(orient(&mesh, NULL, false).inside_out_components, inward);
        cr_assert_eq(orient(&mesh, NULL, false).flips.count, 0);
        mesh_destroy(&mesh);
    }
}

/* A cavity that its host misses would pass for a solid that is inside out. */
Test(winding, finds_many_cavities_in_one_host) {
    for (int axis = 0; axis < 4; axis++) { /* in a row along each, then in a block */
        test_mesh mesh = cube(100, 0, 0, 0, false);
        for (int i = 0; i < 64; i++) {
            int cell[3] = {i % 4, i / 4 % 4, i / 16};
            double place[3];
            for (int j = 0; j < 3; j++) {
                place[j] = axis == 3 ? 20 * cell[j] - 30 : axis == j ? i - 32 : 1 + j;
            }
            mesh_absorb(&mesh, cube(0.5, place[0], place[1], place[2], true));
        }
        cr_assert_eq(orient(&mesh, NULL, false).flips.count, 0);
        mesh_destroy(&mesh);
    }
}

Test(winding, keeps_solids_that_touch_apart) {
    for (int offset = 0; offset < 4; offset++) { /* coincident; a face, an edge, a corner shared */
        test_mesh mesh =
            both(cube(1, 0, 0, 0, false), cube(1, offset > 0, offset > 1, offset > 2, false));
        cr_assert_eq(expect_restored(mesh_copy(&mesh), 1).closed_components, 2);
        expect_restored(mesh, 5);
    }
    test_mesh soup = unwelded(both(cube(1, 0, 0, 0, false), cube(1, 1, 1, 0, false)));
    cr_assert_eq(expect_restored(soup, 1).closed_components, 2);
}

Test(winding, leaves_two_sided_sheets_and_tolerates_faces_without_area) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        expect_restored(shape_two_sided(5, kind), 0);
        test_mesh back = shape_terrain(5, kind);
        reverse_all(&back);
        mesh_reorder(&back, kind);
        cr_assert_eq(expect_restored(both(shape_terrain(5, kind), back), 0).closed_components, 1);
    }
    test_mesh box = cube(2, 1, 1, 1, true);
    MESH_ADD_FACE(&box, 0, 0, 1);
    MESH_ADD_FACE(&box, 0, 1, 8);
    mesh_add_vertex(&box, 1, 0, 0);
    nrm_winding found = orient(&box, NULL, false);
    cr_assert(found.flips.count == 6 && found.closed_components == 1);
    box.points[7].xyz[1] = NAN;
    cr_assert_eq(orient(&box, NULL, true).flips.count, 0);
    mesh_destroy(&box);
}

Test(winding, reports_a_moebius_strip_and_repairs_the_rest) {
    enum { CELLS = 9 };
    test_mesh strip = {0};
    for (uint32_t i = 0; i < 2 * CELLS; i++) {
        double angle = DEGREES(360) * (i - i % 2) / (2 * CELLS);
        double across = i % 2 ? 1 : -1;
        double radius = 3 + across * cos(angle / 2);
        mesh_add_vertex(&strip, radius * cos(angle), radius * sin(angle), across * sin(angle / 2));
    }
    for (uint32_t i = 0; i + 2 < 2 * CELLS; i += 2) {
        MESH_ADD_FACE(&strip, i, i + 1, i + 3, i + 2);
    }
    MESH_ADD_FACE(&strip, 2 * CELLS - 2, 2 * CELLS - 1, 0, 1);
    test_mesh mesh = both(strip, cube(1, 9, 9, 9, true));
    nrm_winding found = orient(&mesh, NULL, false);
    cr_assert(found.unorientable_components == 1 && found.unorientable_faces.count == CELLS);
    cr_assert(found.flips.count == 6 && found.inconsistent_edges == 1);
    mesh_destroy(&mesh);
}

/* Work that grew with the square of these would outlast the test's time limit. */
Test(winding, takes_huge_books_and_crowds) {
    expect_restored(shape_book(400000), 0);
    test_mesh crowd = cube(100000, 0, 0, 0, false);
    for (int i = 0; i < 40000; i++) {
        mesh_absorb(&crowd, i % 2 ? cube(0.5, 0, 0, i, true) : cube(1, 1e6, 0, 0, false));
    }
    expect_restored(crowd, 1);
}

Test(flipping, keeps_first_corners_and_refuses_a_bad_list) {
    static const uint32_t indices[] = {9, 0, 1, 2, 0, 1, 2, 3, 4};
    static const uint32_t offsets[] = {1, 4, 9};
    nrm_mesh mesh = nrm_polygons(indices, offsets, 2, 5);
    char labels[] = "--a1b1c1a2b2c2d2e2";
    cr_assert_eq(nrm_flip_faces(&mesh, &(nrm_list){offsets, 2, 0}, 2, labels, NULL),
                 NRM_ERROR_INDEX);
    cr_assert_eq(nrm_flip_faces(&mesh, NULL, 2, labels, NULL), NRM_OK);
    cr_assert_str_eq(labels, "--a1c1b1a2e2d2c2b2");
    cr_assert_eq(nrm_flip_faces(&mesh, &(nrm_list){offsets, 1, 1}, 2, labels, NULL), NRM_OK);
    cr_assert_str_eq(labels, "--a1b1c1a2e2d2c2b2");
}

static void expect_list(nrm_list list, const uint32_t wanted[], size_t count) {
    cr_assert_eq(list.count, count);
    cr_assert(count == 0 || memcmp(list.numbers, wanted, count * sizeof *wanted) == 0);
}

#define EXPECT_LIST(list, ...)                                                                     \
    expect_list(list, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

Test(findings, name_each_fault) {
    static const float positions[][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 0, 0},  {1, 1, 0},
                                         {0, 1, 0}, {2, 0, 0}, {0, 0, 0}, {NAN, 0, 0}};
    static const float normals[][3] = {{0, 0, -1}, {0, 0, 1}, {0, 0, 1},  {0, 0, 2}, {0, 0, 0},
                                       {0, 1, 1},  {0, 0, 0}, {0, 0, -1}, {0, 0, -1}};
    static const uint32_t indices[] = {0, 1, 2, 0, 1, 6, 3, 4, 5, 0, 1, 8};
    nrm_mesh mesh = nrm_triangles(indices, 4, COUNT_OF(positions));
    mesh.rest = nrm_input_f32(*positions);
    nrm_stored_normals stored = {.values = nrm_input_f32(*normals)};
    nrm_findings *found;
    cr_assert_eq(nrm_findings_create(&mesh, &stored, NULL, NULL, &found, NULL), NRM_OK);
    EXPECT_LIST(found->degenerate_faces, 1, 3);
    EXPECT_LIST(found->seam_vertices, 1, 2, 3, 5);
    EXPECT_LIST(found->hard_seam_vertices, 2, 5);
    EXPECT_LIST(found->opposed_vertices, 0);
    EXPECT_LIST(found->directionless_vertices, 4);
    nrm_findings_destroy(found);

    mesh.normal_groups = (uint32_t[]){0, 1, 2, 1, 4, 5, 6, 7, 8};
    cr_assert_eq(
        nrm_findings_create(&mesh, &stored, NULL, &(nrm_options){.clockwise = true}, &found, NULL),
        NRM_OK);
    EXPECT_LIST(found->seam_vertices, 2, 5);
    EXPECT_LIST(found->opposed_vertices, 1, 2, 3, 5);
    nrm_findings_destroy(found);

    cr_assert_eq(nrm_findings_create(&mesh, NULL, NULL, NULL, NULL, NULL), NRM_ERROR_ARGUMENT);
    mesh.rest.x = NULL;
    cr_assert_eq(nrm_findings_create(&mesh, NULL, NULL, NULL, &found, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_null(found);
}

Test(findings, never_oppose_normals_that_the_library_computed) {
    test_mesh tangle = unwelded(shape_tangle(60, 200));
    nrm_split *split = split_of(&tangle, (nrm_sharing){.weld = true});
    nrm_mesh mesh = posed(&tangle);
    double *normals = resize_array(NULL, tangle.vertex_count, sizeof(point));
    for (nrm_weight weight = 0; weight <= NRM_WEIGHT_MAX; weight++) {
        cr_assert_eq(nrm_normals(&split->mesh, mesh.rest, nrm_output_f64(normals),
                                 &(nrm_options){.weight = weight}, NULL),
                     NRM_OK);
        nrm_findings *found;
        nrm_stored_normals stored = {.values = nrm_input_f64(normals)};
        cr_assert_eq(nrm_findings_create(&mesh, &stored, NULL, NULL, &found, NULL), NRM_OK);
        cr_assert(found->opposed_vertices.count == 0 && found->hard_seam_vertices.count == 0);
        nrm_findings_destroy(found);
    }
    free(normals);
    nrm_split_destroy(split);
    mesh_destroy(&tangle);
}

static nrm_status inspect(const void *context, const nrm_options *options, nrm_report *report) {
    nrm_mesh mesh = posed(context);
    nrm_welding welding = {.tolerance = 1e-3};
    nrm_winding *winding;
    nrm_findings *findings = NULL;
    nrm_status status = nrm_winding_create(&mesh, &welding, options, &winding, report);
    if (status == NRM_OK) {
        status = nrm_findings_create(&mesh, &(nrm_stored_normals){.values = mesh.rest}, &welding,
                                     options, &findings, report);
    }
    nrm_winding_destroy(winding);
    nrm_findings_destroy(findings);
    return status;
}

Test(surface, survives_each_failed_allocation_and_raises_no_exception) {
    test_mesh mesh = both(hollow_cube(), shape_tangle(20, 100));
    mesh = both(both(mesh, shape_soup(2000, 3)), shape_torus(9, CELLS_MIXED));
    feclearexcept(FE_ALL_EXCEPT);
    expect_survives_failures(inspect, &mesh);
    cr_assert_eq(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
    mesh_destroy(&mesh);
    cr_assert_eq(inspect(&(test_mesh){0}, NULL, NULL), NRM_OK);
}
