/* A model's attributes as those of a glTF primitive. */
#include "primitive.h"

#include <float.h>

static void set_attribute(gltf_builder *builder, json_t *attributes, const char *name,
                          gltf_array elements) {
    const bool bounds = strcmp(name, "POSITION") == 0;
    nrm_gltf_set_index(builder, attributes, name,
                       nrm_gltf_add_accessor(builder, elements, GLTF_VERTEX_DATA, bounds));
}

static gltf_array positions_of(gltf_builder *builder, const gltf_vertices *vertices,
                               nrm_vector origin) {
    float *values = nrm_gltf_allocate(builder, vertices->count, 3 * sizeof *values);
    for (size_t i = 0; values && i < vertices->count; i++) {
        set_floats(values + 3 * i,
                   nrm_sub(nrm_get_xyz(vertices->model->positions, vertices->sources[i]), origin));
    }
    return float_vectors(values, vertices->count, 3);
}

static gltf_array uvs_of(gltf_builder *builder, const gltf_vertices *vertices) {
    float *values = nrm_gltf_allocate(builder, vertices->count, 2 * sizeof *values);
    for (size_t i = 0; values && i < vertices->count; i++) {
        const double *uv = vector_of(vertices, &vertices->model->uvs, 2, i);
        const bool usable = uv && fabs(uv[0]) <= FLT_MAX && fabs(uv[1]) <= FLT_MAX;
        values[2 * i] = usable ? (float)uv[0] : 0;
        values[2 * i + 1] = usable ? (float)(1 - uv[1]) : 1;
    }
    return float_vectors(values, vertices->count, 2);
}

static double channel_at(const gltf_vertices *vertices, const nrm_attribute *colors, size_t i) {
    const double *color = vector_of(vertices, colors, 4, i / 4);
    return color ? color[i % 4] : NAN;
}

/* As bytes if that loses nothing. There are none if no vertex has a colour; else such are white. */
static gltf_array colors_of(gltf_builder *builder, const gltf_vertices *vertices,
                            const nrm_attribute *colors) {
    bool any = false;
    bool bytes = true;
    for (size_t i = 0; colors->values && i < 4 * vertices->count; i++) {
        const double value = channel_at(vertices, colors, i);
        any |= !isnan(value);
        bytes &= !(fabs(value - rint(255 * value) / 255) > 1e-6);
    }
    const size_t stride = bytes ? 4 : 4 * sizeof(float);
    void *values = any ? nrm_gltf_allocate(builder, vertices->count, stride) : NULL;
    for (size_t i = 0; values && i < 4 * vertices->count; i++) {
        const double value = fmax(fmin(channel_at(vertices, colors, i), 1), 0);
        if (bytes) {
            ((uint8_t *)values)[i] = (uint8_t)rint(255 * value);
        } else {
            ((float *)values)[i] = (float)value;
        }
    }
    return (gltf_array){values, vertices->count, stride, bytes ? GLTF_U8 : GLTF_F32, 4, 1, bytes};
}

void nrm_gltf_fill_primitive(gltf_builder *builder, json_t *primitive, gltf_vertices *vertices,
                             const nrm_attribute *colors, nrm_vector origin, bool textured) {
    const nrm_model *model = vertices->model;
    const bool has_normals = nrm_gltf_has(vertices, &model->normals);
    const bool has_uvs = nrm_gltf_has(vertices, &model->uvs);
    const bool makes = nrm_gltf_wants_tangents(vertices, false, &builder->losses);
    if (!nrm_gltf_separate(vertices, &model->normals, 3) ||
        !nrm_gltf_separate(vertices, &model->uvs, 2) || !nrm_gltf_separate(vertices, colors, 4) ||
        !(makes ? nrm_gltf_make_tangents(vertices)
                : nrm_gltf_separate(vertices, &model->tangents, 4))) {
        return;
    }
    const size_t count = vertices->count;
    json_t *attributes = nrm_gltf_inner(builder, primitive, "attributes");
    set_attribute(builder, attributes, "POSITION", positions_of(builder, vertices, origin));
    float *normals = has_normals ? nrm_gltf_allocate(builder, count, 3 * sizeof *normals) : NULL;
    if (normals) {
        nrm_gltf_unit_normals(vertices, normals);
        set_attribute(builder, attributes, "NORMAL", float_vectors(normals, count, 3));
    }
    float *tangents = normals && (makes || nrm_gltf_has(vertices, &model->tangents))
                          ? nrm_gltf_allocate(builder, count, 4 * sizeof *tangents)
                          : NULL;
    if (tangents) {
        nrm_gltf_unit_tangents(vertices, vertices->made, normals, tangents);
        set_attribute(builder, attributes, "TANGENT", float_vectors(tangents, count, 4));
    }
    if (has_uvs || textured) {
        set_attribute(builder, attributes, "TEXCOORD_0", uvs_of(builder, vertices));
    }
    const gltf_array rgba = colors_of(builder, vertices, colors);
    if (rgba.bytes) {
        set_attribute(builder, attributes, "COLOR_0", rgba);
    }
    nrm_gltf_set_index(
        builder, primitive, "indices",
        nrm_gltf_add_indices(builder, vertices->indices, 3 * vertices->triangle_count, count));
}
