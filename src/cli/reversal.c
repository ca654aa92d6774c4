/* Normals are computed on a reversed copy of the indices. The model that is written keeps its own,
 * so that its writer can keep everything else that the file held. */
#include "reversal.h"
#include "shading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* CAD programs leave gaps of a rounding error, as between 0 and 1e-16. They would open a solid,
 * which then has no outside. */
static double rounding_gap(const nrm_model *model) {
    double largest = 0;
    for (size_t i = 0; i < 3 * model->mesh.vertex_count; i++) {
        const double size = fabs(model->positions[i]);
        largest = size > largest && isfinite(size) ? size : largest;
    }
    return 1e-12 * largest;
}

nrm_status find_winding(const settings *chosen, const nrm_model *model, nrm_winding **winding,
                        nrm_report *report) {
    const nrm_mesh mesh = mesh_at_rest(model);
    nrm_welding welding = chosen->sharing.welding;
    nrm_status status = nrm_winding_create(&mesh, &welding, &chosen->normals, winding, report);
    if (status != NRM_OK || welding.tolerance > 0 ||
        (*winding)->closed_components == (*winding)->components) {
        return status;
    }
    welding.tolerance = rounding_gap(model);
    nrm_winding *mended;
    status = nrm_winding_create(&mesh, &welding, &chosen->normals, &mended, report);
    const bool closes =
        status == NRM_OK && mended->closed_components > (*winding)->closed_components;
    nrm_winding_destroy(closes ? *winding : mended);
    *winding = closes ? mended : *winding;
    return status;
}

static nrm_status mark_misoriented(const settings *chosen, const nrm_model *model, bool *reversed,
                                   nrm_report *report) {
    nrm_winding *winding;
    const nrm_status status = find_winding(chosen, model, &winding, report);
    if (status != NRM_OK) {
        nrm_winding_destroy(winding);
        return status;
    }
    for (size_t i = 0; i < winding->flips.count; i++) {
        reversed[winding->flips.numbers[i]] = true;
    }
    if (winding->unorientable_faces.count) {
        warn("%s: %zu faces, from face %zu on, cannot be oriented: their surface has only one side",
             chosen->input, winding->unorientable_faces.count,
             (size_t)winding->unorientable_faces.numbers[0] + model->first_number);
    }
    nrm_winding_destroy(winding);
    return NRM_OK;
}

/* Points *corners, unless it is NULL, at a reversed copy, which replaces *owned. */
static nrm_status reverse_copy(const reversal *turned, const uint32_t **corners, uint32_t **owned,
                               nrm_report *report) {
    if (!*corners || !turned->faces.count) {
        return NRM_OK;
    }
    const nrm_mesh *mesh = &turned->model.mesh;
    const size_t size = nrm_first_corner(mesh, mesh->face_count) * sizeof **corners;
    free(*owned);
    *owned = malloc(size);
    if (!*owned) {
        return NRM_ERROR_MEMORY;
    }
    *corners = memcpy(*owned, *corners, size);
    return nrm_flip_faces(mesh, &turned->faces, sizeof **owned, *owned, report);
}

nrm_status reverse_faces(const settings *chosen, const nrm_model *model, reversal *result,
                         nrm_report *report) {
    *result = (reversal){.model = *model};
    if (!chosen->orient && !chosen->flip) {
        return NRM_OK;
    }
    result->reversed = calloc(model->mesh.face_count, sizeof *result->reversed);
    result->numbers = calloc(model->mesh.face_count, sizeof *result->numbers);
    if (!result->reversed || !result->numbers) {
        return NRM_ERROR_MEMORY;
    }
    nrm_status status =
        chosen->orient ? mark_misoriented(chosen, model, result->reversed, report) : NRM_OK;
    result->faces.numbers = result->numbers;
    for (size_t face = 0; face < model->mesh.face_count; face++) {
        result->reversed[face] ^= chosen->flip;
        if (result->reversed[face]) {
            result->numbers[result->faces.count++] = (uint32_t)face;
        }
    }
    const uint32_t *indices = model->mesh.indices;
    if (status == NRM_OK) {
        status = reverse_copy(result, &indices, &result->indices, report);
    }
    result->model.mesh.indices = indices;
    if (status == NRM_OK) {
        status =
            reverse_copy(result, &result->model.normals.indices, &result->normal_indices, report);
    }
    return status;
}

nrm_status restore_order(reversal *turned, nrm_attribute *normals, nrm_report *report) {
    return reverse_copy(turned, &normals->indices, &turned->normal_indices, report);
}

void release_reversal(reversal *turned) {
    free(turned->reversed);
    free(turned->numbers);
    free(turned->indices);
    free(turned->normal_indices);
}
