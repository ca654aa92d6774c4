/* Finding the triangles of every mesh, and the vertices that they stand on. */
#include "mesh.h"

#include <stdlib.h>

/* Writes the primitive's indices as they are listed. */
static bool list_indices(gltf_document *document, const gltf_block *block,
                         const gltf_primitive *primitive, size_t count, uint32_t *indices) {
    const size_t vertex_count = stored_count(block);
    if (primitive->indices) {
        nrm_gltf_decode_indices(primitive->indices, count, indices);
    }
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        indices[i] = primitive->indices ? indices[i] : (uint32_t)i;
        largest = indices[i] > largest ? indices[i] : largest;
    }
    return largest < vertex_count ||
           nrm_gltf_fail(document, primitive_json(document, block, primitive), "indices",
                         "a face names vertex %u, but there are %zu", largest, vertex_count);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

bool nrm_gltf_triangles(gltf_document *document, const gltf_block *block,
                        const gltf_primitive *primitive, uint32_t *corners) {
    const size_t count = primitive->triangle_count;
    const bool listed = primitive->mode == GLTF_TRIANGLES;
    if (!list_indices(document, block, primitive, listed ? 3 * count : count + 2, corners)) {
        return false;
    }
    /* Backwards, so that no triangle overwrites an index that is yet to be read. */
    for (size_t i = listed ? 0 : count; i--;) {
        const uint32_t strip[3] = {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]};
        const uint32_t fan[3] = {corners[i + 1], corners[i + 2], corners[0]};
        memcpy(corners + 3 * i, primitive->mode == GLTF_STRIP ? strip : fan, sizeof strip);
    }
    const gltf_selection used = block->vertices;
    for (size_t i = 0; used.numbers && i < 3 * count; i++) {
        const uint32_t *found =
            bsearch(&corners[i], used.numbers, used.count, sizeof *corners, compare_numbers);
        corners[i] = (uint32_t)(found - used.numbers);
    }
    return true;
}

/* Some exporters give all meshes one pool of vertices. Taking it whole for each is quadratic. */
static void select_used(gltf_document *document, gltf_block *block) {
    uint32_t *used = allocate_in(document, 3 * block->triangle_count, sizeof *used);
    size_t count = 0;
    for (size_t i = 0; i < block->primitive_count && sound(document); i++) {
        (void)nrm_gltf_triangles(document, block, &block->primitives[i], used + count);
        count += 3 * block->primitives[i].triangle_count;
    }
    if (!sound(document)) {
        return;
    }
    qsort(used, count, sizeof *used, compare_numbers);
    block->vertices = (gltf_selection){used, 1};
    for (size_t i = 1; i < count; i++) {
        if (used[i] != used[block->vertices.count - 1]) {
            used[block->vertices.count++] = used[i];
        }
    }
}

static const gltf_accessor *find_uvs(gltf_document *document, const json_t *attributes, size_t set,
                                     size_t count) {
    char key[16 + DECIMAL_SIZE];
    *nrm_print_integer(stpcpy(key, "TEXCOORD_"), set) = '\0';
    return nrm_gltf_attribute(document, attributes, key, 2, 2, count);
}

/* Returns whether there are others too. */
static bool find_attributes(gltf_document *document, const json_t *attributes, gltf_block *block) {
    const size_t count = block->vertices.count = stored_count(block);
    const gltf_accessor **found = block->attributes;
    found[GLTF_NORMAL] = nrm_gltf_attribute(document, attributes, "NORMAL", 3, 3, count);
    found[GLTF_TANGENT] = nrm_gltf_attribute(document, attributes, "TANGENT", 4, 4, count);
    found[GLTF_UV] = find_uvs(document, attributes, block->surface->mapping.set, count);
    found[GLTF_COLOR] = nrm_gltf_attribute(document, attributes, "COLOR_0", 3, 4, count);
    size_t taken = 0;
    for (gltf_semantic semantic = 0; semantic < GLTF_SEMANTICS; semantic++) {
        taken += found[semantic] != NULL;
    }
    if (block->surface->lightmap_set != GLTF_NONE) {
        found[GLTF_LIGHTMAP_UV] =
            find_uvs(document, attributes, block->surface->lightmap_set, count);
    }
    return json_object_size(attributes) > taken;
}

/* Leaves the primitive without triangles if it is no surface. */
static void find_primitive(const gltf_contents *contents, const json_t *json,
                           gltf_primitive *primitive, gltf_block *own) {
    gltf_document *document = contents->document;
    const json_t *attributes = nrm_gltf_member(document, json, "attributes", JSON_OBJECT);
    primitive->mode = nrm_gltf_size(document, json, "mode", GLTF_TRIANGLES);
    if (!attributes || primitive->mode > GLTF_FAN) {
        nrm_gltf_fail(document, json, attributes ? "mode" : NULL,
                      attributes ? "glTF has no such mode" : "it has no attributes");
    }
    own->attributes[GLTF_POSITION] = nrm_gltf_accessor(document, attributes, "POSITION", 3, 3);
    primitive->indices = nrm_gltf_indices(document, json);
    const size_t material = primitive->material =
        nrm_gltf_named(document, json, "material", GLTF_MATERIALS);
    own->surface = &contents->surfaces[material == GLTF_NONE ? contents->material_count : material];
    const size_t corners = !own->attributes[GLTF_POSITION] ? 0
                           : primitive->indices            ? primitive->indices->dense.count
                                                           : stored_count(own);
    if (primitive->mode >= GLTF_TRIANGLES && corners >= 3 && sound(document)) {
        primitive->triangle_count = primitive->mode == GLTF_TRIANGLES ? corners / 3 : corners - 2;
        if (stored_count(own) == 0) {
            nrm_gltf_fail(document, json, "indices", "there are faces, but no vertices");
        }
    }
}

static void find_mesh(const gltf_contents *contents, size_t number) {
    gltf_document *document = contents->document;
    gltf_mesh *mesh = &contents->meshes[number];
    const json_t *whole = nrm_gltf_take(&document->shelf, GLTF_MESHES, number);
    json_t *list = nrm_gltf_member(document, whole, "primitives", JSON_ARRAY);
    gltf_primitive *next = allocate_in(document, json_array_size(list), sizeof *next);
    mesh->blocks = allocate_in(document, json_array_size(list), sizeof *mesh->blocks);
    mesh->name = nrm_gltf_name(document, whole);
    gltf_block *block = NULL;
    for (size_t i = 0; i < json_array_size(list) && sound(document); i++) {
        const json_t *json = nrm_gltf_unfold(&document->shelf, list, i);
        gltf_block own = {number, .primitives = next};
        *next = (gltf_primitive){.number = i};
        find_primitive(contents, json, next, &own);
        mesh->has_lines |= next->mode < GLTF_TRIANGLES;
        if (!next->triangle_count) {
            nrm_gltf_fold(&document->shelf, list, i);
            continue;
        }
        const json_t *last = block ? json_array_get(list, next[-1].number) : NULL;
        if (!block || !same_mapping(&own.surface->mapping, &block->surface->mapping) ||
            own.surface->lightmap_set != block->surface->lightmap_set ||
            !same_member(json, last, "attributes") || !same_member(json, last, "targets")) {
            mesh->has_others |=
                find_attributes(document, json_object_get(json, "attributes"), &own);
            *(block = &mesh->blocks[mesh->block_count++]) = own;
        }
        mesh->morphs |= json_array_size(nrm_gltf_member(document, json, "targets", JSON_ARRAY));
        nrm_gltf_fold(&document->shelf, list, last ? next[-1].number : GLTF_NONE);
        block->primitive_count++;
        block->triangle_count += next++->triangle_count;
    }
    nrm_gltf_shelve(&document->shelf, GLTF_MESHES, number);
}

static bool select_vertices(const gltf_contents *contents) {
    gltf_document *document = contents->document;
    size_t *users =
        allocate_in(document, count_of(&document->shelf, GLTF_ACCESSORS), sizeof *users);
    for (size_t i = 0; users && i < contents->mesh_count; i++) {
        for (size_t j = 0; j < contents->meshes[i].block_count; j++) {
            users[contents->meshes[i].blocks[j].attributes[GLTF_POSITION] - document->accessors]++;
        }
    }
    for (size_t i = 0; users && i < contents->mesh_count; i++) {
        for (size_t j = 0; j < contents->meshes[i].block_count && sound(document); j++) {
            gltf_block *block = &contents->meshes[i].blocks[j];
            /* With more than a triangle for every four vertices, most of these are used. */
            if (nrm_gltf_spend(document, GLTF_MESHES, i, (double)block->triangle_count) &&
                users[block->attributes[GLTF_POSITION] - document->accessors] > 1 &&
                4 * block->triangle_count < block->vertices.count) {
                select_used(document, block);
            }
            (void)nrm_gltf_spend(document, GLTF_MESHES, i, (double)block->vertices.count);
        }
    }
    return sound(document);
}

bool nrm_gltf_find_meshes(gltf_document *document, gltf_contents *contents) {
    *contents = (gltf_contents){document, .mesh_count = count_of(&document->shelf, GLTF_MESHES)};
    contents->meshes = allocate_in(document, contents->mesh_count, sizeof(gltf_mesh));
    nrm_gltf_find_surfaces(contents);
    for (size_t i = 0; i < contents->mesh_count && sound(document); i++) {
        find_mesh(contents, i);
    }
    return sound(document) && select_vertices(contents);
}
