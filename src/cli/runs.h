/* Smoothing groups, from the shading that was chosen back to a model's runs of faces. */
#ifndef NORMALIS_CLI_RUNS_H
#define NORMALIS_CLI_RUNS_H

#include "cli.h"
#include "src/io/runs.h"

/* The runs, with smoothing groups that agree with normals of the given kind; NULL without memory.
 */
nrm_run *runs_to_suit(const nrm_model *model, nrm_shading shading);

#endif
