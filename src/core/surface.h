/* What a plan adds to its normals when its mesh has UVs or authored normals. */
#ifndef NORMALIS_CORE_SURFACE_H
#define NORMALIS_CORE_SURFACE_H

#include "src/core/plan.h"

/* Sets the `surface` of each of the plan's units, in memory that the plan keeps. */
nrm_status nrm_plan_surface(nrm_plan *plan, const nrm_call *call, const nrm_mesh *mesh);

/* Writes a unit's normals and tangents, and returns how many got the fallback. `normals` has a
 * point of the job's precision for each place: a unit vector, or zero where that is undefined. */
size_t nrm_run_surface(const nrm_call *call, const nrm_frame *frame, const nrm_unit *unit,
                       const void *normals);

#endif
