// The options of normalis_bench: one table for parsing and for help.
#include "settings.h"

#include <benchmark/benchmark.h>
#include <getopt.h>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

template <class Number> Number in_range(const std::string &text, Number least, Number most) {
    std::istringstream stream(text);
    Number number{};
    if (stream >> number && stream.eof() && least <= number && number <= most) {
        return number;
    }
    std::ostringstream message;
    message << "'" << text << "' is not a number from " << least << " to " << most;
    throw std::runtime_error(message.str());
}

std::vector<int> thread_counts(const std::string &text) {
    std::istringstream stream(text + ",");
    std::vector<int> counts;
    for (std::string item; std::getline(stream, item, ',');) {
        counts.push_back(in_range(item, 1, 1024));
    }
    return counts;
}

nrm_isa isa_named(const std::string &name) {
    std::string available;
    for (int value = NRM_ISA_AUTO; value <= NRM_ISA_NEON; value++) {
        const auto isa = static_cast<nrm_isa>(value);
        if (!nrm_isa_available(isa)) {
            continue;
        }
        if (name == nrm_isa_name(isa)) {
            return isa;
        }
        available += std::string(" ") + nrm_isa_name(isa);
    }
    throw std::runtime_error("'" + name + "' is not one of this machine's:" + available);
}

struct Option {
    const char *name, *value, *help;
    void (*apply)(Settings &settings, const char *text);
};

constexpr Option options[] = {
    {"rows", "REGEX", "only rows whose name has a match",
     [](Settings &s, const char *text) { s.rows = text; }},
    {"meshes", "REGEX", "only meshes whose name has a match",
     [](Settings &s, const char *text) { s.meshes = text; }},
    {"folder", "DIR", "the meshes in this folder, in place of the built-in ones",
     [](Settings &s, const char *text) {
         s.folder = text;
         if (s.folder.empty()) {
             throw std::runtime_error("the name is empty");
         }
     }},
    {"sample", nullptr, "run each row on one small mesh, in place of its set",
     [](Settings &s, const char *) { s.sample = true; }},
    {"threads", "N,N", "thread counts (1,2)",
     [](Settings &s, const char *text) { s.threads = thread_counts(text); }},
    {"isa", "NAME", "the instruction set (auto)",
     [](Settings &s, const char *text) { s.isa = isa_named(text); }},
    {"seconds", "S", "the least time for a case (0.2)",
     [](Settings &s, const char *text) { s.pace.seconds = in_range(text, 0.0, 3600.0); }},
    {"rounds", "N", "the least rounds for a case (3)",
     [](Settings &s, const char *text) { s.pace.rounds = in_range(text, 1, 1000000); }},
    {"burst", "S", "the length of a warm-up, and of a timed burst (0.001)",
     [](Settings &s, const char *text) { s.pace.burst = in_range(text, 0.0, 60.0); }},
    {"huge", nullptr, "add a mesh of 50 million triangles to create.growth",
     [](Settings &s, const char *) { s.huge = true; }},
    {"check", nullptr, "run each case once on a small mesh, to verify its output",
     [](Settings &s, const char *) {
         s.miniature = true;
         s.pace = {.seconds = 0, .rounds = 1, .burst = 0};
     }},
    {"library", "FILE", "time this shared library in place of the linked one",
     [](Settings &s, const char *text) { s.library = text; }},
    {"baseline", "FILE", "time this shared library in place of each yardstick",
     [](Settings &s, const char *text) { s.baseline = text; }},
    {"baseline-first", nullptr, "load, prepare and time the baseline before the other library",
     [](Settings &s, const char *) { s.baseline_first = true; }},
};

} // namespace

Settings parse_settings(int argc, char **argv) {
    std::vector<option> table;
    for (const Option &entry : options) {
        table.push_back({entry.name, entry.value ? required_argument : no_argument, nullptr, 0});
    }
    table.push_back({});

    Settings settings;
    settings.rows = settings.meshes = "";
    opterr = 0;
    for (int found = 0, index = 0;
         (found = getopt_long(argc, argv, "", table.data(), &index)) >= 0;) {
        if (found != 0) {
            throw std::invalid_argument(std::string(argv[optind - 1]) +
                                        ": unknown option, or its value is missing");
        }
        try {
            options[index].apply(settings, optarg);
        } catch (const std::runtime_error &error) {
            throw std::invalid_argument(std::string("--") + options[index].name + ": " +
                                        error.what());
        }
    }
    if (optind < argc) {
        throw std::invalid_argument(std::string(argv[optind]) + ": not an option");
    }
    return settings;
}

void print_help() {
    std::cout << "Times Normalis against its yardsticks. scripts/bench makes tables of this.\n\n";
    for (const Option &entry : options) {
        std::cout << "  --" << std::left << std::setw(16)
                  << std::string(entry.name) + " " + (entry.value ? entry.value : "") << entry.help
                  << '\n';
    }
    std::cout << "\nGoogle Benchmark's options work too:" << std::endl;
    benchmark::PrintDefaultHelp();
}

} // namespace bench
