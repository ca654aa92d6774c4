/* Counts, through MPI's profiling interface, what the library sends. docs/mpi.md has the figures.
 */
#include <stdio.h>
#include <string.h>

#include "piece.h"
#include "support/allocator.h"

/* Each rank has a square of this many cells a side, in a grid of ranks. */
enum { SIDE = 64, ROW = SIDE + 1, VERTICES = ROW * ROW };

static struct counts {
    size_t messages, bytes, reductions;
    size_t to_strangers; /* messages to a rank whose square does not touch this one's */
    size_t on_world;
    size_t sent_late;    /* after the interior was written */
    size_t waited_early; /* before it was */
} counted;

static int columns = 1;
static point normals[VERTICES];

static bool interior_is_written(void) {
    return normals[VERTICES / 2].xyz[2] != 0;
}

static bool touches(int other) {
    int across = other % columns - rank % columns;
    int along = other / columns - rank / columns;
    return other != rank && across * across <= 1 && along * along <= 1;
}

static void count_message(int count, MPI_Datatype type, int to, MPI_Comm communicator) {
    int size;
    MPI_Type_size(type, &size);
    counted.messages++;
    counted.bytes += (size_t)count * size;
    counted.to_strangers += !touches(to);
    counted.on_world += communicator == MPI_COMM_WORLD;
    counted.sent_late += interior_is_written();
}

/* The parameters' names are this project's, and not those of some MPI's header. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag,
              MPI_Comm communicator, MPI_Request *request) {
    count_message(count, type, to, communicator);
    return PMPI_Isend(data, count, type, to, tag, communicator, request);
}

int MPI_Sendrecv(const void *data, int count, MPI_Datatype type, int to, int tag, void *room,
                 int room_count, MPI_Datatype room_type, int from, int room_tag,
                 MPI_Comm communicator, MPI_Status *status) {
    count_message(count, type, to, communicator);
    return PMPI_Sendrecv(data, count, type, to, tag, room, room_count, room_type, from, room_tag,
                         communicator, status);
}

int MPI_Allreduce(const void *data, void *result, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator) {
    counted.reductions++;
    counted.on_world += communicator == MPI_COMM_WORLD;
    return PMPI_Allreduce(data, result, count, type, operation, communicator);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
    counted.waited_early += !interior_is_written();
    return PMPI_Waitall(count, requests, statuses);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void start_counting(void) {
    memset(normals, 0, sizeof normals);
    counted = (struct counts){0};
}

static void print_greatest(const char *name, size_t value) {
    uint64_t greatest = value;
    PMPI_Allreduce(MPI_IN_PLACE, &greatest, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%s: at most %zu on a rank\n", name, (size_t)greatest);
    }
}

/* Set-up's messages and memory follow a rank's own size, and the logarithm of the ranks'. */
static nrm_mpi_plan *count_set_up(const test_mesh *square, ledger *ledger) {
    static uint64_t numbers[VERTICES];
    for (size_t vertex = 0; vertex < VERTICES; vertex++) {
        uint64_t row = (uint64_t)(rank / columns) * SIDE + vertex / ROW;
        numbers[vertex] = row << 32 | ((uint64_t)(rank % columns) * SIDE + vertex % ROW);
    }
    size_t rounds = 0;
    while (1 << rounds < ranks) {
        rounds++;
    }
    nrm_allocator allocator = ledger_allocator(ledger);
    nrm_mesh mesh = mesh_connectivity(square);
    nrm_mpi_plan *plan;
    start_counting();
    REQUIRE(nrm_mpi_plan_create(MPI_COMM_WORLD, &mesh, numbers,
                                &(nrm_options){.allocator = &allocator}, &plan, NULL) == NRM_OK);
    REQUIRE(counted.messages == 4 * rounds && counted.on_world == 0);
    REQUIRE(counted.reductions == 3 + 2 * (rounds ? rounds : 1));
    REQUIRE(counted.bytes <= 15 * rounds * VERTICES);
    REQUIRE(ledger->peak_bytes <= (size_t)300 * VERTICES);
    print_greatest("Set-up messages", counted.messages);
    print_greatest("Set-up bytes", counted.bytes);
    print_greatest("Set-up reductions", counted.reductions);
    print_greatest("Set-up memory", ledger->peak_bytes);
    return plan;
}

static void count_frame(const test_mesh *square, nrm_mpi_plan *plan, bool deferred) {
    size_t neighbours = 0;
    size_t sums = 0;
    for (int other = 0; other < ranks; other++) {
        bool along_edge = other % columns == rank % columns || other / columns == rank / columns;
        neighbours += touches(other);
        sums += touches(other) ? (along_edge ? ROW : 1) : 0;
    }
    nrm_mpi_halo halo = nrm_mpi_plan_halo(plan);
    REQUIRE(halo.neighbours == neighbours && halo.sums == sums);
    REQUIRE(halo.shared_vertices <= sums && halo.shared_vertices + 2 * neighbours >= sums);

    REQUIRE(!deferred || nrm_mpi_defer_errors(plan) == NRM_OK);
    start_counting();
    REQUIRE(nrm_mpi_plan_normals(plan, nrm_input_f64(square->points->xyz),
                                 nrm_output_f64(normals->xyz), NULL) == NRM_OK);
    REQUIRE(counted.messages == neighbours && counted.bytes == 32 * sums);
    REQUIRE(counted.to_strangers == 0 && counted.on_world == 0);
    REQUIRE(counted.sent_late == 0 && counted.waited_early == 0);
    REQUIRE(counted.reductions == !deferred);
    REQUIRE(nrm_mpi_check_errors(plan, NULL) == NRM_OK);
}

void test_traffic(void) {
    snprintf(context, sizeof context, "traffic");
    while (columns * columns < ranks) {
        columns++;
    }
    test_mesh square = shape_terrain(SIDE, CELLS_TRIANGLES);
    ledger ledger = {0};
    nrm_mpi_plan *plan = count_set_up(&square, &ledger);
    count_frame(&square, plan, false);
    count_frame(&square, plan, true);
    print_greatest("Frame messages", counted.messages);
    print_greatest("Frame bytes", counted.bytes);
    nrm_mpi_plan_destroy(plan);
    mesh_destroy(&square);
}
