/* Which corners share a tangent, and what it is. Steps that return a bool return false for want of
 * memory.
 *
 * A site is what MikkTSpace calls a vertex: a position, a normal and a UV. A fan is a series of
 * tips round a site whose triangles share edges and an orientation. */
#ifndef NORMALIS_CORE_SURFACE_FANS_H
#define NORMALIS_CORE_SURFACE_FANS_H

#include "src/core/surface/chart.h"
#include "src/core/surface/rack.h"

typedef struct nrm_fans {
    nrm_chart chart;

    /* After nrm_find_sites. */
    size_t site_count;
    const uint32_t *corner_sites, *tip_sites;

    /* After nrm_find_fans. A fan's first tip is one that is not collapsed, if it has any. */
    size_t count;
    const uint32_t *tips;   /* of each fan in turn, in order round its site */
    const uint8_t *kinds;   /* of those, as in nrm_ordered_tips */
    const uint32_t *starts; /* count + 1 places in `tips` */
    uint32_t *tip_fans;

    /* At the end. Entries from `count` on blend the fans that meet in one corner. */
    nrm_format precision;
    void *table;     /* for each entry, a tangent and its sign */
    bool *undefined; /* for each entry */
    size_t entry_count;
    uint32_t *entries; /* of each corner */
    uint32_t *donors;  /* for each corner, the tip that it takes after; NULL without polygons */
} nrm_fans;

/* Checks the source and takes every step, in f64 if `precision` or the source is. The source's
 * normals tell sites apart, and the tangents rest on those too unless there are `shading` ones. */
nrm_status nrm_solve_tangents(nrm_fans *fans, nrm_welded *welded, const nrm_tangent_source *source,
                              const nrm_input *shading, nrm_format precision);

bool nrm_find_sites(nrm_fans *fans);
bool nrm_find_fans(nrm_fans *fans);

/* The corner at a fan's hub. */
static inline uint32_t nrm_fan_corner(const nrm_fans *fans, size_t fan) {
    return nrm_tip_corner(&fans->chart, fans->tips[fans->starts[fan]]);
}

static inline nrm_vector nrm_entry_tangent(const nrm_fans *fans, size_t entry, double *sign) {
    nrm_tangent_input table = nrm_tangent_input_strided(fans->table, 0, fans->precision);
    *sign = nrm_read_sign(&table, entry);
    return nrm_read_vector(&table.directions, entry);
}

/* The most points that a fan's wheel can have. */
static inline size_t nrm_wheel_bound(const nrm_fans *fans, size_t fan) {
    return 1 + 3 * (size_t)(fans->starts[fan + 1] - fans->starts[fan]);
}

void nrm_draft_fan(const nrm_fans *fans, size_t fan, nrm_draft *wheel);

/* Leaves `vs` NULL if the kernel cannot draft these fans. */
bool nrm_begin_drafting(const nrm_fans *fans, nrm_drafting *drafting);

/* Drafts the first fans of a range into a rack, closes it, and returns how many. Only the last can
 * be long: its length says so, and `wheels` have only its hub. */
size_t nrm_draft_fans(const nrm_fans *fans, const nrm_drafting *drafting, nrm_range range,
                      nrm_rack *rack, nrm_wheels *wheels);

#endif
