// Contestants that update part of a mesh, or many meshes at once.
#pragma once

#include "entrants.h"

namespace bench {

// The hundredth of the vertices that lie nearest to one of them have moved.
Entrant partial_update;
// As many triangles as the stage has, in meshes of about a thousand with a plan each.
Entrant batch_of_plans;
// The same, as poses of one plan.
Entrant batch_of_poses;
// The same without plans.
Entrant batch_of_meshes;

} // namespace bench
