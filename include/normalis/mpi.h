/* Normalis over MPI: normals and nodal areas of a mesh whose faces are divided between ranks. Link
 * normalis::mpi. docs/mpi.md shows its use, and what it costs.
 *
 * Every call that returns a status is collective: all ranks make it, and all get the same status.
 * A null plan, or a communicator that cannot be used, leaves no way to reach the others, so only
 * the rank that passed it gets that error. */
#ifndef NORMALIS_MPI_H
#define NORMALIS_MPI_H

#include <mpi.h>
#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every call that takes a report overwrites all of it. After an error it is the same on all ranks,
 * and is that of the lowest rank that failed. */
typedef struct nrm_mpi_report {
    size_t undefined; /* this rank's vertices that got the fallback, shared ones included */

    int rank;        /* after an error, the rank that met it; -1 if there is no one such rank */
    char cause[128]; /* after an error, a phrase that names it; otherwise empty */
    size_t face;     /* as in nrm_report */
    uint64_t value;  /* as in nrm_report, or the global number that two vertices have */
} nrm_mpi_report;

/* One rank's part. It keeps no pointer into the arguments that made it, has its own duplicate of
 * the communicator, and serves one call at a time. */
typedef struct nrm_mpi_plan nrm_mpi_plan;

/* `mesh` is this rank's faces, and may be empty; a face belongs to one rank only. `global_numbers`
 * has any 64-bit value for each of its vertices: all different within a rank, and equal where ranks
 * share a vertex. The mesh has no normal groups, UVs or authored normals.
 *
 * Ranks must agree on the options' weight, winding, fallback and `unnormalized`, and on whether
 * they use the reference path. Under MPI_THREAD_SINGLE the default is one thread. On an error *plan
 * is NULL. */
NRM_API nrm_status nrm_mpi_plan_create(MPI_Comm communicator, const nrm_mesh *mesh,
                                       const uint64_t *global_numbers, const nrm_options *options,
                                       nrm_mpi_plan **plan, nrm_mpi_report *report);

/* Writes, for each of this rank's vertices, its normal in the whole mesh: with area weights and
 * `unnormalized`, its nodal area vector. Ranks that share a vertex must compute in one precision,
 * and get the same bits. Allocates nothing. After an error the normals hold nothing of use. */
NRM_API nrm_status nrm_mpi_plan_normals(nrm_mpi_plan *plan, nrm_input positions, nrm_output normals,
                                        nrm_mpi_report *report);

/* Likewise for nrm_nodal_areas. `mesh` is the one that the plan was made from. */
NRM_API nrm_status nrm_mpi_nodal_areas(nrm_mpi_plan *plan, const nrm_mesh *mesh,
                                       nrm_input positions, void *areas, nrm_format format,
                                       nrm_mpi_report *report);

/* Each of the two calls above ends with a reduction of one integer over all ranks, which tells them
 * of an error. From here until nrm_mpi_check_errors they leave that out, talk to neighbours only,
 * and return NRM_OK on every rank whatever happens. */
NRM_API nrm_status nrm_mpi_defer_errors(nrm_mpi_plan *plan);

/* Ends the deferral, and returns an error if there was one during it. */
NRM_API nrm_status nrm_mpi_check_errors(nrm_mpi_plan *plan, nrm_mpi_report *report);

/* What this rank exchanges in a frame. */
typedef struct nrm_mpi_halo {
    size_t neighbours;      /* one message goes to each, and one comes from each */
    size_t shared_vertices; /* that the messages are about */
    size_t sums;            /* in all that it sends: four reals each, or one for nodal areas */
} nrm_mpi_halo;

/* Zeros for NULL. */
NRM_API nrm_mpi_halo nrm_mpi_plan_halo(const nrm_mpi_plan *plan);

/* Collective, and comes before MPI_Finalize. Accepts NULL. */
NRM_API void nrm_mpi_plan_destroy(nrm_mpi_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
