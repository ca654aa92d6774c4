/* Finds whether the faces of a large mesh, in their order, move along its vertices in a narrow
 * band, as those of a grid, a soup or an optimised index buffer do. */
#ifndef NORMALIS_CORE_BAND_H
#define NORMALIS_CORE_BAND_H

#include "src/core/call.h"

/* In vertices, back from the end of all that has been touched. */
typedef struct nrm_band {
    size_t lag;   /* how far a later run can start */
    size_t width; /* how far a run starts, once it has been counted itself */
} nrm_band;

/* If it finds one, the indices are good and `touched` has the range of each share of the faces. It
 * gives up at the first run that is too wide, so a scattered mesh pays next to nothing. */
bool nrm_find_band(const nrm_call *call, const nrm_mesh *mesh, size_t parts, nrm_range touched[],
                   nrm_band *band);

#endif
