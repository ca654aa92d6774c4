/* Making charts, cutting them, and placing them on pages. */
#ifndef NORMALIS_LEVEL_CHARTS_H
#define NORMALIS_LEVEL_CHARTS_H

#include "job.h"

static inline double texels_along(const level_job *job, const chart *flat, size_t axis) {
    return fmax(ceil(flat->extent[axis] * flat->density - 1e-6) + 1, job->settings.least_chart);
}

/* ---- charts.c ---- */

/* The corners that meet at each point. Corner i of piece p has the number 3 p + i. */
typedef struct corner_rings {
    uint32_t *starts;  /* for each point and one more: a place in `corners` */
    uint32_t *corners; /* point by point */
    uint32_t *places;  /* for each corner, its own place in those */
} corner_rings;

/* Free `starts` afterwards. */
bool nrm_list_rings(const level_job *job, corner_rings *rings);

/* The places of the corners at the same point. At a hub, only of those that are listed near. */
nrm_level_span nrm_ring_of(const level_job *job, const corner_rings *rings, size_t corner);

/* Whether two corners have one normal, so that the light should be the same at both. */
bool nrm_shaded_alike(const level_job *job, size_t corner, size_t other);

/* Merges the pieces that have no chart into fitted ones, of the fine density. */
bool nrm_make_charts(level_job *job);

/* Finds the axes, the origin and the extent of its smallest rectangle. */
void nrm_fit_chart(const level_job *job, chart *flat);

/* ---- cuts.c. A piece that shares an edge with one that is cut is cut too, so no crack opens. ----
 */

/* Where a face stands on a chart, with air on both sides of it. */
typedef struct obstacle {
    uint32_t chart;
    nrm_vector point, normal;
} obstacle;

/* Cuts each chart along the planes that have many obstacles, and then until none is too large.
 * `obstacles` are reordered, and those of one chart must be together. */
bool nrm_cut_charts(level_job *job, obstacle *obstacles, size_t count);

/* ---- atlas.c ---- */

double nrm_total_area(const level_job *job);

/* To two digits. */
double nrm_rounded(double value);

/* Settles the density, and makes the charts for it. A texel tries so many lamps. */
bool nrm_lay_out_charts(level_job *job, double lamp_count);

/* Makes the pages anew. Pieces of different groups share none. */
bool nrm_pack_charts(level_job *job);

#endif
