/* Putting new normals, tangents and winding into a mesh, with the copies of vertices they need. */
#include "rewrite.h"

#include <stdlib.h>

static bool any_reversed(const mesh_edit *edit, const gltf_vertices *vertices) {
    const bool *reversed = edit->edited->reversed;
    return reversed && memchr(reversed + vertices->first_triangle, true, vertices->triangle_count);
}

/* Stored tangents rest on the normals and the winding, so they are made anew with those. */
static bool split_vertices(const mesh_edit *edit, block_edit *part) {
    gltf_vertices *vertices = &part->vertices;
    const nrm_model *model = edit->edited;
    /* Normals that are equal at rest, but are not one, part in a morph. */
    if (!nrm_gltf_take_range(vertices, part->first_vertex, part->block->vertices.count) ||
        !nrm_gltf_separate(vertices, &model->normals, edit->mesh->morphs ? 0 : 3)) {
        return false;
    }
    if (!same_attribute(&model->tangents, &edit->read->tangents)) {
        part->new_tangents = true;
        return nrm_gltf_separate(vertices, &model->tangents, 4);
    }
    part->new_tangents = part->block->attributes[GLTF_TANGENT] &&
                         (edit->new_normals || any_reversed(edit, vertices));
    if (!nrm_gltf_wants_tangents(vertices, part->new_tangents, &edit->rewrite->builder.losses)) {
        return true;
    }
    part->new_tangents = true;
    return nrm_gltf_make_tangents(vertices);
}

static void find_origins(gltf_builder *builder, block_edit *part) {
    const gltf_selection old = part->block->vertices;
    const size_t count = part->vertices.count;
    part->renumbered = old.numbers || count > old.count;
    uint32_t *numbers = part->renumbered ? calloc(count, sizeof *numbers) : NULL;
    for (size_t i = 0; numbers && i < count; i++) {
        const uint32_t vertex = part->vertices.sources[i] - (uint32_t)part->first_vertex;
        numbers[i] = old.numbers ? old.numbers[vertex] : vertex;
    }
    part->origins = (gltf_selection){numbers, count};
    if (part->renumbered && !numbers) {
        nrm_fail_memory(builder->call);
    }
}

static void set_vectors(gltf_rewrite *rewrite, const block_edit *part, json_t *primitive,
                        const char *name, const float *values, unsigned rows) {
    json_t *attributes = json_object_get(primitive, "attributes");
    const json_t *targets = json_object_get(primitive, "targets");
    if (values) {
        const gltf_array elements = float_vectors(values, part->vertices.count, rows);
        nrm_gltf_replace(
            rewrite, attributes, name,
            nrm_gltf_add_accessor(&rewrite->builder, elements, GLTF_VERTEX_DATA, false));
        return;
    }
    json_object_del(attributes, name);
    for (size_t i = 0; i < json_array_size(targets); i++) {
        json_object_del(json_array_get(targets, i), name);
    }
}

static void shade_block(const mesh_edit *edit, block_edit *part) {
    gltf_builder *builder = &edit->rewrite->builder;
    const gltf_vertices *vertices = &part->vertices;
    if ((edit->new_normals || part->new_tangents) &&
        nrm_gltf_has(vertices, &edit->edited->normals) &&
        (part->normals = nrm_gltf_allocate(builder, vertices->count, sizeof(float[3])))) {
        nrm_gltf_unit_normals(vertices, part->normals);
    }
    if (part->normals && part->new_tangents &&
        (vertices->made || nrm_gltf_has(vertices, &edit->edited->tangents)) &&
        (part->tangents = nrm_gltf_allocate(builder, vertices->count, sizeof(float[4])))) {
        nrm_gltf_unit_tangents(vertices, vertices->made, part->normals, part->tangents);
    }
}

/* Gives the new vertices the elements of an attribute, in the type that it has. */
static void follow_split(gltf_rewrite *rewrite, const block_edit *part, json_t *owner,
                         const char *key, bool displaces) {
    gltf_builder *builder = &rewrite->builder;
    const gltf_accessor *old =
        nrm_gltf_attribute(&rewrite->document, owner, key, 0, 0, stored_count(part->block));
    if (!old || !nrm_gltf_spend(&rewrite->document, GLTF_MESHES, part->block->mesh,
                                (double)part->origins.count)) {
        return;
    }
    gltf_array elements = old->dense;
    elements.count = part->origins.count;
    elements.stride = padded_to_four(element_size(&elements));
    void *bytes = displaces ? calloc(elements.count, elements.stride)
                            : nrm_gltf_allocate(builder, elements.count, elements.stride);
    if (!bytes) {
        nrm_fail_memory(builder->call);
        return;
    }
    nrm_gltf_copy(old, part->origins, bytes, elements.stride);
    elements.bytes = bytes;
    const bool bounds = strcmp(key, "POSITION") == 0 || old->bounded;
    nrm_gltf_replace(rewrite, owner, key,
                     displaces
                         ? nrm_gltf_add_displacements(builder, elements, bounds)
                         : nrm_gltf_add_accessor(builder, elements, GLTF_VERTEX_DATA, bounds));
    free(displaces ? bytes : NULL);
}

static void follow_splits(gltf_rewrite *rewrite, const block_edit *part, const json_t *primitive) {
    const json_t *targets = json_object_get(primitive, "targets");
    for (size_t i = 0; part->renumbered && i <= json_array_size(targets); i++) {
        json_t *owner =
            i ? json_array_get(targets, i - 1) : json_object_get(primitive, "attributes");
        const char *key;
        json_t *number;
        json_object_foreach(owner, key, number) {
            if (json_number_value(number) < (double)rewrite->old[GLTF_ACCESSORS].count) {
                follow_split(rewrite, part, owner, key, i > 0);
            }
        }
    }
}

/* Outlines and manifolds, for instance, list vertices or corners by number. */
static void note_outdated(gltf_rewrite *rewrite, const json_t *owner) {
    const char *name;
    json_t *unused;
    json_object_foreach(json_object_get(owner, "extensions"), name, unused) {
        nrm_list_phrase_if(&rewrite->outdated, !nrm_gltf_can_handle(name), name);
    }
}

/* The others take the vertices of the first. Strips, fans and primitives without indices stay so
 * while their triangles do. */
static void finish_primitives(const mesh_edit *edit, const block_edit *part, const json_t *first) {
    static const char *const shared[] = {"attributes", "targets"};
    gltf_builder *builder = &edit->rewrite->builder;
    const uint32_t *indices = part->vertices.indices;
    const uint32_t *old =
        (const uint32_t *)edit->read->mesh.indices + 3 * part->vertices.first_triangle;
    for (size_t i = 0; i < part->block->primitive_count; i++) {
        const gltf_primitive *primitive = &part->block->primitives[i];
        json_t *json = primitive_json(&edit->rewrite->document, part->block, primitive);
        const size_t count = 3 * primitive->triangle_count;
        bool same = !part->block->vertices.numbers && (primitive->indices || !part->renumbered);
        for (size_t corner = 0; same && corner < count; corner++) {
            same = indices[corner] + part->first_vertex == old[corner];
        }
        if (!same) {
            note_outdated(edit->rewrite, json);
            note_outdated(edit->rewrite, edit->json);
            nrm_gltf_replace(edit->rewrite, json, "indices",
                             nrm_gltf_add_indices(builder, indices, count, part->vertices.count));
            json_object_del(primitive->mode == GLTF_TRIANGLES ? NULL : json, "mode");
        }
        for (size_t j = 0; i && j < COUNT_OF(shared); j++) {
            const json_t *member = json_object_get(first, shared[j]);
            if (member) {
                nrm_gltf_set(builder, json, shared[j], json_deep_copy(member));
            }
        }
        if (i) {
            fold_primitive(&edit->rewrite->document, part->block, primitive);
        }
        indices += count;
        old += count;
    }
}

static void begin_block(const mesh_edit *edit, block_edit *part) {
    if (split_vertices(edit, part)) {
        part->changes =
            edit->new_normals || part->new_tangents || any_reversed(edit, &part->vertices);
        find_origins(&edit->rewrite->builder, part);
        shade_block(edit, part);
    }
    if (edit->mesh->morphs) {
        gltf_document *document = &edit->rewrite->document;
        const json_t *first = primitive_json(document, part->block, part->block->primitives);
        nrm_gltf_read_targets(edit->rewrite, part, json_object_get(first, "targets"));
        fold_primitive(document, part->block, part->block->primitives);
    }
}

static void write_block(const mesh_edit *edit, const block_edit *part) {
    gltf_rewrite *rewrite = edit->rewrite;
    json_t *first = primitive_json(&rewrite->document, part->block, part->block->primitives);
    nrm_gltf_write_targets(rewrite, part, json_object_get(first, "targets"));
    if (edit->new_normals) {
        set_vectors(rewrite, part, first, "NORMAL", part->normals, 3);
    }
    if (part->new_tangents) {
        set_vectors(rewrite, part, first, "TANGENT", part->tangents, 4);
    }
    follow_splits(rewrite, part, first);
    finish_primitives(edit, part, first);
    fold_primitive(&rewrite->document, part->block, part->block->primitives);
}

static void end_block(const mesh_edit *edit, block_edit *part) {
    if (part->changes && building(&edit->rewrite->builder)) {
        write_block(edit, part);
    }
    nrm_gltf_free_vertices(&part->vertices);
    free((void *)part->origins.numbers);
    free(part->targets);
}

/* A morph target is shaded across all blocks. Without any, one block at a time is in hand. */
static void reshade_blocks(mesh_edit *edit) {
    gltf_builder *builder = &edit->rewrite->builder;
    const gltf_mesh *mesh = edit->mesh;
    size_t held = 0;
    for (size_t i = 0, vertex = 0, triangle = 0; i < mesh->block_count && building(builder); i++) {
        const gltf_block *block = &mesh->blocks[i];
        block_edit *part = &edit->blocks[held];
        *part = (block_edit){block, vertex,
                             .vertices = {builder->call, edit->edited, &edit->triangles,
                                          .first_triangle = triangle,
                                          .triangle_count = block->triangle_count}};
        begin_block(edit, part);
        if (mesh->morphs) {
            held++;
        } else {
            end_block(edit, part);
        }
        vertex += block->vertices.count;
        triangle += block->triangle_count;
    }
    if (held && building(builder)) {
        nrm_gltf_reshade_targets(edit);
    }
    for (size_t i = 0; i < held; i++) {
        end_block(edit, &edit->blocks[i]);
    }
}

void nrm_gltf_reshade(gltf_rewrite *rewrite, const gltf_mesh *mesh, const nrm_model *read,
                      const nrm_model *edited) {
    gltf_shelf *shelf = &rewrite->document.shelf;
    mesh_edit edit = {rewrite,
                      mesh,
                      nrm_gltf_change(shelf, GLTF_MESHES, mesh->blocks->mesh),
                      read,
                      edited,
                      .new_normals = !same_attribute(&edited->normals, &read->normals),
                      .blocks = calloc(mesh->morphs ? mesh->block_count : 1, sizeof(block_edit))};
    if (!edit.blocks) {
        nrm_fail_memory(rewrite->builder.call);
        return;
    }
    if (nrm_triangulate(rewrite->builder.call, edited, &edit.triangles)) {
        nrm_gltf_forget_uses(rewrite, GLTF_MESHES, edit.json);
        reshade_blocks(&edit);
        nrm_gltf_count_uses(rewrite, GLTF_MESHES, edit.json);
    }
    nrm_gltf_shelve(shelf, GLTF_MESHES, mesh->blocks->mesh);
    nrm_triangulation_release(&edit.triangles);
    free(edit.blocks);
}
