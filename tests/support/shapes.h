/* Generated meshes. Unless it says otherwise, each has well-shaped faces with edges near 1. */
#ifndef NORMALIS_TESTS_SUPPORT_SHAPES_H
#define NORMALIS_TESTS_SUPPORT_SHAPES_H

#include "mesh.h"

typedef enum cells {
    CELLS_TRIANGLES, /* with random diagonals, so valences run from 4 to 8 */
    CELLS_QUADS,     /* some concave */
    CELLS_MIXED,     /* triangles, quads and concave hexagons */
    CELLS_COUNT
} cells;

/* A curved, jittered sheet of side x side cells. Vertex (i, j) is number j * (side + 1) + i. */
test_mesh shape_terrain(size_t side, cells cells);

/* A closed surface of 3 * side x side cells. */
test_mesh shape_torus(size_t side, cells cells);

/* A terrain whose every face also appears reversed, from another corner, in shuffled order. */
test_mesh shape_two_sided(size_t side, cells cells);

/* A tilted cone of triangles round vertex 0, whose rim goes round `laps` times. One lap for every
 * six faces keeps them well shaped; fewer laps make needles. */
test_mesh shape_fan(size_t valence, size_t laps, bool closed);

/* One slightly warped polygon. From 8 corners up it is a gear, with every other corner reflex. */
test_mesh shape_polygon(size_t corner_count);

/* Faces that share no vertex. */
test_mesh shape_soup(size_t face_count, size_t face_size);

/* Triangles between vertices chosen at random, which overlap, repeat corners and have any shape. */
test_mesh shape_tangle(size_t vertex_count, size_t face_count);

/* Open and closed fans of every valence from 3 to 24, with their faces shuffled. By `variety`, some
 * share their hubs, and some faces are missing, reversed or repeated. */
test_mesh shape_rings(size_t variety);

/* A zigzag band, in which every vertex is used. */
test_mesh shape_band(size_t face_count, cells cells);

/* Six quads that face outwards. Bit k of a vertex's number says which end of axis k it is at. */
test_mesh shape_box(double width, double depth, double height);

/* Every kind of vertex at once, scattered: closed and open fans, high valence, non-manifold edges
 * and vertices, a reversed face, faces without area, faces that cancel, unused vertices, and parts
 * that are very small or very large. `side` sets the size of its terrain. */
test_mesh shape_zoo(size_t side, cells cells);

#endif
