// A row is one job, the contestants that do it, and the figure that Normalis must reach.
#pragma once

#include "catalogue.h"
#include "entrants.h"

namespace bench {

enum class Figure {
    speedup,   // the yardstick's time over ours; the target is a floor
    cost,      // our time over the yardstick's; the target is a ceiling
    bandwidth, // our bytes a second over the yardstick's
};

enum class Threads { each_count, one, library_default };

// Zero means none.
struct Target {
    double mean = 0; // for the geometric mean over the meshes
    double each = 0; // for every mesh
};

struct Row {
    const char *name;
    std::vector<Entrant *> entrants; // ours, its yardstick, then any others to time beside them
    Job job{};
    std::array<Target, 2> targets{}; // on one thread (or the default), and on two
    unsigned sets = bench_set;
    Figure figure = Figure::speedup;
    Threads threads = Threads::each_count;
};

const std::vector<Row> &rows();

} // namespace bench
