// Timing of frame-by-frame workloads, shared by the broadphase and world suites.
#pragma once

#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "harness.hpp"

namespace compare {

using Id = std::uint32_t;

inline std::vector<Id> all_ids(std::size_t count) {
    std::vector<Id> ids(count);
    std::iota(ids.begin(), ids.end(), Id{0});
    return ids;
}

/// Plays a scene from its start, again and again while the budget lasts, and reports nanoseconds per object per
/// frame. Each frame counts with its best time, so noise drops out while occasional work (a rebuild) stays in.
/// Construction, the first few frames and the scene's own stepping are not timed.
/// The check is the mean of what `Contender::frame` returns.
template <class Contender, class Scene>
void replay(const std::string& workload, const Scene& start, int frames, double budget_seconds = 0.8) {
    constexpr int warm_up = 4;
    std::vector<double> best(frames, std::numeric_limits<double>::infinity());
    double check = 0;
    const double began = cpu_seconds();
    do {
        Scene scene = start;
        const auto contender = std::make_unique<Contender>(scene);
        check = 0;
        for (int frame = -warm_up; frame < frames; ++frame) {
            scene.step();
            const double before = cpu_seconds();
            const double answer = double(contender->frame(scene));
            if (frame < 0) continue;
            best[frame] = std::min(best[frame], cpu_seconds() - before);
            check += answer;
        }
    } while (cpu_seconds() - began < budget_seconds);
    report(workload, 1e9 * std::accumulate(best.begin(), best.end(), 0.0) / frames / double(start.size()),
           check / frames);
}

}  // namespace compare
