/* The tree while it is built, in the scaled space, and the steps that build it, in their order. */
#ifndef NORMALIS_LEVEL_CELLS_H
#define NORMALIS_LEVEL_CELLS_H

#include "polygon.h"
#include "src/level/space.h"

#define NONE UINT32_MAX

/* A structural triangle, or part of one. Its plane and area are the whole triangle's. */
typedef struct wall {
    polygon shape;
    plane ground;
    double area;
} wall;

/* A polygon that faces out of a cell. */
typedef struct side {
    polygon shape;
    plane ground;
    bool bounding; /* it is part of the box round everything */
} side;

typedef struct hull {
    side *sides;
    size_t count;
} hull;

/* What a wall shuts of a node's plane. It is counter-clockwise from the node's front. */
typedef struct cover {
    polygon shape;
    nrm_box box;
    bool faces_front;
} cover;

/* A convex region. Either it has children, which follow it, or it is a leaf. */
typedef struct cell {
    uint32_t children[2]; /* in front and behind; 0 in a leaf */
    plane ground;
    polygon cut; /* the part of its plane that lies within it */
    cover *covers;
    size_t cover_count;

    hull hull; /* of a leaf */
    double volume;
    double front_area, back_area; /* of the walls round a leaf, by the side that it sees */
    bool is_air;
    bool is_room;           /* air, and not the void round a leak */
    uint32_t leaf, cluster; /* its numbers in the level, or NONE */
} cell;

/* An opening between two leaves. */
typedef struct opening {
    polygon shape;    /* counter-clockwise from the front */
    uint32_t node;    /* in whose plane it lies */
    uint32_t ends[2]; /* the cells in front and behind */
} opening;

struct nrm_space {
    pool kept, scratch;
    pool lasting; /* outlives each attempt at a tree */
    polygon leak; /* the path that the attempt with all walls found, in the space of the mesh */
    jmp_buf escape;
    nrm_vector centre; /* a point p of the scaled space is at centre + scale p */
    double scale;
    nrm_box box;

    cell *cells; /* the root first */
    size_t cell_count;
    opening *openings;
    size_t opening_count;
    size_t work; /* polygons pushed through planes so far */

    nrm_level level;
    nrm_space_summary summary;
};

static inline bool is_leaf(const cell *node) {
    return node->children[0] == 0;
}

static inline nrm_vector to_scaled(const nrm_space *space, nrm_vector point) {
    return nrm_divide(nrm_sub(point, space->centre), space->scale);
}

static inline nrm_vector to_world(const nrm_space *space, nrm_vector point) {
    return nrm_add_scaled(space->centre, point, space->scale);
}

/* Escapes with ESCAPE_INTRICATE once the tree has cost more than any real level's does. */
void nrm_spend(nrm_space *space, size_t work);

/* `walls` are sorted by falling area. */
void nrm_build_tree(nrm_space *space, const wall *walls, size_t count);

/* Calls `visit` for each cell that the polygon comes within THICKNESS of, with its part there. */
typedef void cell_visitor(void *context, uint32_t cell, polygon part);
void nrm_visit_cells(nrm_space *space, uint32_t root, polygon shape, cell_visitor *visit,
                     void *context);

void nrm_find_openings(nrm_space *space, const wall *walls, size_t count);

/* Decides which leaves are air, and finds a leak. Returns how many leaves that joins to the
 * outside. */
size_t nrm_find_air(nrm_space *space);

/* The size that clusters aim at: the volume of the rooms, shared between their leaves. */
double nrm_usual_volume(const nrm_space *space);

/* A leaf sees all that any of its points does, so a long one sees too much. The openings and the
 * air must be found again afterwards. */
void nrm_halve_long_leaves(nrm_space *space);

/* A subtree whose rooms hold no more than the volume `small` is not divided. */
void nrm_find_clusters(nrm_space *space, double small);

/* Sets the bits of `rows` for the clusters that may see each other. Gives up, and is false, once it
 * foresees more than `budget` steps from one door to the next. */
bool nrm_find_visibility(io_call *call, const nrm_options *options, nrm_space *space, double budget,
                         uint64_t *rows);

/* Fills in the level's tree, leaves and portals. */
void nrm_export_tree(nrm_space *space);

/* For each cell, the first of those that it reaches through openings. With `regions`, only through
 * those whose ends are in one region. */
uint32_t *nrm_flood(nrm_space *space, const uint32_t *regions);

#endif
