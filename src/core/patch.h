/* A tile in the making: the vertices that it has met, in the order that it met them. */
#ifndef NORMALIS_CORE_PATCH_H
#define NORMALIS_CORE_PATCH_H

#include "src/core/plan.h"

/* Leaves room to pad the three kinds of point to whole groups. */
#define NRM_PATCH_MEMBERS (NRM_TILE_POINTS - 3 * NRM_GROUP)

/* The most neighbours and the most face corners that one vertex can bring. */
#define NRM_VERTEX_CORNERS ((size_t)NRM_VALENCE_LIMIT * NRM_WIDE_FACE_LIMIT)
#define NRM_PATCH_ENTRIES ((size_t)16384)

/* Kinds of member, in the order of their points. A fan vertex's kind is the length of its ring. */
enum { NRM_SUMMED = NRM_VALENCE_LIMIT + 3, NRM_HALO, NRM_KINDS };

typedef struct nrm_member {
    uint32_t vertex;
    uint16_t ring; /* its place in `entries` */
    uint8_t kind;
} nrm_member;

typedef struct nrm_patch {
    size_t member_count;
    size_t entry_count;
    nrm_member members[NRM_PATCH_MEMBERS];
    /* Rings, as members; and faces, as their size and then their members. */
    uint16_t entries[NRM_PATCH_ENTRIES];
    size_t face_count;
    uint16_t faces[NRM_PATCH_ENTRIES / 4]; /* places in `entries` */
} nrm_patch;

/* Writes the patch as a tile, in memory that the plan keeps. */
bool nrm_encode_tile(nrm_plan *plan, const nrm_patch *patch, nrm_tile *tile);

#endif
