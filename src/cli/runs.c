/* Smoothing groups, from the shading that was chosen back to a model's runs of faces. */
#include "runs.h"

#include <stdlib.h>

/* A file that is silent stays so. Groups cannot describe a crease that fades out, so there they go.
 */
nrm_run *runs_to_suit(const nrm_model *model, nrm_shading shading) {
    nrm_run *runs = calloc(model->run_count + 1, sizeof *runs);
    const bool several = has_smoothing_groups(model);
    for (size_t i = 0; runs && i < model->run_count; i++) {
        runs[i] = model->runs[i];
        if (several || (shading != NRM_SHADING_SMOOTH && runs[i].smoothing_group)) {
            runs[i].smoothing_group = shading == NRM_SHADING_SMOOTH;
            runs[i].faceted = shading == NRM_SHADING_FLAT;
        }
    }
    return runs;
}
