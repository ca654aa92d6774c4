/* Points are told apart by a hash alone, since a face too many does no harm. */
#include "excerpt.h"

enum { HASH_BITS = 22 };

/* Equal points hash alike, so the vertices of a seam are taken together. */
static size_t hash_of(nrm_vector point) {
    const double coordinates[3] = {point.x + 0.0, point.y + 0.0, point.z + 0.0}; /* -0 becomes 0 */
    uint64_t bits[3];
    memcpy(bits, coordinates, sizeof bits);
    uint64_t hash = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        hash = (hash ^ hash >> 32 ^ bits[axis] ^ bits[axis] >> 32) * 0x9e3779b97f4a7c15U;
    }
    return hash >> (64 - HASH_BITS);
}

static void mark_vertices(io_call *call, const nrm_model *model, const uint32_t *corners,
                          size_t count, bool *whole) {
    uint64_t *hashes = nrm_new_array(call, (1 << HASH_BITS) / 64, sizeof *hashes);
    for (size_t i = 0; hashes && i < count; i++) {
        const size_t hash = hash_of(position_at(model, corners[i]));
        hashes[hash / 64] |= (uint64_t)1 << hash % 64;
    }
    for (size_t vertex = 0; hashes && vertex < model->mesh.vertex_count; vertex++) {
        const size_t hash = hash_of(nrm_get_xyz(model->positions, vertex));
        whole[vertex] = hashes[hash / 64] >> hash % 64 & 1;
    }
    free(hashes);
}

bool nrm_take_excerpt(io_call *call, const nrm_model *model, const uint32_t *corners, size_t count,
                      excerpt *part) {
    const nrm_mesh *mesh = &model->mesh;
    *part = (excerpt){.whole = nrm_new_array(call, mesh->vertex_count, sizeof(bool)),
                      .corners = nrm_new_array(call, corner_count(model), sizeof(uint32_t)),
                      .offsets = nrm_new_array(call, mesh->face_count + 1, sizeof(uint32_t))};
    if (!part->whole || !part->corners || !part->offsets) {
        return false;
    }
    mark_vertices(call, model, corners, count, part->whole);
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t end = part->corner_count;
        bool wanted = false;
        for (size_t corner = nrm_first_corner(mesh, face);
             corner < nrm_first_corner(mesh, face + 1); corner++) {
            part->corners[end++] = (uint32_t)corner;
            wanted |= part->whole[vertex_at(mesh, corner)];
        }
        if (wanted) {
            part->corner_count = end;
            part->offsets[++part->face_count] = (uint32_t)end;
        }
    }
    return call->status == NRM_IO_OK;
}

void nrm_release_excerpt(excerpt *part) {
    free(part->whole);
    free(part->corners);
    free(part->offsets);
}

nrm_attribute nrm_excerpt_attribute(io_call *call, const nrm_model *model, const excerpt *part,
                                    nrm_attribute attribute) {
    uint32_t *indices = nrm_new_array(call, part->corner_count, sizeof *indices);
    for (size_t i = 0; indices && i < part->corner_count; i++) {
        indices[i] = nrm_vector_at(&model->mesh, &attribute, part->corners[i]);
    }
    attribute.indices = indices;
    return attribute;
}
