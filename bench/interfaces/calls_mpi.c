/* Each feature of normalis::mpi on one rank, which shows what it costs over the core's call. */
#include <normalis/mpi.h>
#include <stdlib.h>

#include "stage.h"

static nrm_mpi_plan *plan;

static void stop_mpi(void) {
    nrm_mpi_plan_destroy(plan);
    MPI_Finalize();
}

nrm_status mpi_plan_create(const stage *on) {
    int started;
    MPI_Initialized(&started);
    if (!started) {
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
        atexit(stop_mpi);
    }
    nrm_mpi_plan_destroy(plan);
    return nrm_mpi_plan_create(MPI_COMM_WORLD, MESH(on), on->numbers, OPTIONS(on), &plan, NULL);
}

nrm_status mpi_plan_normals(const stage *on) {
    return nrm_mpi_plan_normals(plan, nrm_input_f64(on->positions), nrm_output_f64(on->out), NULL);
}

nrm_status mpi_nodal_areas(const stage *on) {
    return nrm_mpi_nodal_areas(plan, MESH(on), nrm_input_f64(on->positions), on->out,
                               NRM_FORMAT_F64, NULL);
}
