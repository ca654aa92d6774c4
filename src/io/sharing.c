/* Which corners share a normal, for the command and for maps alike. */
#include "sharing.h"
#include "model.h"
#include "runs.h"

size_t nrm_count_joined(const nrm_split *split) {
    const uint32_t *groups = split ? split->mesh.normal_groups : NULL;
    size_t joined = 0;
    for (size_t vertex = 0; groups && vertex < split->mesh.vertex_count; vertex++) {
        joined += groups[vertex] != vertex;
    }
    return joined;
}

nrm_status nrm_normals_of_split(const nrm_model *model, nrm_split *split,
                                const nrm_options *options, shared_normals *result,
                                nrm_report *report) {
    *result =
        (shared_normals){.split = split, .was_split = split, .joined = nrm_count_joined(split)};
    if (split && split->mesh.vertex_count == model->mesh.vertex_count &&
        !split->mesh.normal_groups) {
        nrm_split_destroy(split); /* it is only a second copy of the indices */
        result->split = NULL;
    }
    const nrm_mesh *mesh = shared_mesh(model, result);
    result->values = nrm_large_array(mesh->vertex_count, 3 * sizeof *result->values);
    if (!result->values) {
        return NRM_ERROR_MEMORY;
    }
    const nrm_status status = nrm_normals(mesh, nrm_input_f64(model->positions),
                                          nrm_output_f64(result->values), options, report);
    result->undefined = report->undefined;
    return status;
}

static nrm_status follow_rule(const nrm_model *model, sharing_request asked, edge_rule rule,
                              const nrm_options *options, shared_normals *result,
                              nrm_report *report) {
    *result = (shared_normals){0};
    nrm_sharing *sharing = &asked.sharing;
    uint32_t *groups = NULL;
    if (rule == EDGES_OF_GROUPS) {
        sharing->smoothing_groups = groups = face_smoothing_groups(model);
        if (!groups) {
            return NRM_ERROR_MEMORY;
        }
    } else if (rule != EDGES_AS_ASKED) {
        sharing->shading = NRM_SHADING_CREASED;
        sharing->crease_angle = (rule == EDGES_OF_CAD ? CAD_CREASE_DEGREES : 179) / 180.0 * NRM_PI;
    }
    nrm_mesh mesh = mesh_at_rest(model);
    mesh.normal_groups = asked.seams;
    nrm_split *split = NULL;
    nrm_status status = NRM_OK;
    if (asked.seams || groups || sharing->weld || sharing->shading != NRM_SHADING_SMOOTH) {
        status = nrm_split_create(&mesh, sharing, options, &split, report);
    }
    free(groups);
    if (status == NRM_OK) {
        status = nrm_normals_of_split(model, split, options, result, report);
    }
    result->rule = rule;
    return status;
}

nrm_status nrm_share_normals(const nrm_model *model, sharing_request asked,
                             const nrm_options *options, shared_normals *result,
                             nrm_report *report) {
    edge_rule rule = EDGES_AS_ASKED;
    if (asked.own_edges && has_smoothing_groups(model)) {
        rule = EDGES_OF_GROUPS;
    } else if (asked.own_edges && model->cad) {
        rule = EDGES_OF_CAD;
    }
    nrm_status status = follow_rule(model, asked, rule, options, result, report);
    if (status != NRM_OK || !model->seamed || !result->undefined || !result->joined ||
        rule == EDGES_OF_CAD || asked.sharing.shading != NRM_SHADING_SMOOTH) {
        return status;
    }
    /* A format that is always welded has the two sides of a sheet joined too, and they cancel. */
    shared_normals joined = *result;
    shared_normals sides;
    status = follow_rule(model, asked, EDGES_OF_SHEETS, options, &sides, report);
    const bool better = status == NRM_OK && sides.undefined < joined.undefined;
    *result = better ? sides : joined;
    nrm_release_shared(better ? &joined : &sides);
    return status;
}

void nrm_release_shared(shared_normals *shared) {
    free(shared->values);
    nrm_split_destroy(shared->split);
}
