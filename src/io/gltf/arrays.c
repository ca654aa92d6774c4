/* Adding views and accessors to a document. */
#include "builder.h"

#include <stdio.h>

static const char *view_members(gltf_builder *builder, size_t stride, gltf_target target) {
    const char *text = target == GLTF_VERTEX_DATA  ? ",\"target\":34962"
                       : target == GLTF_INDEX_DATA ? ",\"target\":34963"
                                                   : "";
    if (!stride) {
        return text;
    }
    char both[64];
    (void)snprintf(both, sizeof both, ",\"byteStride\":%zu%s", stride, text);
    return nrm_gltf_rest(builder, both, NULL);
}

size_t nrm_gltf_add_view(gltf_builder *builder, const void *bytes, size_t size, size_t stride,
                         gltf_target target) {
    if (!building(builder)) {
        return 0;
    }
    const gltf_view view = {{bytes, (const char *)bytes + size},
                            view_members(builder, stride, target)};
    return append(&(reader){.call = builder->call}, &builder->views, &view, sizeof view)
               ? builder->views.count - 1
               : 0;
}

static const char *bounds_of(gltf_builder *builder, const gltf_array *elements) {
    json_t *both = json_object();
    for (size_t part = 0; part < (size_t)elements->columns * elements->rows; part++) {
        double bounds[2];
        nrm_gltf_range(elements, part % elements->rows, part / elements->rows, bounds);
        for (size_t i = 0; i < 2; i++) {
            (void)nrm_gltf_append(builder, both, i ? "max" : "min",
                                  elements->component == GLTF_F32
                                      ? json_real(bounds[i])
                                      : json_integer((json_int_t)bounds[i]));
        }
    }
    const char *text = nrm_gltf_rest(builder, "", both);
    json_decref(both);
    return text;
}

/* `made` says only where the data is. */
static size_t describe(gltf_builder *builder, gltf_made made, const gltf_array *elements,
                       bool bounds) {
    made.rest = bounds && building(builder) ? bounds_of(builder, elements) : "";
    made.count = elements->count;
    made.component = elements->component;
    made.rows = (uint8_t)elements->rows;
    made.columns = (uint8_t)elements->columns;
    made.normalized = elements->normalized;
    return append(&(reader){.call = builder->call}, &builder->accessors, &made, sizeof made)
               ? builder->accessors.count - 1
               : 0;
}

size_t nrm_gltf_add_accessor(gltf_builder *builder, gltf_array elements, gltf_target target,
                             bool bounds) {
    const bool has_gaps = elements.stride != (size_t)elements.rows * elements.columns *
                                                 component_size(elements.component);
    const size_t stride = has_gaps && target == GLTF_VERTEX_DATA ? elements.stride : 0;
    const size_t view = nrm_gltf_add_view(builder, elements.bytes, elements.count * elements.stride,
                                          stride, target);
    return describe(builder, (gltf_made){.views = {(uint32_t)view}}, &elements, bounds);
}

static bool is_zero(const gltf_array *elements, size_t i) {
    static const char zeros[sizeof(float[4][4])];
    return memcmp((const char *)elements->bytes + i * elements->stride, zeros,
                  element_size(elements)) == 0;
}

size_t nrm_gltf_add_displacements(gltf_builder *builder, gltf_array elements, bool bounds) {
    size_t count = 0;
    for (size_t i = 0; building(builder) && i < elements.count; i++) {
        count += !is_zero(&elements, i);
    }
    const size_t size = element_size(&elements);
    const bool sparse = count < elements.count / 4;
    /* An accessor with neither a view nor sparse values is valid, but some programs refuse it. */
    const size_t stored = count ? count : 1;
    uint32_t *indices = sparse ? nrm_gltf_allocate(builder, stored, sizeof *indices) : NULL;
    char *values = nrm_gltf_allocate(builder, sparse ? stored : elements.count,
                                     sparse ? size : elements.stride);
    if (!building(builder)) {
        return 0;
    }
    if (!sparse) {
        elements.bytes = memcpy(values, elements.bytes, elements.count * elements.stride);
        return nrm_gltf_add_accessor(builder, elements, GLTF_VERTEX_DATA, bounds);
    }
    for (size_t i = 0, next = 0; next < count; i++) {
        if (!is_zero(&elements, i)) {
            memcpy(values + next * size, (const char *)elements.bytes + i * elements.stride, size);
            indices[next++] = (uint32_t)i;
        }
    }
    const size_t index_view = nrm_gltf_add_view(builder, indices, stored * sizeof *indices, 0, 0);
    const size_t value_view = nrm_gltf_add_view(builder, values, stored * size, 0, 0);
    const gltf_made made = {.sparse_count = (uint32_t)stored,
                            .views = {(uint32_t)index_view, (uint32_t)value_view}};
    return describe(builder, made, &elements, bounds);
}

size_t nrm_gltf_add_indices(gltf_builder *builder, const uint32_t *indices, size_t count,
                            size_t vertex_count) {
    /* The largest number of a type is not an index: it would restart a strip. */
    const gltf_component component = vertex_count <= UINT16_MAX ? GLTF_U16 : GLTF_U32;
    const size_t size = component_size(component);
    void *copy = nrm_gltf_allocate(builder, count, size);
    if (copy && component == GLTF_U32) {
        memcpy(copy, indices, count * size);
    }
    for (size_t i = 0; copy && component == GLTF_U16 && i < count; i++) {
        ((uint16_t *)copy)[i] = (uint16_t)indices[i];
    }
    return nrm_gltf_add_accessor(builder, (gltf_array){copy, count, size, component, 1, 1, false},
                                 GLTF_INDEX_DATA, false);
}
