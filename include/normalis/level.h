/* Normalis: a compiled level at run time. docs/levels.md describes the compiler and the format.
 *
 * No call here allocates, and all are safe from many threads at once. */
#ifndef NORMALIS_LEVEL_H
#define NORMALIS_LEVEL_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NRM_LEVEL_VERSION 1

/* In place of a leaf: solid, or beyond the level. It sees everything, and everything sees it. */
#define NRM_LEVEL_OUTSIDE UINT32_MAX

/* A node's child is a later node, NRM_LEVEL_OUTSIDE, or a leaf's number with this bit set. */
#define NRM_LEVEL_LEAF 0x80000000U

/* A plane is a unit normal and an offset: its front is where dot(normal, p) + offset >= 0. */
typedef struct nrm_level_node {
    double plane[4];
    uint32_t children[2]; /* in front, and behind */
} nrm_level_node;

/* Elements of another array of the level. */
typedef struct nrm_level_span {
    uint32_t first, count;
} nrm_level_span;

/* Convex. It faces out of its leaf, and is counter-clockwise from there. */
typedef struct nrm_level_polygon {
    double plane[4];
    nrm_level_span points;
} nrm_level_polygon;

/* An opening from one leaf into another. */
typedef struct nrm_level_portal {
    nrm_level_polygon polygon;
    uint32_t neighbour; /* the leaf that it leads to */
    uint32_t opposite;  /* the portal that leads back */
} nrm_level_portal;

/* A convex piece of the air. The leaves of one cluster see alike. */
typedef struct nrm_level_leaf {
    double volume;
    nrm_level_span sides; /* of its hull */
    nrm_level_span portals;
    uint32_t cluster;
    uint32_t reserved;
} nrm_level_leaf;

/* What the file draws as one node. Group i holds faces in cluster i, which may reach into others,
 * and the last group holds those in no cluster. */
typedef struct nrm_level_group {
    nrm_level_span faces;
    nrm_level_span clusters; /* in `touched`: those that any of its faces touches */
} nrm_level_group;

/* Views of the stored arrays. A face is a triangle, numbered through the file's nodes and their
 * primitives in order. */
typedef struct nrm_level {
    double low[3], high[3]; /* the box that the tree divides */
    size_t node_count, leaf_count, side_count, portal_count, point_count;
    size_t cluster_count, group_count, face_count, touched_count, leak_count;
    const nrm_level_node *nodes; /* the root first; with none, every point is outside */
    const nrm_level_leaf *leaves;
    const nrm_level_polygon *sides;
    const nrm_level_portal *portals;
    const double *points; /* xyz */
    /* For each cluster, (cluster_count + 63) / 64 words: a bit, lowest first, for each cluster that
     * it may see. */
    const uint64_t *rows;
    const nrm_level_group *groups;
    const nrm_level_span *faces; /* in `touched`: the clusters that each face touches */
    const uint32_t *touched;
    const double *leak; /* xyz: a path from indoors to the outside, if the level has a leak */
} nrm_level;

/* Finds the level in the bytes of its GLB file, and checks it so that no call below can go astray.
 * The bytes must be aligned to 8, as malloc's and mmap's are, and outlive the level. Returns NULL,
 * or a static phrase that names the fault; *level is then an empty level. */
NRM_API const char *nrm_level_load(const void *bytes, size_t size, nrm_level *level);

/* The leaf that holds the point, or NRM_LEVEL_OUTSIDE. */
NRM_API uint32_t nrm_level_leaf_at(const nrm_level *level, const double point[3]);

/* False only if no point of one leaf can see any of the other. */
NRM_API bool nrm_level_sees(const nrm_level *level, uint32_t leaf, uint32_t other);

/* Whether a camera in the leaf may see any face of the group. */
NRM_API bool nrm_level_sees_group(const nrm_level *level, uint32_t leaf, size_t group);

/* Lists in rising order the faces that may be seen from the point, as far as `capacity` allows, and
 * returns how many there are. */
NRM_API size_t nrm_level_faces_from(const nrm_level *level, const double point[3], uint32_t *faces,
                                    size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
