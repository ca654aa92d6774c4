/* Checking a model, and fitting it to what a format can hold. */
#include "model.h"
#include "source.h"

#include <math.h>
#include <stdlib.h>

static const char *mesh_fault(const nrm_mesh *mesh) {
    if (mesh->index_type != NRM_INDEX_U32 || mesh->offset_type != NRM_INDEX_U32 ||
        mesh->index_base != 0) {
        return "its indices are not 32-bit, from 0";
    }
    if (mesh->vertex_count > NRM_MAX_COUNT || mesh->face_count > NRM_MAX_COUNT ||
        (!mesh->face_offsets && mesh->face_size > NRM_MAX_COUNT)) {
        return "it has too many vertices, faces or corners";
    }
    if ((mesh->face_count && !mesh->indices) || nrm_first_corner(mesh, 0) != 0) {
        return "it has no indices, or its offsets do not start at 0";
    }
    for (size_t face = 0; face < mesh->face_count && (mesh->face_offsets || !face); face++) {
        if (nrm_first_corner(mesh, face + 1) < nrm_first_corner(mesh, face) + 3) {
            return "a face has fewer than three corners";
        }
    }
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    uint32_t strays = 0;
    for (size_t corner = 0; corner < corner_count; corner++) {
        strays |= vertex_at(mesh, corner) >= (uint32_t)mesh->vertex_count;
    }
    return strays ? "a face names a vertex that it does not have" : NULL;
}

static bool attribute_fits(const nrm_mesh *mesh, const nrm_attribute *attribute) {
    if (!attribute->values || !attribute->indices) {
        return !attribute->values || attribute->count == mesh->vertex_count;
    }
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    uint32_t highest = 0; /* plus one, which takes NRM_NO_INDEX round to 0 */
    for (size_t corner = 0; corner < corner_count; corner++) {
        const uint32_t next = attribute->indices[corner] + 1;
        highest = next > highest ? next : highest;
    }
    return highest <= attribute->count;
}

const char *nrm_model_fault(const nrm_model *model) {
    if (!model || (model->mesh.vertex_count && !model->positions) ||
        (model->run_count && !model->runs)) {
        return "it, its positions or its runs are NULL";
    }
    if ((model->material_count && !model->materials) || (model->light_count && !model->lights)) {
        return "its materials or its lights are NULL";
    }
    for (size_t i = 0; i < model->run_count; i++) {
        if (model->runs[i].first_face > model->mesh.face_count ||
            (i && model->runs[i].first_face < model->runs[i - 1].first_face)) {
            return "its runs are not in the order of its faces";
        }
    }
    const char *fault = mesh_fault(&model->mesh);
    if (!fault && !(attribute_fits(&model->mesh, &model->normals) &&
                    attribute_fits(&model->mesh, &model->uvs) &&
                    attribute_fits(&model->mesh, &model->lightmap_uvs))) {
        return "its normals or texture coordinates do not match its mesh";
    }
    if (!fault && !attribute_fits(&model->mesh, &model->tangents)) {
        return "its tangents do not match its mesh";
    }
    return fault;
}

bool nrm_check_model(io_call *call, const nrm_model *model) {
    const char *fault = nrm_model_fault(model);
    return !fault || nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "cannot write the model: %s", fault);
}

static bool same_parts(const nrm_model *a, const nrm_model *b) {
    bool same = a->run_count == b->run_count;
    for (size_t i = 0; same && i < a->run_count; i++) {
        const nrm_run *x = &a->runs[i];
        const nrm_run *y = &b->runs[i];
        same = x->first_face == y->first_face && x->object == y->object && x->group == y->group &&
               x->material == y->material;
    }
    return same;
}

bool nrm_matches_source(const nrm_model *model) {
    const nrm_model *read = &model->source->model;
    const nrm_mesh *a = &model->mesh;
    const nrm_mesh *b = &read->mesh;
    return a->indices == b->indices && a->face_offsets == b->face_offsets &&
           a->face_size == b->face_size && a->face_count == b->face_count &&
           a->vertex_count == b->vertex_count && model->positions == read->positions &&
           model->colors == read->colors && model->face_colors == read->face_colors &&
           same_attribute(&model->uvs, &read->uvs) && same_parts(model, read);
}

span *nrm_corner_spans(io_call *call, const nrm_model *model) {
    size_t most = 0;
    for (size_t face = 0; model->reversed && face < model->mesh.face_count; face++) {
        const size_t size = model->reversed[face] ? size_of_face(&model->mesh, face) : 0;
        most = size > most ? size : most;
    }
    span *spans = most ? calloc(most, sizeof *spans) : NULL;
    if (most && !spans) {
        nrm_fail_memory(call);
    }
    return spans;
}

/* Copies each corner's vector to its vertex, then checks that none was overwritten by another. */
static bool gather(const nrm_mesh *mesh, const nrm_attribute *attribute, size_t width,
                   double *values) {
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    for (int checking = 0; checking < 2; checking++) {
        for (size_t corner = 0; corner < corner_count; corner++) {
            if (attribute->indices[corner] == NRM_NO_INDEX) {
                continue;
            }
            const double *from = attribute->values + width * attribute->indices[corner];
            double *to = values + width * vertex_at(mesh, corner);
            for (size_t i = 0; i < width; i++) {
                if (checking && to[i] != from[i]) {
                    return false;
                }
                to[i] = from[i];
            }
        }
    }
    return true;
}

vertex_values nrm_per_vertex(io_call *call, const nrm_mesh *mesh, const nrm_attribute *attribute,
                             size_t width, const double *fallback) {
    if (!attribute->values || !attribute->indices) {
        return (vertex_values){attribute->values, NULL};
    }
    double *values = reallocarray(NULL, mesh->vertex_count + 1, width * sizeof *values);
    if (!values) {
        nrm_fail_memory(call);
        return (vertex_values){0};
    }
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        memcpy(values + width * vertex, fallback, width * sizeof *values);
    }
    return (vertex_values){gather(mesh, attribute, width, values) ? values : NULL, values};
}

nrm_attribute nrm_colors_of(io_call *call, const nrm_model *model) {
    const nrm_mesh *mesh = &model->mesh;
    if (model->colors || !model->face_colors) {
        return (nrm_attribute){model->colors, mesh->vertex_count, NULL};
    }
    uint32_t *faces = nrm_large_array(nrm_first_corner(mesh, mesh->face_count), sizeof *faces);
    if (!faces) {
        nrm_fail_memory(call);
        return (nrm_attribute){0};
    }
    for (size_t face = 0, corner = 0; face < mesh->face_count; face++) {
        while (corner < nrm_first_corner(mesh, face + 1)) {
            faces[corner++] = (uint32_t)face;
        }
    }
    return (nrm_attribute){model->face_colors, mesh->face_count, faces};
}

affine nrm_upright(const nrm_source *source, const nrm_io_options *options) {
    const nrm_up_axis up = options->up || !source ? options->up : source->up;
    const double given = options->unit > 0 || !source ? options->unit : source->unit;
    const double unit = given > 0 ? given : 1;
    return up == NRM_UP_X   ? (affine){{0, unit, 0}, {0, 0, -unit}, {-unit, 0, 0}, {0, 0, 0}}
           : up == NRM_UP_Z ? (affine){{unit, 0, 0}, {0, 0, -unit}, {0, unit, 0}, {0, 0, 0}}
                            : (affine){{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}, {0, 0, 0}};
}

color_needs nrm_color_needs(const double *colors, size_t count) {
    color_needs needs = {.channels = colors ? 3 : 0, .bytes = true};
    for (size_t i = 0; colors && i < 4 * count; i++) {
        const double value = colors[i];
        if (value < 0 || value > 1 || fabs(value - round(value * 255) / 255) > 1e-6) {
            needs.bytes = false;
        }
        if (i % 4 == 3 && value != 1 && !isnan(value)) {
            needs.channels = 4;
        }
    }
    return needs;
}

void nrm_lose_runs(writer *out, const nrm_model *model) {
    for (size_t i = 0; i < model->run_count; i++) {
        const nrm_run *run = &model->runs[i];
        if (run->object) {
            nrm_list_phrase(&out->losses, "object names");
        }
        if (run->group) {
            nrm_list_phrase(&out->losses, "groups");
        }
        if (run->material) {
            nrm_list_phrase(&out->losses, "materials");
        }
        if (run->smoothing_group) {
            nrm_list_phrase(&out->losses, "smoothing groups");
        }
    }
}
