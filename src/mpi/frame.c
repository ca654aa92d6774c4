/* A frame: sum the border, send it, compute all of this rank's vertices while the messages travel,
 * then put the totals in place of what that gave for the shared ones. */
#include <math.h>
#include <normalis/solver.h>
#include <string.h>

#include "plan.h"

static nrm_status refuse_null_plan(nrm_mpi_report *report) {
    nrm_team team = nrm_team_begin(NULL);
    nrm_team_refuse(&team, "the plan is null");
    return nrm_team_end(&team, report);
}

nrm_status nrm_mpi_defer_errors(nrm_mpi_plan *plan) {
    if (!plan) {
        return refuse_null_plan(NULL);
    }
    plan->defers_errors = true;
    return NRM_OK;
}

nrm_status nrm_mpi_check_errors(nrm_mpi_plan *plan, nrm_mpi_report *report) {
    if (!plan) {
        return refuse_null_plan(report);
    }
    plan->defers_errors = false;
    nrm_team_agrees(&plan->team);
    return nrm_team_end(&plan->team, report);
}

static nrm_status end_frame(nrm_mpi_plan *plan, size_t undefined, nrm_mpi_report *report) {
    if (!plan->defers_errors) {
        plan->team.report.undefined = undefined;
        return nrm_mpi_check_errors(plan, report);
    }
    /* A rank that returned an error now would leave its loop, and the others would wait for it. */
    if (report) {
        *report = (nrm_mpi_report){.undefined = undefined, .rank = -1};
    }
    return NRM_OK;
}

/* Takes the shared vertices out of the local call's count of undefined results, given how many of
 * them are undefined by this rank's faces alone. */
static size_t unshared_undefined(const nrm_mpi_plan *plan, size_t local, size_t shared) {
    size_t counted = shared - (plan->skips_unused ? plan->border.idle_count : 0);
    return local > counted ? local - counted : 0;
}

static nrm_sums sum_border(nrm_mpi_plan *plan, nrm_input positions, nrm_format result_format) {
    bool wide = positions.format == NRM_FORMAT_F64 || result_format == NRM_FORMAT_F64;
    nrm_sums sums = {plan->sums, wide ? NRM_FORMAT_F64 : NRM_FORMAT_F32};
    nrm_report report;
    nrm_status status = nrm_plan_accumulate(plan->border_plan, positions, sums, &report);
    nrm_team_note(&plan->team, status, &report);
    return sums;
}

/* Copies `size` bytes of each shared vertex's result to that vertex's place in `target`. */
static void scatter(const nrm_border *border, void *target, size_t target_stride,
                    const void *results, size_t result_stride, size_t size) {
    for (size_t i = 0; i < border->shared_count; i++) {
        memcpy((char *)target + border->shared[i] * target_stride,
               (const char *)results + i * result_stride, size);
    }
}

/* ---- Normals ---- */

/* Returns how many of the shared vertices are undefined. */
static size_t finish_shared(nrm_mpi_plan *plan, nrm_sums sums, nrm_output results) {
    nrm_report report;
    nrm_status status =
        nrm_finish(sums, plan->border.shared_count, NULL, results, &plan->options, &report);
    nrm_team_note(&plan->team, status, &report);
    return report.undefined;
}

/* How many shared vertices the rank's own plan has found undefined. Their sums cannot tell, since
 * those overflow where a plan's normals do not. The border's plan has a fallback of zero. */
static size_t undefined_here(nrm_mpi_plan *plan, nrm_input positions, nrm_format format) {
    format = format == NRM_FORMAT_F32 || format == NRM_FORMAT_F64 ? format : NRM_FORMAT_F32;
    nrm_report report;
    nrm_status status = nrm_plan_normals(plan->border_plan, positions,
                                         nrm_output_strided(plan->results, 0, format), &report);
    nrm_team_note(&plan->team, status, &report);
    size_t undefined = 0;
    for (size_t i = 0; i < 3 * plan->border.shared_count; i += 3) {
        undefined += nrm_real_at(plan->results, format, i) == 0 &&
                     nrm_real_at(plan->results, format, i + 1) == 0 &&
                     nrm_real_at(plan->results, format, i + 2) == 0;
    }
    return undefined;
}

static void scatter_normals(const nrm_border *border, nrm_output normals, nrm_output results) {
    size_t component = (size_t)((char *)results.y - (char *)results.x);
    bool one_piece = component == 0;
    scatter(border, normals.x, normals.stride, results.x, results.stride,
            one_piece ? results.stride : component);
    if (!one_piece) {
        scatter(border, normals.y, normals.stride, results.y, results.stride, component);
        scatter(border, normals.z, normals.stride, results.z, results.stride, component);
    }
}

nrm_status nrm_mpi_plan_normals(nrm_mpi_plan *plan, nrm_input positions, nrm_output normals,
                                nrm_mpi_report *report) {
    if (!plan) {
        return refuse_null_plan(report);
    }
    nrm_sums sums = sum_border(plan, positions, normals.format);
    nrm_terms own = {sums.values, NRM_SUM_REALS, sums.format};
    nrm_exchange_start(&plan->team, &plan->exchange, &plan->border, own);

    nrm_report local;
    nrm_team_note(&plan->team, nrm_plan_normals(plan->local, positions, normals, &local), &local);

    size_t undefined = local.undefined;
    if (nrm_exchange_finish(&plan->team, &plan->exchange, &plan->border, own)) {
        nrm_output results = nrm_output_strided(plan->results, 0, normals.format);
        if (undefined > 0) {
            undefined = unshared_undefined(plan, undefined,
                                           undefined_here(plan, positions, normals.format));
        }
        undefined += finish_shared(plan, (nrm_sums){plan->exchange.totals, sums.format}, results);
        scatter_normals(&plan->border, normals, results);
    }
    return end_frame(plan, undefined, report);
}

/* ---- Nodal areas ---- */

/* Zero would not tell a neighbour that a vertex is beside a non-finite position, so such a vertex's
 * area travels as infinity. Returns how many shared vertices have no area here. */
static size_t measure_border(nrm_mpi_plan *plan, nrm_input positions, nrm_format format) {
    nrm_sums sums = sum_border(plan, positions, format);
    nrm_report report;
    nrm_status status = nrm_nodal_areas(&plan->border.mesh, positions, plan->results, format,
                                        &plan->options, &report);
    nrm_team_note(&plan->team, status, &report);
    size_t undefined = 0;
    for (size_t i = 0; nrm_team_is_well(&plan->team) && i < plan->border.shared_count; i++) {
        if (nrm_real_at(plan->results, format, i) == 0) {
            undefined++;
            if (isinf(nrm_real_at(sums.values, sums.format, (i + 1) * NRM_SUM_REALS - 1))) {
                nrm_set_real(plan->results, format, i, INFINITY);
            }
        }
    }
    return undefined;
}

/* Returns how many of the shared vertices are undefined. */
static size_t scatter_areas(nrm_mpi_plan *plan, void *areas, nrm_format format) {
    void *totals = plan->exchange.totals;
    size_t undefined = 0;
    for (size_t i = 0; i < plan->border.shared_count; i++) {
        double area = nrm_real_at(totals, format, i);
        if (area == 0 || isinf(area)) {
            nrm_set_real(totals, format, i, 0);
            undefined++;
        }
    }
    size_t size = nrm_real_size(format);
    scatter(&plan->border, areas, size, totals, size, size);
    return undefined;
}

nrm_status nrm_mpi_nodal_areas(nrm_mpi_plan *plan, const nrm_mesh *mesh, nrm_input positions,
                               void *areas, nrm_format format, nrm_mpi_report *report) {
    if (!plan) {
        return refuse_null_plan(report);
    }
    if (!mesh || mesh->vertex_count != plan->vertex_count || mesh->face_count != plan->face_count) {
        nrm_team_refuse(&plan->team, "the mesh is not the one that the plan was made from");
    }
    size_t without_area = measure_border(plan, positions, format);
    nrm_terms own = {plan->results, 1, format};
    nrm_exchange_start(&plan->team, &plan->exchange, &plan->border, own);

    nrm_report local = {0};
    if (nrm_team_is_well(&plan->team)) {
        nrm_options options = plan->options;
        options.skip_unused = plan->skips_unused;
        nrm_status status = nrm_nodal_areas(mesh, positions, areas, format, &options, &local);
        nrm_team_note(&plan->team, status, &local);
    }

    size_t undefined = 0;
    if (nrm_exchange_finish(&plan->team, &plan->exchange, &plan->border, own)) {
        undefined = unshared_undefined(plan, local.undefined, without_area) +
                    scatter_areas(plan, areas, format);
    }
    return end_frame(plan, undefined, report);
}
