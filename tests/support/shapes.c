/* Generated meshes. */
#include "shapes.h"

#include "buffer.h"

#include <math.h>
#include <stdlib.h>

static double jitter(uint64_t *seed) {
    return random_between(seed, -0.1, 0.1);
}

/* Splits a cell into a concave quad and a convex one. */
static void add_dart(test_mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    double inner[3];
    for (int axis = 0; axis < 3; axis++) {
        inner[axis] = 0.5 * mesh->points[a].xyz[axis] +
                      0.25 * (mesh->points[b].xyz[axis] + mesh->points[d].xyz[axis]);
    }
    uint32_t middle = mesh_add_vertex(mesh, inner[0], inner[1], inner[2]);
    MESH_ADD_FACE(mesh, a, b, middle, d);
    MESH_ADD_FACE(mesh, b, c, d, middle);
}

/* Fills one row of cells between two rows of `width` vertices, wrapping if there are as many. */
static void add_row(test_mesh *mesh, size_t lower, size_t upper, size_t width, size_t cell_count,
                    cells cells) {
    uint64_t seed = lower;
    for (size_t i = 0; i < cell_count; i++) {
        uint32_t a = (uint32_t)(lower + i);
        uint32_t b = (uint32_t)(lower + (i + 1) % width);
        uint32_t c = (uint32_t)(upper + (i + 1) % width);
        uint32_t d = (uint32_t)(upper + i);
        double choice = random_between(&seed, 0, 1);
        if (cells == CELLS_TRIANGLES || (cells == CELLS_MIXED && choice > 0.6)) {
            bool rising = random_between(&seed, 0, 1) < 0.7;
            MESH_ADD_FACE(mesh, a, b, rising ? c : d);
            MESH_ADD_FACE(mesh, rising ? a : b, c, d);
        } else if (choice < 0.1) {
            add_dart(mesh, a, b, c, d);
        } else if (cells == CELLS_MIXED && choice < 0.25 && i + 2 < width) {
            MESH_ADD_FACE(mesh, a, b, b + 1, c + 1, c, d);
            i++;
        } else {
            MESH_ADD_FACE(mesh, a, b, c, d);
        }
    }
}

/* Keeps the middle corners of a hexagon from being straight, where Max's weight vanishes. */
static double zigzag(size_t column, cells cells) {
    return cells == CELLS_MIXED && column % 2 ? 0.5 : 0;
}

test_mesh shape_terrain(size_t side, cells cells) {
    test_mesh mesh = {0};
    uint64_t seed = side;
    for (size_t j = 0; j <= side; j++) {
        for (size_t i = 0; i <= side; i++) {
            double x = (double)i - (double)side / 2 + jitter(&seed);
            double y = (double)j - (double)side / 2 + jitter(&seed) + zigzag(i, cells);
            mesh_add_vertex(&mesh, x, y, 1.5 * sin(0.3 * x) * cos(0.2 * y) + jitter(&seed));
        }
    }
    for (size_t j = 0; j < side; j++) {
        add_row(&mesh, j * (side + 1), (j + 1) * (side + 1), side + 1, side, cells);
    }
    return mesh;
}

test_mesh shape_torus(size_t side, cells cells) {
    test_mesh mesh = {0};
    uint64_t seed = side;
    size_t width = 3 * side;
    double tube = (double)side / (2 * M_PI);
    for (size_t j = 0; j < side; j++) {
        for (size_t i = 0; i < width; i++) {
            double around = ((double)i + jitter(&seed)) / (3 * tube);
            double across = ((double)j + jitter(&seed) + zigzag(i, cells)) / tube;
            double radius = tube * (3 + cos(across));
            mesh_add_vertex(&mesh, radius * cos(around), radius * sin(around), tube * sin(across));
        }
    }
    for (size_t j = 0; j < side; j++) {
        add_row(&mesh, j * width, (j + 1) % side * width, width, width, cells);
    }
    return mesh;
}

test_mesh shape_two_sided(size_t side, cells cells) {
    test_mesh mesh = shape_terrain(side, cells);
    test_mesh front = mesh_copy(&mesh);
    for (size_t face = 0; face < front.face_count; face++) {
        mesh_add_face(&mesh, front.indices + front.offsets[face],
                      front.offsets[face + 1] - front.offsets[face]);
        mesh_reverse_face(&mesh, mesh.face_count - 1);
    }
    mesh_destroy(&front);
    mesh_reorder(&mesh, side);
    mesh_rotate(&mesh, side);
    return mesh;
}

test_mesh shape_fan(size_t valence, size_t laps, bool closed) {
    test_mesh mesh = {0};
    uint64_t seed = valence;
    double step = closed ? 2 * M_PI * (double)laps / (double)valence : 1;
    mesh_add_vertex(&mesh, 0, 0, 0.4);
    size_t rim = closed ? valence : valence + 1;
    for (size_t i = 0; i < rim; i++) {
        double radius = 1 + step * jitter(&seed);
        double angle = step * ((double)i + jitter(&seed));
        mesh_add_vertex(&mesh, radius * cos(angle), radius * sin(angle), step * jitter(&seed));
    }
    for (size_t i = 0; i < valence; i++) {
        MESH_ADD_FACE(&mesh, 0, (uint32_t)(1 + i), (uint32_t)(1 + (i + 1) % rim));
    }
    mesh_rotate(&mesh, valence);
    return mesh;
}

static test_mesh seeded_polygon(size_t corner_count, uint64_t seed) {
    point *points = resize_array(NULL, corner_count, sizeof *points);
    double step = 2 * M_PI / (double)corner_count;
    for (size_t i = 0; i < corner_count; i++) {
        double radius = fmax(1, 1 / step) + (corner_count >= 8 && i % 2 ? 1.5 : 0);
        double angle = step * ((double)i + jitter(&seed));
        points[i] = (point){{radius * cos(angle), radius * sin(angle), jitter(&seed)}};
    }
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, points, corner_count);
    free(points);
    mesh_rotate(&mesh, seed);
    return mesh;
}

test_mesh shape_polygon(size_t corner_count) {
    return seeded_polygon(corner_count, corner_count);
}

test_mesh shape_soup(size_t face_count, size_t face_size) {
    test_mesh mesh = {0};
    for (size_t face = 0; face < face_count; face++) {
        mesh_absorb(&mesh, seeded_polygon(face_size, face));
    }
    return mesh;
}

test_mesh shape_tangle(size_t vertex_count, size_t face_count) {
    test_mesh mesh = {0};
    uint64_t seed = face_count;
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        double x = random_between(&seed, -1, 1);
        double y = random_between(&seed, -1, 1);
        mesh_add_vertex(&mesh, x, y, random_between(&seed, -1, 1));
    }
    for (size_t face = 0; face < face_count; face++) {
        uint32_t corners[3];
        for (int i = 0; i < 3; i++) {
            corners[i] = (uint32_t)random_between(&seed, 0, (double)vertex_count);
        }
        mesh_add_face(&mesh, corners, 3);
    }
    return mesh;
}

test_mesh shape_rings(size_t variety) {
    test_mesh mesh = {0};
    uint64_t seed = variety;
    for (size_t fan = 0; fan < 44; fan++) {
        size_t valence = 3 + (fan * 7 + variety) % 22;
        size_t corner = mesh.corner_count;
        test_mesh part = shape_fan(valence, 1, fan < 22);
        mesh_translate(&part, random_between(&seed, 0, 0.1), 0, 0);
        mesh_absorb(&mesh, part);
        bool shares = variety & 1 && fan % 3 == 2;
        for (; shares && corner < mesh.corner_count; corner += 3) {
            mesh.indices[corner] = mesh.indices[corner - 3];
        }
    }
    test_mesh marred = {0};
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        const double *xyz = mesh.points[vertex].xyz;
        mesh_add_vertex(&marred, xyz[0], xyz[1], xyz[2]);
    }
    for (size_t face = 0; face < mesh.face_count; face++) {
        unsigned mishap = (unsigned)random_between(&seed, 0, 30);
        bool befalls = mishap < 3 && variety >> (1 + mishap) & 1;
        for (unsigned copy = 0; copy < (befalls ? mishap : 1); copy++) {
            mesh_add_face(&marred, mesh.indices + 3 * face, 3);
        }
        if (befalls && mishap == 1) {
            mesh_reverse_face(&marred, marred.face_count - 1);
        }
    }
    mesh_destroy(&mesh);
    mesh_reorder(&marred, variety);
    return marred;
}

test_mesh shape_band(size_t face_count, cells cells) {
    test_mesh mesh = {0};
    uint64_t seed = face_count;
    uint32_t lower = 0;
    uint32_t upper = 1;
    if (face_count) {
        mesh_add_vertex(&mesh, 0, 0, 0);
        mesh_add_vertex(&mesh, 0, 1, 0);
    }
    for (size_t face = 0; face < face_count; face++) {
        double lower_x = mesh.points[lower].xyz[0];
        double upper_x = mesh.points[upper].xyz[0];
        uint32_t corners[4] = {upper, lower};
        size_t count = 2;
        bool quad = cells == CELLS_QUADS || (cells == CELLS_MIXED && face % 3 == 1);
        if (quad || lower_x <= upper_x) {
            corners[count++] = lower = mesh_add_vertex(&mesh, lower_x + 1, 0, 3 * jitter(&seed));
        }
        if (quad || lower_x > upper_x) {
            corners[count++] = upper = mesh_add_vertex(&mesh, upper_x + 1, 1, 3 * jitter(&seed));
        }
        mesh_add_face(&mesh, corners, count);
    }
    mesh_rotate(&mesh, face_count);
    return mesh;
}

test_mesh shape_box(double width, double depth, double height) {
    static const uint32_t sides[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    test_mesh mesh = {0};
    for (unsigned vertex = 0; vertex < 8; vertex++) {
        mesh_add_vertex(&mesh, vertex & 1 ? width : 0, vertex & 2 ? depth : 0,
                        vertex & 4 ? height : 0);
    }
    for (int side = 0; side < 6; side++) {
        mesh_add_face(&mesh, sides[side], 4);
    }
    return mesh;
}

/* A triangle; among quads, a quad that repeats a corner. */
static void add_three_corners(test_mesh *mesh, cells cells, uint32_t a, uint32_t b, uint32_t c) {
    mesh_add_face(mesh, (const uint32_t[]){a, b, c, c}, cells == CELLS_QUADS ? 4 : 3);
}

/* Faces that are attached to a small terrain in every way that a manifold forbids. */
static test_mesh oddities(cells cells) {
    test_mesh mesh = shape_terrain(6, cells);
    uint32_t centre = 24;
    uint32_t above = mesh_add_vertex(&mesh, 0.2, 0.7, 1);
    uint32_t beside = mesh_add_vertex(&mesh, -0.7, 0.4, 1.2);
    uint32_t fin = mesh_add_vertex(&mesh, -1.5, -1.5, 1);
    add_three_corners(&mesh, cells, centre, above, beside); /* a second fan at one vertex */
    add_three_corners(&mesh, cells, 8, 9, fin);             /* three faces on one edge */
    add_three_corners(&mesh, cells, 8, 9, fin);             /* a face given twice */
    add_three_corners(&mesh, cells, 30, 31, 31);
    add_three_corners(&mesh, cells, 32, 32, 32);
    uint32_t line = mesh_add_vertex(&mesh, 1, 2, 3);
    mesh_add_vertex(&mesh, 2, 4, 6);
    mesh_add_vertex(&mesh, 4, 8, 12);
    add_three_corners(&mesh, cells, line, line + 1, line + 2);
    mesh_add_vertex(&mesh, 5, 5, 5);
    return mesh;
}

static test_mesh scaled_terrain(double scale, cells cells) {
    test_mesh mesh = shape_terrain(3, cells);
    mesh_scale(&mesh, scale);
    return mesh;
}

test_mesh shape_zoo(size_t side, cells cells) {
    test_mesh mesh = shape_terrain(side, cells);
    mesh_reverse_face(&mesh, mesh.face_count / 2 + side / 2);
    mesh_absorb(&mesh, shape_torus(8, cells));
    mesh_absorb(&mesh, oddities(cells));
    mesh_absorb(&mesh, shape_two_sided(3, cells));
    mesh_absorb(&mesh, scaled_terrain(1e-12, cells));
    mesh_absorb(&mesh, scaled_terrain(1e12, cells));
    mesh_absorb(&mesh, shape_soup(5, cells == CELLS_TRIANGLES ? 3 : 4));
    if (cells != CELLS_QUADS) {
        mesh_absorb(&mesh, shape_fan(300, 50, true));
        mesh_absorb(&mesh, shape_fan(20, 0, false));
    }
    for (size_t corners = 5; cells == CELLS_MIXED && corners < 30; corners += 4) {
        mesh_absorb(&mesh, shape_polygon(corners));
    }
    mesh_scatter(&mesh, side);
    return mesh;
}
