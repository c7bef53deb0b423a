// Looks for cliffs: steps in the cost of a query where a parameter that other benchmarks keep fixed crosses a limit of
// some fast path. The settings of a sweep are timed in turn, on the same poses. Each gets a counter, in nanoseconds a
// query, and `step` is the greatest ratio of one's cost to that of the one before.

#include <benchmark/benchmark.h>

#include <chrono>
#include <cmath>
#include <functional>
#include <graze/graze.hpp>
#include <numbers>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

enum class Query : std::uint8_t { Overlaps, Distance, Contact, Manifold };

template <Query Q, class A, class B>
auto ask(const A& a, const B& b, float margin) {
    if constexpr (Q == Query::Overlaps) return overlaps(a, b, {.margin = margin});
    else if constexpr (Q == Query::Distance) return distance(a, b);
    else if constexpr (Q == Query::Contact) return contact(a, b, {.margin = margin});
    else return manifold(a, b, {.margin = margin});
}

template <Query Q>
class Sweep {
public:
    /// `a` and `b` give shapes about a unit across for their poses. About half of the pairs then touch.
    template <int N>
    void add(const std::string& name, const auto& a, const auto& b, float margin = 0) {
        test::Random random(1);
        std::vector<std::pair<decltype(a(Pose<N, float>{})), decltype(b(Pose<N, float>{}))>> pairs;
        pairs.reserve(pair_count);
        for (std::size_t i = 0; i < pair_count; ++i) {
            const Pose<N, float> pose = random.pose<N, float>(N == 2 ? 1.1 : 0.85);
            pairs.emplace_back(a(pose), b(random.pose<N, float>(0)));
        }
        settings_.push_back({name, [pairs, margin] {
                                 for (const auto& pair : pairs)
                                     benchmark::DoNotOptimize(ask<Q>(pair.first, pair.second, margin));
                             }});
    }

    void run(benchmark::State& state) {
        while (state.KeepRunning()) {
            for (Setting& setting : settings_) {
                const auto start = std::chrono::steady_clock::now();
                setting.work();
                const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
                setting.best = std::min(setting.best, time.count() / pair_count);
            }
        }
        double step = 1;
        for (std::size_t i = 0; i < settings_.size(); ++i) {
            state.counters[settings_[i].name] = std::round(settings_[i].best);
            if (i > 0) step = std::max(step, settings_[i].best / settings_[i - 1].best);
        }
        state.counters["step"] = step;
    }

private:
    struct Setting {
        std::string name;
        std::function<void()> work;
        double best = 1e30;
    };

    // Too many for a branch predictor to learn by heart.
    static constexpr std::size_t pair_count = 8192;

    std::vector<Setting> settings_;
};

/// A hull with `count` corners, all half a unit from the origin.
template <int N>
ConvexHull<N, float> round_hull(int count) {
    test::Random random(2);
    std::vector<Vec<N, float>> corners;
    for (int i = 0; i < count; ++i) {
        // Random directions in a plane can be so close that the builder merges them.
        const double angle = (i + random.uniform(0, 0.6)) * 2 * std::numbers::pi / count;
        if constexpr (N == 2) corners.emplace_back(std::cos(angle) / 2, std::sin(angle) / 2);
        else corners.push_back(random.direction<N, float>() * 0.5F);
    }
    return *ConvexHull<N, float>::from_points(corners);
}

template <class S>
S specimen() {
    constexpr int n = dimension_of<S>;
    using V = Vec<n, float>;
    if constexpr (std::same_as<S, Sphere<n, float>>) return {.radius = 0.45F};
    else if constexpr (std::same_as<S, Capsule<n, float>>) return {V(-0.2F), V(0.2F), 0.3F};
    else if constexpr (std::same_as<S, Obb<n, float>>) return {.half_extents = V(0.35F)};
    else return round_hull<n>(n == 2 ? 8 : 16);
}

auto copies_of(const auto& shape) {
    return [shape](const auto& pose) { return placed(shape, pose); };
}

template <int N, Query Q, bool AgainstSphere = false>
void corners(benchmark::State& state) {
    Sweep<Q> sweep;
    for (const int count : {N + 1, 5, 6, 7, 8, 9, 12, 16, 17, 24, 25, 32, 33, 48, 64, 65, 96, 128, 176, 240, 241}) {
        const std::string name = std::to_string(1000 + count).substr(1);  // Three digits, since counters are sorted.
        const auto hulls = copies_of(round_hull<N>(count));
        if constexpr (AgainstSphere) sweep.template add<N>(name, hulls, copies_of(specimen<Sphere<N, float>>()));
        else sweep.template add<N>(name, hulls, hulls);
    }
    sweep.run(state);
}

/// The factors are all near 1, so that the same pairs touch. Even a scale of 1 has to be applied in each query.
template <class S, Query Q, class Other = S>
void scales(benchmark::State& state) {
    constexpr int n = dimension_of<S>;
    const auto shape = specimen<S>();
    const auto others = copies_of(specimen<Other>());
    Sweep<Q> sweep;
    sweep.template add<n>("a_plain", copies_of(shape), others);
    const auto add = [&](const std::string& name, float first, float rest) {
        Vec<n, float> scale(rest);
        scale.x = first;
        sweep.template add<n>(name, copies_of(scaled(shape, scale)), others);
    };
    add("b_by_one", 1, 1);
    add("c_uniform", 1.01F, 1.01F);
    add("d_mirrored", -1, 1);
    add("e_stretched", 1.01F, 1);
    sweep.run(state);
}

template <class S, Query Q>
void margins(benchmark::State& state) {
    Sweep<Q> sweep;
    const auto shapes = copies_of(specimen<S>());
    for (const float margin : {0.0F, 0.001F, 0.02F, 0.1F})
        sweep.template add<dimension_of<S>>(std::to_string(margin).substr(0, 5), shapes, shapes, margin);
    sweep.run(state);
}

template <class S, Query Q>
void erasure(benchmark::State& state) {
    constexpr int n = dimension_of<S>;
    Sweep<Q> sweep;
    const auto concrete = copies_of(specimen<S>());
    const auto erased = copies_of(AnyShape<n, float>(specimen<S>()));
    sweep.template add<n>("concrete", concrete, concrete);
    sweep.template add<n>("erased", erased, erased);
    sweep.run(state);
}

BENCHMARK(corners<2, Query::Overlaps>)->Name("cliff/corners/2d/overlaps");
BENCHMARK(corners<2, Query::Distance>)->Name("cliff/corners/2d/distance");
BENCHMARK(corners<2, Query::Contact>)->Name("cliff/corners/2d/contact");
BENCHMARK(corners<2, Query::Manifold>)->Name("cliff/corners/2d/manifold");
BENCHMARK(corners<2, Query::Contact, true>)->Name("cliff/corners/2d/contact-circle");
BENCHMARK(corners<3, Query::Overlaps>)->Name("cliff/corners/3d/overlaps");
BENCHMARK(corners<3, Query::Distance>)->Name("cliff/corners/3d/distance");
BENCHMARK(corners<3, Query::Manifold>)->Name("cliff/corners/3d/manifold");
BENCHMARK(corners<3, Query::Contact, true>)->Name("cliff/corners/3d/contact-sphere");
BENCHMARK(scales<Obb2f, Query::Manifold>)->Name("cliff/scale/2d/box");
BENCHMARK(scales<ConvexHull2f, Query::Manifold>)->Name("cliff/scale/2d/hull");
BENCHMARK(scales<ConvexHull2f, Query::Contact, Sphere2f>)->Name("cliff/scale/2d/hull-circle");
BENCHMARK(scales<Obb3f, Query::Manifold>)->Name("cliff/scale/3d/box");
BENCHMARK(scales<ConvexHull3f, Query::Manifold>)->Name("cliff/scale/3d/hull");
BENCHMARK(margins<Obb2f, Query::Manifold>)->Name("cliff/margin/2d/box");
BENCHMARK(margins<ConvexHull2f, Query::Manifold>)->Name("cliff/margin/2d/hull");
BENCHMARK(margins<Obb3f, Query::Overlaps>)->Name("cliff/margin/3d/box-overlaps");
BENCHMARK(margins<Obb3f, Query::Manifold>)->Name("cliff/margin/3d/box");
BENCHMARK(margins<ConvexHull3f, Query::Overlaps>)->Name("cliff/margin/3d/hull-overlaps");
BENCHMARK(margins<ConvexHull3f, Query::Manifold>)->Name("cliff/margin/3d/hull");
BENCHMARK(erasure<ConvexHull2f, Query::Manifold>)->Name("cliff/any_shape/2d/hull");
BENCHMARK(erasure<Sphere3f, Query::Contact>)->Name("cliff/any_shape/3d/sphere");
BENCHMARK(erasure<Capsule3f, Query::Contact>)->Name("cliff/any_shape/3d/capsule");
BENCHMARK(erasure<Obb3f, Query::Manifold>)->Name("cliff/any_shape/3d/box");
BENCHMARK(erasure<ConvexHull3f, Query::Manifold>)->Name("cliff/any_shape/3d/hull");

}  // namespace
