// The ways of doing a job. Each prepares its buffers and returns the call to time.
#pragma once

#include "contest.h"
#include "library.h"
#include "stage.h"

#include <memory>

namespace bench {

using Entrant = Contestant(const Library &library, Stage &stage, const Job &job);

nrm_options options_for(const Job &job);
std::shared_ptr<nrm_plan> make_plan(const Library &library, const Stage &stage, const Job &job);

// A contestant whose `run` writes the stage's normals for `job`.
Contestant writing_normals(const char *name, Stage &stage, const Job &job,
                           const std::function<void()> &run, bool naive = false);

// Normalis.
Entrant plan_update;
Entrant plan_update_xyz; // packed in and out, whatever the job's layouts
Entrant plan_creation;
Entrant one_shot;
Entrant one_shot_allocating; // without a workspace
Entrant face_normals;

// Yardsticks, all on packed arrays.
Entrant textbook; // on one thread, whatever the job's count
Entrant hand_written_sse;
Entrant memory_copy;

} // namespace bench
