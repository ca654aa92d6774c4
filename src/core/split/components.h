/* The components of a surface, while its winding is being decided. */
#ifndef NORMALIS_CORE_SPLIT_COMPONENTS_H
#define NORMALIS_CORE_SPLIT_COMPONENTS_H

#include "src/core/split/welded.h"

/* All that has a sign is for the component wound as its first face is. */
typedef struct nrm_component {
    uint32_t first_face;
    bool is_open, is_unorientable;
    nrm_vector least, greatest;
    double scale;  /* multiplies lengths, to keep their cubes in range */
    double vote;   /* the area of the faces that are wound so, less that of the others */
    double volume; /* zero unless it is closed and encloses more than rounding noise */
    double bulk;   /* what the volume would be if nothing cancelled */
} nrm_component;

typedef struct nrm_components {
    nrm_welded *welded;
    /* Sets of sides: 2f is face f as it is, and 2f + 1 is that face flipped. */
    uint32_t *sides;
    uint32_t *numbers; /* for each face, its component or NRM_NONE */
    uint32_t *links;   /* for each face, the next of its component or NRM_NONE */
    nrm_component *all;
    size_t count;
    size_t inconsistent_edges;
} nrm_components;

/* Whether a face is wound against the first of its component. */
static inline bool nrm_is_contrary(const nrm_components *components, size_t face) {
    return components->sides[2 * face] & 1;
}

static inline nrm_vector nrm_corner_position(const nrm_welded *welded, size_t corner) {
    return nrm_rest_of(welded->source, welded->corner_points[corner]);
}

/* Returns false for want of memory. */
bool nrm_find_components(nrm_components *components, nrm_welded *welded);

/* For each component with a volume: the outermost one that encloses it, or else itself. NULL for
 * want of memory. */
uint32_t *nrm_find_hosts(const nrm_components *components);

#endif
