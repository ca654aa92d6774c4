// Contestants that give tangents to a mesh with UVs, whose normals are smooth across its seams.
#pragma once

#include "entrants.h"

namespace bench {

// A plan's update of normals and tangents.
Entrant tangent_plan;
// The same, with authored normals.
Entrant authored_tangent_plan;
// One call of nrm_tangents, with all its allocations.
Entrant tangent_one_shot;

} // namespace bench
