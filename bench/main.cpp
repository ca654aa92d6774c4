// normalis_bench: makes a Google Benchmark case of each row on each mesh, and runs them.
#include "rows.h"
#include "settings.h"

#include <benchmark/benchmark.h>

#include <iostream>
#include <optional>

namespace bench {
namespace {

struct Case {
    const Row *row;
    const Source *source;
    Job job;
    Target target;
    int order; // of its line in a table
};

void report(benchmark::State &state, const Case &test, const Stage &stage,
            const std::vector<Contestant> &contestants, const std::vector<Samples> &samples) {
    const auto triangles = static_cast<double>(stage.mesh.triangle_count());
    auto &counters = state.counters;
    for (size_t i = 0; i < contestants.size(); i++) {
        counters["ns." + contestants[i].name] = 1e9 * median(samples[i]) / triangles;
        for (const auto &[what, bytes] : contestants[i].bytes)
            counters[what + "." + contestants[i].name] = bytes / triangles;
    }
    double ratio = paired_ratio(samples[1], samples[0]);
    const char *figure = "speedup";
    if (test.row->figure == Figure::cost) {
        ratio = 1 / ratio;
        figure = "cost";
    } else if (test.row->figure == Figure::bandwidth) {
        ratio *= contestants[0].bytes.at("moved") / contestants[1].bytes.at("moved");
        figure = "bandwidth";
    }
    counters["ratio"] = ratio;
    counters["target_mean"] = test.target.mean;
    counters["target_each"] = test.target.each;
    counters["triangles"] = triangles;
    counters["rounds"] = static_cast<double>(samples[0].size());
    counters["order"] = test.order;
    state.SetLabel(std::string(figure) + " " + contestants[0].name + " " + contestants[1].name);
    state.SetIterationTime(median(samples[0]));
}

class Suite {
  public:
    explicit Suite(Settings chosen)
        : settings(std::move(chosen)), sources(built_in_meshes(settings.miniature, settings.huge)) {
        if (!settings.library.empty())
            library = load_library(settings.library);
        if (!settings.baseline.empty())
            baseline = load_library(settings.baseline);
        // Cases on one mesh run together, so that each is made once and only one is in memory.
        for (const Source &source : sources)
            for (const Shape shape : {Shape::triangles, Shape::quads, Shape::polygons})
                if (std::regex_search(source.name, settings.meshes))
                    add_cases(source, shape);
    }

    // The exit status.
    int run() {
        describe_run();
        const size_t count = benchmark::RunSpecifiedBenchmarks();
        if (count == 0)
            throw std::invalid_argument("no case matches these rows and meshes");
        return failed ? 1 : 0;
    }

  private:
    void add_cases(const Source &source, Shape shape) {
        int order = 0;
        for (const Row &row : rows()) {
            for (const int threads : row.default_threads ? std::vector{0} : settings.threads) {
                Case test{&row, &source, row.job, {}, order++};
                test.job.threads = threads;
                test.job.isa = settings.isa;
                if (threads <= 2)
                    test.target = row.targets[threads / 2];
                const std::string name =
                    row.name + (threads == 0 ? "" : "." + std::to_string(threads) + "t");
                if ((row.sets & source.sets) != 0 && row.job.shape == shape &&
                    std::regex_search(name, settings.rows))
                    add_case(name + "/" + source.name, test);
            }
        }
    }

    // A contest is one iteration: it paces itself, and hands Google Benchmark its real time.
    void add_case(const std::string &name, const Case &test) {
        const auto body = [this, test](benchmark::State &state) {
            while (state.KeepRunning()) {
                try {
                    measure(state, test);
                } catch (const Unavailable &unavailable) {
                    state.SkipWithError(("skipped: " + unavailable.reason).c_str());
                } catch (const std::exception &error) {
                    state.SkipWithError(error.what());
                    failed = true;
                }
            }
        };
        benchmark::RegisterBenchmark(name.c_str(), body)
            ->Iterations(1)
            ->UseManualTime()
            ->Unit(benchmark::kMicrosecond);
    }

    void measure(benchmark::State &state, Case test) {
        if (staged != std::pair(test.source, test.job.shape)) {
            staged = {};
            stage.reset();
            stage.emplace(test.source->make(test.job.shape), true);
            staged = {test.source, test.job.shape};
        }
        Row row = *test.row;
        std::vector<Contestant> contestants;
        if (baseline) {
            contestants = {row.entrants[0](library, *stage, test.job),
                           row.entrants[0](*baseline, *stage, test.job)};
            contestants[1].name = "baseline";
            row.figure = Figure::cost;
            test.row = &row;
            test.target = {};
        } else {
            for (Entrant *entrant : row.entrants)
                contestants.push_back(entrant(library, *stage, test.job));
        }
        report(state, test, *stage, contestants, contest(contestants, settings.pace));
    }

    void describe_run() const {
        Stage probe(grid(2, Shape::triangles), true);
        nrm_options options{};
        options.isa = settings.isa;
        nrm_report result{};
        require(library.normals(&probe.view, probe.positions({}), probe.normals({}), &options,
                                &result));
        benchmark::AddCustomContext("isa", nrm_isa_name(result.isa));
        benchmark::AddCustomContext("compiler", NORMALIS_BENCH_COMPILER);
    }

    Settings settings;
    std::vector<Source> sources;
    Library library;
    std::optional<Library> baseline;
    std::optional<Stage> stage;
    std::pair<const Source *, Shape> staged{};
    bool failed = false;
};

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    try {
        benchmark::Initialize(&argc, argv, bench::print_help);
        return bench::Suite(bench::parse_settings(argc, argv)).run();
    } catch (const std::exception &error) {
        std::cerr << "normalis_bench: " << error.what() << '\n';
        return dynamic_cast<const std::invalid_argument *>(&error) != nullptr ? 2 : 1;
    }
}
