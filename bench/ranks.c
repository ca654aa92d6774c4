/* Times a frame of normalis::mpi on all ranks against the same frame on one, with a thread a rank:
 *
 *     mpirun -n 2 normalis_bench_ranks [CELLS_A_SIDE]
 *
 * The mesh is a wavy sheet of triangles in f64, cut into bands. The contestants take turns. */
#include <math.h>
#include <normalis/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 21, FRAMES = 4 };

typedef struct band {
    size_t first_vertex, vertex_count;
    double *positions, *normals;
    nrm_mpi_plan *plan;
    double set_up_seconds;
} band;

static void require(bool condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    require(memory, "Out of memory.");
    return memory;
}

static band make_band(MPI_Comm communicator, size_t side) {
    int rank;
    int ranks;
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &ranks);
    size_t first_row = side * rank / ranks;
    size_t rows = side * (rank + 1) / ranks - first_row;
    uint32_t width = (uint32_t)side + 1;
    size_t count = (rows + 1) * width;
    band band = {first_row * width,
                 count,
                 allocate(count, sizeof(double[3])),
                 allocate(count, sizeof(double[3])),
                 NULL,
                 0};
    uint64_t *numbers = allocate(count, sizeof *numbers);
    uint32_t *indices = allocate(count, sizeof(uint32_t[6]));
    uint32_t *next = indices;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        size_t row = first_row + vertex / width;
        double *position = band.positions + 3 * (size_t)vertex;
        position[0] = vertex % width;
        position[1] = (double)row;
        position[2] = 3 * sin(0.1 * position[0]) * cos(0.07 * position[1]);
        numbers[vertex] = band.first_vertex + vertex;
        const uint32_t corners[6] = {0, 1, width + 1, 0, width + 1, width};
        for (int i = 0; vertex % width < side && vertex / width < rows && i < 6; i++) {
            *next++ = vertex + corners[i];
        }
    }
    nrm_mesh mesh = nrm_triangles(indices, 2 * rows * side, count);
    MPI_Barrier(communicator);
    double start = MPI_Wtime();
    nrm_mpi_report report;
    nrm_status status = nrm_mpi_plan_create(communicator, &mesh, numbers,
                                            &(nrm_options){.threads = 1}, &band.plan, &report);
    require(status == NRM_OK, report.cause);
    band.set_up_seconds = MPI_Wtime() - start;
    free(numbers);
    free(indices);
    return band;
}

/* Seconds a frame, on the slowest rank. A rank without a plan sits the turn out. */
static double time_frames(const band *band, bool deferred) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (band->plan) {
        bool well = !deferred || nrm_mpi_defer_errors(band->plan) == NRM_OK;
        for (int frame = 0; frame < FRAMES; frame++) {
            well &= nrm_mpi_plan_normals(band->plan, nrm_input_f64(band->positions),
                                         nrm_output_f64(band->normals), NULL) == NRM_OK;
        }
        require(well && nrm_mpi_check_errors(band->plan, NULL) == NRM_OK, "A frame failed.");
    }
    double seconds = (MPI_Wtime() - start) / FRAMES;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values) {
    qsort(values, ROUNDS, sizeof *values, rising);
    return values[ROUNDS / 2];
}

/* Checks every rank's normals against those that rank 0 made alone. */
static void verify(const band *part, const band *whole, size_t vertex_count) {
    double *expected = whole->plan ? whole->normals : allocate(vertex_count, sizeof(double[3]));
    MPI_Bcast(expected, (int)(3 * vertex_count), MPI_DOUBLE, 0, MPI_COMM_WORLD);
    nrm_difference difference;
    nrm_status status =
        nrm_compare(nrm_input_f64(part->normals), nrm_input_f64(expected + 3 * part->first_vertex),
                    part->vertex_count, &difference);
    require(status == NRM_OK && difference.angle <= 1e-12 && part->normals[2] > 0,
            "The normals differ from those of one rank.");
    if (!whole->plan) {
        free(expected);
    }
}

static void destroy_band(band *band) {
    nrm_mpi_plan_destroy(band->plan);
    free(band->positions);
    free(band->normals);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank;
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    char *end = "";
    long side = argc > 1 ? strtol(argv[1], &end, 10) : 2048;
    require(!*end && side >= 1 && side <= 16384, "The cells a side must be from 1 to 16384.");
    band whole = rank == 0 ? make_band(MPI_COMM_SELF, side) : (band){0};
    band part = make_band(MPI_COMM_WORLD, side);

    double alone[ROUNDS];
    double gains[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        alone[round] = time_frames(&whole, false);
        gains[0][round] = alone[round] / time_frames(&part, false);
        gains[1][round] = alone[round] / time_frames(&part, true);
    }
    verify(&part, &whole, (size_t)(side + 1) * (side + 1));
    if (rank == 0) {
        printf("%ld triangles: a frame takes %.3f ms on one rank\n", 2 * side * side,
               1e3 * median(alone));
        printf("%d ranks: %.2f times as fast; with errors deferred, %.2f\n", ranks,
               median(gains[0]), median(gains[1]));
        printf("Set-up: %.3f s on one rank, %.3f s on %d\n", whole.set_up_seconds,
               part.set_up_seconds, ranks);
    }
    destroy_band(&part);
    destroy_band(&whole);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
