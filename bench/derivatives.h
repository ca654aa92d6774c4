// Contestants that compute shape derivatives, of vertex or face normals as the job says.
#pragma once

#include "entrants.h"

namespace bench {

Entrant jacobian_vector;
Entrant vector_jacobian;

} // namespace bench
