// Crosses the rows with the thread counts and the meshes.
#include "cases.h"

#include <algorithm>

namespace bench {
namespace {

std::vector<int> thread_counts(const Row &row, const Settings &settings) {
    if (row.threads == Threads::each_count) {
        return settings.threads;
    }
    return {row.threads == Threads::one ? 1 : 0};
}

// A case, as yet without a mesh, for each line of the table.
std::vector<Case> select_lines(const Settings &settings) {
    std::vector<Case> lines;
    for (const Row &row : rows()) {
        for (const int threads : thread_counts(row, settings)) {
            Case line{row.name, &row, nullptr, row.job, {}, static_cast<int>(lines.size())};
            line.job.threads = threads;
            line.job.isa = settings.isa;
            if (threads > 0) {
                line.name += "." + std::to_string(threads) + "t";
            }
            if (threads <= 2) {
                line.target = row.targets[threads / 2];
            }
            if (std::regex_search(line.name, settings.rows)) {
                lines.push_back(line);
            }
        }
    }
    return lines;
}

// The small mesh that stands for a row's whole set. Both paths change their ways beyond the
// cache, so their main rows get a second.
bool is_sample(const std::string &line, const std::string &mesh) {
    constexpr std::pair<const char *, const char *> samples[] = {
        {"awkward.", "collapses"},   {"bandwidth.", "grid_500k"},    {"batch.", "tile_257"},
        {"creased.", "uv_elephant"}, {"create.growth", "strip_20k"}, {"partial.", "grid_500k"},
        {"small.", "patch_300"},     {"tangents.", "uv_elephant"},   {"terrain.", "tile_257"},
        {"volume.", "elephant"},     {"jvp.", "elephant"},           {"vjp.", "elephant"}};
    for (const auto &[prefix, sample] : samples) {
        if (line.starts_with(prefix)) {
            return mesh == sample;
        }
    }
    return mesh == "armadillo" || (mesh == "grid_500k" && (line.starts_with("plan.area.") ||
                                                           line.starts_with("once.area.")));
}

bool differ_only_in_yardstick(const Case &a, const Case &b) {
    return a.source == b.source && a.job == b.job && a.row->entrants[0] == b.row->entrants[0];
}

} // namespace

std::vector<Case> select_cases(const Settings &settings, const std::vector<Source> &sources) {
    std::vector<Case> lines = select_lines(settings), cases;
    std::stable_sort(lines.begin(), lines.end(),
                     [](const Case &a, const Case &b) { return a.job.shape < b.job.shape; });
    for (const Source &source : sources) {
        if (!std::regex_search(source.name, settings.meshes)) {
            continue;
        }
        for (Case test : lines) {
            const bool wanted = settings.sample ? is_sample(test.name, source.name)
                                                : (test.row->sets & source.sets) != 0;
            test.name += "/" + source.name;
            test.source = &source;
            const auto repeats = [&](const Case &other) {
                return !settings.baseline.empty() && differ_only_in_yardstick(test, other);
            };
            if (wanted && std::none_of(cases.begin(), cases.end(), repeats)) {
                cases.push_back(test);
            }
        }
    }
    return cases;
}

} // namespace bench
