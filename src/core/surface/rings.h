/* The tips round each site, and which of them share an edge. A place is one among the tips sorted
 * by site. Each thread sorts and links the tips of its own sites, so that they stay in its cache.
 */
#ifndef NORMALIS_CORE_SURFACE_RINGS_H
#define NORMALIS_CORE_SURFACE_RINGS_H

#include "src/core/surface/fans.h"

/* The rings of one part's sites. Its places count from 0. */
typedef struct nrm_rings {
    nrm_range sites;
    size_t first_place, place_count; /* among all parts' */
    uint32_t *starts;                /* a place for each site from its first, and the end */
    uint32_t *tips;                  /* at each place; a ring's ascend */
    uint8_t *kinds;                  /* of their triangles */
    int8_t *hops;                    /* as in nrm_sweep */
    uint32_t *scratch;               /* for nrm_ring_links */
} nrm_rings;

/* `spare` is scratch for a number a tip. False for want of memory. */
bool nrm_link_rings(const nrm_fans *fans, nrm_rings rings[], uint32_t *spare);

/* For each tip of any ring, where in the ring the tip is whose first edge is this one's last,
 * reversed; or its own place. It lasts until the next call, with room for as many numbers after. */
uint32_t *nrm_ring_links(const nrm_fans *fans, const nrm_rings *rings, nrm_range ring);

/* Brings the kinds of unmapped triangles up to date with the chart's. */
void nrm_refresh_kinds(const nrm_chart *chart, const nrm_rings *rings);

/* Gives unmapped triangles their orientations, in the chart. Each of `spares` is scratch for a
 * number a tip. False for want of memory. */
bool nrm_orient_unmapped(const nrm_fans *fans, const nrm_rings rings[], uint32_t *spares[2]);

/* `ring` counts from the part's first site. */
static inline nrm_range nrm_ring_at(const nrm_rings *rings, size_t ring) {
    return (nrm_range){rings->starts[ring], rings->starts[ring + 1]};
}

#define NRM_EACH_BYTE (UINT64_MAX / UINT8_MAX)

/* From the lowest byte up. Those past the last place are of no use. */
static inline uint64_t nrm_eight_kinds(const nrm_rings *rings, size_t place) {
    uint64_t kinds;
    memcpy(&kinds, rings->kinds + place, sizeof kinds);
    return kinds;
}

#endif
