// Runs each workload through graze and through the peers that were built in, and compares their speed and answers.
// It takes Google Benchmark's options; GRAZE_SEED in the environment gives other inputs.

#include <benchmark/benchmark.h>

#include <fstream>
#include <iostream>
#include <set>

#include "harness.hpp"
#include "standings.hpp"

namespace compare {
namespace {

struct Contender {
    std::string name;
    void (*run)(const Options&);
};

std::vector<Contender>& contenders() {
    static std::vector<Contender> all;
    return all;
}

struct Report {
    double nanoseconds = 0;
    double check = 0;
} last_report;

/// The workloads time themselves, so each is one iteration with a manual time.
void register_workloads(const Contender& contender, std::uint64_t seed, Standings& standings) {
    std::vector<std::string> offered;
    contender.run({.offered = &offered});
    for (const std::string& workload : std::set(offered.begin(), offered.end())) {
        const auto run = [=, &standings](benchmark::State& state) {
            while (state.KeepRunning()) {
                contender.run({.seed = seed, .workload = workload});
                state.SetIterationTime(last_report.nanoseconds * 1e-9);
            }
            state.counters["check"] = last_report.check;
            standings.add(workload, contender.name, last_report.nanoseconds, last_report.check);
        };
        benchmark::RegisterBenchmark((workload + "/" + contender.name).c_str(), run)->Iterations(1)->UseManualTime();
    }
}

}  // namespace

Entry::Entry(const char* contender, void (*run)(const Options&)) { contenders().push_back({contender, run}); }

void report(const std::string& /*workload*/, double nanoseconds, double check) { last_report = {nanoseconds, check}; }

}  // namespace compare

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    const char* seed = std::getenv("GRAZE_SEED");
    compare::Standings standings;
    for (const auto& contender : compare::contenders()) {
        compare::register_workloads(contender, seed != nullptr ? std::strtoull(seed, nullptr, 10) : 1, standings);
    }
    benchmark::RunSpecifiedBenchmarks();
    std::ofstream chart("compare.svg");
    standings.print_chart(chart);
    return standings.print_table(std::cout) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "graze: " << error.what() << '\n';
    return 2;
}
