/* The compiler's first half: from structural triangles to leaves, portals and visibility. */
#ifndef NORMALIS_LEVEL_SPACE_H
#define NORMALIS_LEVEL_SPACE_H

#include "src/io/call.h"
#include "src/support/geometry.h"

#include <normalis/level.h>

enum { MOST_CLUSTERS = 16384 };

/* Triangles as three points each. */
typedef struct nrm_soup {
    const nrm_vector *corners;
    size_t count;
} nrm_soup;

typedef struct nrm_space nrm_space;

typedef struct nrm_space_summary {
    size_t dividing_triangles; /* the structural ones that shaped the tree */
    bool simplified;           /* those were only the largest, since all were too intricate */
    bool dwarfed;              /* most triangles are no wider than the cracks that are shut */
    bool inside_out; /* nearly all that is enclosed is solid, as when rooms are wound backwards */
    bool coarsened;  /* the clusters are larger than usual, to bound the work */
    double air_volume;
    double tree_seconds, visibility_seconds;
} nrm_space_summary;

/* Triangles that are degenerate or not finite are passed over. Without `visibility` each cluster
 * sees all. The result is the same on any number of threads. NULL after a failure. */
nrm_space *nrm_divide_space(io_call *call, nrm_soup structural, bool visibility);

/* Valid until the space is freed. It has no groups or faces until nrm_place_faces. */
const nrm_level *nrm_level_of(const nrm_space *space);
const nrm_space_summary *nrm_summary_of(const nrm_space *space);

/* For each triangle, the cluster that holds most of it, or the count of clusters if none does. */
bool nrm_find_homes(io_call *call, nrm_space *space, nrm_soup triangles, uint32_t *homes);

/* Completes the level with the faces that the file will draw. `groups` gives each one's group,
 * usually its home, and never falls. */
bool nrm_place_faces(io_call *call, nrm_space *space, nrm_soup faces, const uint32_t *groups);

/* Accepts NULL. */
void nrm_free_space(nrm_space *space);

#endif
