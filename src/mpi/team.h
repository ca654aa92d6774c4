/* The ranks of one collective call: their memory, and their agreement on how it has gone.
 *
 * A rank that fails only notes why, and goes on to nrm_team_agrees, where all stop together. */
#ifndef NORMALIS_MPI_TEAM_H
#define NORMALIS_MPI_TEAM_H

#include <normalis/mpi.h>

typedef struct nrm_team {
    MPI_Comm communicator;
    int rank, size;
    nrm_allocator allocator;
    nrm_status status; /* this rank's first failure; after agreeing, the one that all return */
    nrm_mpi_report report;
} nrm_team;

/* A team without a communicator yet. NULL means malloc. */
nrm_team nrm_team_begin(const nrm_allocator *allocator);

/* Hands the outcome to the caller, whose report is optional, and forgets it. */
nrm_status nrm_team_end(nrm_team *team, nrm_mpi_report *report);

static inline bool nrm_team_is_well(const nrm_team *team) {
    return team->status == NRM_OK;
}

/* Notes a failure, unless there has been one. A null cause means the status's own text. */
void nrm_team_fail(nrm_team *team, nrm_status status, const char *cause);

/* Notes a bad argument, unless `fault` is NULL. */
static inline void nrm_team_refuse(nrm_team *team, const char *fault) {
    if (fault) {
        nrm_team_fail(team, NRM_ERROR_ARGUMENT, fault);
    }
}

/* Notes the failure, if it is one, of a call of the core. */
void nrm_team_note(nrm_team *team, nrm_status status, const nrm_report *report);

/* Zeroed memory, or NULL after this or any earlier failure. */
void *nrm_team_allocate(nrm_team *team, size_t count, size_t size);
void nrm_team_release(const nrm_team *team, void *memory);

/* Collective: whether all ranks are well. If not, all take on the lowest one's failure. */
bool nrm_team_agrees(nrm_team *team);

#endif
