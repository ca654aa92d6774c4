// What the command line asks of normalis_bench.
#pragma once

#include "contest.h"

#include <normalis/normalis.h>

#include <regex>

namespace bench {

struct Settings {
    std::regex rows, meshes; // a case runs if both are found in its names
    std::vector<int> threads{1, 2};
    nrm_isa isa = NRM_ISA_AUTO;
    Pace pace;
    bool miniature = false, huge = false, sample = false, baseline_first = false;
    std::string folder;            // the user's meshes, in place of the built-in ones
    std::string library, baseline; // shared libraries
};

// Throws std::invalid_argument, naming the option, on wrong usage.
Settings parse_settings(int argc, char **argv);

void print_help();

} // namespace bench
