#pragma once

#include <chrono>

namespace testbed {

/// Adds the milliseconds that it lived to a total.
class Stopwatch {
public:
    explicit Stopwatch(double& total) : total_(&total) {}
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;
    ~Stopwatch() {
        *total_ += std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    double* total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace testbed
