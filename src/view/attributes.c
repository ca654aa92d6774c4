/* Computes the normals and tangents that a model lacks, and merges them with those that it has. */
#include "attributes.h"
#include "io/model.h"

#include <normalis/tangents.h>

#include <stdlib.h>

static bool is_complete(const nrm_model *model, const nrm_attribute *attribute) {
    bool complete = attribute->values;
    for (size_t corner = 0; complete && attribute->indices && corner < corner_count(model);
         corner++) {
        complete = attribute->indices[corner] != NRM_NO_INDEX;
    }
    return complete;
}

/* A vector for each corner in turn, for the caller to free. NULL after a failure. */
static double *by_corner(io_call *call, const nrm_model *model, const nrm_attribute *attribute,
                         size_t width) {
    double *values = nrm_new_array(call, corner_count(model), width * sizeof *values);
    for (size_t corner = 0; values && corner < corner_count(model); corner++) {
        memcpy(values + width * corner, values_at(model, attribute, width, corner),
               width * sizeof *values);
    }
    return values;
}

/* `owned` has a computed vector for each corner. Stored ones replace them, and the result becomes
 * the attribute. */
static bool overlay(io_call *call, const nrm_model *model, size_t width, owned_attribute *owned,
                    nrm_attribute *stored) {
    owned->indices = nrm_new_array(call, corner_count(model), sizeof *owned->indices);
    for (size_t corner = 0; owned->indices && corner < corner_count(model); corner++) {
        owned->indices[corner] = (uint32_t)corner;
        if (nrm_vector_at(&model->mesh, stored, corner) != NRM_NO_INDEX) {
            memcpy(owned->values + width * corner, values_at(model, stored, width, corner),
                   width * sizeof *owned->values);
        }
    }
    *stored = (nrm_attribute){owned->values, corner_count(model), owned->indices};
    return owned->indices;
}

double *nrm_smooth_normals(io_call *call, const nrm_model *model, const nrm_options *options) {
    double *normals = nrm_new_array(call, model->mesh.vertex_count, 3 * sizeof *normals);
    if (normals &&
        !nrm_core_succeeded(call, nrm_normals(&model->mesh, nrm_input_f64(model->positions),
                                              nrm_output_f64(normals), options, NULL))) {
        free(normals);
        return NULL;
    }
    return normals;
}

static bool complete_normals(io_call *call, const nrm_view_options *view, complete_model *result) {
    nrm_model *model = &result->model;
    nrm_attribute computed = view->computed_normals;
    if (!computed.values) {
        result->normals.values = nrm_smooth_normals(call, model, &view->normals);
        computed = (nrm_attribute){result->normals.values, model->mesh.vertex_count, NULL};
    }
    if (!model->normals.values || !computed.values) {
        model->normals = computed;
        return computed.values;
    }
    double *values = by_corner(call, model, &computed, 3);
    free(result->normals.values);
    result->normals.values = values;
    return values && overlay(call, model, 3, &result->normals, &model->normals);
}

static bool complete_tangents(io_call *call, const nrm_view_options *view, complete_model *result) {
    nrm_model *model = &result->model;
    double *normals = model->normals.indices ? by_corner(call, model, &model->normals, 3) : NULL;
    double *uvs = model->uvs.indices ? by_corner(call, model, &model->uvs, 2) : NULL;
    result->tangents.values = nrm_new_array(call, corner_count(model), 4 * sizeof(double));
    if (call->status == NRM_IO_OK) {
        const nrm_tangent_source source = {nrm_input_f64(model->positions),
                                           nrm_input_f64(normals ? normals : model->normals.values),
                                           nrm_input_uv_f64(uvs ? uvs : model->uvs.values, 0),
                                           normals, uvs};
        const nrm_tangent_output tangents =
            nrm_tangent_output_strided(result->tangents.values, 0, NRM_FORMAT_F64);
        nrm_core_succeeded(call,
                           nrm_tangents(&model->mesh, &source, tangents, &view->normals, NULL));
    }
    free(normals);
    free(uvs);
    return call->status == NRM_IO_OK &&
           overlay(call, model, 4, &result->tangents, &model->tangents);
}

bool nrm_complete_model(io_call *call, const nrm_model *model, const nrm_view_options *view,
                        bool with_tangents, complete_model *result) {
    *result = (complete_model){.model = *model};
    result->model.reversed = NULL;
    if (!is_complete(model, &model->normals) && !complete_normals(call, view, result)) {
        return false;
    }
    if (!with_tangents || !model->uvs.values) {
        result->model.tangents = (nrm_attribute){0};
        return true;
    }
    return is_complete(model, &model->tangents) || complete_tangents(call, view, result);
}

void nrm_release_complete_model(complete_model *complete) {
    free(complete->normals.values);
    free(complete->normals.indices);
    free(complete->tangents.values);
    free(complete->tangents.indices);
}
