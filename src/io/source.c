/* Building a model's arrays as a reader finds vertices and faces. */
#include "source.h"
#include "model.h"
#include "src/support/pages.h"

#include <math.h>
#include <stdlib.h>

void *nrm_large_array(size_t count, size_t size) {
    return nrm_with_huge_pages(calloc(count ? count : 1, size));
}

bool nrm_reserve(reader *in, array *list, size_t count, size_t item_size) {
    if (list->capacity - list->count >= count) {
        return true;
    }
    const size_t capacity = list->count + (count > list->count ? count : list->count);
    void *items = reallocarray(list->items, capacity, item_size);
    if (!items) {
        nrm_fail_memory(in->call);
        return false;
    }
    list->items = nrm_with_huge_pages(items);
    list->capacity = capacity;
    return true;
}

bool nrm_expect(reader *in, size_t vertex_count, size_t face_count) {
    nrm_source *source = in->source;
    return nrm_reserve(in, &source->positions, vertex_count, 3 * sizeof(double)) &&
           nrm_reserve(in, &source->indices, 3 * face_count, sizeof(uint32_t));
}

void *nrm_source_allocate(reader *in, size_t size) {
    void *memory = calloc(1, size);
    if (!memory || !append(in, &in->source->allocations, &memory, sizeof memory)) {
        free(memory);
        nrm_fail_memory(in->call);
        return NULL;
    }
    return memory;
}

static bool pad(reader *in, array *list, size_t count, const void *item, size_t item_size) {
    while (list->count < count) {
        if (!append(in, list, item, item_size)) {
            return false;
        }
    }
    return true;
}

static bool pad_colors(reader *in, array *colors, size_t count) {
    static const double none[4] = {NAN, NAN, NAN, NAN};
    return pad(in, colors, count, none, sizeof none);
}

static bool add_color(reader *in, array *colors, size_t item, const double color[4]) {
    return pad_colors(in, colors, item) && append(in, colors, color, 4 * sizeof *color);
}

static bool pad_indices(reader *in, attribute_arrays *attribute, size_t count) {
    static const uint32_t none = NRM_NO_INDEX;
    return pad(in, &attribute->indices, count, &none, sizeof none);
}

bool nrm_add_vertex(reader *in, const char *place, const double position[3], const double *color) {
    nrm_source *source = in->source;
    if (source->positions.count == NRM_MAX_COUNT) {
        return nrm_fail_at(in, place, "more than %u vertices", NRM_MAX_COUNT);
    }
    if (!(isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2])) &&
        !in->warned_of_position) {
        in->warned_of_position = true;
        nrm_warn_at(in, place, "a position is not finite, so the faces round it have no normal");
    }
    take_step(in, place);
    if (color && !add_color(in, &source->colors, source->positions.count, color)) {
        return false;
    }
    return append(in, &source->positions, position, 3 * sizeof *position);
}

bool nrm_index_corner(reader *in, attribute_arrays *attribute, size_t corner, uint32_t index) {
    return pad_indices(in, attribute, corner) &&
           append(in, &attribute->indices, &index, sizeof index);
}

bool nrm_end_face(reader *in, const char *place) {
    array *ends = &in->source->face_ends;
    while (ends->count <= in->source->even_faces) {
        const uint32_t start = (uint32_t)(ends->count * in->source->even_size);
        if (!append(in, ends, &start, sizeof start)) {
            return false;
        }
    }
    const size_t corner_count = in->source->indices.count;
    const size_t size = corner_count - ((const uint32_t *)ends->items)[ends->count - 1];
    if (size < 3) {
        return nrm_fail_at(in, place, "a face needs three corners, and this one has %zu", size);
    }
    if (corner_count > NRM_MAX_COUNT) {
        return nrm_fail_at(in, place, "more than %u corners", NRM_MAX_COUNT);
    }
    const uint32_t end = (uint32_t)corner_count;
    take_step(in, place);
    return append(in, ends, &end, sizeof end);
}

bool nrm_color_face(reader *in, size_t face, const double color[4]) {
    return add_color(in, &in->source->face_colors, face, color);
}

void nrm_scale_byte_colors(array *colors) {
    double(*rgba)[4] = colors->items;
    bool above_one = false;
    bool alpha_above_one = false;
    for (size_t i = 0; i < colors->count; i++) {
        for (size_t channel = 0; channel < 3 && !isnan(rgba[i][0]); channel++) {
            const double value = rgba[i][channel];
            if (value != floor(value) || value < 0 || value > 255) {
                return;
            }
            above_one = above_one || value > 1;
        }
        alpha_above_one = alpha_above_one || rgba[i][3] > 1;
    }
    for (size_t i = 0; i < colors->count && above_one; i++) {
        for (size_t channel = 0; channel < (alpha_above_one ? 4U : 3U); channel++) {
            rgba[i][channel] /= 255;
        }
    }
}

/* Faces of one size need no offsets, and take the core's fastest path without them. */
static nrm_mesh finish_mesh(nrm_source *source) {
    const uint32_t *offsets = source->face_ends.items;
    const size_t ended = faces_so_far(source);
    const size_t size = !ended ? 3 : offsets ? offsets[1] : source->even_size;
    const size_t face_count = ended ? ended : source->indices.count / 3;
    for (size_t face = 0; offsets && face < face_count; face++) {
        if (offsets[face + 1] - offsets[face] != size) {
            return nrm_polygons(source->indices.items, offsets, face_count,
                                source->positions.count);
        }
    }
    free(source->face_ends.items);
    source->face_ends = (array){0};
    nrm_mesh mesh = nrm_triangles(source->indices.items, face_count, source->positions.count);
    mesh.face_size = size;
    return mesh;
}

static bool finish_attribute(reader *in, attribute_arrays *arrays, nrm_attribute *attribute) {
    if (arrays->indices.count && !pad_indices(in, arrays, in->source->indices.count)) {
        return false;
    }
    if (arrays->values.count) {
        *attribute = (nrm_attribute){arrays->values.items, arrays->values.count,
                                     arrays->indices.count ? arrays->indices.items : NULL};
    }
    return true;
}

bool nrm_finish_source(reader *in) {
    nrm_source *source = in->source;
    if ((source->colors.count && !pad_colors(in, &source->colors, source->positions.count)) ||
        (source->face_colors.count &&
         !pad_colors(in, &source->face_colors, faces_so_far(source)))) {
        return false;
    }
    source->model = (nrm_model){.mesh = finish_mesh(source),
                                .positions = source->positions.items,
                                .colors = source->colors.items,
                                .face_colors = source->face_colors.items,
                                .runs = source->runs.items,
                                .run_count = source->runs.count,
                                .materials = source->materials.items,
                                .material_count = source->materials.count,
                                .lights = source->lights.items,
                                .light_count = source->lights.count,
                                .source = source};
    return finish_attribute(in, &source->uvs, &source->model.uvs) &&
           finish_attribute(in, &source->lightmap_uvs, &source->model.lightmap_uvs) &&
           finish_attribute(in, &source->tangents, &source->model.tangents) &&
           finish_attribute(in, &source->normals, &source->model.normals);
}

void nrm_free_source(nrm_source *source) {
    if (!source) {
        return;
    }
    for (size_t i = 0; i < source->allocations.count; i++) {
        free(((void **)source->allocations.items)[i]);
    }
    const array lists[] = {source->allocations,
                           source->positions,
                           source->colors,
                           source->indices,
                           source->face_ends,
                           source->runs,
                           source->uvs.values,
                           source->uvs.indices,
                           source->normals.values,
                           source->normals.indices,
                           source->tangents.values,
                           source->tangents.indices,
                           source->materials,
                           source->lights,
                           source->neighbours,
                           source->face_colors,
                           source->lightmap_uvs.values,
                           source->lightmap_uvs.indices};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        free(lists[i].items);
    }
    free(source->bytes);
    free(source);
}
