/* Runs the membrane's solver over MPI.
 *
 *     mpicc membrane.c membrane_mpi.c -lnormalis_mpi $(pkg-config --cflags --libs normalis) -lm
 *     mpirun -n 3 ./a.out */
#include <normalis/mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "membrane.h"

static machine world;
static const nrm_mesh *surface;
static nrm_mpi_plan *plan;

static nrm_status prepare(const nrm_mesh *mesh, const uint64_t *global_numbers,
                          const nrm_options *options) {
    surface = mesh;
    return nrm_mpi_plan_create(MPI_COMM_WORLD, mesh, global_numbers, options, &plan, NULL);
}

static nrm_status measure(nrm_input positions, nrm_output area_vectors, double *areas) {
    nrm_status status = nrm_mpi_plan_normals(plan, positions, area_vectors, NULL);
    return status != NRM_OK
               ? status
               : nrm_mpi_nodal_areas(plan, surface, positions, areas, NRM_FORMAT_F64, NULL);
}

/* The solver's own exchange, for its own forces. */
static void assemble(double *first_row, double *last_row) {
    enum { REALS = 3 * ROW };
    int below = world.rank > 0 ? world.rank - 1 : MPI_PROC_NULL;
    int above = world.rank + 1 < world.size ? world.rank + 1 : MPI_PROC_NULL;
    double from_below[REALS] = {0};
    double from_above[REALS] = {0};
    MPI_Sendrecv(last_row, REALS, MPI_DOUBLE, above, 0, from_below, REALS, MPI_DOUBLE, below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(first_row, REALS, MPI_DOUBLE, below, 0, from_above, REALS, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < REALS; i++) {
        first_row[i] += from_below[i];
        last_row[i] += from_above[i];
    }
}

static double greatest(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

int main(void) {
    MPI_Init(NULL, NULL);
    world = (machine){
        .prepare = prepare, .measure = measure, .assemble = assemble, .greatest = greatest};
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    if (world.size > CELLS && world.rank == 0) {
        fprintf(stderr, "Each rank needs a row of cells, so use at most %d.\n", CELLS);
    }
    bool matches = world.size <= CELLS && inflate_membrane(&world);
    nrm_mpi_plan_destroy(plan);
    MPI_Finalize();
    return matches ? EXIT_SUCCESS : EXIT_FAILURE;
}
