/* Making glTF files for tests, and looking into those that were written. */
#ifndef NORMALIS_TESTS_GLTF_DOCUMENTS_H
#define NORMALIS_TESTS_GLTF_DOCUMENTS_H

#include "cli/shell.h"
#include "src/support/geometry.h"

/* Two slopes that meet in a seam, as a fan and a strip on the same eight vertices. It is skinned,
 * and a morph target lifts the right slope level. A second mesh is instanced twice. */
#define ROOF SEEDS_DIR "/roof.gltf"
#define PNG_BYTES "\x89PNG and no more"

/* Applies changes like "nodes/0/mesh=1", in which ' stands for ". A change without a value removes
 * a member. */
#define write_changed(path, from, ...)                                                             \
    write_with(path, from, (const char *const[]){__VA_ARGS__, NULL})
void write_with(const char *path, const char *from, const char *const *changes);

/* A triangle whose buffer is `data`, with such changes. */
#define write_triangle(data, ...)                                                                  \
    write_triangle_with(data, sizeof(data), (const char *const[]){__VA_ARGS__, NULL})
void write_triangle_with(const void *data, size_t size, const char *const *changes);
extern const float triangle[9];

/* What is at a place like "nodes/0" of a .gltf, or NULL. */
const json_t *json_at(const char *path, const char *place);

/* As JSON, in which ' stands for ". NULL: there is nothing. */
void expect_json(const char *path, const char *place, const char *expected);

/* The bytes of the accessor that a place names. Sparse values are put in. */
const void *data_at(const char *path, const char *place);

/* Returns a warning or an error of reading with materials, or "". The model lasts until the next.
 */
const char *load_looks(const char *path, nrm_model *model);

void expect_near(nrm_vector found, nrm_vector expected);
nrm_vector float_vector(const float *values, size_t index, size_t width);

/* Runs `normalis normals ARGUMENTS`, which must succeed. */
outcome normals(const char *arguments);

#endif
