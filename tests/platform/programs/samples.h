/* Meshes, plain and awkward, whose bits are the same on every machine: they are made from integers
 * and IEEE's four operations, without libm. */
#ifndef NORMALIS_TESTS_PLATFORM_SAMPLES_H
#define NORMALIS_TESTS_PLATFORM_SAMPLES_H

#include <normalis/normalis.h>

/* Above 65,536 vertices plans prefetch and nrm_normals sweeps. */
enum { FAR_SIDE = 257 };

typedef enum sample_faces { TRIANGLES, QUADS, MIXED, FACE_KIND_COUNT } sample_faces;

typedef enum sample_flaw {
    FLAWLESS,
    TINY,
    HUGE_SCALE,
    FAR_AWAY,
    CRUMPLED,   /* concave faces, slivers and nearly cancelling fans */
    COLLAPSED,  /* faces without area */
    NON_FINITE, /* NaNs and infinities */
    TWO_SIDED,
    TANGLED, /* corners at random: not manifold, with repeated corners and unused vertices */
    FAN,     /* every face has a corner at one vertex */
    FLAW_COUNT
} sample_flaw;

typedef struct sample {
    nrm_mesh mesh;
    uint32_t *indices, *offsets;
    double *f64;
    float *f32;
} sample;

/* A bumpy sheet of `side` by `side` vertices. */
sample sample_create(uint32_t side, sample_faces faces, sample_flaw flaw);
void sample_destroy(sample *sheet);

/* These two exit with a message on failure. */
void *allocate(size_t count, size_t size);
void require(bool condition, const char *expectation);

#endif
