/* A growable polygon mesh for tests, and seeded changes to it. */
#include "mesh.h"

#include "buffer.h"

#include <math.h>
#include <stdlib.h>

/* SplitMix64: Steele, Lea and Flood, 2014. */
double random_between(uint64_t *seed, double low, double high) {
    uint64_t bits = *seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return low + (high - low) * (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

/* An array's capacity is its count, rounded up to a power of two. */
static void *make_room(void *array, size_t count, size_t element_size) {
    return count & (count - 1) ? array : resize_array(array, count ? 2 * count : 1, element_size);
}

static uint32_t *append_number(uint32_t *array, size_t count, size_t value) {
    array = make_room(array, count, sizeof *array);
    array[count] = (uint32_t)value;
    return array;
}

static void add_corner(test_mesh *mesh, size_t vertex) {
    mesh->indices = append_number(mesh->indices, mesh->corner_count++, vertex);
}

static void close_face(test_mesh *mesh) {
    if (mesh->face_count == 0) {
        mesh->offsets = append_number(NULL, 0, 0);
    }
    mesh->offsets = append_number(mesh->offsets, ++mesh->face_count, mesh->corner_count);
}

uint32_t mesh_add_vertex(test_mesh *mesh, double x, double y, double z) {
    mesh->points = make_room(mesh->points, mesh->vertex_count, sizeof *mesh->points);
    mesh->points[mesh->vertex_count] = (point){{x, y, z}};
    return (uint32_t)mesh->vertex_count++;
}

static uint32_t add_point(test_mesh *mesh, point added) {
    return mesh_add_vertex(mesh, added.xyz[0], added.xyz[1], added.xyz[2]);
}

void mesh_add_face(test_mesh *mesh, const uint32_t *corners, size_t corner_count) {
    for (size_t i = 0; i < corner_count; i++) {
        add_corner(mesh, corners[i]);
    }
    close_face(mesh);
}

void mesh_add_lone_face(test_mesh *mesh, const point *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_corner(mesh, add_point(mesh, points[i]));
    }
    close_face(mesh);
}

static void append_mesh(test_mesh *mesh, const test_mesh *part) {
    size_t first = mesh->vertex_count;
    for (size_t vertex = 0; vertex < part->vertex_count; vertex++) {
        add_point(mesh, part->points[vertex]);
    }
    for (size_t face = 0; face < part->face_count; face++) {
        for (size_t corner = part->offsets[face]; corner < part->offsets[face + 1]; corner++) {
            add_corner(mesh, first + part->indices[corner]);
        }
        close_face(mesh);
    }
}

void mesh_absorb(test_mesh *mesh, test_mesh part) {
    append_mesh(mesh, &part);
    mesh_destroy(&part);
}

test_mesh mesh_copy(const test_mesh *mesh) {
    test_mesh copy = {0};
    append_mesh(&copy, mesh);
    return copy;
}

void mesh_destroy(test_mesh *mesh) {
    free(mesh->points);
    free(mesh->indices);
    free(mesh->offsets);
    *mesh = (test_mesh){0};
}

size_t mesh_face_size(const test_mesh *mesh) {
    size_t size = mesh->face_count ? mesh->offsets[1] : 3;
    for (size_t face = 0; face < mesh->face_count; face++) {
        if (mesh->offsets[face + 1] - mesh->offsets[face] != size) {
            return 0;
        }
    }
    return size;
}

nrm_mesh mesh_connectivity(const test_mesh *mesh) {
    switch (mesh_face_size(mesh)) {
    case 3:
        return nrm_triangles(mesh->indices, mesh->face_count, mesh->vertex_count);
    case 4:
        return nrm_quads(mesh->indices, mesh->face_count, mesh->vertex_count);
    default:
        return nrm_polygons(mesh->indices, mesh->offsets, mesh->face_count, mesh->vertex_count);
    }
}

static void rotate_points(point *points, size_t count, uint64_t seed) {
    for (int axis = 0; axis < 3; axis++) {
        double angle = random_between(&seed, 0, 2 * M_PI);
        double sine = sin(angle);
        double cosine = cos(angle);
        for (size_t i = 0; i < count; i++) {
            double *u = &points[i].xyz[(axis + 1) % 3];
            double *v = &points[i].xyz[(axis + 2) % 3];
            double turned = cosine * *u - sine * *v;
            *v = sine * *u + cosine * *v;
            *u = turned;
        }
    }
}

point point_rotate(point original, uint64_t seed) {
    rotate_points(&original, 1, seed);
    return original;
}

void mesh_rotate(test_mesh *mesh, uint64_t seed) {
    rotate_points(mesh->points, mesh->vertex_count, seed);
}

static void scale_and_shift(test_mesh *mesh, double factor, point shift) {
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (int axis = 0; axis < 3; axis++) {
            mesh->points[vertex].xyz[axis] =
                mesh->points[vertex].xyz[axis] * factor + shift.xyz[axis];
        }
    }
}

void mesh_scale(test_mesh *mesh, double factor) {
    scale_and_shift(mesh, factor, (point){{0, 0, 0}});
}

void mesh_translate(test_mesh *mesh, double x, double y, double z) {
    scale_and_shift(mesh, 1, (point){{x, y, z}});
}

static void swap_numbers(uint32_t *a, uint32_t *b) {
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

void mesh_reverse_face(test_mesh *mesh, size_t face) {
    for (size_t i = mesh->offsets[face], j = mesh->offsets[face + 1] - 1; i < j; i++, j--) {
        swap_numbers(&mesh->indices[i], &mesh->indices[j]);
    }
}

uint32_t *random_permutation(size_t count, uint64_t seed) {
    uint32_t *order = resize_array(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)i;
        swap_numbers(&order[i], &order[(size_t)random_between(&seed, 0, (double)i + 1)]);
    }
    return order;
}

void mesh_relabel(test_mesh *mesh, const uint32_t *new_number) {
    test_mesh old = mesh_copy(mesh);
    for (size_t vertex = 0; vertex < old.vertex_count; vertex++) {
        mesh->points[new_number[vertex]] = old.points[vertex];
    }
    for (size_t corner = 0; corner < old.corner_count; corner++) {
        mesh->indices[corner] = new_number[old.indices[corner]];
    }
    mesh_destroy(&old);
}

void mesh_reorder(test_mesh *mesh, uint64_t seed) {
    test_mesh old = *mesh;
    *mesh = (test_mesh){.points = old.points, .vertex_count = old.vertex_count};
    old.points = NULL;
    uint32_t *order = random_permutation(old.face_count, seed);
    for (size_t face = 0; face < old.face_count; face++) {
        size_t begin = old.offsets[order[face]];
        size_t size = old.offsets[order[face] + 1] - begin;
        size_t start = (size_t)random_between(&seed, 0, (double)size);
        for (size_t corner = 0; corner < size; corner++) {
            add_corner(mesh, old.indices[begin + (start + corner) % size]);
        }
        close_face(mesh);
    }
    free(order);
    mesh_destroy(&old);
}

void mesh_scatter(test_mesh *mesh, uint64_t seed) {
    uint32_t *new_number = random_permutation(mesh->vertex_count, seed);
    mesh_relabel(mesh, new_number);
    free(new_number);
    mesh_reorder(mesh, seed + 1);
}
