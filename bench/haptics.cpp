// The slowest steps of a haptic proxy that is pressed on a mesh and dragged about.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <vector>

#include "bench_model.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;

constexpr std::size_t steps = 100000;

struct Feel {
    double touching = 0;
    float jump = 0;  ///< The greatest change of the force in one step.
};

/// The microseconds of each step. The mesh is 15 cm tall. The hand wanders at 20 cm/s, and presses about 3 mm in
/// wherever it meets the surface. Every two seconds it comes anew from outside, since it may have found a hole.
std::vector<double> stroke(const World3f& world, const Aabb3f& box, float radius, float smoothing, Feel& feel) {
    const float metre = (box.max.y - box.min.y) / 0.15F;
    auto proxy = *HapticProxy3f::from_options({.radius = radius * metre,
                                               .stiffness = 800 / metre,
                                               .static_friction = 0.3F,
                                               .kinetic_friction = 0.2F,
                                               .max_force = 4,
                                               .smoothing = smoothing * metre});
    test::Random random(1);
    Vec3f hand(0);
    Vec3f force(0);
    Vec3f heading(0, -1, 0);
    std::vector<double> microseconds(steps);
    for (std::size_t i = 0; i < steps; ++i) {
        if (i % 2000 == 0) {
            proxy.reset();
            hand = box.center() + math::normalize(random.direction<3, float>() + Vec3f(0, 1, 0)) * (0.12F * metre);
        }
        const auto start = std::chrono::steady_clock::now();
        const HapticStep3f step = proxy.step(world, hand, 0.001F);
        microseconds[i] = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
        feel.touching += step.touching ? 1 : 0;
        if (step.touching && force != Vec3f(0)) feel.jump = math::max(feel.jump, math::distance(force, step.force));
        force = step.force;

        heading = math::normalize(heading + random.vector<3, float>(-0.1, 0.1));
        const Vec3f inward = step.touching ? -step.hit.normal : math::normalize(box.center() - hand);
        hand += (math::reject(heading, inward) + inward * (2.4F - math::length(step.force))) * (0.0002F * metre);
    }
    return microseconds;
}

double quantile(std::vector<double> values, std::size_t thousandths) {
    std::ranges::sort(values);
    return values[values.size() * thousandths / 1000];
}

/// The arguments are the proxy's radius and its smoothing, in millimetres. Each iteration repeats the same stroke, so a
/// step's best time leaves out the system's interruptions; `raw` is one stroke with them.
void haptic_step(benchmark::State& state) {
    const auto mesh = bench::model().mesh<float>();
    World3f world;
    *world.add(mesh, {.motion = Motion::Static});
    world.update();
    std::vector<double> best(steps, 1e9);
    std::vector<double> raw;
    Feel feel;
    while (state.KeepRunning()) {
        raw = stroke(world, bounds(mesh), static_cast<float>(state.range(0)) * 0.001F,
                     static_cast<float>(state.range(1)) * 0.001F, feel);
        for (std::size_t i = 0; i < steps; ++i) best[i] = std::min(best[i], raw[i]);
    }
    state.counters["median_us"] = quantile(best, 500);
    state.counters["p99.9_us"] = quantile(best, 999);
    state.counters["raw_p99.9_us"] = quantile(raw, 999);
    state.counters["jump_N"] = double{feel.jump};
    state.counters["touching"] = benchmark::Counter(feel.touching / steps, benchmark::Counter::kAvgIterations);
}

BENCHMARK(haptic_step)
    ->Args({0, 0})
    ->Args({2, 0})
    ->Args({5, 0})
    ->Args({0, 3})
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond);

}  // namespace
