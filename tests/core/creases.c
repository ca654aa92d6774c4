/* Which corners share a normal at a crease angle. */
#include "splitting.h"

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
