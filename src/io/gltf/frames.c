/* The normals and tangents of glTF's vertices, which must be floats of unit length. */
#include "vertices.h"

#include <normalis/tangents.h>

#include <float.h>
#include <stdlib.h>

/* One that is as near to unit length as floats come stays, so that a second run changes no bit. */
void nrm_gltf_unit_normals(const gltf_vertices *vertices, float *normals) {
    const nrm_vector up = {0, 0, 1};
    for (size_t vertex = 0; vertex < vertices->count; vertex++) {
        const double *given = vector_of(vertices, &vertices->model->normals, 3, vertex);
        const nrm_vector normal = given ? nrm_get_xyz(given, 0) : up;
        const bool unit = fabs(nrm_dot(normal, normal) - 1) < 2 * FLT_EPSILON;
        set_floats(normals + 3 * vertex, unit ? normal : direction_or(normal, up));
    }
}

float *nrm_gltf_corner_tangents(const gltf_vertices *vertices, const double *positions,
                                const float *normals) {
    struct {
        double position[3], uv[2];
    } *records = calloc(vertices->count, sizeof *records);
    float *tangents = calloc(3 * vertices->triangle_count, 4 * sizeof *tangents);
    nrm_status status = NRM_ERROR_MEMORY;
    if (records && tangents) {
        for (size_t vertex = 0; vertex < vertices->count; vertex++) {
            const double *uv = vector_of(vertices, &vertices->model->uvs, 2, vertex);
            nrm_set_xyz(records[vertex].position, 0,
                        nrm_get_xyz(positions, vertices->sources[vertex]));
            if (uv) {
                memcpy(records[vertex].uv, uv, sizeof records->uv);
            }
        }
        const nrm_mesh mesh =
            nrm_triangles(vertices->indices, vertices->triangle_count, vertices->count);
        const nrm_tangent_source source = {
            .positions = nrm_input_strided_f64(records->position, sizeof *records),
            .normals = nrm_input_f32(normals),
            .uvs = nrm_input_uv_f64(records->uv, sizeof *records)};
        const nrm_options options = computing_options(vertices->call, &mesh);
        status =
            nrm_tangents(&mesh, &source, nrm_tangent_output_strided(tangents, 0, NRM_FORMAT_F32),
                         &options, NULL);
    }
    free(records);
    if (!nrm_core_succeeded(vertices->call, status)) {
        free(tangents);
        return NULL;
    }
    return tangents;
}

bool nrm_gltf_wants_tangents(const gltf_vertices *vertices, bool stale, phrase_list *losses) {
    const bool asked = vertices->call->options.add_tangents;
    const bool mapped = (asked || stale) && nrm_gltf_has(vertices, &vertices->model->uvs);
    if (asked && !mapped && !nrm_gltf_has(vertices, &vertices->model->tangents)) {
        nrm_list_phrase(losses, "tangents of faces without texture coordinates");
    }
    return mapped && nrm_gltf_has(vertices, &vertices->model->normals);
}

bool nrm_gltf_make_tangents(gltf_vertices *vertices) {
    float *normals = calloc(vertices->count, 3 * sizeof *normals);
    if (!normals) {
        return nrm_fail_memory(vertices->call);
    }
    nrm_gltf_unit_normals(vertices, normals);
    vertices->made = nrm_gltf_corner_tangents(vertices, vertices->model->positions, normals);
    free(normals);
    return vertices->made && nrm_gltf_separate_made(vertices);
}

static nrm_vector perpendicular_part(nrm_vector direction, nrm_vector normal) {
    const nrm_vector part = nrm_add_scaled(direction, normal, -nrm_dot(direction, normal));
    const nrm_vector axis = {fabs(normal.x) < 0.5, fabs(normal.x) >= 0.5, 0};
    return nrm_direction(nrm_length(part) > 1e-3 ? part : nrm_cross(normal, axis));
}

void nrm_gltf_unit_tangents(const gltf_vertices *vertices, const float *corner_tangents,
                            const float *normals, float *tangents) {
    static const double none[4];
    for (size_t vertex = 0; vertex < vertices->count; vertex++, tangents += 4) {
        const size_t first = vertices->firsts[vertex];
        if (corner_tangents && first != NRM_NO_INDEX) {
            memcpy(tangents, corner_tangents + 4 * first, 4 * sizeof *tangents);
            continue;
        }
        const double *given =
            corner_tangents ? NULL : vector_of(vertices, &vertices->model->tangents, 4, vertex);
        given = given ? given : none;
        set_floats(tangents, perpendicular_part(nrm_direction(nrm_get_xyz(given, 0)),
                                                get_floats(normals + 3 * vertex)));
        tangents[3] = given[3] < 0 ? -1 : 1;
    }
}
