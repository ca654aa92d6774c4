// A case is one row on one mesh and one thread count.
#pragma once

#include "rows.h"
#include "settings.h"

namespace bench {

struct Case {
    std::string name; // such as plan.area.2t/grid
    const Row *row;
    const Source *source;
    Job job;
    Target target;
    int order; // of its line in a table
};

// The cases that the settings ask for. Those on one mesh are adjacent, so that it is made once.
std::vector<Case> select_cases(const Settings &settings, const std::vector<Source> &sources);

} // namespace bench
