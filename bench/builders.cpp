// Building hulls and polygons at growing sizes, and asking a polygon about points.

#include <benchmark/benchmark.h>

#include <cmath>
#include <cstddef>
#include <graze/graze.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using PointSource = glm::vec3 (*)(test::Random&);

glm::vec3 in_ball(test::Random& random) {
    return random.direction<3, float>() * std::cbrt(random.uniform<float>(0, 1));
}
glm::vec3 on_sphere(test::Random& random) { return random.direction<3, float>(); }
glm::vec3 in_plane(test::Random& random) { return {random.vector<2, float>(-1, 1), 0}; }

/// An island with bays, whose shore is as rough as its points are apart.
std::vector<glm::vec2> island(std::size_t count) {
    test::Random random(1);
    std::vector<glm::vec2> outline;
    const double step = 2 * graze::math::pi<double> / static_cast<double>(count);
    for (std::size_t i = 0; i < count; ++i) {
        const double angle = step * static_cast<double>(i);
        const double radius = 0.7 + 0.2 * std::sin(7 * angle) + random.uniform(-step, step);
        outline.emplace_back(radius * std::cos(angle), radius * std::sin(angle));
    }
    return outline;
}

void hull_build(benchmark::State& state, PointSource source) {
    test::Random random(1);
    // Several clouds, or the branch predictor would learn a small one by heart.
    const auto count = static_cast<std::size_t>(state.range(0));
    std::vector<std::vector<glm::vec3>> clouds(1 + 32000 / count, std::vector<glm::vec3>(count));
    for (auto& cloud : clouds) {
        for (glm::vec3& point : cloud) point = source(random);
    }
    for (std::size_t i = 0; state.KeepRunning(); ++i) {
        benchmark::DoNotOptimize(graze::ConvexHull3f::from_points(clouds[i % clouds.size()])->face_count());
    }
}

void polygon_build(benchmark::State& state) {
    const std::vector<glm::vec2> outline = island(static_cast<std::size_t>(state.range(0)));
    while (state.KeepRunning()) benchmark::DoNotOptimize(graze::Polygon2f::from_outline(outline)->ring_count());
}

void polygon_contains(benchmark::State& state) {
    const auto polygon = *graze::Polygon2f::from_outline(island(static_cast<std::size_t>(state.range(0))));
    test::Random random(2);
    std::vector<glm::vec2> points(65536);
    for (glm::vec2& point : points) point = random.vector<2, float>(-0.9, 0.9);
    while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(points.size()))) {
        for (const glm::vec2& point : points) benchmark::DoNotOptimize(graze::contains(polygon, point));
    }
}

}  // namespace

BENCHMARK_CAPTURE(hull_build, in_ball, in_ball)->RangeMultiplier(10)->Range(1000, 1000000);
BENCHMARK_CAPTURE(hull_build, on_sphere, on_sphere)->RangeMultiplier(10)->Range(1000, 1000000);
BENCHMARK_CAPTURE(hull_build, in_plane, in_plane)->RangeMultiplier(10)->Range(1000, 1000000);
BENCHMARK(polygon_build)->RangeMultiplier(10)->Range(1000, 1000000);
BENCHMARK(polygon_contains)->RangeMultiplier(10)->Range(1000, 1000000);
