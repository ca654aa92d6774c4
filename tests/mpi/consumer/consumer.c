/* Each rank has one triangle of area 3, and all share its first vertex. Valid as C and as C++. */
#include <normalis/mpi.h>

int main(void) {
    MPI_Init(NULL, NULL);
    int rank;
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const uint32_t indices[3] = {0, 1, 2};
    const uint64_t numbers[3] = {0, 2 * (uint64_t)rank + 1, 2 * (uint64_t)rank + 2};
    const double positions[9] = {0, 0, 0, 2, 0, 0, 0, 3, 0};
    double areas[3] = {0};
    nrm_mesh mesh = nrm_triangles(indices, 1, 3);
    nrm_mpi_plan *plan;
    nrm_mpi_plan_create(MPI_COMM_WORLD, &mesh, numbers, NULL, &plan, NULL);
    nrm_mpi_nodal_areas(plan, &mesh, nrm_input_f64(positions), areas, NRM_FORMAT_F64, NULL);
    nrm_mpi_plan_destroy(plan);
    MPI_Finalize();
    return areas[0] > ranks - 1e-9 && areas[0] < ranks + 1e-9 ? 0 : 1;
}
