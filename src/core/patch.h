/* A tile in the making: the vertices that it has met, in the order that it met them. */
#ifndef NORMALIS_CORE_PATCH_H
#define NORMALIS_CORE_PATCH_H

#include "src/core/plan.h"

/* Leaves room to pad the three kinds of point to whole groups. */
#define NRM_PATCH_MEMBERS (NRM_TILE_POINTS - 3 * NRM_GROUP)

#define NRM_PATCH_ENTRIES ((size_t)16384)

/* Kinds of member, in the order of their points. A fan vertex's kind is the length of its ring. */
enum { NRM_SUMMED = NRM_RING_LIMIT + 1, NRM_HALO, NRM_KINDS };

typedef struct nrm_member {
    uint32_t vertex;
    uint16_t ring; /* its place in `entries` */
    uint8_t kind;
    bool faces_listed;
} nrm_member;

typedef struct nrm_patch {
    const nrm_sharers *sharing;
    size_t face_size; /* as in nrm_tile */
    bool needs_landmarks;
    bool adds_areas;       /* the weight is the area */
    size_t fan_face_limit; /* a larger face cannot lie inside a ring */
    uint16_t *member_of;   /* for each vertex; true only if that member names the vertex back */
    uint16_t follower[NRM_PATCH_MEMBERS]; /* round the vertex in hand */

    size_t member_count;
    size_t entry_count;
    nrm_member members[NRM_PATCH_MEMBERS];
    /* Rings, as members; and faces, as their size and then their members. */
    uint16_t entries[NRM_PATCH_ENTRIES];
    bool has_polygon_rings;
    uint64_t throughs[NRM_PATCH_MEMBERS]; /* a bit for each entry of a ring, as in nrm_tile */
    size_t face_count;
    uint16_t faces[NRM_PATCH_ENTRIES / 3]; /* places in `entries` */
} nrm_patch;

/* The member that stands for a vertex, which joins the halo if it is new. */
uint16_t nrm_meet(nrm_patch *patch, uint32_t vertex);

/* Makes the patch own a leader of the halo, unless that might not fit. */
bool nrm_take_member(nrm_patch *patch, size_t member);

/* The members of a patch in the order of its tile's points. */
typedef struct nrm_arrangement {
    size_t point_count;
    size_t fan_groups;
    size_t owned_groups;
    uint16_t member_at[NRM_TILE_POINTS];
    nrm_group groups[NRM_TILE_POINTS / NRM_GROUP];
    size_t landmark_count;
    uint32_t landmarks[NRM_PATCH_MEMBERS];
    bool windowed;
    bool is_soup;
    uint16_t extras[NRM_TILE_POINTS / NRM_GROUP][NRM_WINDOW_EXTRAS]; /* members */
} nrm_arrangement;

/* For a plain tile: fan vertices with rings of like length share a group, or in a soup, like
 * corners. */
void nrm_arrange_by_ring(const nrm_patch *patch, nrm_arrangement *points);

/* Turns that into a windowed tile's, where neighbours share a group. Returns false, and leaves it
 * as it was, if windows would not pay. */
bool nrm_arrange_by_window(const nrm_patch *patch, nrm_arrangement *points);

/* The rows that the rings of a group's members need. */
nrm_group nrm_group_of(const nrm_patch *patch, const uint16_t members[NRM_GROUP]);

/* Writes the patch as a tile, in memory that the plan keeps. If the plan would then be larger than
 * `size_limit`, it leaves out the tile's sources, or else leaves `tile` as it was. */
bool nrm_encode_tile(nrm_plan *plan, const nrm_patch *patch, const nrm_arrangement *points,
                     size_t size_limit, nrm_tile *tile);

/* Whether most rings are fetched as quickly without a window. */
static inline bool nrm_has_short_rings(const nrm_arrangement *points) {
    return !points->windowed && points->fan_groups > 0 &&
           points->groups[points->fan_groups / 2].ring_length < 5;
}

/* Whether a fan vertex's ring starts at the vertex itself. */
static inline bool nrm_is_open(const nrm_patch *patch, size_t member) {
    return patch->entries[patch->members[member].ring] == member;
}

static inline bool nrm_is_padding(const nrm_arrangement *points, size_t place) {
    return place > 0 && points->member_at[place] == points->member_at[place - 1];
}

#endif
