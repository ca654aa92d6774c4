/* A growable polygon mesh for tests, and seeded changes to it. */
#ifndef NORMALIS_TESTS_SUPPORT_MESH_H
#define NORMALIS_TESTS_SUPPORT_MESH_H

#include <normalis/normalis.h>

typedef struct point {
    double xyz[3];
} point;

/* Zeroed, it is empty. */
typedef struct test_mesh {
    point *points;
    uint32_t *indices;
    uint32_t *offsets; /* face_count + 1 values, once there is a face */
    size_t vertex_count;
    size_t face_count;
    size_t corner_count;
} test_mesh;

/* Advances the seed, and returns a number in [low, high). */
double random_between(uint64_t *seed, double low, double high);

uint32_t mesh_add_vertex(test_mesh *mesh, double x, double y, double z);
void mesh_add_face(test_mesh *mesh, const uint32_t *corners, size_t corner_count);
#define MESH_ADD_FACE(mesh, ...)                                                                   \
    mesh_add_face(mesh, (const uint32_t[]){__VA_ARGS__},                                           \
                  sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* Adds a face with vertices of its own. */
void mesh_add_lone_face(test_mesh *mesh, const point *points, size_t count);

/* Moves `part` into `mesh`, and destroys it. */
void mesh_absorb(test_mesh *mesh, test_mesh part);
test_mesh mesh_copy(const test_mesh *mesh);
void mesh_destroy(test_mesh *mesh);

/* The number of corners that every face has; 0 if they differ. */
size_t mesh_face_size(const test_mesh *mesh);

/* Borrows the mesh's arrays. */
nrm_mesh mesh_connectivity(const test_mesh *mesh);

/* The same seed gives the same rotation about the origin. */
point point_rotate(point original, uint64_t seed);
void mesh_rotate(test_mesh *mesh, uint64_t seed);
void mesh_scale(test_mesh *mesh, double factor);
void mesh_translate(test_mesh *mesh, double x, double y, double z);
void mesh_reverse_face(test_mesh *mesh, size_t face);

/* A shuffle of 0 to count - 1, which the caller frees. */
uint32_t *random_permutation(size_t count, uint64_t seed);

/* Vertex v becomes vertex new_number[v]. */
void mesh_relabel(test_mesh *mesh, const uint32_t *new_number);

/* Shuffles the faces, and starts each at another corner. */
void mesh_reorder(test_mesh *mesh, uint64_t seed);

/* Relabels and reorders. */
void mesh_scatter(test_mesh *mesh, uint64_t seed);

#endif
