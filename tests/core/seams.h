/* Meshes cut along seams, and calls on them, for the tests of maps and of frames. */
#ifndef NORMALIS_TESTS_CORE_SEAMS_H
#define NORMALIS_TESTS_CORE_SEAMS_H

#include "checks.h"

typedef enum cutting {
    CUT_NOWHERE,
    CUT_ISLANDS,
    CUT_AT_RANDOM,
    CUT_EVERY_CORNER,
    CUT_COUNT
} cutting;

/* A copy of a mesh in which each vertex has become one or more, numbered at random. */
typedef struct seamed {
    test_mesh mesh;
    size_t source_count;
    uint32_t *sources;
    uint32_t *groups;
} seamed;

seamed cut_seams(const test_mesh *whole, cutting cutting);
void seamed_destroy(seamed *cut);

/* With normal groups, and with position indices that name the sources if `by_source`. */
nrm_mesh seamed_connectivity(const seamed *cut, bool by_source);

/* The caller frees these. */
float *narrowed(const test_mesh *mesh);
void *filled(size_t count, size_t size);

#endif
