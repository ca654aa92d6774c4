/* nrm_split_create: each rule of the sharing divides the corners at a point further. */
#include "kernels/vector.h"
#include "src/core/split/leaders.h"

static const char *sharing_fault(const nrm_sharing *sharing) {
    if ((unsigned)sharing->shading > NRM_SHADING_FLAT) {
        return "the shading is unknown";
    }
    /* The nearest float to pi is a little more than it. */
    double angle = sharing->crease_angle;
    if (!isfinite(angle) || angle < 0 || angle > (float)NRM_PI) {
        return "the crease angle is not from 0 to pi radians";
    }
    if (angle != 0 && sharing->shading != NRM_SHADING_CREASED) {
        return "a crease angle needs NRM_SHADING_CREASED";
    }
    if (sharing->sharp_edge_count > 0 && !sharing->sharp_edges) {
        return "the sharp edges are null";
    }
    if (sharing->welding.tolerance != 0 && !sharing->weld) {
        return "a welding tolerance needs `weld`";
    }
    return nrm_welding_fault(&sharing->welding);
}

static nrm_status check_sharing(const nrm_welded *welded, const nrm_sharing *sharing) {
    const nrm_call *call = &welded->call;
    const char *fault = sharing_fault(sharing);
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    if (sharing->sharp_edge_count > NRM_MAX_COUNT - welded->corner_count) {
        return nrm_fail(call, NRM_ERROR_LIMIT, "there are too many sharp edges");
    }
    for (size_t i = 0; i < 2 * sharing->sharp_edge_count; i++) {
        if (sharing->sharp_edges[i] >= welded->plain.vertex_count) {
            call->report->face = i / 2;
            call->report->value = sharing->sharp_edges[i];
            return nrm_fail(call, NRM_ERROR_INDEX, "a sharp edge names a vertex past the last");
        }
    }
    return nrm_check_stored_normals(welded, &sharing->stored_normals);
}

static bool goes_by_fans(const nrm_sharing *sharing) {
    return sharing->shading == NRM_SHADING_CREASED ||
           (sharing->shading == NRM_SHADING_SMOOTH && sharing->sharp_edge_count > 0);
}

static bool find_leaders(nrm_welded *welded, const nrm_sharing *sharing, uint32_t leaders[]) {
    nrm_arena mark = welded->arena;
    if (goes_by_fans(sharing) ? !nrm_find_rings(welded) || !nrm_find_normals(welded) ||
                                    !nrm_lead_fans(welded, sharing, leaders)
                              : !nrm_lead_points(welded, leaders)) {
        return false;
    }
    nrm_arena_rewind(&welded->arena, &mark);
    if (sharing->shading == NRM_SHADING_FLAT) {
        return nrm_divide_by_groups(welded, NULL, leaders);
    }
    return (!sharing->smoothing_groups ||
            nrm_divide_by_groups(welded, sharing->smoothing_groups, leaders)) &&
           (!sharing->stored_normals.values.x ||
            nrm_divide_by_normals(welded, &sharing->stored_normals, leaders));
}

static bool tells_corners_apart(const nrm_sharing *sharing) {
    return goes_by_fans(sharing) || sharing->shading == NRM_SHADING_FLAT || sharing->per_corner ||
           sharing->smoothing_groups || sharing->stored_normals.indices;
}

static nrm_status split_checked(nrm_welded *welded, const nrm_sharing *sharing, nrm_split **split) {
    uint32_t *leaders = nrm_take(&welded->arena, welded->corner_count, sizeof *leaders);
    if (!leaders || !nrm_find_points(welded, sharing->weld ? &sharing->welding : NULL) ||
        !find_leaders(welded, sharing, leaders)) {
        return NRM_ERROR_MEMORY;
    }
    return nrm_assemble_split(
        welded, leaders, sharing->per_corner ? NRM_ASSEMBLE_CORNERS : NRM_ASSEMBLE_SETS, split);
}

nrm_status nrm_split_create(const nrm_mesh *mesh, const nrm_sharing *sharing,
                            const nrm_options *options, nrm_split **split, nrm_report *report) {
    nrm_sharing rules = sharing ? *sharing : (nrm_sharing){0};
    nrm_welded welded;
    nrm_welded_needs needs = {rules.weld || goes_by_fans(&rules), !tells_corners_apart(&rules)};
    nrm_status status = nrm_welded_begin(&welded, mesh, needs, options, report);
    if (!split) {
        return nrm_welded_end(&welded,
                              nrm_fail(&welded.call, NRM_ERROR_ARGUMENT, "the result is null"));
    }
    *split = NULL;
    if (status == NRM_OK && (status = check_sharing(&welded, &rules)) == NRM_OK) {
        status = split_checked(&welded, &rules, split);
    }
    return nrm_welded_end(&welded, status);
}
