/* A mesh as it is shown before any animation: its morph targets have their default weights. */
#include "mesh.h"
#include "src/support/geometry.h"

static void add_weighted(const gltf_accessor *accessor, double weight, float (*sums)[4]) {
    for (uint32_t i = 0; accessor && i < accessor->dense.count; i++) {
        double vector[4] = {0};
        nrm_gltf_decode(accessor, (gltf_selection){&i, 1}, vector, 4);
        for (size_t row = 0; row < 4; row++) {
            sums[i][row] += (float)(weight * vector[row]);
        }
    }
}

static void morph_attribute(gltf_document *document, gltf_block *block, gltf_semantic semantic,
                            const json_t *weights) {
    const json_t *targets =
        json_object_get(primitive_json(document, block, block->primitives), "targets");
    const gltf_accessor *rest = block->attributes[semantic];
    const size_t count = rest->dense.count;
    gltf_accessor *moved = nrm_gltf_spend(document, GLTF_MESHES, block->mesh, (double)count)
                               ? allocate_in(document, 1, sizeof *moved + count * sizeof(float[4]))
                               : NULL;
    if (!moved) {
        return;
    }
    float(*sums)[4] = (void *)(moved + 1);
    add_weighted(rest, 1, sums);
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const double weight = json_number_value(json_array_get(weights, i));
        if (weight != 0 && nrm_gltf_spend(document, GLTF_MESHES, block->mesh, (double)count)) {
            const json_t *target = json_array_get(targets, i);
            add_weighted(nrm_gltf_attribute(document, target, morphed_key(semantic), 3, 3, count),
                         weight, sums);
        }
    }
    for (size_t i = 0; semantic != GLTF_POSITION && i < count; i++) {
        set_floats(sums[i], nrm_direction(get_floats(sums[i])));
    }
    moved->dense = (gltf_array){sums, count, sizeof *sums, GLTF_F32, rest->dense.rows, 1, false};
    block->attributes[semantic] = moved;
}

static bool any_counts(const json_t *weights) {
    bool any = false;
    for (size_t i = 0; i < json_array_size(weights); i++) {
        any |= json_number_value(json_array_get(weights, i)) != 0;
    }
    return any;
}

const gltf_mesh *nrm_gltf_morphed(gltf_document *document, const gltf_mesh *mesh,
                                  const json_t *node) {
    if (!mesh->morphs) {
        return mesh;
    }
    const json_t *own = nrm_gltf_take(&document->shelf, GLTF_MESHES, mesh->blocks->mesh);
    const json_t *weights = nrm_gltf_member(document, json_object_get(node, "weights") ? node : own,
                                            "weights", JSON_ARRAY);
    const size_t size = mesh->block_count * sizeof *mesh->blocks;
    gltf_mesh *copy = any_counts(weights) ? allocate_in(document, 1, sizeof *copy + size) : NULL;
    if (copy) {
        *copy = *mesh;
        copy->blocks = memcpy(copy + 1, mesh->blocks, size);
    }
    for (size_t i = 0; copy && i < mesh->block_count; i++) {
        for (gltf_semantic semantic = GLTF_POSITION; semantic <= GLTF_TANGENT; semantic++) {
            if (copy->blocks[i].attributes[semantic]) {
                morph_attribute(document, &copy->blocks[i], semantic, weights);
            }
        }
        fold_primitive(document, &mesh->blocks[i], mesh->blocks[i].primitives);
    }
    nrm_gltf_shelve(&document->shelf, GLTF_MESHES, mesh->blocks->mesh);
    return copy ? copy : mesh;
}
