/* What a plan stores for its kernels.
 *
 * A tile is a patch of the mesh small enough for the first-level cache. Its kernel copies the
 * positions that it needs into local points, and computes the normals of the vertices that it owns
 * from those alone, so tiles never wait for or add to one another. Its points are, in order:
 *
 *   fan vertices     owned; a lane walks the rim of their faces (the ring)
 *   summed vertices  owned; their faces are computed one by one and added to them
 *   the halo         owned by other tiles
 *
 * Points come in groups, and a group that is short repeats its last vertex. */
#ifndef NORMALIS_KERNELS_TILE_H
#define NORMALIS_KERNELS_TILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NRM_GROUP ((size_t)16)
#define NRM_TILE_POINTS ((size_t)1536)

/* A vertex whose faces have more corners than this in all is a loner. */
#define NRM_TILED_CORNERS ((size_t)768)
#define NRM_RING_LIMIT 34

/* A window is a group's own points and at most this many more. */
#define NRM_WINDOW_EXTRAS ((size_t)32)

/* So many f32 positions fit in a cache line. */
#define NRM_LANDMARK_REACH 5

#define NRM_POINT_REALS ((size_t)4)

/* A program names a point by the offset of its x among the reals of all points. Each group is
 * stored transposed, four by four, so that it turns into lanes with the fewest loads. */
static inline size_t nrm_point_offset(size_t place) {
    return (place / NRM_GROUP * NRM_GROUP + place % 4 * 4 + place / 4 % 4) * NRM_POINT_REALS;
}

static inline size_t nrm_whole_groups(size_t count) {
    return (count + NRM_GROUP - 1) / NRM_GROUP * NRM_GROUP;
}

typedef struct nrm_group {
    _Alignas(4) uint8_t ring_length; /* for a group of fan vertices */
    uint8_t extras;                  /* in its window: 16, 20, ... NRM_WINDOW_EXTRAS */

    bool starts_near : 1; /* like its first row, the next two name only the first 16 */
    bool is_open : 1;     /* every ring starts at its own vertex */
    bool consecutive : 1; /* its positions are v, v + 1, ..., and its targets likewise */
    bool has_last : 1;    /* it or its window has the last position, which ends the array */
} nrm_group;

/* Where an entry lies among a window's bytes. Four rows are interleaved, so that a load from a
 * row's first entry has each in the low byte of its lane, and needs no widening. */
static inline size_t nrm_window_entry(size_t row, size_t lane) {
    return (row / 4 * NRM_GROUP + lane) * 4 + row % 4;
}

/* The length of a group's part of a tile's `rings`. */
static inline size_t nrm_program_length(nrm_group group, bool windowed) {
    return windowed ? group.extras + (group.ring_length + (size_t)3) / 4 * 4 * NRM_GROUP / 2
                    : group.ring_length * NRM_GROUP;
}

/* An owned point's target, and a vertex that shares its normal. They follow the points' order. */
typedef struct nrm_copy {
    uint32_t source;
    uint32_t target;
} nrm_copy;

typedef struct nrm_tile {
    /* Optional, for prefetching: some of its positions, ascending. Every other lies between two
     * that are at most NRM_LANDMARK_REACH apart. The tile's memory starts here. */
    const uint32_t *landmarks;
    const uint32_t *positions; /* of each point */
    const uint32_t *targets;   /* where each owned point's normal goes; often the same array */
    const nrm_copy *copies;
    /* For each group of fan vertices, ring_length rows of NRM_GROUP entries: a lane's column is its
     * ring in winding order. It passes through its own vertex before each open fan. Under area
     * weights the ring goes on round each vertex that shares the normal, out and back through both.
     * In a plain tile the entries are points. In a windowed one they are bytes, places in the
     * group's window, laid out by nrm_window_entry(), and the points of its extras come before
     * them: a window fits in registers, where permutations replace loads.
     *
     * A short ring repeats its first entry, so that every sum keeps its bits in any group. */
    const uint16_t *rings;
    /* Optional, so that packed positions need no copy: for each window, where its own points and
     * then its extras lie among their reals. */
    const uint32_t *sources;
    /* Where rings hold polygons, for the careful path: for each row, the lanes whose face goes on
     * through its entry. Otherwise NULL. */
    const uint16_t *throughs;
    /* For each batch of faces of one size: that size, their count, and their corners' points,
     * padded to whole groups of faces. A last batch of size 2 lists pairs of points that share a
     * normal: the second's sum is added to the first's. */
    const uint16_t *faces;
    const nrm_group *groups;
    uint32_t size; /* of the memory that an update reads */
    uint32_t copy_count;
    uint16_t landmark_count;
    uint16_t fan_groups;
    uint16_t owned_groups;
    uint16_t point_groups;
    uint16_t batches;
    uint8_t face_size; /* of the faces inside rings, where sums are left unnormalised */
    bool windowed;
    /* Under area weights, most of its vertices have a triangle or two, as in a soup or on a fan's
     * rim. Pairs then save nothing, and each triangle is taken by itself. It has no windows. */
    bool has_short_rings;
    /* Those are all triangles that touch no other. Its groups then go in threes, which hold the
     * first, second and third corners of the same triangles, so that only doubts need its rings. */
    bool is_soup;
    bool in_a_row;   /* nearly all its positions are consecutive */
    bool prefetched; /* its mesh is too large for the cache */
} nrm_tile;

#define NRM_RUN_UNIT 32U

/* Two sizes that no small face has. */
enum { NRM_RUN_OF_LARGE_FACES, NRM_RUN_OF_SHARERS };

/* Loners are the vertices that no tile owns: those with no face, very many, or a very large one.
 * They are computed from the caller's positions. */
typedef struct nrm_loners {
    size_t count;
    size_t recorded; /* those after so many have no face, and share no normal */
    uint32_t *vertices;
    size_t *starts; /* recorded + 1 places in `records` */
    /* Runs, each headed by a size plus NRM_RUN_UNIT times a count. For small faces of that size:
     * the corners' position, and for each the face's other positions in order. For large faces: for
     * each corner, its place in the face and the face's number among the large ones. Last, the
     * vertices that share the loner's normal. */
    uint32_t *records;
    uint32_t *large_starts; /* places in `large_corners` */
    uint32_t *large_corners;
} nrm_loners;

#endif
