// Other libraries as contestants. Each is timed on a mesh that is already in its own structure.
#pragma once

#include "entrants.h"

#include <memory>

namespace bench {

Entrant peer_open3d;   // area weights, f64
Entrant peer_openmesh; // uniform weights, f32
Entrant peer_vtk;      // area weights, f32

// A contestant that keeps its normals itself: `normal` fetches one, outside the timing.
inline Contestant keeping_normals(const char *name, Stage &stage, const Job &job,
                                  const std::function<void()> &run,
                                  const std::function<std::array<double, 3>(size_t)> &normal) {
    Contestant contestant = writing_normals(
        name, stage, job,
        [=, &stage] {
            run();
            const nrm_output output = stage.normals(job);
            for (size_t vertex = 0; vertex < stage.view.vertex_count; vertex++) {
                store(output, vertex, normal(vertex));
            }
        },
        true);
    contestant.run = run;
    return contestant;
}

} // namespace bench
