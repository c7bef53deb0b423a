// What every contender shares: options, a portable random source, and the timing loop.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <limits>
#include <string>
#include <vector>

namespace compare {

/// What a contender is asked to run.
struct Options {
    std::uint64_t seed = 1;
    std::string workload{};                       ///< The one to run.
    std::vector<std::string>* offered = nullptr;  ///< If set, it collects the names of all that could be.

    [[nodiscard]] bool wants(const std::string& name) const {
        if (offered != nullptr) offered->push_back(name);
        return name == workload;
    }
};

/// Constructing one enters a contender, which runs those of its workloads that the options want.
struct Entry {
    Entry(const char* contender, void (*run)(const Options&));
};

/// SplitMix64: the same numbers with every standard library.
struct Rng {
    std::uint64_t state;

    std::uint64_t next() {
        std::uint64_t z = (state += 0x9e3779b97f4a7c15ull);
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
        z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
        return z ^ (z >> 31);
    }
    double uniform(double low, double high) { return low + (high - low) * double(next() >> 11) * 0x1p-53; }
};

/// CPU time of the whole process, so that a busy neighbour disturbs the figure less than wall time.
inline double cpu_seconds() {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

/// `check` sums up the answers; contenders that did the same work agree on it.
void report(const std::string& workload, double nanoseconds, double check);

/// Repeats `pass` (which does `operations` operations and returns their check) and reports the best time of one.
template <class Pass>
void measure(const std::string& workload, double operations, Pass&& pass, double budget_seconds = 0.15) {
    double best = std::numeric_limits<double>::infinity();
    double check = 0;
    const double start = cpu_seconds();
    for (int done = 0; done < 3 || cpu_seconds() - start < budget_seconds; ++done) {
        const double before = cpu_seconds();
        check = pass();
        best = std::min(best, cpu_seconds() - before);
    }
    report(workload, 1e9 * best / operations, check);
}

}  // namespace compare
