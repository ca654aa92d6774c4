/* Computes the normals and tangents that a model lacks, and merges them with those that it has. */
#include "attributes.h"
#include "src/image/mapped.h"

#include <stdlib.h>

static bool is_complete(const nrm_model *model, const nrm_attribute *attribute) {
    bool complete = attribute->values;
    for (size_t corner = 0; complete && attribute->indices && corner < corner_count(model);
         corner++) {
        complete = attribute->indices[corner] != NRM_NO_INDEX;
    }
    return complete;
}

/* Gives each corner its stored normal, or else its computed one. */
static bool overlay(io_call *call, const nrm_attribute *computed, complete_model *result) {
    nrm_model *model = &result->model;
    const owned_attribute merged = {nrm_by_corner(&model->mesh, computed, 3),
                                    nrm_new_array(call, corner_count(model), sizeof(uint32_t))};
    free(result->normals.values);
    free(result->normals.indices);
    result->normals = merged;
    if (!merged.values || !merged.indices) {
        return nrm_fail_memory(call);
    }
    for (size_t corner = 0; corner < corner_count(model); corner++) {
        const size_t stored = nrm_vector_at(&model->mesh, &model->normals, corner);
        merged.indices[corner] = (uint32_t)corner;
        if (stored != NRM_NO_INDEX) {
            nrm_set_xyz(merged.values, corner, nrm_get_xyz(model->normals.values, stored));
        }
    }
    model->normals = (nrm_attribute){merged.values, corner_count(model), merged.indices};
    return true;
}

double *nrm_smooth_normals(io_call *call, const nrm_model *model) {
    double *normals = nrm_new_array(call, model->mesh.vertex_count, 3 * sizeof *normals);
    if (normals &&
        !nrm_core_succeeded(call,
                            nrm_normals(&model->mesh, nrm_input_f64(model->positions),
                                        nrm_output_f64(normals), &call->options.computing, NULL))) {
        free(normals);
        return NULL;
    }
    return normals;
}

bool nrm_view_has_normal_map(const nrm_model *model, const nrm_view_options *view) {
    bool has_map = view && view->normal_map;
    for (size_t i = 0; i < model->material_count; i++) {
        has_map = has_map || model->materials[i].normal_texture.bytes;
    }
    return has_map && model->uvs.values;
}

static bool complete_normals(io_call *call, const nrm_view_options *view, complete_model *result) {
    nrm_model *model = &result->model;
    nrm_attribute computed = view->computed_normals;
    if (!computed.values && nrm_view_has_normal_map(model, view)) {
        nrm_core_succeeded(call, nrm_normals_for_maps(call, model, &computed));
        result->normals =
            (owned_attribute){(double *)computed.values, (uint32_t *)computed.indices};
    } else if (!computed.values) {
        result->normals.values = nrm_smooth_normals(call, model);
        computed = (nrm_attribute){result->normals.values, model->mesh.vertex_count, NULL};
    }
    if (call->status == NRM_IO_OK && model->normals.values) {
        return overlay(call, &computed, result);
    }
    model->normals = computed;
    return call->status == NRM_IO_OK;
}

static bool complete_tangents(io_call *call, complete_model *result) {
    const nrm_model *model = &result->model;
    float *tangents = result->tangents =
        nrm_new_array(call, corner_count(model), 4 * sizeof(float));
    if (tangents && !is_complete(model, &model->tangents)) {
        const nrm_tangent_output output = nrm_tangent_output_strided(tangents, 0, NRM_FORMAT_F32);
        nrm_core_succeeded(call, nrm_corner_tangents(model, output, &call->options.computing));
    }
    for (size_t corner = 0; tangents && model->tangents.values && corner < corner_count(model);
         corner++) {
        if (nrm_vector_at(&model->mesh, &model->tangents, corner) != NRM_NO_INDEX) {
            const double *stored = values_at(model, &model->tangents, 4, corner);
            set_floats(tangents + 4 * corner, nrm_direction(nrm_get_xyz(stored, 0)));
            tangents[4 * corner + 3] = stored[3] < 0 ? -1 : 1;
        }
    }
    return call->status == NRM_IO_OK;
}

bool nrm_complete_model(io_call *call, const nrm_model *model, const nrm_view_options *view,
                        bool with_tangents, complete_model *result) {
    *result = (complete_model){.model = *model};
    result->model.reversed = NULL;
    return (is_complete(model, &model->normals) || complete_normals(call, view, result)) &&
           (!with_tangents || !model->uvs.values || complete_tangents(call, result));
}

void nrm_release_complete_model(complete_model *complete) {
    free(complete->normals.values);
    free(complete->normals.indices);
    free(complete->tangents);
}
