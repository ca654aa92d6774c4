/* The set-up: checks each rank's arguments, finds the shared vertices, and plans the frames. */
#include "plan.h"

#include <normalis/solver.h>
#include <string.h>

#include "rendezvous.h"

static const char *communicator_fault(MPI_Comm communicator) {
    int started;
    int ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended) {
        return "MPI is not running";
    }
    if (communicator == MPI_COMM_NULL) {
        return "the communicator is null";
    }
    int joins_two_groups;
    MPI_Comm_test_inter(communicator, &joins_two_groups);
    return joins_two_groups ? "the communicator is an intercommunicator" : NULL;
}

static void join(nrm_team *team, MPI_Comm communicator) {
    /* Before MPI 4 a plain duplicate inherits hints, such as that no receive takes any tag. */
    MPI_Info no_hints;
    MPI_Info_create(&no_hints);
    int outcome = MPI_Comm_dup_with_info(communicator, no_hints, &team->communicator);
    MPI_Info_free(&no_hints);
    if (outcome != MPI_SUCCESS) {
        team->communicator = MPI_COMM_NULL;
        nrm_team_fail(team, NRM_ERROR_LIMIT, "MPI could not duplicate the communicator");
        return;
    }
    /* Ranks cannot agree on an error once MPI itself has failed. */
    MPI_Comm_set_errhandler(team->communicator, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(team->communicator, &team->rank);
    MPI_Comm_size(team->communicator, &team->size);
}

/* MPI_THREAD_SINGLE, which MPI_Init gives, is the program's promise that it has one thread. */
static void limit_default_threads(nrm_options *options) {
    int level;
    MPI_Query_thread(&level);
    if (level == MPI_THREAD_SINGLE && options->threads == 0 && !options->scheduler.run) {
        options->threads = 1;
    }
}

static const char *arguments_fault(const nrm_mesh *mesh, const uint64_t *numbers,
                                   nrm_mpi_plan **plan) {
    if (!mesh || !plan) {
        return "the mesh, or the place for the plan, is null";
    }
    if (mesh->vertex_count > 0 && !numbers) {
        return "the global numbers are null";
    }
    return mesh->normal_groups || mesh->uvs.x || mesh->authored_normals.x
               ? "a mesh over MPI cannot have normal groups, UVs or authored normals"
               : NULL;
}

/* Collective. A bit that is one on some rank and zero on another is set in both reductions. */
static bool options_agree(nrm_team *team, const nrm_options *options) {
    enum { WORDS = 4 };
    uint64_t bits[2][WORDS] = {{options->weight << 3 | options->clockwise << 2 |
                                options->unnormalized << 1 | (options->isa == NRM_ISA_REFERENCE)}};
    memcpy(&bits[0][1], options->fallback, sizeof options->fallback);
    for (size_t word = 0; word < WORDS; word++) {
        bits[1][word] = ~bits[0][word];
    }
    MPI_Allreduce(MPI_IN_PLACE, bits, 2 * WORDS, MPI_UINT64_T, MPI_BOR, team->communicator);
    for (size_t word = 0; word < WORDS; word++) {
        if (bits[0][word] & bits[1][word]) {
            nrm_team_fail(team, NRM_ERROR_ARGUMENT,
                          word ? "the ranks' options differ in their fallback"
                               : "the ranks' options differ in weight, winding, normalising, or "
                                 "use of the reference path");
        }
    }
    return nrm_team_is_well(team);
}

/* Making the plan of this rank's faces is also what checks the mesh and the options. */
static void plan_local(nrm_mpi_plan *plan, const nrm_mesh *mesh) {
    nrm_report report;
    nrm_status status = nrm_plan_create(mesh, &plan->options, &plan->local, &report);
    nrm_team_note(&plan->team, status, &report);
    plan->vertex_count = mesh->vertex_count;
    plan->face_count = mesh->face_count;
    plan->skips_unused = plan->options.skip_unused;
    plan->options.skip_unused = false;
    plan->options.isa = report.isa;
}

static void plan_border(nrm_mpi_plan *plan, const nrm_mesh *mesh, nrm_mail links) {
    nrm_team *team = &plan->team;
    plan->border = nrm_border_create(team, mesh, links);
    plan->exchange = nrm_exchange_create(team, &plan->border, links);
    size_t count = plan->border.mesh.vertex_count;
    plan->sums = nrm_team_allocate(team, count, NRM_SUM_REALS * sizeof(double));
    plan->results = nrm_team_allocate(team, count, 3 * sizeof(double));
    nrm_report report = {0};
    if (nrm_team_is_well(team)) {
        nrm_status status = nrm_workspace_create(plan->options.allocator, &plan->options.workspace);
        if (status == NRM_OK) {
            nrm_options options = plan->options;
            options.fallback[0] = options.fallback[1] = options.fallback[2] = 0;
            status = nrm_plan_create(&plan->border.mesh, &options, &plan->border_plan, &report);
        }
        nrm_team_note(team, status, &report);
    }
}

static void release_parts(nrm_mpi_plan *plan) {
    nrm_plan_destroy(plan->local);
    nrm_plan_destroy(plan->border_plan);
    nrm_workspace_destroy(plan->options.workspace);
    nrm_border_release(&plan->team, &plan->border);
    nrm_exchange_release(&plan->team, &plan->exchange);
    nrm_team_release(&plan->team, plan->sums);
    nrm_team_release(&plan->team, plan->results);
    MPI_Comm_free(&plan->team.communicator);
}

/* Collective. Returns the finished plan's own memory, or NULL on every rank. */
static nrm_mpi_plan *build(nrm_mpi_plan *draft, const nrm_mesh *mesh, const uint64_t *numbers) {
    nrm_team *team = &draft->team;
    if (nrm_team_is_well(team)) {
        plan_local(draft, mesh);
    }
    nrm_mail links = {0};
    nrm_mpi_plan *plan = NULL;
    if (nrm_team_agrees(team) && options_agree(team, &draft->options) &&
        nrm_find_links(team, mesh, numbers, &draft->options, &links)) {
        plan_border(draft, mesh, links);
        plan = nrm_team_allocate(team, 1, sizeof *plan);
        if (!nrm_team_agrees(team)) {
            nrm_team_release(team, plan);
            plan = NULL;
        }
    }
    nrm_team_release(team, links.letters);
    return plan;
}

nrm_status nrm_mpi_plan_create(MPI_Comm communicator, const nrm_mesh *mesh,
                               const uint64_t *global_numbers, const nrm_options *options,
                               nrm_mpi_plan **plan, nrm_mpi_report *report) {
    if (plan) {
        *plan = NULL;
    }
    nrm_mpi_plan draft = {.options = options ? *options : (nrm_options){0}};
    draft.team = nrm_team_begin(draft.options.allocator);
    draft.options.workspace = NULL;
    draft.options.partial_updates = false;
    nrm_team_refuse(&draft.team, communicator_fault(communicator));
    if (nrm_team_is_well(&draft.team)) {
        join(&draft.team, communicator);
    }
    if (!nrm_team_is_well(&draft.team)) {
        return nrm_team_end(&draft.team, report);
    }

    limit_default_threads(&draft.options);
    nrm_team_refuse(&draft.team, arguments_fault(mesh, global_numbers, plan));
    nrm_mpi_plan *made = build(&draft, mesh, global_numbers);
    if (made && plan) {
        *made = draft;
        made->options.allocator = draft.options.allocator ? &made->team.allocator : NULL;
        *plan = made;
    } else {
        release_parts(&draft);
    }
    return nrm_team_end(&draft.team, report);
}

nrm_mpi_halo nrm_mpi_plan_halo(const nrm_mpi_plan *plan) {
    return plan ? (nrm_mpi_halo){plan->exchange.neighbour_count, plan->border.shared_count,
                                 plan->exchange.link_count}
                : (nrm_mpi_halo){0};
}

void nrm_mpi_plan_destroy(nrm_mpi_plan *plan) {
    if (plan) {
        release_parts(plan);
        nrm_team team = plan->team;
        nrm_team_release(&team, plan);
    }
}
