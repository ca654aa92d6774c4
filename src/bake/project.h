/* From points of the low mesh to the points of the high mesh that they stand for. */
#ifndef NORMALIS_BAKE_PROJECT_H
#define NORMALIS_BAKE_PROJECT_H

#include "job.h"
#include "src/image/texels.h"

typedef struct landing {
    bool found;
    bool met_back;     /* of the high mesh, on the way */
    uint32_t triangle; /* of the high mesh */
    double height;     /* along the aim, above the low surface */
    nrm_vector normal; /* as interpolated: not normalised, and not zero */
} landing;

/* Takes a batch of the texel walk. Within the job's distance it finds the outermost surface that
 * faces the ray and belongs to no other piece of the low mesh; failing that, the nearest within the
 * job's limit. With a distance of 0 it does only the latter. */
void nrm_project(const bake_job *job, const texel_sample *samples, size_t count, landing *landings);

#endif
