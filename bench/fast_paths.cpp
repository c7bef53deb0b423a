// What each specialised SAT, clipper, cast and batch gains over the general algorithm that could replace it. A copy
// stays in the library only while its row here shows that it pays. Both are timed in turn, on the same pairs, and the
// counter `gain` is the general algorithm's time over the fast path's.

#include <benchmark/benchmark.h>

#include <chrono>
#include <graze/graze.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;
using namespace graze::detail;

// Too many for a branch predictor to learn by heart.
constexpr std::size_t pair_count = 8192;

/// Pairs of shapes about a unit across, whose centers are up to `reach` apart on each axis.
template <int N, Scalar T = float>
struct Pairs {
    Pairs(CoreKind kind_a, CoreKind kind_b, double reach) {
        std::vector<Vec<N, T>> corners(N == 2 ? 8 : 16);
        for (auto& corner : corners) corner = random.direction<N, T>() * T(0.5);
        hull = *ConvexHull<N, T>::from_points(corners);
        for (std::size_t i = 0; i < pair_count; ++i) {
            a.push_back(make(kind_a, random.pose<N, T>(reach)));
            b.push_back(make(kind_b, random.pose<N, T>(0)));
        }
    }

    ConvexProxy<N, T> make(CoreKind kind, const Pose<N, T>& pose) {
        const auto corner = [&] { return pose.position + random.direction<N, T>() * T(0.6); };
        switch (kind) {
            case CoreKind::Point: return ConvexProxy<N, T>::point(pose.position, T(0.4));
            case CoreKind::Segment: return ConvexProxy<N, T>::segment(corner(), corner(), T(0.25));
            case CoreKind::Triangle: return ConvexProxy<N, T>::triangle(corner(), corner(), corner());
            case CoreKind::Box: return proxy_at(Obb<N, T>{.half_extents = random.vector<N, T>(0.3, 0.6)}, pose);
            case CoreKind::Cylinder:
                if constexpr (N == 3 && std::same_as<T, float>)
                    return proxy_at(Cylinder3f{{0, -0.5F, 0}, {0, 0.5F, 0}, 0.4F}, pose);
                [[fallthrough]];
            default: return proxy_at(*hull, pose);
        }
    }

    test::Random random{1};
    std::optional<ConvexHull<N, T>> hull;
    std::vector<ConvexProxy<N, T>> a;
    std::vector<ConvexProxy<N, T>> b;
};

void race(benchmark::State& state, const std::invocable auto& fast, const std::invocable auto& general) {
    const auto seconds = [](const auto& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    double best_fast = unbounded<double>;
    double best_general = unbounded<double>;
    while (state.KeepRunning()) {
        best_fast = std::min(best_fast, seconds(fast));
        best_general = std::min(best_general, seconds(general));
    }
    state.counters["gain"] = best_general / best_fast;
}

auto for_all(std::size_t count, std::invocable<std::size_t> auto query) {
    return [=] {
        for (std::size_t i = 0; i < count; ++i) benchmark::DoNotOptimize(query(i));
    };
}

/// The pair's analytic test or SAT, against GJK and EPA.
template <int N, CoreKind A, CoreKind B, Scalar T = float>
void closest(benchmark::State& state) {
    const Pairs<N, T> pairs(A, B, 1);
    race(state, for_all(pair_count, [&](std::size_t i) { return closest_features(pairs.a[i], pairs.b[i], T(0)); }),
         for_all(pair_count, [&](std::size_t i) { return gjk_epa(pairs.a[i], pairs.b[i], T(0), {}); }));
}

/// The manifold of shapes that touch, with the pair's own clipper or with the general one.
template <int N, CoreKind A, CoreKind B>
void clip(benchmark::State& state) {
    const Pairs<N> pairs(A, B, 0.6);
    const auto fast = [&](std::size_t i) {
        Manifold<N, float> result;
        convex_manifold(pairs.a[i], pairs.b[i], QueryOptions<N, float>{}, result);
        return result.points.size();
    };
    const auto general = [&](std::size_t i) {
        Manifold<N, float> result;
        const Separation<N, float> contact = closest_features(pairs.a[i], pairs.b[i], 0.0F);
        if (contact.is_within(0)) add_face_points(pairs.a[i], pairs.b[i], contact, 0.0F, result);
        return result.points.size();
    };
    race(state, for_all(pair_count, fast), for_all(pair_count, general));
}

/// The pair's own cast, against conservative advancement on GJK. Most of the casts hit.
template <int N, CoreKind A, CoreKind B>
void cast(benchmark::State& state) {
    Pairs<N> pairs(A, B, 4);
    std::vector<Polar<N, float>> paths;
    paths.reserve(pair_count);
    for (const auto& mover : pairs.a)
        paths.push_back(Polar<N, float>::of(pairs.random.template direction<N, float>() - mover.origin));
    const auto fast = [&](std::size_t i) { return shape_cast(pairs.a[i], paths[i], pairs.b[i], 1.0F); };
    const auto general = [&](std::size_t i) {
        return ConservativeAdvancement<N, float>(pairs.a[i], paths[i], pairs.b[i], 1.0F).run();
    };
    race(state, for_all(pair_count, fast), for_all(pair_count, general));
}

/// Eight pairs at a time, against single calls.
template <ConvexShape S>
void batch(benchmark::State& state) {
    test::Random random(1);
    const auto make = [&](double reach) {
        const Pose3f pose = random.pose<3, float>(reach);
        if constexpr (std::same_as<S, Obb3f>) return S{pose.position, random.vector<3, float>(0.3, 0.6), pose.rotation};
        else return S{pose.to_world({0, -0.4F, 0}), pose.to_world({0, 0.4F, 0}), 0.25F};
    };
    std::vector<S> a;
    std::vector<S> b;
    for (std::size_t i = 0; i < pair_count; ++i) {
        a.push_back(make(1));
        b.push_back(make(0));
    }
    const auto keep = [](std::size_t /*i*/, const Contact3f& found) { benchmark::DoNotOptimize(found); };
    race(
        state, [&] { for_each_contact(a, b, keep); },
        for_all(pair_count, [&](std::size_t i) { return contact(a[i], b[i]); }));
}

using enum CoreKind;

BENCHMARK(closest<3, Box, Box>)->Name("fast_path/sat/box-box");
BENCHMARK(closest<3, Box, Triangle>)->Name("fast_path/sat/box-triangle");
BENCHMARK(closest<3, CoreKind::Cylinder, Segment>)->Name("fast_path/sat/cylinder-capsule");
BENCHMARK(closest<3, CoreKind::Cylinder, Triangle>)->Name("fast_path/sat/cylinder-triangle");
BENCHMARK(closest<3, CoreKind::Cylinder, Box>)->Name("fast_path/sat/cylinder-box");
BENCHMARK(closest<3, CoreKind::Cylinder, CoreKind::Cylinder>)->Name("fast_path/sat/cylinder-cylinder");
BENCHMARK(closest<2, Hull, Hull>)->Name("fast_path/sat/polygon-polygon");
BENCHMARK(closest<3, Box, Box, Fixed>)->Name("fast_path/fixed_sat/box-box");
BENCHMARK(closest<3, Box, Triangle, Fixed>)->Name("fast_path/fixed_sat/box-triangle");
BENCHMARK(closest<2, Hull, Hull, Fixed>)->Name("fast_path/fixed_sat/polygon-polygon");
BENCHMARK(clip<3, Box, Box>)->Name("fast_path/clip/box-box");
BENCHMARK(clip<3, Box, Triangle>)->Name("fast_path/clip/box-triangle");
BENCHMARK(clip<2, Hull, Hull>)->Name("fast_path/clip/polygon-polygon");
BENCHMARK(cast<3, Segment, Box>)->Name("fast_path/cast/capsule-box");
BENCHMARK(cast<3, Segment, Triangle>)->Name("fast_path/cast/capsule-triangle");
BENCHMARK(cast<2, Hull, Hull>)->Name("fast_path/cast/polygon-polygon");
BENCHMARK(cast<3, Hull, Hull>)->Name("fast_path/cast/hull-hull");
BENCHMARK(batch<Obb3f>)->Name("fast_path/batch/box-box");
BENCHMARK(batch<Capsule3f>)->Name("fast_path/batch/capsule-capsule");

}  // namespace
