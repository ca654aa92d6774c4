/* This rank's piece of a mesh that every rank of a test has whole. */
#ifndef NORMALIS_TESTS_MPI_PIECE_H
#define NORMALIS_TESTS_MPI_PIECE_H

#include "harness.h"
#include "support/shapes.h"

typedef enum partition {
    PARTITION_BANDS,  /* runs of faces */
    PARTITION_RANDOM, /* each face on any rank */
    PARTITION_EMPTY,  /* likewise, but the middle one of several ranks has nothing at all */
    PARTITION_GHOSTS, /* bands, and each rank also holds a random third of all the vertices */
    PARTITION_COUNT
} partition;

/* Its vertices are in an order of its own. */
typedef struct piece {
    test_mesh mesh;
    nrm_mesh connectivity;
    uint32_t *originals; /* each vertex's index in the whole */
    uint64_t *numbers;   /* which differ only above their 40th bit */
    nrm_input positions;
    point *results; /* room for one for each vertex */
    nrm_output normals;
} piece;

piece piece_cut(const test_mesh *whole, partition partition);
void piece_destroy(piece *piece);

/* Requires that it succeeds. */
nrm_mpi_plan *piece_plan(const piece *piece, const nrm_options *options);

#endif
