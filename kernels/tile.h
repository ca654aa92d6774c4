/* What a plan stores for its kernels.
 *
 * A tile is a patch of the mesh small enough for the first-level cache. Its kernel copies the
 * positions that it needs into local points, and computes the normals of the vertices that it owns
 * from those alone, so tiles never wait for or add to one another. Its points are, in order:
 *
 *   fan vertices     owned; all their faces are triangles in one fan, which a lane walks round
 *   summed vertices  owned; their faces are computed one by one and added to them
 *   the halo         owned by other tiles
 *
 * Each of the three fills whole groups, by repeating its last vertex. A group has the same size
 * for every instruction set, which is why they all give the same bits. */
#ifndef NORMALIS_KERNELS_TILE_H
#define NORMALIS_KERNELS_TILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NRM_GROUP ((size_t)16)
#define NRM_TILE_POINTS ((size_t)1536)

/* A vertex with more faces is a loner. */
#define NRM_VALENCE_LIMIT 32

/* A program names a point by the offset of its x among the reals of all points. */
#define NRM_POINT_REALS ((size_t)4)

typedef struct nrm_group {
    uint8_t ring_length; /* for a group of fan vertices */
    bool consecutive;    /* its vertices are v, v + 1, ... */
} nrm_group;

typedef struct nrm_tile {
    uint32_t *vertices; /* of each point; also the tile's one allocation */
    /* For each group of fan vertices, ring_length rows of NRM_GROUP points: a lane's column is its
     * neighbours in winding order. An open fan ends with its own vertex, and a short ring repeats
     * its last entry. Then, for each batch of faces of one size: that size, their count, and their
     * corners, padded to whole groups of faces. */
    const uint16_t *program;
    const nrm_group *groups;
    uint16_t fan_groups;
    uint16_t owned_groups;
    uint16_t point_groups;
    uint16_t batches;
    bool has_last_vertex; /* of the mesh: nothing may be read past it */
} nrm_tile;

/* Loners are the vertices that no tile owns: those with no face, very many, or a very large one.
 * The careful path computes them from the caller's positions. */
typedef struct nrm_loners {
    size_t count;
    uint32_t *vertices;
    size_t *starts; /* count + 1 places in `records` */
    /* A record for each corner: the face's size and its other vertices in order; or, for a large
     * face, 0, the corner's place in it, and its number among the large faces. */
    uint32_t *records;
    uint32_t *large_starts; /* places in `large_corners` */
    uint32_t *large_corners;
} nrm_loners;

#endif
