/* What the membrane's solver needs from the machine that it runs on. membrane_serial.c provides it
 * for one process, and membrane_mpi.c for many. */
#ifndef MEMBRANE_H
#define MEMBRANE_H

#include <normalis/normalis.h>

/* One process's share of the membrane: a band of rows of nodes. The next process has its last row
 * too, as its first. */
typedef struct machine {
    int rank, size;
    nrm_status (*prepare)(const nrm_mesh *mesh, const uint64_t *global_numbers,
                          const nrm_options *options);
    /* The nodal area vectors and nodal areas of the whole membrane, at this process's nodes. */
    nrm_status (*measure)(nrm_input positions, nrm_output area_vectors, double *areas);

    /* One process needs neither of these. */
    /* Adds the other processes' parts to the first row of vectors and to the last. */
    void (*assemble)(double *first_row, double *last_row);
    /* The greatest value that any process gives. */
    double (*greatest)(double value);
} machine;

enum { CELLS = 16, ROW = CELLS + 1 }; /* across the membrane: cells, and nodes */

/* Prints a table, and returns whether it agrees with the closed form. */
bool inflate_membrane(const machine *machine);

#endif
