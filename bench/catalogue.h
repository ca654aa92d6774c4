// The named meshes, and the sets of them that rows run on.
#pragma once

#include "mesh.h"

#include <functional>
#include <stdexcept>

namespace bench {

// Flags: a mesh may be in several sets.
enum Set : unsigned {
    bench_set = 1U << 0U,
    large_set = 1U << 1U,  // too large for the caches
    small_set = 1U << 2U,  // 100 to 10,000 triangles
    growth_set = 1U << 3U, // would show a cost that is not linear
    uv_set = 1U << 4U,     // with UVs, and cut along their seams
    million_vertices = 1U << 5U,
    million_triangles = 1U << 6U,
    awkward_set = 1U << 7U, // see awkward.h
    height_set = 1U << 8U,  // square grids, in rows
};

struct Source {
    std::string name;
    unsigned sets;
    std::function<Mesh(Shape)> make;
};

// `miniature` keeps the names and shrinks the meshes, to check results quickly.
// `huge` adds a mesh of 50 million triangles.
std::vector<Source> built_in_meshes(bool miniature, bool huge);

struct Unreadable : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The mesh files in `folder`, as a bench set. Each is read when it is first made, which
// may throw Unreadable.
std::vector<Source> folder_meshes(const std::string &folder);

} // namespace bench
