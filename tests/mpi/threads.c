/* A program that has promised MPI one thread gets no more by default. */
#include <glob.h>
#include <stdio.h>

#include "piece.h"

static size_t thread_count(void) {
    glob_t tasks;
    REQUIRE(glob("/proc/self/task/*", 0, NULL, &tasks) == 0);
    size_t count = tasks.gl_pathc;
    globfree(&tasks);
    return count;
}

void test_single_thread(void) {
    snprintf(context, sizeof context, "one thread");
    test_mesh whole = shape_terrain(200, CELLS_TRIANGLES);
    piece piece = piece_cut(&whole, PARTITION_BANDS);
    size_t before = thread_count();
    nrm_mpi_plan *plan = piece_plan(&piece, NULL);
    REQUIRE(nrm_mpi_plan_normals(plan, piece.positions, piece.normals, NULL) == NRM_OK);
    REQUIRE(thread_count() == before);
    nrm_mpi_plan_destroy(plan);
    piece_destroy(&piece);
    mesh_destroy(&whole);
}
