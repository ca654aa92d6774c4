/* Reads and checks the caller's connectivity, in any of its forms. */
#ifndef NORMALIS_CORE_MESH_H
#define NORMALIS_CORE_MESH_H

#include "src/core/call.h"

/* Threads share out faces in multiples of this. */
#define NRM_FACE_UNIT ((size_t)64)

/* The place of a face's first corner; for face_count, the end of the last face. */
static inline size_t nrm_face_start(const nrm_mesh *mesh, size_t face) {
    if (!mesh->face_offsets) {
        return face * mesh->face_size;
    }
    return (size_t)(nrm_read_index(mesh->face_offsets, mesh->offset_type, face) - mesh->index_base);
}

static inline nrm_corners nrm_corners_of(const nrm_mesh *mesh, nrm_range faces) {
    nrm_corners all = {
        .indices = mesh->indices, .type = mesh->index_type, .base = mesh->index_base};
    if (faces.begin == faces.end) {
        return all;
    }
    size_t start = nrm_face_start(mesh, faces.begin);
    return nrm_some_corners(all, start, nrm_face_start(mesh, faces.end) - start);
}

/* Whether the indices can be read as an array of uint32_t from 0. */
static inline bool nrm_has_plain_indices(const nrm_mesh *mesh) {
    return mesh->index_type == NRM_INDEX_U32 && mesh->index_base == 0 &&
           (uintptr_t)mesh->indices % sizeof(uint32_t) == 0;
}

/* How many elements a view of the mesh's positions has. */
static inline size_t nrm_position_count(const nrm_mesh *mesh) {
    return mesh->position_indices ? mesh->position_count : mesh->vertex_count;
}

/* Writes corners->count indices from 0. */
void nrm_copy_corners(const nrm_corners *corners, uint32_t *target);

/* Checks the structure's own fields and its maps, and reads none of its faces. */
nrm_status nrm_check_mesh(const nrm_call *call, const nrm_mesh *mesh);

/* Gives the vertices that index_range's result stands for, and returns whether the mesh has them.
 */
static inline bool nrm_as_touched(nrm_range stored, size_t base, size_t vertex_count,
                                  nrm_range *touched) {
    *touched = (nrm_range){stored.begin - base, stored.end - base + 1};
    return stored.begin >= base && stored.end - base < vertex_count;
}

/* Gives the range of the corners' vertices, and returns whether the mesh has them all. */
static inline bool nrm_find_touched(const nrm_kernels *kernels, const nrm_corners *corners,
                                    size_t vertex_count, nrm_range *touched) {
    *touched = (nrm_range){0, 0};
    return corners->count == 0 ||
           nrm_as_touched(kernels->index_range(corners), corners->base, vertex_count, touched);
}

/* Reports the first bad index of a mesh that has one. */
nrm_status nrm_fail_at_bad_index(const nrm_call *call, const nrm_mesh *mesh);

/* Checks every offset and index on `parts` threads, and gives the range of vertices that each
 * share of the faces touches. */
nrm_status nrm_check_faces(const nrm_call *call, const nrm_mesh *mesh, size_t parts,
                           nrm_range touched[]);

/* Checks that a list names only the first `limit` vertices or faces. */
nrm_status nrm_check_list(const nrm_call *call, const nrm_list *list, size_t limit);

#endif
