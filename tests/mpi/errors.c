/* Bad input on one rank gives the same error on all, leaks nothing, and leaves a plan usable. A
 * hang shows as the test's timeout. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "piece.h"
#include "support/allocator.h"

typedef struct verdict {
    nrm_status status;
    const char *words; /* of the cause */
    bool needs_company;
} verdict;

/* ---- The set-up ---- */

typedef struct set_up {
    piece piece;
    nrm_options options;
    const nrm_mesh *mesh;
    const uint64_t *numbers;
    nrm_mpi_plan **plan;
} set_up;

enum { BAD_INDEX, REPEATED_NUMBER, SET_UP_FAULTS = 16 };

static verdict spoil_options(nrm_options *options, int fault) {
    static const nrm_allocator lacking = {0};
    const nrm_options spoiled[] = {{.weight = 99},
                                   {.allocator = &lacking},
                                   {.weight = NRM_WEIGHT_ANGLE},
                                   {.clockwise = true},
                                   {.unnormalized = true},
                                   {.fallback = {0, 0, 1}},
                                   {.isa = NRM_ISA_REFERENCE}};
    *options = spoiled[fault];
    const char *words = fault == 0 ? "weight is unknown" : fault == 1 ? "allocator" : "differ";
    return (verdict){NRM_ERROR_ARGUMENT, words, fault > 1};
}

static verdict spoil_set_up(set_up *call, int fault) {
    piece *piece = &call->piece;
    switch (fault) {
    case BAD_INDEX:
        piece->mesh.indices[3 * 5 + 1] = 1000000;
        return (verdict){NRM_ERROR_INDEX, "vertex", false};
    case REPEATED_NUMBER:
        piece->numbers[0] = piece->numbers[4] = 77;
        return (verdict){NRM_ERROR_ARGUMENT, "same global number", false};
    case 2:
        memset(piece->numbers, 0, piece->mesh.vertex_count * sizeof *piece->numbers);
        return (verdict){NRM_ERROR_ARGUMENT, "same global number", false};
    case 3:
        piece->connectivity.vertex_count = SIZE_MAX;
        return (verdict){NRM_ERROR_LIMIT, "", false};
    case 4:
        piece->connectivity.uvs = piece->positions;
        return (verdict){NRM_ERROR_ARGUMENT, "UVs", false};
    case 5:
        piece->connectivity.indices = NULL;
        break;
    case 6:
        call->mesh = NULL;
        break;
    case 7:
        call->numbers = NULL;
        break;
    case 8:
        call->plan = NULL;
        break;
    default:
        return spoil_options(&call->options, fault - 9);
    }
    return (verdict){NRM_ERROR_ARGUMENT, "null", false};
}

static void check_set_up(const test_mesh *whole, int fault, int culprit) {
    snprintf(context, sizeof context, "set-up fault %d on rank %d", fault, culprit);
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    nrm_mpi_plan *plan = NULL;
    /* Every rank spoils a copy, to learn the verdict, and only the culprit uses it. */
    set_up calls[2];
    for (set_up *call = calls; call < calls + 2; call++) {
        *call = (set_up){piece_cut(whole, PARTITION_BANDS),
                         {.allocator = &allocator},
                         &call->piece.connectivity,
                         NULL,
                         &plan};
        call->numbers = call->piece.numbers;
    }
    verdict verdict = spoil_set_up(&calls[1], fault);
    const set_up *call = &calls[rank == culprit];
    if (ranks > 1 || !verdict.needs_company) {
        nrm_mpi_report report;
        REQUIRE(nrm_mpi_plan_create(MPI_COMM_WORLD, call->mesh, call->numbers, &call->options,
                                    call->plan, &report) == verdict.status);
        REQUIRE(!plan && ledger.live_blocks == 0);
        REQUIRE(report.cause[0] && strstr(report.cause, verdict.words));
        REQUIRE(report.rank == (verdict.needs_company ? -1 : culprit));
        REQUIRE(fault != BAD_INDEX || (report.face == 5 && report.value == 1000000));
        REQUIRE(fault != REPEATED_NUMBER || report.value == 77);
    }
    piece_destroy(&calls[0].piece);
    piece_destroy(&calls[1].piece);
}

/* Fails each of the culprit's allocations in turn, of the set-up and of the first nodal areas. */
static void check_allocations(const piece *piece, int culprit) {
    nrm_status status = NRM_ERROR_MEMORY;
    size_t request = 0;
    while (status != NRM_OK) {
        snprintf(context, sizeof context, "allocation %zu on rank %d", ++request, culprit);
        ledger ledger = {.failing_request = rank == culprit ? request : 0};
        nrm_allocator allocator = ledger_allocator(&ledger);
        nrm_mpi_plan *plan;
        nrm_mpi_report report;
        status = nrm_mpi_plan_create(MPI_COMM_WORLD, &piece->connectivity, piece->numbers,
                                     &(nrm_options){.allocator = &allocator}, &plan, &report);
        allocator = (nrm_allocator){0}; /* the plan has a copy */
        REQUIRE((status == NRM_OK) == (plan != NULL));
        for (int frame = 0; status == NRM_OK && frame < 2; frame++) {
            size_t before = ledger.requests;
            REQUIRE(nrm_mpi_plan_normals(plan, piece->positions, piece->normals, NULL) == NRM_OK);
            REQUIRE(ledger.requests == before);
            status = nrm_mpi_nodal_areas(plan, &piece->connectivity, piece->positions,
                                         piece->results, NRM_FORMAT_F64, &report);
            REQUIRE(frame == 0 || ledger.requests == before);
        }
        REQUIRE(status == NRM_OK || (status == NRM_ERROR_MEMORY && report.rank == culprit));
        REQUIRE(rank != culprit || (status == NRM_OK) == (ledger.requests < request));
        nrm_mpi_plan_destroy(plan);
        REQUIRE(ledger.live_blocks == 0);
    }
    REQUIRE(request > 20);
}

/* ---- Frames ---- */

typedef struct frame {
    nrm_input positions;
    nrm_output normals;
    const nrm_mesh *mesh; /* for nodal areas, which go to normals.x */
    bool areas;
} frame;

enum { FIRST_AREA_FAULT = 7, FRAME_FAULTS = 11 };

static verdict spoil_frame(frame *frame, int fault) {
    switch (fault) {
    case 0:
    case FIRST_AREA_FAULT:
        frame->positions.y = NULL;
        return (verdict){NRM_ERROR_ARGUMENT, "null", false};
    case 1:
    case FIRST_AREA_FAULT + 1:
        frame->normals.x = NULL;
        return (verdict){NRM_ERROR_ARGUMENT, "null", false};
    case 2:
        frame->normals.stride = 1;
        return (verdict){NRM_ERROR_ARGUMENT, "stride", false};
    case 3:
    case FIRST_AREA_FAULT + 2:
        frame->normals.format = 99;
        return (verdict){NRM_ERROR_ARGUMENT, "", false};
    case 4:
        frame->normals = nrm_output_f64((double *)frame->positions.x);
        return (verdict){NRM_ERROR_ARGUMENT, "overlaps", false};
    case 5:
        frame->positions.format = frame->normals.format = NRM_FORMAT_F32;
        return (verdict){NRM_ERROR_ARGUMENT, "another precision", true};
    case 6:
        frame->areas = true;
        return (verdict){NRM_ERROR_ARGUMENT, "another call", true};
    default:
        frame->mesh = NULL;
        return (verdict){NRM_ERROR_ARGUMENT, "mesh", false};
    }
}

static nrm_status run(nrm_mpi_plan *plan, frame frame, nrm_mpi_report *report) {
    return frame.areas ? nrm_mpi_nodal_areas(plan, frame.mesh, frame.positions, frame.normals.x,
                                             frame.normals.format, report)
                       : nrm_mpi_plan_normals(plan, frame.positions, frame.normals, report);
}

static void check_frame(const piece *piece, nrm_mpi_plan *plan, int fault, int culprit,
                        bool deferred) {
    snprintf(context, sizeof context, "frame fault %d on rank %d", fault, culprit);
    frame good = {piece->positions, piece->normals, &piece->connectivity,
                  fault >= FIRST_AREA_FAULT};
    frame bad = good;
    verdict verdict = spoil_frame(&bad, fault);
    if (ranks == 1 && verdict.needs_company) {
        return;
    }
    size_t size = piece->mesh.vertex_count * (good.areas ? sizeof(double) : sizeof(point));
    REQUIRE(run(plan, good, NULL) == NRM_OK);
    void *expected = memcpy(malloc(size), piece->results, size);

    nrm_mpi_report report;
    REQUIRE(!deferred || nrm_mpi_defer_errors(plan) == NRM_OK);
    nrm_status status = run(plan, rank == culprit ? bad : good, &report);
    if (deferred) {
        REQUIRE(status == NRM_OK && run(plan, good, NULL) == NRM_OK);
        status = nrm_mpi_check_errors(plan, &report);
    }
    REQUIRE(status == verdict.status && report.cause[0] && strstr(report.cause, verdict.words));
    REQUIRE(verdict.needs_company || report.rank == culprit);

    memset(piece->results, 0, size);
    REQUIRE(run(plan, good, NULL) == NRM_OK && memcmp(expected, piece->results, size) == 0);
    free(expected);
}

static void check_unreachable(const piece *piece) {
    snprintf(context, sizeof context, "no way to the other ranks");
    nrm_mpi_plan *plan;
    REQUIRE(nrm_mpi_plan_create(MPI_COMM_NULL, &piece->connectivity, piece->numbers, NULL, &plan,
                                NULL) == NRM_ERROR_ARGUMENT);
    REQUIRE(run(NULL, (frame){.areas = false}, NULL) == NRM_ERROR_ARGUMENT);
    REQUIRE(run(NULL, (frame){.areas = true}, NULL) == NRM_ERROR_ARGUMENT);
    REQUIRE(nrm_mpi_defer_errors(NULL) == NRM_ERROR_ARGUMENT);
    REQUIRE(nrm_mpi_check_errors(NULL, NULL) == NRM_ERROR_ARGUMENT);
}

void test_errors(void) {
    /* In bands, most ranks are no neighbours of the culprit. */
    test_mesh whole = shape_terrain(16, CELLS_TRIANGLES);
    for (int fault = 0; fault < SET_UP_FAULTS; fault++) {
        check_set_up(&whole, fault, (fault + 1) % ranks);
    }
    piece piece = piece_cut(&whole, PARTITION_BANDS);
    check_allocations(&piece, ranks / 2);
    nrm_mpi_plan *plan = piece_plan(&piece, NULL);
    for (int fault = 0; fault < FRAME_FAULTS; fault++) {
        check_frame(&piece, plan, fault, fault % ranks, false);
        check_frame(&piece, plan, fault, ranks - 1, true);
    }
    nrm_mpi_plan_destroy(plan);
    check_unreachable(&piece);
    piece_destroy(&piece);
    mesh_destroy(&whole);
}
