/* Reversing and shading a model, and putting the results into the model to write. */
#include "edit.h"
#include "runs.h"
#include "stored.h"

#include <stdlib.h>

static size_t count_unshaded(const nrm_model *model) {
    const nrm_mesh *mesh = &model->mesh;
    size_t count = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        bool lacks = false;
        for (size_t i = nrm_first_corner(mesh, face); i < nrm_first_corner(mesh, face + 1); i++) {
            lacks |= nrm_vector_at(mesh, &model->normals, i) == NRM_NO_INDEX;
        }
        count += lacks;
    }
    return count;
}

/* Makes corners that share a sum across a seam name one normal, so that they share it in a morph.
 */
static nrm_status name_shared_normals(edit *result) {
    const nrm_mesh *split = result->shaded.shared.split ? &result->shaded.shared.split->mesh : NULL;
    if (!split || !split->normal_groups) {
        return NRM_OK;
    }
    const size_t count = nrm_first_corner(split, split->face_count);
    result->model.normals.indices = result->indices = calloc(count, sizeof *result->indices);
    for (size_t corner = 0; result->indices && corner < count; corner++) {
        result->indices[corner] = split->normal_groups[((const uint32_t *)split->indices)[corner]];
    }
    return result->indices ? NRM_OK : NRM_ERROR_MEMORY;
}

/* Gives the corners that have a stored normal, or with `kept_sound` a sound one, that one again. */
static nrm_status prefer_stored(const nrm_attribute *stored, edit *result) {
    const nrm_mesh *mesh = &result->model.mesh;
    const nrm_attribute fresh = result->model.normals;
    const size_t count = nrm_first_corner(mesh, mesh->face_count);
    uint32_t *indices = calloc(count, sizeof *indices);
    uint32_t *numbers = calloc(fresh.count, sizeof *numbers); /* from 1, once a corner needs it */
    result->values = calloc(stored->count + fresh.count, sizeof(double[3]));
    const bool ready = indices && numbers && result->values;
    size_t used = stored->count;
    for (size_t corner = 0; ready && corner < count; corner++) {
        const size_t index = nrm_vector_at(mesh, &fresh, corner);
        const bool keeps = !result->kept_sound || is_stored_sound(mesh, stored, &fresh, corner);
        indices[corner] = keeps ? nrm_vector_at(mesh, stored, corner) : NRM_NO_INDEX;
        if (indices[corner] == NRM_NO_INDEX && !numbers[index]) {
            memcpy(result->values + 3 * used, fresh.values + 3 * index, sizeof(double[3]));
            numbers[index] = (uint32_t)++used;
        }
        indices[corner] = indices[corner] == NRM_NO_INDEX ? numbers[index] - 1 : indices[corner];
    }
    if (ready) {
        memcpy(result->values, stored->values, stored->count * sizeof(double[3]));
    }
    free(numbers);
    free(result->indices);
    result->indices = indices;
    result->model.normals = (nrm_attribute){result->values, used, indices};
    return ready ? NRM_OK : NRM_ERROR_MEMORY;
}

static nrm_status take_normals(const nrm_model *model, edit_kind kind, edit *result,
                               nrm_report *report) {
    result->model.normals = result->shaded.normals;
    nrm_status status = kind.morphs ? name_shared_normals(result) : NRM_OK;
    if (status == NRM_OK) {
        status = restore_order(&result->turned, &result->model.normals, report);
    }
    return status == NRM_OK && (kind.keep_normals || result->kept_sound) && model->normals.values
               ? prefer_stored(&model->normals, result)
               : status;
}

/* Decides whether `keep_sound` makes a difference, and counts the corners that it cannot keep. */
static void weigh_stored(const nrm_model *model, edit_kind kind, edit *result) {
    const nrm_mesh *mesh = &model->mesh;
    const size_t count = nrm_first_corner(mesh, mesh->face_count);
    if (!kind.keep_sound ||
        !(result->shaded.plausible || (result->shaded.current && kind.morphs))) {
        return;
    }
    size_t unsound = 0;
    for (size_t corner = 0; corner < count; corner++) {
        unsound += !is_stored_sound(mesh, &model->normals, &result->shaded.normals, corner);
    }
    result->kept_sound = unsound < count;
    result->unsound = result->kept_sound ? unsound : 0;
}

nrm_status make_edit(const settings *chosen, const nrm_model *model, edit_kind kind, edit *result,
                     nrm_report *report) {
    *result = (edit){*model, .unshaded = kind.keep_normals ? count_unshaded(model) : 0};
    nrm_status status = reverse_faces(chosen, model, &result->turned, report);
    result->model.reversed = result->turned.reversed;
    if (status != NRM_OK || (kind.keep_normals && !result->unshaded)) {
        return status;
    }
    status = shade(chosen, &result->turned.model, &result->shaded, report);
    if (status == NRM_OK) {
        weigh_stored(model, kind, result);
    }
    if (result->kept_sound && !result->unsound) {
        release_shading(&result->shaded);
        result->shaded = (shading){.edge_source = result->shaded.edge_source};
        return NRM_OK;
    }
    /* That the normals at rest are right says nothing of those in morph targets. */
    if (status == NRM_OK && (!result->shaded.current || kind.morphs)) {
        status = take_normals(model, kind, result, report);
    }
    if (status == NRM_OK && !chosen->keep_edges) {
        const bool no_crease =
            chosen->sharing.shading == NRM_SHADING_CREASED && !result->shaded.normals.indices;
        result->model.runs = result->runs =
            runs_to_suit(model, no_crease ? NRM_SHADING_SMOOTH : chosen->sharing.shading);
        status = result->runs ? NRM_OK : NRM_ERROR_MEMORY;
    }
    return status;
}

void release_edit(edit *result) {
    free(result->runs);
    free(result->values);
    free(result->indices);
    release_shading(&result->shaded);
    release_reversal(&result->turned);
    *result = (edit){0};
}
