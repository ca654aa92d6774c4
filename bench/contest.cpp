// The rounds of a contest, and the statistics of their samples.
#include "contest.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <omp.h>
#include <stdexcept>

namespace bench {
namespace {

double now() {
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(time).count();
}

// The warm-up fills the caches with this contestant's own data, starts its threads, and counts
// the calls that fit in a burst, so that the burst itself need not read the clock.
double turn(const Contestant &contestant, double burst) {
    // Idle workers spin for a while, which slows a lone thread on the same core.
    if (contestant.threads == 1) {
        omp_pause_resource_all(omp_pause_soft);
    }
    size_t calls = 0;
    const double warm = now() + burst;
    do {
        contestant.run();
        calls++;
    } while (now() < warm);

    const double start = now();
    for (size_t call = 0; call < calls; call++) {
        contestant.run();
    }
    return (now() - start) / static_cast<double>(calls);
}

} // namespace

std::vector<Samples> contest(const std::vector<Contestant> &contestants, const Pace &pace) {
    std::vector<Samples> samples(contestants.size());
    const double end = now() + pace.seconds;
    for (size_t round = 0; round < pace.rounds || now() < end; round++) {
        // Always in one order: two turns running would leave that contestant the warmer.
        for (size_t who = 0; who < contestants.size(); who++) {
            samples[who].push_back(turn(contestants[who], pace.burst));
        }
    }
    for (const Contestant &contestant : contestants) {
        try {
            contestant.check();
        } catch (const std::runtime_error &error) {
            throw std::runtime_error(contestant.name + ": " + error.what());
        }
    }
    return samples;
}

// Of two middle values the geometric mean is taken, so that inverse ratios have inverse medians.
double median(Samples samples) {
    std::sort(samples.begin(), samples.end());
    return std::sqrt(samples[(samples.size() - 1) / 2] * samples[samples.size() / 2]);
}

double paired_ratio(const Samples &a, const Samples &b) {
    Samples ratios(a.size());
    std::transform(a.begin(), a.end(), b.begin(), ratios.begin(), std::divides());
    return median(ratios);
}

} // namespace bench
