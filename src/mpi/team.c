/* The ranks of one collective call: their memory, and their agreement on how it has gone. */
#include "team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

nrm_team nrm_team_begin(const nrm_allocator *allocator) {
    nrm_team team = {.communicator = MPI_COMM_NULL, .report.rank = -1};
    /* The core refuses an allocator that lacks a function. */
    if (allocator && allocator->allocate && allocator->release) {
        team.allocator = *allocator;
    }
    return team;
}

nrm_status nrm_team_end(nrm_team *team, nrm_mpi_report *report) {
    if (report) {
        *report = team->report;
    }
    nrm_status status = team->status;
    team->status = NRM_OK;
    team->report = (nrm_mpi_report){.rank = -1};
    return status;
}

void nrm_team_fail(nrm_team *team, nrm_status status, const char *cause) {
    if (nrm_team_is_well(team)) {
        team->status = status;
        snprintf(team->report.cause, sizeof team->report.cause, "%s",
                 cause ? cause : nrm_status_text(status));
    }
}

void nrm_team_note(nrm_team *team, nrm_status status, const nrm_report *report) {
    if (status != NRM_OK && nrm_team_is_well(team)) {
        nrm_team_fail(team, status, report->cause);
        team->report.face = report->face;
        team->report.value = report->value;
    }
}

void *nrm_team_allocate(nrm_team *team, size_t count, size_t size) {
    if (!nrm_team_is_well(team)) {
        return NULL;
    }
    size_t bytes = count ? count * size : 1;
    const nrm_allocator *allocator = &team->allocator;
    void *memory =
        allocator->allocate ? allocator->allocate(allocator->context, bytes) : malloc(bytes);
    if (!memory) {
        nrm_team_fail(team, NRM_ERROR_MEMORY, NULL);
        return NULL;
    }
    return memset(memory, 0, bytes);
}

void nrm_team_release(const nrm_team *team, void *memory) {
    if (!team->allocator.release) {
        free(memory);
    } else if (memory) {
        team->allocator.release(team->allocator.context, memory);
    }
}

bool nrm_team_agrees(nrm_team *team) {
    int first = nrm_team_is_well(team) ? team->size : team->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, team->communicator);
    if (first == team->size) {
        return true;
    }
    MPI_Bcast(&team->status, sizeof team->status, MPI_BYTE, first, team->communicator);
    MPI_Bcast(&team->report, sizeof team->report, MPI_BYTE, first, team->communicator);
    team->report.rank = first;
    team->report.undefined = 0;
    return false;
}
