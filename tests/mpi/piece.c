/* Cuts this rank's piece from a whole mesh. */
#include "piece.h"

#include <stdlib.h>

#include "support/buffer.h"

static int owner(const test_mesh *whole, size_t face, partition partition, uint64_t *seed) {
    if (partition == PARTITION_BANDS || partition == PARTITION_GHOSTS) {
        return (int)(face * ranks / whole->face_count);
    }
    bool skips_one = partition == PARTITION_EMPTY && ranks > 1;
    int chosen = (int)random_between(seed, 0, ranks - skips_one);
    return chosen + (skips_one && chosen >= ranks / 2);
}

/* `places` has each original's index in the piece, from 1. */
static uint32_t hold(piece *piece, const test_mesh *whole, uint32_t *places, uint32_t original) {
    if (!places[original]) {
        const double *xyz = whole->points[original].xyz;
        uint32_t vertex = mesh_add_vertex(&piece->mesh, xyz[0], xyz[1], xyz[2]);
        piece->originals[vertex] = original;
        piece->numbers[vertex] = ~((uint64_t)original << 40);
        places[original] = vertex + 1;
    }
    return places[original] - 1;
}

piece piece_cut(const test_mesh *whole, partition partition) {
    size_t count = whole->vertex_count;
    piece piece = {.originals = resize_array(NULL, count, sizeof(uint32_t)),
                   .numbers = resize_array(NULL, count, sizeof(uint64_t)),
                   .results = calloc(count, sizeof(point))};
    uint32_t *places = calloc(count, sizeof *places);
    uint32_t *corners = resize_array(NULL, whole->corner_count, sizeof *corners);
    uint32_t *shuffle = random_permutation(count, 7 + rank);
    for (size_t i = 0; partition == PARTITION_GHOSTS && i < count / 3; i++) {
        hold(&piece, whole, places, shuffle[i]);
    }
    uint64_t seed = 1;
    for (size_t face = 0; face < whole->face_count; face++) {
        if (owner(whole, face, partition, &seed) == rank) {
            size_t size = whole->offsets[face + 1] - whole->offsets[face];
            for (size_t i = 0; i < size; i++) {
                corners[i] = hold(&piece, whole, places, whole->indices[whole->offsets[face] + i]);
            }
            mesh_add_face(&piece.mesh, corners, size);
        }
    }
    free(places);
    free(corners);
    free(shuffle);
    piece.connectivity = mesh_connectivity(&piece.mesh);
    piece.positions = nrm_input_f64((const double *)piece.mesh.points);
    piece.normals = nrm_output_f64((double *)piece.results);
    return piece;
}

void piece_destroy(piece *piece) {
    mesh_destroy(&piece->mesh);
    free(piece->originals);
    free(piece->numbers);
    free(piece->results);
}

nrm_mpi_plan *piece_plan(const piece *piece, const nrm_options *options) {
    nrm_mpi_plan *plan;
    REQUIRE(nrm_mpi_plan_create(MPI_COMM_WORLD, &piece->connectivity, piece->numbers, options,
                                &plan, NULL) == NRM_OK);
    return plan;
}
