/* Placing a skinned mesh, which goes where its joints put it and not where its node does. */
#include "mesh.h"
#include "src/support/geometry.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct skinning {
    gltf_document *document;
    affine *joints; /* from where the mesh has been placed to the scene */
    size_t joint_count;
    affine unbound; /* the same for vertices without weights */
} skinning;

typedef struct blend {
    affine sum;
    double weight;
} blend;

/* Returns false too if the scene lacks a joint. */
static bool find_joints(skinning *work, size_t mesh, const json_t *skin,
                        const gltf_node_place *nodes) {
    gltf_document *document = work->document;
    const json_t *list = nrm_gltf_member(document, skin, "joints", JSON_ARRAY);
    const gltf_accessor *binds = nrm_gltf_accessor(document, skin, "inverseBindMatrices", 0, 0);
    work->joint_count = json_array_size(list);
    if (binds && (binds->dense.columns != 4 || binds->dense.component != GLTF_F32 ||
                  binds->dense.count < work->joint_count)) {
        nrm_gltf_fail(document, skin, "inverseBindMatrices",
                      "it needs a MAT4 of floats for each joint");
        return false;
    }
    if (!work->joint_count ||
        !nrm_gltf_spend(document, GLTF_MESHES, mesh, (double)work->joint_count)) {
        return false;
    }
    work->joints = calloc(work->joint_count, sizeof *work->joints);
    if (!work->joints) {
        nrm_fail_memory(document->in->call);
        return false;
    }
    for (uint32_t i = 0; i < work->joint_count; i++) {
        const size_t node = nrm_gltf_index(document, skin, "joints", json_array_get(list, i),
                                           list_of(&document->shelf, GLTF_NODES));
        if (node == GLTF_NONE || !nodes[node].visited) {
            return false;
        }
        float m[4][4] = {{1}, {0, 1}, {0, 0, 1}};
        if (binds) {
            nrm_gltf_copy(binds, (gltf_selection){&i, 1}, m, sizeof m);
        }
        const affine bind = {get_floats(m[0]), get_floats(m[1]), get_floats(m[2]),
                             get_floats(m[3])};
        work->joints[i] = compose_affine(&nodes[node].map, &bind);
    }
    return true;
}

static void add_weighted(blend *to, const affine *map, double weight) {
    to->sum = (affine){nrm_add_scaled(to->sum.x, map->x, weight),
                       nrm_add_scaled(to->sum.y, map->y, weight),
                       nrm_add_scaled(to->sum.z, map->z, weight),
                       nrm_add_scaled(to->sum.origin, map->origin, weight)};
    to->weight += weight;
}

static const json_t *attributes_of(const skinning *work, const gltf_block *block) {
    return json_object_get(primitive_json(work->document, block, block->primitives), "attributes");
}

/* Adds one set of four joints to each vertex, and returns whether the block has that set. */
static bool add_set(const skinning *work, const gltf_block *block, size_t set, blend *blends) {
    gltf_document *document = work->document;
    const json_t *attributes = attributes_of(work, block);
    char keys[2][32];
    const gltf_accessor *found[2];
    for (size_t i = 0; i < 2; i++) {
        (void)snprintf(keys[i], sizeof keys[i], "%s_%zu", i ? "WEIGHTS" : "JOINTS", set);
        found[i] = nrm_gltf_attribute(document, attributes, keys[i], 4, 4, stored_count(block));
    }
    if (!found[0] || !found[1] ||
        !nrm_gltf_spend(document, GLTF_MESHES, block->mesh,
                        set ? (double)block->vertices.count : 0)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < block->vertices.count; vertex++) {
        const uint32_t *numbers = block->vertices.numbers;
        const gltf_selection one = {numbers ? &numbers[vertex] : &vertex, 1};
        double joints[4];
        double weights[4];
        nrm_gltf_decode(found[0], one, joints, 4);
        nrm_gltf_decode(found[1], one, weights, 4);
        for (size_t i = 0; i < 4; i++) {
            if (weights[i] > 0 && joints[i] >= 0 && joints[i] < (double)work->joint_count) {
                add_weighted(&blends[vertex], &work->joints[(size_t)joints[i]], weights[i]);
            } else if (weights[i] > 0) {
                return nrm_gltf_fail(document, attributes, keys[0],
                                     "it names joint %g, but the skin has %zu", joints[i],
                                     work->joint_count);
            }
        }
    }
    return true;
}

static void bend_block(const skinning *work, const gltf_block *block, size_t first_vertex) {
    reader *in = work->document->in;
    blend *blends = calloc(block->vertices.count, sizeof *blends);
    if (!blends) {
        nrm_fail_memory(in->call);
        return;
    }
    for (size_t set = 0; add_set(work, block, set, blends);) {
        set++;
    }
    for (size_t vertex = 0; vertex < block->vertices.count; vertex++) {
        /* Quantised weights need not quite add up to one. */
        const bool bound = blends[vertex].weight > 0;
        blend mean = {0};
        add_weighted(&mean, bound ? &blends[vertex].sum : &work->unbound,
                     bound ? 1 / blends[vertex].weight : 1);
        nrm_gltf_move_vertex(in->source, first_vertex + vertex, &mean.sum);
    }
    free(blends);
}

bool nrm_gltf_place_skinned(const gltf_contents *contents, const gltf_mesh *mesh,
                            const json_t *skin, const gltf_node_place *nodes, const affine *map,
                            const char *name) {
    reader *in = contents->document->in;
    skinning work = {.document = contents->document};
    const size_t number = mesh->blocks->mesh;
    if (find_joints(&work, number, skin, nodes)) {
        /* Placing the mesh in a mirror reverses its faces. The joints then undo that mirror. */
        affine start = IDENTITY_AFFINE;
        start.x.x = nrm_matrix_mirrors(matrix_of(work.joints)) ? -1 : 1;
        for (size_t i = 0; i < work.joint_count; i++) {
            work.joints[i] = compose_affine(&work.joints[i], &start);
        }
        work.unbound = compose_affine(map, &start);
        gltf_mesh part = *mesh;
        part.block_count = 1;
        for (; part.blocks < mesh->blocks + mesh->block_count && sound(work.document);
             part.blocks++) {
            /* A primitive without joints follows its node, in its winding too. */
            const bool bends = json_object_get(attributes_of(&work, part.blocks), "JOINTS_0");
            const size_t first_vertex = in->source->positions.count;
            if (nrm_gltf_place(contents, &part, bends ? &start : map, name, in) && bends) {
                bend_block(&work, part.blocks, first_vertex);
            }
            fold_primitive(work.document, part.blocks, part.blocks->primitives);
        }
        nrm_gltf_shelve(&work.document->shelf, GLTF_MESHES, number);
    } else if (sound(work.document)) {
        (void)nrm_gltf_place(contents, mesh, map, name, in);
    }
    free(work.joints);
    return sound(work.document);
}
