/* Reads and checks the caller's connectivity, in any of its forms. */
#include "src/core/mesh.h"

#include "src/core/parallel.h"

static inline void copy_as(nrm_corners corners, nrm_index_type type, uint32_t *restrict target) {
    for (size_t i = 0; i < corners.count; i++) {
        target[i] = (uint32_t)nrm_read_index(corners.indices, type, i) - corners.base;
    }
}

void nrm_copy_corners(const nrm_corners *corners, uint32_t *target) {
    if (corners->type == NRM_INDEX_U16) {
        copy_as(*corners, NRM_INDEX_U16, target);
    } else if (corners->type == NRM_INDEX_U64) {
        copy_as(*corners, NRM_INDEX_U64, target);
    } else {
        copy_as(*corners, NRM_INDEX_U32, target);
    }
}

static const char *mesh_fault(const nrm_mesh *mesh) {
    if (!mesh) {
        return "the mesh is null";
    }
    if ((unsigned)mesh->index_type > NRM_INDEX_U64 || (unsigned)mesh->offset_type > NRM_INDEX_U64) {
        return "an index type is unknown";
    }
    if (mesh->index_base > 1) {
        return "the index base is neither 0 nor 1";
    }
    return mesh->face_count > 0 && !mesh->indices ? "the indices are null" : NULL;
}

static nrm_status check_maps(const nrm_call *call, const nrm_mesh *mesh) {
    const uint32_t *positions = mesh->position_indices;
    for (size_t vertex = 0; positions && vertex < mesh->vertex_count; vertex++) {
        if (positions[vertex] >= mesh->position_count) {
            call->report->value = vertex;
            return nrm_fail(call, NRM_ERROR_ARGUMENT, "a vertex's position index is too great");
        }
    }
    const uint32_t *groups = mesh->normal_groups;
    for (size_t vertex = 0; groups && vertex < mesh->vertex_count; vertex++) {
        if (groups[vertex] > vertex || groups[groups[vertex]] != groups[vertex]) {
            call->report->value = vertex;
            return nrm_fail(call, NRM_ERROR_ARGUMENT,
                            "a vertex's normal group is not the first vertex of that group");
        }
    }
    return NRM_OK;
}

nrm_status nrm_check_mesh(const nrm_call *call, const nrm_mesh *mesh) {
    const char *fault = mesh_fault(mesh);
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    size_t face_size = mesh->face_offsets ? 3 : mesh->face_size;
    size_t corner_count;
    if (mesh->vertex_count > NRM_MAX_COUNT || nrm_position_count(mesh) > NRM_MAX_COUNT ||
        __builtin_mul_overflow(mesh->face_count, face_size, &corner_count) ||
        corner_count > NRM_MAX_COUNT) {
        return nrm_fail(call, NRM_ERROR_LIMIT, NULL);
    }
    if (mesh->face_count > 0 && face_size < 3) {
        call->report->value = face_size;
        return nrm_fail(call, NRM_ERROR_FACE, NULL);
    }
    return check_maps(call, mesh);
}

typedef struct check {
    const nrm_mesh *mesh;
    const nrm_kernels *kernels;
    size_t parts;
    nrm_range *touched;
} check;

static size_t first_short_face(const nrm_mesh *mesh, nrm_range faces) {
    uint64_t start = nrm_read_index(mesh->face_offsets, mesh->offset_type, faces.begin);
    for (size_t face = faces.begin; face < faces.end; face++) {
        uint64_t end = nrm_read_index(mesh->face_offsets, mesh->offset_type, face + 1);
        if (start < mesh->index_base || end < start || end - start < 3) {
            return face;
        }
        start = end;
    }
    return faces.end;
}

static size_t has_short_face(const void *context, size_t part) {
    const check *task = context;
    nrm_range faces = nrm_share(task->mesh->face_count, NRM_FACE_UNIT, task->parts, part);
    return first_short_face(task->mesh, faces) < faces.end;
}

static nrm_status check_offsets(const nrm_call *call, const check *task) {
    const nrm_mesh *mesh = task->mesh;
    if (nrm_parallel(&call->options, task->parts, has_short_face, task)) {
        size_t face = first_short_face(mesh, (nrm_range){0, mesh->face_count});
        call->report->face = face;
        call->report->value = nrm_read_index(mesh->face_offsets, mesh->offset_type, face + 1);
        return nrm_fail(call, NRM_ERROR_FACE,
                        "a face's offsets run backwards, or span fewer than three corners");
    }
    bool fits = nrm_face_start(mesh, mesh->face_count) <= NRM_MAX_COUNT;
    return fits ? NRM_OK : nrm_fail(call, NRM_ERROR_LIMIT, NULL);
}

static size_t has_bad_index(const void *context, size_t part) {
    const check *task = context;
    const nrm_mesh *mesh = task->mesh;
    nrm_corners corners =
        nrm_corners_of(mesh, nrm_share(mesh->face_count, NRM_FACE_UNIT, task->parts, part));
    return !nrm_find_touched(task->kernels, &corners, mesh->vertex_count, &task->touched[part]);
}

nrm_status nrm_fail_at_bad_index(const nrm_call *call, const nrm_mesh *mesh) {
    for (size_t face = 0; face < mesh->face_count; face++) {
        nrm_corners corners = nrm_corners_of(mesh, (nrm_range){face, face + 1});
        for (size_t corner = 0; corner < corners.count; corner++) {
            if (nrm_corner_vertex(&corners, corner) >= mesh->vertex_count) {
                call->report->face = face;
                call->report->value = nrm_read_index(corners.indices, corners.type, corner);
                return nrm_fail(call, NRM_ERROR_INDEX, NULL);
            }
        }
    }
    return nrm_fail(call, NRM_ERROR_INDEX, NULL);
}

nrm_status nrm_check_faces(const nrm_call *call, const nrm_mesh *mesh, size_t parts,
                           nrm_range touched[]) {
    check task = {mesh, call->kernels, parts, touched};
    if (mesh->face_offsets && mesh->face_count > 0) {
        nrm_status status = check_offsets(call, &task);
        if (status != NRM_OK) {
            return status;
        }
    }
    return nrm_parallel(&call->options, parts, has_bad_index, &task)
               ? nrm_fail_at_bad_index(call, mesh)
               : NRM_OK;
}

nrm_status nrm_check_list(const nrm_call *call, const nrm_list *list, size_t limit) {
    if (list->index_base > 1 || (list->count > 0 && !list->numbers)) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT,
                        "a list's numbers are null, or its base is neither 0 nor 1");
    }
    nrm_corners listed = {.indices = list->numbers, .count = list->count, .base = list->index_base};
    if (nrm_find_touched(call->kernels, &listed, limit, &(nrm_range){0})) {
        return NRM_OK;
    }
    size_t place = 0;
    while (nrm_corner_vertex(&listed, place) < limit) {
        place++;
    }
    call->report->face = place;
    call->report->value = list->numbers[place];
    return nrm_fail(call, NRM_ERROR_INDEX, "a list names a vertex or a face that there is not");
}
