// normalis_bench: runs each case as a Google Benchmark.
#include "cases.h"

#include <benchmark/benchmark.h>

#include <fstream>
#include <iostream>
#include <optional>

namespace bench {
namespace {

// Times and sizes are per triangle. The label names the figure and the two sides of the ratio.
void report(benchmark::State &state, const Case &test, Figure figure, const Stage &stage,
            const std::vector<Contestant> &contestants, const std::vector<Samples> &samples) {
    const auto triangles = static_cast<double>(stage.mesh.triangle_count());
    auto &counters = state.counters;
    for (size_t i = 0; i < contestants.size(); i++) {
        counters["ns." + contestants[i].name] = 1e9 * median(samples[i]) / triangles;
        for (const auto &[what, bytes] : contestants[i].bytes) {
            counters[what + "." + contestants[i].name] = bytes / triangles;
        }
    }
    double ratio = paired_ratio(samples[1], samples[0]);
    std::string label = "speedup";
    if (figure == Figure::cost) {
        ratio = 1 / ratio;
        label = "cost";
    } else if (figure == Figure::bandwidth) {
        ratio *= contestants[0].bytes.at("moved") / contestants[1].bytes.at("moved");
        label = "bandwidth";
    }
    counters["ratio"] = ratio;
    counters["target_mean"] = test.target.mean;
    counters["target_each"] = test.target.each;
    counters["triangles"] = triangles;
    counters["rounds"] = static_cast<double>(samples[0].size());
    counters["order"] = test.order;
    counters["sets"] = test.row->sets;
    state.SetLabel(label + " " + contestants[0].name + " " + contestants[1].name);
    state.SetIterationTime(median(samples[0]));
}

std::string processor_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("model name")) {
            return line.substr(line.find(':') + 2);
        }
    }
    return "an unnamed processor";
}

// The instruction set that the library picks when asked for `isa`.
nrm_isa isa_in_use(const Library &library, nrm_isa isa) {
    Stage probe(grid(2, Shape::triangles), true);
    nrm_options options{};
    options.isa = isa;
    nrm_report result{};
    require(
        library.normals(&probe.view, probe.positions({}), probe.normals({}), &options, &result));
    return result.isa;
}

class Suite {
  public:
    explicit Suite(Settings chosen) : settings(std::move(chosen)) {
        sources = settings.folder.empty() ? built_in_meshes(settings.miniature, settings.huge)
                                          : folder_meshes(settings.folder);
        if (settings.baseline_first) {
            load(baseline, settings.baseline);
        }
        load(library, settings.library);
        load(baseline, settings.baseline);
    }

    // Whether every case gave the right result.
    bool run() {
        benchmark::AddCustomContext("processor", processor_name());
        benchmark::AddCustomContext("isa", nrm_isa_name(isa_in_use(library, settings.isa)));
        benchmark::AddCustomContext("compiler", NORMALIS_BENCH_COMPILER);
        if (settings.miniature) {
            benchmark::AddCustomContext("caveat", "a check of outputs: its times mean nothing");
        }
        // A contest paces itself, so it is one iteration, which reports its own real time.
        for (const Case &test : select_cases(settings, sources)) {
            benchmark::RegisterBenchmark(
                test.name.c_str(), [this, test](benchmark::State &state) { attempt(state, test); })
                ->Iterations(1)
                ->UseManualTime()
                ->Unit(benchmark::kMicrosecond);
        }
        if (benchmark::RunSpecifiedBenchmarks() == 0) {
            throw std::invalid_argument("no case matches these rows and meshes");
        }
        return !failed;
    }

  private:
    static void load(Library &slot, const std::string &path) {
        if (!path.empty()) {
            slot = load_library(path);
        }
    }

    void attempt(benchmark::State &state, const Case &test) {
        while (state.KeepRunning()) {
            try {
                if (settings.baseline.empty()) {
                    time_rivals(state, test, stage_for(test));
                } else {
                    time_revisions(state, test, stage_for(test));
                }
            } catch (const Unavailable &unavailable) {
                state.SkipWithError(("skipped: " + unavailable.reason).c_str());
            } catch (const std::exception &error) {
                // A file that cannot be read says nothing about either revision.
                const bool skip = !settings.baseline.empty() &&
                                  dynamic_cast<const Unreadable *>(&error) != nullptr;
                state.SkipWithError(
                    ((skip ? "skipped: " : "") + std::string(error.what())).c_str());
                failed |= !skip;
            }
        }
    }

    // Only one mesh is in memory at a time.
    Stage &stage_for(const Case &test) {
        if (!current || staged != std::pair(test.source, test.job.shape)) {
            current.reset();
            staged = {test.source, test.job.shape};
            current.emplace(test.source->make(test.job.shape), settings.folder.empty()).awkward =
                (test.source->sets & awkward_set) != 0;
        }
        return *current;
    }

    void time_rivals(benchmark::State &state, const Case &test, Stage &stage) const {
        std::vector<Contestant> contestants;
        contestants.reserve(test.row->entrants.size());
        for (Entrant *entrant : test.row->entrants) {
            contestants.push_back(entrant(library, stage, test.job));
        }
        report(state, test, test.row->figure, stage, contestants,
               contest(contestants, settings.pace));
    }

    // Going first can matter, so a comparison gives each revision that place in half its processes.
    void time_revisions(benchmark::State &state, const Case &test, Stage &stage) const {
        Entrant *entrant = test.row->entrants[0];
        const bool swapped = settings.baseline_first;
        std::vector contestants{entrant(swapped ? baseline : library, stage, test.job),
                                entrant(swapped ? library : baseline, stage, test.job)};
        contestants[swapped ? 0 : 1].name = "baseline";
        std::vector<Samples> samples = contest(contestants, settings.pace);
        if (swapped) {
            std::swap(contestants[0], contestants[1]);
            std::swap(samples[0], samples[1]);
        }
        report(state, test, Figure::cost, stage, contestants, samples);
    }

    Settings settings;
    std::vector<Source> sources;
    Library library, baseline;
    std::optional<Stage> current;
    std::pair<const Source *, Shape> staged{};
    bool failed = false;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    try {
        benchmark::Initialize(&argc, argv, bench::print_help);
        return bench::Suite(bench::parse_settings(argc, argv)).run() ? 0 : 1;
    } catch (const std::exception &error) {
        std::cerr << "normalis_bench: " << error.what() << '\n';
        return 2;
    }
}
