/* The tips round each site, and which of them share an edge. A place is one among the tips sorted
 * by site. Each thread sorts and links the tips of its own sites, so that they stay in its cache.
 */
#ifndef NORMALIS_CORE_SURFACE_RINGS_H
#define NORMALIS_CORE_SURFACE_RINGS_H

#include "src/core/surface/fans.h"

#define NRM_UNMATCHED NRM_NONE

/* The rings of one part's sites. Its places count from 0. */
typedef struct nrm_rings {
    nrm_range sites;
    size_t first_place, place_count; /* among all parts' */
    uint32_t *starts;                /* a place for each site, and the end of the last */
    uint32_t *tips;                  /* at each place; a ring's ascend */
    uint8_t *kinds;                  /* of their triangles */
    /* For each place: where in the ring the tip is whose first edge is this one's last, reversed.
     */
    uint32_t *onward;
    uint32_t *scratch; /* as much as the largest ring needs, to link it or for a number a tip */
} nrm_rings;

/* Each of `spares` is scratch for a number a tip. False for want of memory. */
bool nrm_link_rings(const nrm_fans *fans, nrm_rings rings[], uint32_t *spares[2]);

/* Gives unmapped triangles their orientations, in the chart. False for want of memory. */
bool nrm_orient_unmapped(const nrm_fans *fans, const nrm_rings rings[], uint32_t *spares[2]);

static inline nrm_range nrm_ring_at(const nrm_rings *rings, size_t site) {
    const uint32_t *start = rings->starts + (site - rings->sites.begin);
    return (nrm_range){start[0], start[1]};
}

#endif
