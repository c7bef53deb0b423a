#pragma once

#include <chrono>
#include <cstddef>
#include <ostream>
#include <string>

namespace cooker {

/// Names each stage of the work, and says how far a long one has come. It writes whole lines, which suit a log too.
class Progress {
public:
    explicit Progress(std::ostream& out) : out_(&out) {}

    void start(const std::string& stage) {
        *out_ << stage << "...\n" << std::flush;
        last_line_ = Clock::now();
    }

    void advance(std::size_t done, std::size_t total) {
        constexpr std::chrono::milliseconds interval(500);
        if (total == 0 || Clock::now() - last_line_ < interval) return;
        *out_ << "  " << 100 * done / total << "%\n" << std::flush;
        last_line_ = Clock::now();
    }

private:
    using Clock = std::chrono::steady_clock;

    std::ostream* out_;
    Clock::time_point last_line_ = Clock::now();
};

}  // namespace cooker
