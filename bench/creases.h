// Contestants that weld a mesh's seams and keep its creases.
#pragma once

#include "entrants.h"

namespace bench {

// A plan's update, from the positions of the mesh as it was before the split.
Entrant creased_plan;
// The same from a position for each split vertex, as in a vertex buffer.
Entrant creased_plan_on_buffer;
// The split and one call of nrm_normals, with all their allocations.
Entrant creased_one_shot;

} // namespace bench
