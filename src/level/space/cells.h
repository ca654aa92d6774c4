/* The tree while it is built, in the scaled space, and the steps that build it, in their order. */
#ifndef NORMALIS_LEVEL_CELLS_H
#define NORMALIS_LEVEL_CELLS_H

#include "polygon.h"
#include "src/level/space.h"

#include <stdatomic.h>

#define NONE UINT32_MAX

/* Bounds on the thickness. The least is some dozens of times the rounding of a float. */
#define THINNEST 1e-5
#define THICKEST 1e-3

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

/* What a wall shuts of a node's plane. It is wound as the wall is. */
typedef struct cover {
    polygon shape;
    nrm_box box; /* reaches as far as a wall and its node's plane may lie apart */
    uint32_t node;
    bool faces_front;
} cover;

typedef struct cover_list {
    const cover **items;
    size_t count;
} cover_list;

/* A convex region. Either it has children, which follow it, or it is a leaf. */
typedef struct cell {
    uint32_t children[2]; /* in front and behind; 0 in a leaf */
    plane ground;
    polygon cut; /* the part of its plane that lies within it */
    cover_list covers;
    nrm_box *boxes; /* a tree over the covers, if they are many */

    hull hull; /* of a leaf */
    double volume;
    double front_area, back_area; /* of the walls round a leaf, by the side that it sees */
    bool is_air;
    bool is_room;           /* air, and not the void beyond a leak */
    uint32_t leaf, cluster; /* its numbers in the level; only air has a cluster */
} cell;

/* An opening between two leaves. */
typedef struct opening {
    polygon shape;    /* counter-clockwise from the front */
    uint32_t node;    /* in whose plane it lies */
    uint32_t ends[2]; /* the cells in front and behind */
} opening;

/* What one thread has to itself. What it keeps lasts until the level has been exported. */
typedef struct builder {
    nrm_space *space;
    pool kept, scratch;
    size_t work; /* that it has not booked yet */
    jmp_buf escape;
} builder;

struct nrm_space {
    pool kept, scratch;
    pool lasting; /* outlives each attempt at a tree */
    polygon leak; /* the path that the attempt with all walls found, in the space of the mesh */
    jmp_buf escape;
    nrm_vector centre; /* a point p of the scaled space is at centre + scale p */
    double scale;
    nrm_box box;
    /* Faces this near to a plane lie in it, and cracks up to four times as wide are no leaks. */
    double thickness;

    const nrm_options *options;
    builder *builders;
    size_t builder_count;
    atomic_size_t work; /* in polygons pushed through planes */
    size_t most_work;

    cell *cells; /* the root first */
    size_t cell_count;
    opening *openings;
    size_t opening_count;
    bool has_void; /* a hole joins some air to the outside */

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

/* Stands on edge `i` of a cover of the node, and faces into it. */
static inline plane rim_of(const cell *node, const cover *shut, size_t i) {
    return nrm_edge_plane(shut->shape, i,
                          nrm_scale(node->ground.normal, shut->faces_front ? 1 : -1));
}

/* Runs the task for each item, on all threads, with an empty scratch pool. If one escapes, this
 * does too, once all have stopped. */
typedef void builder_task(builder *own, void *context, size_t item);
void nrm_share_out(nrm_space *space, size_t count, builder_task *task, void *context);
void nrm_dismiss_builders(nrm_space *space);

/* Escapes with ESCAPE_INTRICATE once the tree has cost more than any real level's does. */
void nrm_book_work(builder *own);

static inline void spend(builder *own, size_t work) {
    own->work += work;
    if (own->work > 1 << 16) {
        nrm_book_work(own);
    }
}

/* `walls` are sorted by falling area. */
void nrm_build_tree(nrm_space *space, const wall *walls, size_t count);

/* Calls `visit` for each leaf that the polygon comes within the thickness of, and each node whose
 * plane it comes within twice that of, with its part there. */
typedef void cell_visitor(void *context, uint32_t cell, polygon part);
void nrm_visit_cells(const nrm_space *space, pool *scratch, uint32_t root, polygon shape,
                     cell_visitor *visit, void *context);

void nrm_find_covers(nrm_space *space, const wall *walls, size_t count);
cover_list nrm_covers_near(pool *memory, const cell *node, nrm_box box);

/* Opens the nodes that have no openings yet, and divides the other openings where their ends have
 * been divided. Until then, the first `old_cells` were the whole tree. */
void nrm_find_openings(nrm_space *space, size_t old_cells);

/* Decides which leaves are air, and finds a leak. */
void nrm_find_air(nrm_space *space);

/* The size that clusters aim at: the volume of the rooms, shared between their leaves. */
double nrm_usual_volume(const nrm_space *space);

/* A leaf sees all that any of its points does, so a long one sees too much. */
void nrm_halve_long_leaves(nrm_space *space);

/* The volume of a cluster is about `coarseness` times the usual. Keeping the void apart from the
 * rooms hides more, but where the two interlock it makes thousands of doors. */
void nrm_find_clusters(nrm_space *space, double coarseness, bool void_apart);

/* Sets the bits of `rows` for the clusters that may see each other. Gives up, and is false, once it
 * foresees too much work. */
bool nrm_find_visibility(io_call *call, nrm_space *space, uint64_t *rows);

/* Fills in the level's tree, leaves and portals. */
void nrm_export_tree(nrm_space *space);

/* For each cell, the first of those that it reaches through openings. With `regions`, only through
 * those whose ends are in one region. */
uint32_t *nrm_flood(nrm_space *space, const uint32_t *regions);

#endif
