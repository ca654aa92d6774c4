/* A checked mesh in one plain form, with the faces round each vertex. */
#ifndef NORMALIS_CORE_TOPOLOGY_H
#define NORMALIS_CORE_TOPOLOGY_H

#include "kernels/kernels.h"

#define NRM_NONE UINT32_MAX

typedef struct nrm_topology {
    nrm_allocator allocator;
    size_t vertex_count;
    size_t face_count;
    size_t face_size;        /* of every face, if there are no face_starts */
    const uint32_t *corners; /* the vertex of each, from 0; may be the caller's array */
    uint32_t *face_starts;   /* face_count + 1 places in `corners`, or NULL */
    uint32_t *corner_faces;  /* the face of each corner, where there are face_starts */
    uint32_t *copied_corners;

    uint32_t *vertex_starts;  /* vertex_count + 1 places in `vertex_corners` */
    uint32_t *vertex_corners; /* the corners at each vertex, ascending */
} nrm_topology;

/* Returns false for want of memory. Either way nrm_topology_destroy must follow. */
bool nrm_topology_create(nrm_topology *topology, const nrm_mesh *mesh, nrm_allocator allocator);

/* The same, with each vertex replaced by what `map`, if there is one, says of it. */
bool nrm_topology_create_mapped(nrm_topology *topology, const nrm_mesh *mesh, const uint32_t *map,
                                nrm_allocator allocator);

void nrm_topology_destroy(nrm_topology *topology);

static inline uint32_t nrm_face_of(const nrm_topology *topology, uint32_t corner) {
    if (topology->face_size == 3) {
        return corner / 3;
    }
    return topology->face_starts ? topology->corner_faces[corner]
                                 : corner / (uint32_t)topology->face_size;
}

/* The places of a face's corners. */
static inline nrm_range nrm_face_corners(const nrm_topology *topology, size_t face) {
    if (topology->face_starts) {
        return (nrm_range){topology->face_starts[face], topology->face_starts[face + 1]};
    }
    return (nrm_range){face * topology->face_size, (face + 1) * topology->face_size};
}

/* The places in vertex_corners of a vertex's corners. */
static inline nrm_range nrm_corners_at(const nrm_topology *topology, size_t vertex) {
    return (nrm_range){topology->vertex_starts[vertex], topology->vertex_starts[vertex + 1]};
}

/* The corner that lies `steps` on round its face, for fewer steps than the face has corners. */
static inline size_t nrm_corner_after(nrm_range face, size_t corner, size_t steps) {
    return corner + steps - (corner + steps < face.end ? 0 : nrm_range_size(face));
}

#endif
