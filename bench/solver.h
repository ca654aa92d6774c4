// Contestants that give what solvers need.
#pragma once

#include "entrants.h"

namespace bench {

// Sums alone.
Entrant plan_sums;
Entrant one_shot_sums;
// Sums, and then normals from them.
Entrant plan_in_two_steps;
Entrant one_shot_in_two_steps;
Entrant nodal_areas;
// The stage's vertices lie at random among 32 million nodes, or a thousand times their number.
Entrant plan_in_volume;
Entrant one_shot_in_volume;

} // namespace bench
