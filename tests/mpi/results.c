/* Every partition gives the serial result, and a shared vertex has the same bits on every rank. */
#include <math.h>
#include <normalis/solver.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "piece.h"
#include "support/call.h"

/* No direction, so it tells the undefined results from the others. */
#define FALLBACK 12345

typedef struct trial {
    const test_mesh *whole;
    piece piece;
    nrm_format format;
    void *whole_positions, *positions; /* in that format */
} trial;

static double worst_f64;

static size_t real_size(nrm_format format) {
    return format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
}

static double real_at(const void *reals, nrm_format format, size_t i) {
    return format == NRM_FORMAT_F64 ? ((const double *)reals)[i] : ((const float *)reals)[i];
}

static void *positions_as(const test_mesh *mesh, nrm_format format) {
    void *reals = calloc(mesh->vertex_count + 1, sizeof(point));
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        double value = mesh->points[i / 3].xyz[i % 3];
        if (format == NRM_FORMAT_F64) {
            ((double *)reals)[i] = value;
        } else {
            ((float *)reals)[i] = (float)value;
        }
    }
    return reals;
}

/* No bit of any vertex's `size` bytes is one on some rank and zero on another. */
static void require_same_bits(const piece *piece, size_t whole_count, size_t size) {
    size_t half = whole_count * size;
    unsigned char *seen = calloc(2, half);
    for (size_t i = 0; i < piece->mesh.vertex_count * size; i++) {
        size_t place = piece->originals[i / size] * size + i % size;
        seen[place] = ((const unsigned char *)piece->results)[i];
        seen[half + place] = ~seen[place];
    }
    MPI_Allreduce(MPI_IN_PLACE, seen, (int)(2 * half), MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    for (size_t i = 0; i < half; i++) {
        REQUIRE((seen[i] & seen[half + i]) == 0);
    }
    free(seen);
}

/* Compares `reals` numbers for each vertex, and returns how many serial results are `undefined`. */
static size_t require_serial(const trial *trial, const void *serial, size_t reals,
                             double undefined) {
    const piece *piece = &trial->piece;
    size_t count = 0;
    for (size_t vertex = 0; vertex < piece->mesh.vertex_count; vertex++) {
        size_t original = piece->originals[vertex];
        double length = 0;
        double error = 0;
        for (size_t i = 0; i < reals; i++) {
            double expected = real_at(serial, trial->format, original * reals + i);
            length = hypot(length, expected);
            error =
                hypot(error, real_at(piece->results, trial->format, vertex * reals + i) - expected);
        }
        REQUIRE(error <= (trial->format == NRM_FORMAT_F64 ? 1e-12 : 1e-5) * length);
        if (trial->format == NRM_FORMAT_F64 && length > 0) {
            worst_f64 = fmax(worst_f64, error / length);
        }
        count += real_at(serial, trial->format, original * reals) == undefined;
    }
    require_same_bits(piece, trial->whole->vertex_count, reals * real_size(trial->format));
    return count;
}

static void check_normals(const trial *trial, nrm_mpi_plan *plan, const nrm_options *options) {
    nrm_format format = trial->format;
    nrm_mesh whole = mesh_connectivity(trial->whole);
    void *serial = calloc(whole.vertex_count, sizeof(point));
    REQUIRE(nrm_normals(&whole, nrm_input_strided(trial->whole_positions, 0, format),
                        nrm_output_strided(serial, 0, format), options, NULL) == NRM_OK);
    nrm_mpi_report report;
    REQUIRE(nrm_mpi_plan_normals(plan, nrm_input_strided(trial->positions, 0, format),
                                 nrm_output_strided(trial->piece.results, 0, format),
                                 &report) == NRM_OK);
    REQUIRE(report.undefined == require_serial(trial, serial, 3, FALLBACK));
    REQUIRE(report.rank == -1 && !report.cause[0]);
    free(serial);
}

static void check_areas(const trial *trial, nrm_mpi_plan *plan) {
    nrm_format format = trial->format;
    nrm_mesh whole = mesh_connectivity(trial->whole);
    void *serial = calloc(whole.vertex_count, sizeof(double));
    REQUIRE(nrm_nodal_areas(&whole, nrm_input_strided(trial->whole_positions, 0, format), serial,
                            format, NULL, NULL) == NRM_OK);
    nrm_mpi_report report;
    REQUIRE(nrm_mpi_nodal_areas(plan, &trial->piece.connectivity,
                                nrm_input_strided(trial->positions, 0, format),
                                trial->piece.results, format, &report) == NRM_OK);
    REQUIRE(report.undefined == require_serial(trial, serial, 1, 0));
    free(serial);
}

static void check_plan(trial *trial, const nrm_options *options) {
    nrm_mpi_plan *plan = piece_plan(&trial->piece, options);
    for (trial->format = NRM_FORMAT_F32; trial->format <= NRM_FORMAT_F64; trial->format++) {
        trial->whole_positions = positions_as(trial->whole, trial->format);
        trial->positions = positions_as(&trial->piece.mesh, trial->format);
        check_normals(trial, plan, options);
        check_areas(trial, plan);
        free(trial->whole_positions);
        free(trial->positions);
    }
    nrm_mpi_plan_destroy(plan);
}

static void check_mesh(const char *name, test_mesh whole) {
    for (partition partition = 0; partition < PARTITION_COUNT; partition++) {
        trial trial = {.whole = &whole, .piece = piece_cut(&whole, partition)};
        /* After each weight, nodal area vectors; and those again on the reference path. */
        for (unsigned turn = 0; turn <= NRM_WEIGHT_MAX + 2; turn++) {
            snprintf(context, sizeof context, "%s, partition %u, turn %u", name, partition, turn);
            bool raw = turn > NRM_WEIGHT_MAX;
            nrm_options options = {.weight = raw ? NRM_WEIGHT_AREA : turn,
                                   .unnormalized = raw,
                                   .isa = turn == NRM_WEIGHT_MAX + 2 ? NRM_ISA_REFERENCE : 0,
                                   .clockwise = (turn + partition) % 2,
                                   .fallback = {FALLBACK}};
            check_plan(&trial, &options);
        }
        piece_destroy(&trial.piece);
    }
    mesh_destroy(&whole);
}

/* Faces that cancel only across ranks, a hub on every rank, and each kind of undefined vertex. */
static test_mesh damaged_mesh(void) {
    test_mesh mesh = shape_terrain(8, CELLS_MIXED);
    mesh.points[40].xyz[1] = NAN;
    mesh.points[12].xyz[0] = INFINITY;
    mesh_absorb(&mesh, shape_two_sided(4, CELLS_TRIANGLES));
    mesh_absorb(&mesh, shape_fan(48, 8, true));
    for (int unused = 0; unused < 12; unused++) {
        mesh_add_vertex(&mesh, unused, 0, 0);
    }
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{1, 0, 0}}, {{2, 0, 0}}}, 3);
    return mesh;
}

/* Indices of any type and base, and separate, strided arrays, give the bits of the plain form. */
static void check_layouts(const test_mesh *whole) {
    piece piece = piece_cut(whole, PARTITION_GHOSTS);
    nrm_mpi_plan *plain = piece_plan(&piece, NULL);
    REQUIRE(nrm_mpi_plan_normals(plain, piece.positions, piece.normals, NULL) == NRM_OK);
    nrm_mpi_plan_destroy(plain);
    for (layout layout = 0; layout < LAYOUT_COUNT; layout++) {
        snprintf(context, sizeof context, "layout %u", layout);
        scenario scenario = {.input_format = NRM_FORMAT_F64,
                             .output_format = NRM_FORMAT_F64,
                             .input_layout = (layout + rank) % LAYOUT_COUNT,
                             .output_layout = layout,
                             .index_type = layout % 3,
                             .offset_type = (layout + 1) % 3,
                             .index_base = layout % 2,
                             .misaligned_numbers = true};
        test_call call = call_prepare(&piece.mesh, &scenario);
        nrm_mpi_plan *plan;
        REQUIRE(nrm_mpi_plan_create(MPI_COMM_WORLD, &call.mesh, piece.numbers, NULL, &plan, NULL) ==
                NRM_OK);
        REQUIRE(nrm_mpi_plan_normals(plan, call.positions, call.output.normals, NULL) == NRM_OK);
        nrm_mpi_plan_destroy(plan);
        outcome outcome = call_finish(&call);
        REQUIRE(memcmp(outcome.normals, piece.results, outcome.count * sizeof(point)) == 0);
        outcome_destroy(&outcome);
    }
    piece_destroy(&piece);
}

/* The positions are those of the whole mesh, through a map, and the results are packed. */
static void check_mapped_and_packed(const test_mesh *whole) {
    piece piece = piece_cut(whole, PARTITION_RANDOM);
    piece.connectivity.position_indices = piece.originals;
    piece.connectivity.position_count = whole->vertex_count;
    nrm_input positions = nrm_input_f64((const double *)whole->points);
    nrm_mpi_plan *plan = piece_plan(&piece, NULL);
    nrm_mesh mesh = mesh_connectivity(whole);
    char *serial = calloc(whole->vertex_count, 8); /* more than any packed element */
    for (nrm_format format = NRM_FORMAT_F16; format <= NRM_FORMAT_OCT8; format++) {
        snprintf(context, sizeof context, "format %u", format);
        nrm_output expected = nrm_output_strided(serial, 0, format);
        size_t size = expected.stride;
        REQUIRE(nrm_normals(&mesh, positions, expected, NULL, NULL) == NRM_OK);
        REQUIRE(nrm_mpi_plan_normals(plan, positions, nrm_output_strided(piece.results, 0, format),
                                     NULL) == NRM_OK);
        for (size_t vertex = 0; vertex < piece.mesh.vertex_count; vertex++) {
            REQUIRE(memcmp((char *)piece.results + vertex * size,
                           serial + piece.originals[vertex] * size, size) == 0);
        }
    }
    free(serial);
    nrm_mpi_plan_destroy(plan);
    piece_destroy(&piece);
}

/* Only a vertex that no rank's faces use is left as it was. */
static void check_skipping(void) {
    snprintf(context, sizeof context, "skip_unused");
    test_mesh whole = shape_terrain(8, CELLS_TRIANGLES);
    mesh_absorb(&whole, shape_two_sided(3, CELLS_TRIANGLES));
    size_t used = whole.vertex_count;
    for (int unused = 0; unused < 60; unused++) {
        mesh_add_vertex(&whole, unused, 0, 0);
    }
    piece piece = piece_cut(&whole, PARTITION_GHOSTS);
    size_t count = piece.mesh.vertex_count;
    nrm_mpi_plan *plan = piece_plan(&piece, &(nrm_options){.skip_unused = true});
    double *areas = calloc(count, sizeof *areas);
    for (size_t vertex = 0; vertex < count; vertex++) {
        piece.results[vertex].xyz[0] = areas[vertex] = -2;
    }
    nrm_mpi_report report;
    REQUIRE(nrm_mpi_nodal_areas(plan, &piece.connectivity, piece.positions, areas, NRM_FORMAT_F64,
                                &report) == NRM_OK);
    REQUIRE(report.undefined == 0);
    REQUIRE(nrm_mpi_plan_normals(plan, piece.positions, piece.normals, &report) == NRM_OK);
    size_t cancelled = 0;
    for (size_t vertex = 0; vertex < count; vertex++) {
        bool unused = piece.originals[vertex] >= used;
        REQUIRE((piece.results[vertex].xyz[0] == -2) == unused && (areas[vertex] == -2) == unused);
        cancelled += !unused && piece.originals[vertex] >= 9 * 9;
    }
    REQUIRE(report.undefined == cancelled);
    free(areas);
    nrm_mpi_plan_destroy(plan);
    piece_destroy(&piece);
    mesh_destroy(&whole);
}

/* Sums overflow at a scale where one rank's own normals do not. */
static void check_counts_after_overflow(void) {
    test_mesh whole = damaged_mesh();
    mesh_scale(&whole, 1e25);
    for (partition partition = 0; partition < PARTITION_COUNT; partition++) {
        snprintf(context, sizeof context, "overflow, partition %u", partition);
        piece piece = piece_cut(&whole, partition);
        nrm_mpi_plan *plan = piece_plan(&piece, &(nrm_options){.fallback = {FALLBACK}});
        float *positions = positions_as(&piece.mesh, NRM_FORMAT_F32);
        float *normals = (float *)piece.results;
        nrm_mpi_report report;
        REQUIRE(nrm_mpi_plan_normals(plan, nrm_input_f32(positions), nrm_output_f32(normals),
                                     &report) == NRM_OK);
        size_t fallbacks = 0;
        for (size_t vertex = 0; vertex < piece.mesh.vertex_count; vertex++) {
            fallbacks += normals[3 * vertex] == FALLBACK;
        }
        REQUIRE(report.undefined == fallbacks);
        free(positions);
        nrm_mpi_plan_destroy(plan);
        piece_destroy(&piece);
    }
    mesh_destroy(&whole);
}

void test_results(void) {
    check_mesh("triangles", shape_torus(24, CELLS_TRIANGLES));
    check_mesh("quads", shape_box(1, 3, 7));
    check_mesh("damaged polygons", damaged_mesh());
    test_mesh whole = shape_terrain(12, CELLS_MIXED);
    check_layouts(&whole);
    check_mapped_and_packed(&whole);
    mesh_destroy(&whole);
    check_skipping();
    check_counts_after_overflow();
    MPI_Allreduce(MPI_IN_PLACE, &worst_f64, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("In f64, at most %.1e from the serial result\n", worst_f64);
    }
}
