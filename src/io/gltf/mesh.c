/* Finding the triangles of every mesh, and the vertices that they stand on. */
#include "mesh.h"

#include <stdio.h>
#include <stdlib.h>

static size_t corner_count_of(const gltf_block *block, const gltf_primitive *primitive) {
    return (primitive->indices.json ? primitive->indices : block->attributes[GLTF_POSITION])
        .dense.count;
}

/* Writes the primitive's indices as they are listed. */
static bool list_indices(gltf_document *document, const gltf_block *block,
                         const gltf_primitive *primitive, size_t count, uint32_t *indices) {
    const size_t vertex_count = block->attributes[GLTF_POSITION].dense.count;
    if (primitive->indices.json) {
        nrm_gltf_decode_indices(&primitive->indices, count, indices);
    }
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        indices[i] = primitive->indices.json ? indices[i] : (uint32_t)i;
        largest = indices[i] > largest ? indices[i] : largest;
    }
    return largest < vertex_count ||
           nrm_gltf_fail(document, primitive->json, "indices",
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
    uint32_t *used = nrm_source_allocate(document->in, 3 * block->triangle_count * sizeof *used);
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

static void find_attributes(gltf_document *document, const json_t *attributes, gltf_block *block) {
    char uv[32];
    (void)snprintf(uv, sizeof uv, "TEXCOORD_%zu", block->mapping.set);
    const size_t count = block->attributes[GLTF_POSITION].dense.count;
    block->vertices.count = count;
    gltf_accessor *found = block->attributes;
    found[GLTF_NORMAL] = nrm_gltf_attribute(document, attributes, "NORMAL", 3, 3, count);
    found[GLTF_TANGENT] = nrm_gltf_attribute(document, attributes, "TANGENT", 4, 4, count);
    found[GLTF_UV] = nrm_gltf_attribute(document, attributes, uv, 2, 2, count);
    found[GLTF_COLOR] = nrm_gltf_attribute(document, attributes, "COLOR_0", 3, 4, count);
    if (block->lightmap_set != GLTF_NONE) {
        (void)snprintf(uv, sizeof uv, "TEXCOORD_%zu", block->lightmap_set);
        found[GLTF_LIGHTMAP_UV] = nrm_gltf_attribute(document, attributes, uv, 2, 2, count);
    }
}

/* Leaves the primitive without triangles if it is no surface. */
static void find_primitive(gltf_document *document, gltf_primitive *primitive, gltf_block *own) {
    const json_t *json = primitive->json;
    const json_t *attributes = nrm_gltf_member(document, json, "attributes", JSON_OBJECT);
    primitive->mode = nrm_gltf_size(document, json, "mode", GLTF_TRIANGLES);
    if (!attributes || primitive->mode > GLTF_FAN) {
        nrm_gltf_fail(document, json, attributes ? "mode" : NULL,
                      attributes ? "glTF has no such mode" : "it has no attributes");
    }
    own->attributes[GLTF_POSITION] = nrm_gltf_accessor(document, attributes, "POSITION", 3, 3);
    primitive->indices = nrm_gltf_indices(document, json);
    const json_t *materials = json_object_get(document->root, "materials");
    primitive->material =
        nrm_gltf_index(document, json, "material", json_object_get(json, "material"), materials);
    own->mapping = nrm_gltf_main_mapping(document, json_array_get(materials, primitive->material));
    own->lightmap_set =
        nrm_gltf_lightmap_set(document, json_array_get(materials, primitive->material));
    const size_t corners =
        own->attributes[GLTF_POSITION].json ? corner_count_of(own, primitive) : 0;
    if (primitive->mode >= GLTF_TRIANGLES && corners >= 3 && sound(document)) {
        primitive->triangle_count = primitive->mode == GLTF_TRIANGLES ? corners / 3 : corners - 2;
    }
}

static void find_mesh(gltf_document *document, gltf_mesh *mesh) {
    const json_t *list = nrm_gltf_member(document, mesh->json, "primitives", JSON_ARRAY);
    const size_t room = json_array_size(list) ? json_array_size(list) : 1;
    gltf_primitive *next = nrm_source_allocate(document->in, room * sizeof *next);
    mesh->blocks = nrm_source_allocate(document->in, room * sizeof *mesh->blocks);
    mesh->name = nrm_gltf_name(document, mesh->json);
    for (size_t i = 0; i < json_array_size(list) && sound(document); i++) {
        gltf_block own = {.primitives = next};
        *next = (gltf_primitive){.json = json_array_get(list, i)};
        find_primitive(document, next, &own);
        mesh->has_lines |= next->mode < GLTF_TRIANGLES;
        if (!next->triangle_count) {
            continue;
        }
        gltf_block *block = &mesh->blocks[mesh->block_count ? mesh->block_count - 1 : 0];
        if (!mesh->block_count || !same_mapping(&own.mapping, &block->mapping) ||
            own.lightmap_set != block->lightmap_set ||
            !same_member(next->json, next[-1].json, "attributes") ||
            !same_member(next->json, next[-1].json, "targets")) {
            find_attributes(document, json_object_get(next->json, "attributes"), &own);
            *(block = &mesh->blocks[mesh->block_count++]) = own;
        }
        mesh->morphs |=
            json_array_size(nrm_gltf_member(document, next->json, "targets", JSON_ARRAY));
        block->primitive_count++;
        block->triangle_count += next++->triangle_count;
    }
}

static size_t position_number(const gltf_block *block) {
    const json_t *attributes = json_object_get(block->primitives->json, "attributes");
    return (size_t)json_number_value(json_object_get(attributes, "POSITION"));
}

static bool select_vertices(const gltf_contents *contents) {
    gltf_document *document = contents->document;
    const size_t count = json_array_size(json_object_get(document->root, "accessors"));
    size_t *users = nrm_source_allocate(document->in, (count + 1) * sizeof *users);
    for (size_t i = 0; users && i < contents->mesh_count; i++) {
        for (size_t j = 0; j < contents->meshes[i].block_count; j++) {
            users[position_number(&contents->meshes[i].blocks[j])]++;
        }
    }
    for (size_t i = 0; users && i < contents->mesh_count; i++) {
        for (size_t j = 0; j < contents->meshes[i].block_count; j++) {
            gltf_block *block = &contents->meshes[i].blocks[j];
            const json_t *place = block->primitives->json;
            /* With more than a triangle for every four vertices, most of these are used. */
            if (nrm_gltf_spend(document, place, (double)block->triangle_count) &&
                users[position_number(block)] > 1 &&
                4 * block->triangle_count < block->vertices.count) {
                select_used(document, block);
            }
            (void)nrm_gltf_spend(document, place, (double)block->vertices.count);
        }
    }
    return sound(document);
}

/* Formats that know a material only by its name need one for each. */
static void name_materials(gltf_contents *contents) {
    enum { NAME_SIZE = 32 };
    gltf_document *document = contents->document;
    const json_t *materials = json_object_get(document->root, "materials");
    const char **names = contents->material_names =
        nrm_source_allocate(document->in, (json_array_size(materials) + 1) * sizeof *names);
    for (size_t i = 0; i < json_array_size(materials) && sound(document); i++) {
        names[i] = nrm_gltf_name(document, json_array_get(materials, i));
        char *made = names[i] ? NULL : nrm_source_allocate(document->in, NAME_SIZE);
        if (made) {
            (void)snprintf(made, NAME_SIZE, "material_%zu", i);
            names[i] = made;
        }
    }
}

bool nrm_gltf_find_meshes(gltf_document *document, gltf_contents *contents) {
    const json_t *meshes = json_object_get(document->root, "meshes");
    *contents = (gltf_contents){document, .mesh_count = json_array_size(meshes)};
    contents->meshes =
        nrm_source_allocate(document->in, (contents->mesh_count + 1) * sizeof(gltf_mesh));
    name_materials(contents);
    for (size_t i = 0; i < contents->mesh_count && sound(document); i++) {
        contents->meshes[i].json = json_array_get(meshes, i);
        find_mesh(document, &contents->meshes[i]);
    }
    return sound(document) && select_vertices(contents);
}
