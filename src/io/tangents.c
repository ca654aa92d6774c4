/* A model's attributes, as the core's tangents take them. */
#include "model.h"

#include <normalis/tangents.h>

#include <stdlib.h>

double *nrm_by_corner(const nrm_mesh *mesh, const nrm_attribute *attribute, size_t width) {
    const size_t count = nrm_first_corner(mesh, mesh->face_count);
    double *values = nrm_large_array(count, width * sizeof *values);
    for (size_t corner = 0; values && corner < count; corner++) {
        const size_t index = nrm_vector_at(mesh, attribute, corner);
        for (size_t i = 0; index != NRM_NO_INDEX && i < width; i++) {
            values[width * corner + i] = attribute->values[width * index + i];
        }
    }
    return values;
}

nrm_status nrm_corner_tangents(const nrm_model *model, nrm_tangent_output tangents,
                               const nrm_options *options) {
    const nrm_mesh *mesh = &model->mesh;
    double *normals = model->normals.indices ? nrm_by_corner(mesh, &model->normals, 3) : NULL;
    double *uvs = model->uvs.indices ? nrm_by_corner(mesh, &model->uvs, 2) : NULL;
    const nrm_tangent_source source = {
        nrm_input_f64(model->positions), nrm_input_f64(normals ? normals : model->normals.values),
        nrm_input_uv_f64(uvs ? uvs : model->uvs.values, 0), normals, uvs};
    const nrm_status status = (model->normals.indices && !normals) || (model->uvs.indices && !uvs)
                                  ? NRM_ERROR_MEMORY
                                  : nrm_tangents(mesh, &source, tangents, options, NULL);
    free(normals);
    free(uvs);
    return status;
}
