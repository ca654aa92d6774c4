/* The vertices whose normals `normalis check` would object to. */
#ifndef NORMALIS_VIEW_FAULTS_H
#define NORMALIS_VIEW_FAULTS_H

#include "subject.h"

/* For each of the model's vertices, whether a normal of it is zero, not finite or facing away. For
 * the caller to free; it may be NULL after a failure. The subject must have been surveyed. */
bool *nrm_find_faults(io_call *call, const subject *shown);

#endif
