/* The stages of lighting. */
#include "level/job.h"

bool nrm_light_level(level_job *job, const nrm_lighting *lighting) {
    (void)lighting;
    return nrm_fail(job->call, NRM_IO_ERROR_ARGUMENT, "this build has no lighting; use --no-light");
}
