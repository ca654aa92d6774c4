/* A checked mesh in one plain form, with the faces round each vertex. */
#include "src/core/topology.h"

#include "src/core/memory.h"
#include "src/core/mesh.h"

static bool list_faces(nrm_topology *topology, const nrm_mesh *mesh, size_t corner_count) {
    const nrm_allocator *allocator = &topology->allocator;
    topology->face_starts = nrm_allocate(allocator, mesh->face_count + 1, sizeof(uint32_t));
    topology->corner_faces = nrm_allocate(allocator, corner_count, sizeof(uint32_t));
    if (!topology->face_starts || !topology->corner_faces) {
        return false;
    }
    size_t origin = nrm_face_start(mesh, 0);
    size_t corner = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        topology->face_starts[face] = (uint32_t)corner;
        for (size_t end = nrm_face_start(mesh, face + 1) - origin; corner < end; corner++) {
            topology->corner_faces[corner] = (uint32_t)face;
        }
    }
    topology->face_starts[mesh->face_count] = (uint32_t)corner;
    return true;
}

/* A counting sort of the corners by vertex. */
static bool list_corners(nrm_topology *topology, size_t corner_count) {
    const nrm_allocator *allocator = &topology->allocator;
    uint32_t *starts = nrm_allocate_zeroed(allocator, topology->vertex_count + 2, sizeof *starts);
    topology->vertex_starts = starts;
    topology->vertex_corners = nrm_allocate(allocator, corner_count, sizeof(uint32_t));
    if (!starts || !topology->vertex_corners) {
        return false;
    }
    const uint32_t *corners = topology->corners;
    _Pragma("GCC unroll 4") for (size_t corner = 0; corner < corner_count; corner++) {
        starts[(size_t)corners[corner] + 2]++;
    }
    for (size_t vertex = 0; vertex < topology->vertex_count; vertex++) {
        starts[vertex + 2] += starts[vertex + 1];
    }
    _Pragma("GCC unroll 4") for (size_t corner = 0; corner < corner_count; corner++) {
        topology->vertex_corners[starts[(size_t)corners[corner] + 1]++] = (uint32_t)corner;
    }
    return true;
}

bool nrm_topology_create(nrm_topology *topology, const nrm_mesh *mesh, nrm_allocator allocator) {
    return nrm_topology_create_mapped(topology, mesh, NULL, allocator);
}

bool nrm_topology_create_mapped(nrm_topology *topology, const nrm_mesh *mesh, const uint32_t *map,
                                nrm_allocator allocator) {
    nrm_corners corners = nrm_corners_of(mesh, (nrm_range){0, mesh->face_count});
    *topology = (nrm_topology){.allocator = allocator,
                               .vertex_count = mesh->vertex_count,
                               .face_count = mesh->face_count,
                               .face_size = mesh->face_offsets ? 0 : mesh->face_size,
                               .corners = corners.indices};
    if (corners.count == 3 * mesh->face_count) {
        topology->face_size = 3;
    } else if (mesh->face_offsets && !list_faces(topology, mesh, corners.count)) {
        return false;
    }
    if (map || !nrm_has_plain_indices(mesh)) {
        topology->copied_corners = nrm_allocate(&allocator, corners.count, sizeof(uint32_t));
        if (!topology->copied_corners) {
            return false;
        }
        nrm_copy_corners(&corners, topology->copied_corners);
        for (size_t corner = 0; map && corner < corners.count; corner++) {
            topology->copied_corners[corner] = map[topology->copied_corners[corner]];
        }
        topology->corners = topology->copied_corners;
    }
    return list_corners(topology, corners.count);
}

void nrm_topology_destroy(nrm_topology *topology) {
    nrm_release(&topology->allocator, topology->face_starts);
    nrm_release(&topology->allocator, topology->corner_faces);
    nrm_release(&topology->allocator, topology->copied_corners);
    nrm_release(&topology->allocator, topology->vertex_starts);
    nrm_release(&topology->allocator, topology->vertex_corners);
}
