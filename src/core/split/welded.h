/* A checked mesh seen as points: sets of vertices that count as one. Splitting, winding and checks
 * all begin here. Every function that returns a bool returns false for want of memory. */
#ifndef NORMALIS_CORE_SPLIT_WELDED_H
#define NORMALIS_CORE_SPLIT_WELDED_H

#include <normalis/split.h>

#include "src/core/call.h"
#include "src/core/split/arena.h"
#include "src/core/split/sort.h"
#include "src/core/topology.h"

/* Corners are numbered from the first face's first, and a point by its first vertex. */
typedef struct nrm_welded {
    nrm_call call;
    nrm_arena arena;
    const nrm_mesh *source;
    nrm_mesh plain; /* the source with 32-bit indices and offsets from 0, and no maps */
    size_t corner_count;
    size_t threads;
    const uint32_t *corner_vertices;

    /* After nrm_find_points. */
    const uint32_t *vertex_points;
    const uint32_t *corner_points;

    nrm_topology topology; /* after nrm_find_rings: of the points */
    float (*normals)[3];   /* after nrm_find_normals: of each face, and zero without area */
} nrm_welded;

typedef struct nrm_welded_needs {
    bool rest;
    bool first_corners; /* of each vertex, and no others: a sixth of the work and the memory */
} nrm_welded_needs;

/* Checks the options and the mesh. Whatever it returns, nrm_welded_end must follow. */
nrm_status nrm_welded_begin(nrm_welded *welded, const nrm_mesh *mesh, nrm_welded_needs needs,
                            const nrm_options *options, nrm_report *report);

/* As nrm_welded_begin, for the calls of <normalis/surface.h>. It checks that there is somewhere for
 * the `result` to go, and finds the points and the normals. */
nrm_status nrm_surface_begin(nrm_welded *welded, const nrm_mesh *mesh, const nrm_welding *welding,
                             const nrm_options *options, const void *result, nrm_report *report);

/* Releases the arena, gives NRM_ERROR_MEMORY its cause, and returns `status`. */
nrm_status nrm_welded_end(nrm_welded *welded, nrm_status status);

/* What is wrong with `welding`, or NULL. */
const char *nrm_welding_fault(const nrm_welding *welding);

/* Joins the vertices of each normal group, and those that `welding` joins unless it is NULL. */
bool nrm_find_points(nrm_welded *welded, const nrm_welding *welding);
bool nrm_find_rings(nrm_welded *welded);
bool nrm_find_normals(nrm_welded *welded);

/* For each point, its first corner or NRM_NONE. NULL for want of memory. */
uint32_t *nrm_first_corners(nrm_welded *welded);

/* The rest position of a vertex. */
static inline nrm_vector nrm_rest_of(const nrm_mesh *mesh, size_t vertex) {
    return nrm_read_vector(&mesh->rest,
                           mesh->position_indices ? mesh->position_indices[vertex] : vertex);
}

static inline bool nrm_has_area(const nrm_welded *welded, size_t face) {
    const float *normal = welded->normals[face];
    return normal[0] != 0 || normal[1] != 0 || normal[2] != 0;
}

static inline nrm_vector nrm_normal_of(const nrm_welded *welded, size_t face) {
    const float *normal = welded->normals[face];
    return (nrm_vector){normal[0], normal[1], normal[2]};
}

/* ---- Edges round a point ---- */

static inline uint32_t nrm_next_corner(const nrm_topology *topology, uint32_t corner) {
    nrm_range face = nrm_face_corners(topology, nrm_face_of(topology, corner));
    return (uint32_t)nrm_corner_after(face, corner, 1);
}

static inline uint32_t nrm_previous_corner(const nrm_topology *topology, uint32_t corner) {
    nrm_range face = nrm_face_corners(topology, nrm_face_of(topology, corner));
    return (uint32_t)nrm_corner_after(face, corner, nrm_range_size(face) - 1);
}

/* A spoke is one of a corner's two edges. Its key is the point at the other end. */
static inline uint32_t nrm_spoke_corner(nrm_entry spoke) {
    return (uint32_t)(spoke.value >> 1);
}

static inline uint32_t nrm_spoke_face(const nrm_topology *topology, nrm_entry spoke) {
    return nrm_face_of(topology, nrm_spoke_corner(spoke));
}

/* Whether the face runs along the spoke towards the corner. */
static inline bool nrm_spoke_arrives(nrm_entry spoke) {
    return spoke.value & 1;
}

/* The corner from which the face sets out along the spoke. */
static inline uint32_t nrm_spoke_start(const nrm_topology *topology, nrm_entry spoke) {
    uint32_t corner = nrm_spoke_corner(spoke);
    return nrm_spoke_arrives(spoke) ? nrm_previous_corner(topology, corner) : corner;
}

/* Room for the spokes of any one of `points`. NULL for want of memory. */
nrm_entry *nrm_take_spokes(nrm_arena *arena, const nrm_topology *topology, nrm_range points);

/* Lists the spokes that lead from a point to any other from `least` on, so that those of one edge
 * are consecutive, and returns their count. */
size_t nrm_list_spokes(const nrm_topology *topology, size_t point, size_t least,
                       nrm_entry spokes[]);

#endif
