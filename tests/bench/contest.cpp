// The order of a contest's turns, and its statistics.
#include "contest.h"

#include <criterion/criterion.h>
#include <stdexcept>

using namespace bench;

namespace {
constexpr Pace three_bare_rounds{.seconds = 0, .rounds = 3, .burst = 0};
}

Test(contest, each_turn_warms_up_and_contestants_alternate) {
    std::string calls;
    const auto samples = contest({{"a", 1, [&] { calls += 'a'; }, [&] { calls += 'A'; }},
                                  {"b", 2, [&] { calls += 'b'; }, [&] { calls += 'B'; }}},
                                 three_bare_rounds);
    cr_assert_str_eq(calls.c_str(), "aabbaabbaabbAB");
    cr_assert(samples.size() == 2 && samples[0].size() == 3 && samples[1].size() == 3);
}

Test(contest, a_wrong_result_names_its_contestant) {
    std::string message;
    try {
        contest({{"right", 1, [] {}, [] {}},
                 {"hasty", 1, [] {}, [] { throw std::runtime_error("wrong"); }}},
                three_bare_rounds);
    } catch (const std::runtime_error &error) {
        message = error.what();
    }
    cr_assert_str_eq(message.c_str(), "hasty: wrong");
}

Test(statistics, median_of_odd_and_even_counts) {
    cr_assert(median({9, 1, 4}) == 4);
    cr_assert(median({100, 2, 8, 1}) == 4);
}

Test(statistics, pairing_cancels_drift_and_outvotes_a_spike) {
    cr_assert(paired_ratio({2, 4, 600, 16, 32}, {1, 2, 4, 8, 16}) == 2);
    cr_assert(paired_ratio({1, 2, 4, 8, 16}, {2, 4, 600, 16, 32}) == 0.5);
}
