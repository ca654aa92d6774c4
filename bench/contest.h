// Times several ways of doing one job, turn and turn about.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

struct Contestant {
    std::string name;
    int threads;                           // 0 when the contestant decides
    std::function<void()> run;             // the work that is timed
    std::function<void()> check;           // runs it once more, and throws if the result is wrong
    std::map<std::string, double> bytes{}; // sizes to report, by name
};

struct Pace {
    double seconds = 0.2; // rounds go on for this long,
    size_t rounds = 3;    // and until there are this many
    double burst = 1e-3;  // the seconds of one timed burst, and of the warm-up before it
};

// Seconds for one call: a sample from each round.
using Samples = std::vector<double>;

// The samples of each contestant. Throws, naming it, if one gives a wrong result.
std::vector<Samples> contest(const std::vector<Contestant> &contestants, const Pace &pace);

double median(Samples samples);

// The median over rounds of a / b. Noise that lasts a round cancels, and briefer noise is outvoted.
double paired_ratio(const Samples &a, const Samples &b);

} // namespace bench
