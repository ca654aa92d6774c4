/* Cuts out the faces that touch a shared vertex. */
#include "border.h"

#include <string.h>

/* The caller's arrays need no alignment. */
static size_t read_index(const nrm_mesh *mesh, const void *array, nrm_index_type type, size_t i) {
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value;
    const char *bytes = array;
    switch (type) {
    case NRM_INDEX_U16:
        memcpy(&value, bytes + i * sizeof value.u16, sizeof value.u16);
        return value.u16 - mesh->index_base;
    case NRM_INDEX_U32:
        memcpy(&value, bytes + i * sizeof value.u32, sizeof value.u32);
        return value.u32 - mesh->index_base;
    default:
        memcpy(&value, bytes + i * sizeof value.u64, sizeof value.u64);
        return value.u64 - mesh->index_base;
    }
}

static size_t face_start(const nrm_mesh *mesh, size_t face) {
    return mesh->face_offsets ? read_index(mesh, mesh->face_offsets, mesh->offset_type, face)
                              : face * mesh->face_size;
}

static size_t corner_vertex(const nrm_mesh *mesh, size_t corner) {
    return read_index(mesh, mesh->indices, mesh->index_type, corner);
}

/* A border while it is made. */
typedef struct cutter {
    nrm_team *team;
    const nrm_mesh *mesh;
    nrm_border border;
    uint32_t *places; /* for each of the mesh's vertices, its index in the border, from 1, or 0 */
} cutter;

/* The face's number of corners if it touches a shared vertex, and otherwise 0. */
static size_t border_corners(const cutter *cut, size_t face) {
    size_t start = face_start(cut->mesh, face);
    size_t end = face_start(cut->mesh, face + 1);
    for (size_t corner = start; corner < end; corner++) {
        uint32_t place = cut->places[corner_vertex(cut->mesh, corner)];
        if (place && place <= cut->border.shared_count) {
            return end - start;
        }
    }
    return 0;
}

static uint32_t admit(cutter *cut, size_t vertex) {
    if (!cut->places[vertex]) {
        cut->places[vertex] = (uint32_t)++cut->border.mesh.vertex_count;
    }
    return cut->places[vertex] - 1;
}

static void list_shared(cutter *cut, nrm_mail links) {
    nrm_border *border = &cut->border;
    border->slots = nrm_team_allocate(cut->team, links.count, sizeof *border->slots);
    border->shared = nrm_team_allocate(cut->team, links.count, sizeof *border->shared);
    for (size_t i = 0; border->shared && i < links.count; i++) {
        nrm_letter link = links.letters[i];
        if (!cut->places[link.vertex]) {
            border->shared[border->shared_count++] = link.vertex;
            border->idle_count += !link.has_faces;
        }
        border->slots[i] = admit(cut, link.vertex);
    }
}

static void copy_faces(cutter *cut) {
    const nrm_mesh *mesh = cut->mesh;
    size_t face_count = 0;
    size_t corner_count = 0;
    for (size_t face = 0; cut->border.shared_count && face < mesh->face_count; face++) {
        size_t corners = border_corners(cut, face);
        face_count += corners > 0;
        corner_count += corners;
    }
    uint32_t *indices = nrm_team_allocate(cut->team, corner_count, sizeof *indices);
    uint32_t *offsets = nrm_team_allocate(cut->team, face_count + 1, sizeof *offsets);
    cut->border.mesh = nrm_polygons(indices, offsets, face_count, cut->border.shared_count);
    for (size_t face = 0, copied = 0; offsets && copied < face_count; face++) {
        size_t corners = border_corners(cut, face);
        for (size_t corner = 0; corner < corners; corner++) {
            *indices++ = admit(cut, corner_vertex(mesh, face_start(mesh, face) + corner));
        }
        if (corners) {
            offsets[copied + 1] = offsets[copied] + (uint32_t)corners;
            copied++;
        }
    }
}

static void map_positions(cutter *cut) {
    const nrm_mesh *mesh = cut->mesh;
    const uint32_t *given = mesh->position_indices;
    uint32_t *map = nrm_team_allocate(cut->team, cut->border.mesh.vertex_count, sizeof *map);
    for (uint32_t vertex = 0; map && vertex < mesh->vertex_count; vertex++) {
        if (cut->places[vertex]) {
            map[cut->places[vertex] - 1] = given ? given[vertex] : vertex;
        }
    }
    cut->border.mesh.position_indices = map;
    cut->border.mesh.position_count = given ? mesh->position_count : mesh->vertex_count;
}

nrm_border nrm_border_create(nrm_team *team, const nrm_mesh *mesh, nrm_mail links) {
    cutter cut = {.team = team, .mesh = mesh};
    cut.places = nrm_team_allocate(team, mesh->vertex_count, sizeof *cut.places);
    list_shared(&cut, links);
    copy_faces(&cut);
    map_positions(&cut);
    nrm_team_release(team, cut.places);
    return cut.border;
}

void nrm_border_release(const nrm_team *team, nrm_border *border) {
    nrm_team_release(team, border->shared);
    nrm_team_release(team, border->slots);
    nrm_team_release(team, (void *)border->mesh.indices);
    nrm_team_release(team, (void *)border->mesh.face_offsets);
    nrm_team_release(team, (void *)border->mesh.position_indices);
}
