/* Which corners share a normal. */
#include "arrays.h"
#include "posed.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static nrm_sharing creased(double degrees) {
    return (nrm_sharing){.shading = NRM_SHADING_CREASED, .crease_angle = DEGREES(degrees)};
}

static nrm_sharing welded(double degrees) {
    nrm_sharing sharing = creased(degrees);
    sharing.weld = true;
    return sharing;
}

static uint32_t vertex_at(const nrm_split *split, size_t corner) {
    return ((const uint32_t *)split->mesh.indices)[corner];
}

static uint32_t group_of(const nrm_split *split, uint32_t vertex) {
    return split->mesh.normal_groups ? split->mesh.normal_groups[vertex] : vertex;
}

static bool share(const nrm_split *split, size_t a, size_t b) {
    return group_of(split, vertex_at(split, a)) == group_of(split, vertex_at(split, b));
}

static size_t normal_count(const test_mesh *mesh, nrm_sharing sharing) {
    nrm_split *split = split_of(mesh, sharing);
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < split->mesh.vertex_count; vertex++) {
        count += group_of(split, vertex) == vertex;
    }
    nrm_split_destroy(split);
    return count;
}

static bool same_map(const void *a, const void *b, size_t count) {
    return a && b ? memcmp(a, b, count * sizeof(uint32_t)) == 0 : a == b;
}

/* Destroys the second. */
static void expect_same_split(const nrm_split *a, nrm_split *b, size_t corner_count) {
    size_t count = a->mesh.vertex_count;
    REQUIRE(count == b->mesh.vertex_count &&
                same_map(a->mesh.indices, b->mesh.indices, corner_count) &&
                same_map(a->mesh.normal_groups, b->mesh.normal_groups, count) &&
                same_map(a->mesh.position_indices, b->mesh.position_indices, count),
            "the splits differ");
    nrm_split_destroy(b);
}

/* ---- An oracle that tries every pair of corners ---- */

typedef struct wedge {
    size_t face;
    uint32_t vertex, ahead, behind; /* each as the first vertex that is welded to it */
    double normal[3];               /* Newell's; zero without area */
    size_t fan;
} wedge;

static uint32_t first_at(const test_mesh *mesh, uint32_t vertex, bool weld) {
    uint32_t first = weld ? 0 : vertex;
    while (point_distance(mesh->points[first], mesh->points[vertex]) != 0) {
        first++;
    }
    return first;
}

static wedge *list_wedges(const test_mesh *mesh, bool weld) {
    wedge *wedges = resize_array(NULL, mesh->corner_count, sizeof *wedges);
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *corners = mesh->indices + mesh->offsets[face];
        size_t size = mesh->offsets[face + 1] - mesh->offsets[face];
        wedge made = {.face = face};
        for (size_t i = 0; i < 3 * size; i++) {
            const double *p = mesh->points[corners[i / 3]].xyz;
            const double *q = mesh->points[corners[(i / 3 + 1) % size]].xyz;
            made.normal[i % 3] +=
                (p[(i + 1) % 3] - q[(i + 1) % 3]) * (p[(i + 2) % 3] + q[(i + 2) % 3]);
        }
        for (size_t i = 0; i < size; i++) {
            made.vertex = first_at(mesh, corners[i], weld);
            made.ahead = first_at(mesh, corners[(i + 1) % size], weld);
            made.behind = first_at(mesh, corners[(i + size - 1) % size], weld);
            made.fan = mesh->offsets[face] + i;
            wedges[made.fan] = made;
        }
    }
    return wedges;
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static bool has_area(const wedge *corner) {
    return dot(corner->normal, corner->normal) > 1e-20;
}

static bool meet_smoothly(const test_mesh *mesh, const nrm_sharing *sharing, const wedge *a,
                          const wedge *b) {
    if (a->vertex != b->vertex || a->ahead != b->behind || !has_area(a) || !has_area(b)) {
        return false;
    }
    for (size_t i = 0; i < 2 * sharing->sharp_edge_count; i++) {
        if (first_at(mesh, sharing->sharp_edges[i], sharing->weld) == a->vertex &&
            first_at(mesh, sharing->sharp_edges[i ^ 1], sharing->weld) == a->ahead) {
            return false;
        }
    }
    double cosine =
        dot(a->normal, b->normal) / sqrt(dot(a->normal, a->normal) * dot(b->normal, b->normal));
    return sharing->shading != NRM_SHADING_CREASED ||
           cosine >= cos(sharing->crease_angle + DEGREES(0.01));
}

static void flood_fans(const test_mesh *mesh, const nrm_sharing *sharing, wedge wedges[]) {
    wedge *end = wedges + mesh->corner_count;
    for (wedge *a = wedges; a < end; a++) {
        for (wedge *b = wedges; b < end; b++) {
            size_t absorbed = b->fan;
            if (absorbed != a->fan && meet_smoothly(mesh, sharing, a, b)) {
                for (wedge *c = wedges; c < end; c++) {
                    c->fan = c->fan == absorbed ? a->fan : c->fan;
                }
            }
        }
    }
}

static void expect_oracle_fans(const test_mesh *mesh, nrm_sharing sharing) {
    wedge *wedges = list_wedges(mesh, sharing.weld);
    flood_fans(mesh, &sharing, wedges);
    nrm_split *split = split_of(mesh, sharing);
    const uint32_t *groups = sharing.smoothing_groups;
    for (size_t a = 0; a < mesh->corner_count; a++) {
        REQUIRE(split->sources[vertex_at(split, a)] == mesh->indices[a], "corner %zu moved", a);
        for (size_t b = 0; b < a && has_area(&wedges[a]); b++) {
            size_t f = wedges[a].face;
            size_t g = wedges[b].face;
            bool shared = wedges[a].fan == wedges[b].fan &&
                          (!groups || (groups[f] && groups[f] == groups[g]));
            bool one_vertex = shared && mesh->indices[a] == mesh->indices[b] && !sharing.per_corner;
            REQUIRE(!has_area(&wedges[b]) ||
                        (share(split, a, b) == shared &&
                         (vertex_at(split, a) == vertex_at(split, b)) == one_vertex),
                    "corners %zu and %zu at %g radians", a, b, sharing.crease_angle);
        }
    }
    nrm_split_destroy(split);
    free(wedges);
}

/* Destroys the mesh. */
static void expect_oracle_rules(test_mesh mesh, bool weld) {
    uint64_t seed = mesh.corner_count;
    uint32_t *groups = resize_array(NULL, mesh.face_count, sizeof *groups);
    for (size_t face = 0; face < mesh.face_count; face++) {
        groups[face] = (uint32_t)random_between(&seed, 0.7, 3);
    }
    uint32_t sharp[2 * 12];
    for (size_t i = 0; i < COUNT_OF(sharp); i += 2) {
        size_t corner = (size_t)random_between(&seed, 0, (double)mesh.corner_count - 1);
        sharp[i + i / 2 % 2] = mesh.indices[corner];
        sharp[i + 1 - i / 2 % 2] = mesh.indices[corner + 1];
    }
    static const double angles[] = {-1, 0, 4, 15, 40, 89, 120, 175};
    for (size_t i = 0; i < 2 * COUNT_OF(angles); i++) {
        nrm_sharing sharing = angles[i / 2] < 0 ? (nrm_sharing){0} : creased(angles[i / 2]);
        sharing.weld = weld;
        sharing.per_corner = i % 5 == 4;
        sharing.smoothing_groups = i % 3 == 1 ? groups : NULL;
        sharing.sharp_edges = sharp;
        sharing.sharp_edge_count = i % 2 || angles[i / 2] < 0 ? COUNT_OF(sharp) / 2 : 0;
        expect_oracle_fans(&mesh, sharing);
    }
    free(groups);
    mesh_destroy(&mesh);
}

/* Gives half of the corners a twin of their vertex. */
static test_mesh with_twins(test_mesh mesh) {
    uint32_t count = (uint32_t)mesh.vertex_count;
    for (size_t vertex = 0; vertex < count; vertex++) {
        point at = mesh.points[vertex];
        mesh_add_vertex(&mesh, at.xyz[0], at.xyz[1], at.xyz[2]);
    }
    uint64_t seed = 5;
    for (size_t corner = 0; corner < mesh.corner_count; corner++) {
        mesh.indices[corner] += random_between(&seed, 0, 1) < 0.5 ? count : 0;
    }
    mesh_scatter(&mesh, 6);
    return mesh;
}

Test(creases, match_the_oracle_on_surfaces) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        expect_oracle_rules(shape_terrain(8, kind), false);
        expect_oracle_rules(shape_two_sided(5, kind), false);
        expect_oracle_rules(with_twins(shape_torus(5, kind)), true);
        expect_oracle_rules(with_twins(shape_terrain(6, kind)), false);
        test_mesh inconsistent = unwelded(shape_terrain(6, kind));
        for (size_t face = 0; face < inconsistent.face_count; face += 5) {
            mesh_reverse_face(&inconsistent, face);
        }
        expect_oracle_rules(inconsistent, true);
    }
}

Test(creases, match_the_oracle_at_crowded_vertices_and_edges) {
    for (size_t count = 3; count < 80; count += 1 + count / 8) {
        expect_oracle_rules(shape_book(count), false);
        expect_oracle_rules(shape_fan(count, 1, count % 2), false);
    }
    expect_oracle_rules(shape_fan(32, 1, true), false);
    expect_oracle_rules(shape_fan(33, 1, true), false);
    expect_oracle_rules(shape_tangle(9, 150), false);
    expect_oracle_rules(with_twins(shape_tangle(30, 200)), true);
}

Test(creases, settle_ties_alike_at_any_turn_scale_and_place) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        test_mesh box = shape_box(1, 3, 7);
        mesh_rotate(&box, seed);
        mesh_translate(&box, 50, -20, 30);
        mesh_scale(&box, pow(10, (double)seed - 15));
        for (size_t i = 0; i < 3 * box.vertex_count; i++) {
            box.points[i / 3].xyz[i % 3] = (float)box.points[i / 3].xyz[i % 3];
        }
        cr_assert_eq(normal_count(&box, creased(90)), 8);
        cr_assert_eq(normal_count(&box, creased(89.98)), 24);
        mesh_destroy(&box);
    }
}

Test(creases, join_back_to_back_faces_only_at_pi) {
    test_mesh pair = shape_polygon(3);
    MESH_ADD_FACE(&pair, pair.indices[0], pair.indices[2], pair.indices[1]);
    cr_assert_eq(normal_count(&pair, creased(179.999)), 6);
    cr_assert_eq(normal_count(&pair, creased(180)), 3);
    mesh_destroy(&pair);
}

/* Two wings with a right angle between them along the x axis, from vertex 0 to vertex 1. */
static test_mesh wings_with_filler(int filler) {
    test_mesh mesh = {0};
    static const double places[][3] = {{0, 0, 0}, {2, 0, 0}, {1, 1, 0}, {1, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        mesh_add_vertex(&mesh, places[i][0], places[i][1], places[i][2]);
    }
    MESH_ADD_FACE(&mesh, 0, 1, 2);
    if (filler == 0) { /* faces that repeat vertices */
        MESH_ADD_FACE(&mesh, 1, 0, 3);
        MESH_ADD_FACE(&mesh, 0, 0, 1);
        MESH_ADD_FACE(&mesh, 2, 2, 2);
    } else if (filler == 1) { /* caps that close T-junctions */
        mesh_add_vertex(&mesh, 1, 0, 0);
        mesh_add_vertex(&mesh, 0.5, 0, 0);
        MESH_ADD_FACE(&mesh, 5, 0, 3);
        MESH_ADD_FACE(&mesh, 4, 5, 3);
        MESH_ADD_FACE(&mesh, 1, 4, 3);
        MESH_ADD_FACE(&mesh, 1, 0, 4);
        MESH_ADD_FACE(&mesh, 4, 0, 5);
    } else if (filler == 2) { /* a needle to a twin of vertex 1 */
        mesh_add_vertex(&mesh, 2, 0, 0);
        MESH_ADD_FACE(&mesh, 4, 0, 3);
        MESH_ADD_FACE(&mesh, 1, 0, 4);
    } else { /* a polygon that repeats a corner */
        MESH_ADD_FACE(&mesh, 1, 0, 0, 0, 3);
    }
    return mesh;
}

Test(creases, pass_through_faces_without_area) {
    for (int filler = 0; filler < 4; filler++) {
        for (uint64_t seed = 0; seed < 8; seed++) {
            test_mesh mesh = wings_with_filler(filler);
            nrm_split *smooth = split_of(&mesh, creased(100));
            nrm_split *hard = split_of(&mesh, creased(60));
            cr_assert(share(smooth, 0, 4) && !share(hard, 0, 4), "filler %d", filler);
            mesh_scatter(&mesh, seed);
            cr_assert_eq(normal_count(&mesh, creased(100)), mesh.vertex_count);
            cr_assert_eq(normal_count(&mesh, creased(60)), mesh.vertex_count + 2 - (filler == 2));
            nrm_split_destroy(smooth);
            nrm_split_destroy(hard);
            mesh_destroy(&mesh);
        }
    }
}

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

static point *normals_of(const nrm_mesh *mesh, const void *positions) {
    point *normals = resize_array(NULL, mesh->vertex_count, sizeof *normals);
    cr_assert_eq(
        nrm_normals(mesh, nrm_input_f64(positions), nrm_output_f64(normals->xyz), NULL, NULL),
        NRM_OK);
    return normals;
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

Test(welding, with_a_tolerance_matches_a_search_of_all_vertices) {
    static const double places[][2] = {{1, 0}, {1e-120, 0}, {1e120, 0}, {1, -1e9}, {1, 1e15}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        test_mesh cloud = shape_tangle(1500, 0);
        mesh_scale(&cloud, places[i][0]);
        double tolerance = point_distance(cloud.points[0], cloud.points[1]) / 9;
        mesh_translate(&cloud, places[i][1], 0, 0);
        nrm_split *split =
            split_of(&cloud, (nrm_sharing){.weld = true, .welding.tolerance = tolerance});
        cr_assert_not_null(split->mesh.normal_groups);
        for (uint32_t vertex = 0; vertex < cloud.vertex_count; vertex++) {
            uint32_t first = 0;
            while (first < vertex &&
                   (group_of(split, first) != first ||
                    point_distance(cloud.points[first], cloud.points[vertex]) > tolerance)) {
                first++;
            }
            REQUIRE(group_of(split, vertex) == first, "case %zu, vertex %u", i, vertex);
        }
        nrm_split_destroy(split);
        mesh_destroy(&cloud);
    }
}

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
