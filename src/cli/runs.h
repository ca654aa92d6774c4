/* What a model's runs of faces say about its parts and its smoothing groups. */
#ifndef NORMALIS_CLI_RUNS_H
#define NORMALIS_CLI_RUNS_H

#include "cli.h"
#include "src/support/runs.h"

/* A part is the faces of one object's name or, outside any object, of one group's. Gives each
 * vertex the part of its first face. *parts is for the caller to free, and NULL if there is only
 * one. */
nrm_status find_parts(const nrm_model *model, uint32_t **parts, size_t *count);

/* The runs, with smoothing groups that agree with normals of the given kind; NULL without memory.
 */
nrm_run *runs_to_suit(const nrm_model *model, nrm_shading shading);

#endif
