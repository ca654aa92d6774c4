/* Copying each vertex whose corners differ. */
#include "vertices.h"

#include <stdlib.h>

/* Room for `count` vertices. */
static bool grow(gltf_vertices *vertices, size_t count) {
    uint32_t **lists[] = {&vertices->sources, &vertices->firsts};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        uint32_t *list = reallocarray(*lists[i], count + 1, sizeof *list);
        if (!list) {
            return nrm_fail_memory(vertices->call);
        }
        *lists[i] = list;
    }
    return true;
}

static bool start(gltf_vertices *vertices, size_t room) {
    vertices->indices = reallocarray(NULL, 3 * vertices->triangle_count, sizeof(uint32_t));
    if (!vertices->indices) {
        nrm_fail_memory(vertices->call);
        return false;
    }
    return grow(vertices, room);
}

bool nrm_gltf_take_range(gltf_vertices *vertices, size_t first, size_t count) {
    if (!start(vertices, count)) {
        return false;
    }
    vertices->count = count;
    for (size_t vertex = 0; vertex < count; vertex++) {
        vertices->sources[vertex] = (uint32_t)(first + vertex);
        vertices->firsts[vertex] = NRM_NO_INDEX;
    }
    const uint32_t *indices = vertices->triangles->mesh.indices;
    for (size_t corner = 3 * vertices->triangle_count; corner--;) {
        const uint32_t vertex = indices[3 * vertices->first_triangle + corner] - (uint32_t)first;
        vertices->indices[corner] = vertex;
        vertices->firsts[vertex] = (uint32_t)corner;
    }
    return true;
}

bool nrm_gltf_take_used(gltf_vertices *vertices, uint32_t *marks) {
    if (!start(vertices, 3 * vertices->triangle_count)) {
        return false;
    }
    for (size_t corner = 0; corner < 3 * vertices->triangle_count; corner++) {
        const uint32_t source = vertex_at(&vertices->model->mesh, model_corner(vertices, corner));
        if (!marks[source]) {
            vertices->sources[vertices->count] = source;
            vertices->firsts[vertices->count] = (uint32_t)corner;
            marks[source] = (uint32_t)++vertices->count;
        }
        vertices->indices[corner] = marks[source] - 1;
    }
    for (size_t vertex = 0; vertex < vertices->count; vertex++) {
        marks[vertices->sources[vertex]] = 0;
    }
    return true;
}

/* What corners are told apart by. A NULL attribute stands for the tangents that were made. */
typedef struct criterion {
    const nrm_attribute *attribute;
    size_t width;
} criterion;

typedef union key {
    float values[4];
    uint64_t words[2];
} key;

/* Values are compared as they will be written. Adding zero makes -0 the same as 0. */
static inline key key_of(const gltf_vertices *vertices, criterion by, size_t corner) {
    const size_t index = by.attribute ? by.attribute->indices[model_corner(vertices, corner)] : 0;
    key result = {.words = {by.width ? 0 : index, 0}};
    for (size_t i = 0; i < by.width && index != NRM_NO_INDEX; i++) {
        result.values[i] = (by.attribute ? (float)by.attribute->values[by.width * index + i]
                                         : vertices->made[4 * corner + i]) +
                           0.0F;
    }
    return result;
}

static inline bool alike(const gltf_vertices *vertices, criterion by, size_t a, size_t b) {
    if (a == b || (by.attribute && by.attribute->indices[model_corner(vertices, a)] ==
                                       by.attribute->indices[model_corner(vertices, b)])) {
        return true;
    }
    const key x = key_of(vertices, by, a);
    const key y = key_of(vertices, by, b);
    return x.words[0] == y.words[0] && x.words[1] == y.words[1];
}

static uint64_t mixed(uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15U;
    return value ^ value >> 29;
}

typedef struct slot {
    uint32_t original_plus_one, copy;
} slot;

typedef struct copy_table {
    slot *slots;
    size_t size, original_count;
} copy_table;

/* A vertex's first few copies lie side by side, in the order of the vertices, which keeps to the
 * cache. Further ones are hashed, so that the time does not depend on the valence. */
static uint32_t copy_for(gltf_vertices *vertices, criterion by, const copy_table *table,
                         size_t corner) {
    enum { NEARBY = 8 };
    const uint32_t vertex = vertices->indices[corner];
    uint64_t place =
        (uint64_t)((double)vertex / (double)table->original_count * (double)table->size);
    for (size_t probe = 0;; probe++, place++) {
        if (probe == NEARBY) {
            const key own = key_of(vertices, by, corner);
            place = mixed(mixed(mixed(vertex) + own.words[0]) + own.words[1]);
        }
        slot *at = &table->slots[(probe < NEARBY ? place : mixed(place)) & (table->size - 1)];
        if (!at->original_plus_one) {
            vertices->sources[vertices->count] = vertices->sources[vertex];
            vertices->firsts[vertices->count] = (uint32_t)corner;
            *at = (slot){vertex + 1, (uint32_t)vertices->count++};
        }
        if (at->original_plus_one == vertex + 1 &&
            alike(vertices, by, corner, vertices->firsts[at->copy])) {
            return at->copy;
        }
    }
}

static bool separate(gltf_vertices *vertices, criterion by) {
    const size_t corner_count = 3 * vertices->triangle_count;
    size_t most = 0;
    for (size_t corner = 0; corner < corner_count; corner++) {
        most += !alike(vertices, by, corner, vertices->firsts[vertices->indices[corner]]);
    }
    if (!most) {
        return true;
    }
    if (vertices->count + most > NRM_MAX_COUNT || corner_count > NRM_MAX_COUNT) {
        return nrm_core_succeeded(vertices->call, NRM_ERROR_LIMIT);
    }
    copy_table table = {.size = 16, .original_count = vertices->count};
    while (table.size < most + most / 4) {
        table.size *= 2;
    }
    table.slots = calloc(table.size, sizeof *table.slots);
    const bool ready =
        table.slots ? grow(vertices, vertices->count + most) : nrm_fail_memory(vertices->call);
    for (size_t corner = 0; table.slots && ready && corner < corner_count; corner++) {
        if (!alike(vertices, by, corner, vertices->firsts[vertices->indices[corner]])) {
            vertices->indices[corner] = copy_for(vertices, by, &table, corner);
        }
    }
    free(table.slots);
    return ready;
}

bool nrm_gltf_separate(gltf_vertices *vertices, const nrm_attribute *attribute, size_t width) {
    return !attribute->values || !attribute->indices ||
           separate(vertices, (criterion){attribute, width});
}

bool nrm_gltf_separate_made(gltf_vertices *vertices) {
    return separate(vertices, (criterion){NULL, 4});
}

bool nrm_gltf_has(const gltf_vertices *vertices, const nrm_attribute *attribute) {
    for (size_t corner = 0; attribute->values && corner < 3 * vertices->triangle_count; corner++) {
        if (nrm_vector_at(&vertices->model->mesh, attribute, model_corner(vertices, corner)) !=
            NRM_NO_INDEX) {
            return true;
        }
    }
    return false;
}

void nrm_gltf_free_vertices(gltf_vertices *vertices) {
    free(vertices->indices);
    free(vertices->sources);
    free(vertices->firsts);
    free(vertices->made);
}
