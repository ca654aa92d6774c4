/* Cuts any simple polygon into triangles in time n log n, without regard to their shapes. */
#ifndef NORMALIS_CORE_SURFACE_RISING_H
#define NORMALIS_CORE_SURFACE_RISING_H

#include "kernels/view.h"

/* The bytes of scratch, aligned as a double, for each corner. */
#define NRM_RISING_SCRATCH ((size_t)96)

/* The polygon's corners are the `points` that `corners` name, counter-clockwise in x and y. Writes
 * count - 2 triangles of those names that use them all, or else returns false, as it may if the
 * polygon crosses itself. */
bool nrm_cut_by_rising(const nrm_vector points[], const uint32_t corners[], size_t count,
                       void *scratch, uint32_t *triangles);

#endif
