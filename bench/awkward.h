// Meshes on which getting the normals right costs most, beside a loop that does not try.
#pragma once

#include "catalogue.h"

namespace bench {

// They are all of triangles. `miniature` is as for built_in_meshes.
std::vector<Source> awkward_meshes(bool miniature);

} // namespace bench
