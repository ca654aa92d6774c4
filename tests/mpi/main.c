/* Runs the MPI tests on however many ranks it is started with. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

int rank, ranks;
char context[200];

void give_up(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: rank %d of %d: not so that %s (%s)\n", file, line, rank, ranks,
            condition, context);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static void refused_while_mpi_is_not_running(void) {
    nrm_mesh mesh = nrm_triangles(NULL, 0, 0);
    nrm_mpi_plan *plan;
    REQUIRE(nrm_mpi_plan_create(MPI_COMM_WORLD, &mesh, NULL, NULL, &plan, NULL) ==
            NRM_ERROR_ARGUMENT);
}

int main(int argc, char **argv) {
    refused_while_mpi_is_not_running();
    bool is_single = argc > 1 && strcmp(argv[1], "single") == 0;
    int provided;
    MPI_Init_thread(NULL, NULL, is_single ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* The counts alone are quick enough for far more ranks than cores. */
    if (is_single) {
        test_single_thread();
    } else if (argc < 2 || strcmp(argv[1], "traffic") != 0) {
        test_results();
        test_errors();
    }
    test_traffic();
    MPI_Finalize();
    refused_while_mpi_is_not_running();
    return EXIT_SUCCESS;
}
