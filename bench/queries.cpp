// What a pair cache, a batch, a wider scalar and a smaller layout do to a query. The times are for each pair, point or
// ray.

#include <benchmark/benchmark.h>

#include <cmath>
#include <graze/graze.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

// Too many for a branch predictor to learn by heart.
constexpr int item_count = 32768;

template <Scalar T>
ConvexHull<3, T> rock(test::Random& random, std::int64_t corner_count) {
    std::vector<Vec<3, T>> points(static_cast<std::size_t>(corner_count));
    for (Vec<3, T>& point : points) point = random.direction<3, T>() * T(0.5);
    return *ConvexHull<3, T>::from_points(points);
}

/// A unit tall.
ConvexHull3f prism(std::int64_t corner_count) {
    std::vector<Vec3f> points;
    for (std::int64_t i = 0; i < corner_count; ++i) {
        const float angle = 6.2832F * static_cast<float>(i - i % 2) / static_cast<float>(corner_count);
        points.emplace_back(std::cos(angle) / 2, i % 2 == 0 ? -0.5F : 0.5F, std::sin(angle) / 2);
    }
    return *ConvexHull3f::from_points(points);
}

/// Hulls a unit across that about touch. One of each pair steps to and fro by a hundredth of that.
template <Scalar T, bool Warm>
void hull_contact(benchmark::State& state) {
    struct Pair {
        Pose<3, T> pose;
        Vec<3, T> step;
        PairCache<3, T> cache;
    };
    test::Random random(1);
    const ConvexHull<3, T> a = rock<T>(random, state.range(0));
    const ConvexHull<3, T> b = rock<T>(random, state.range(0));
    std::vector<Pair> pairs(item_count);
    for (Pair& pair : pairs) {
        pair.pose = {random.direction<3, T>() * random.uniform<T>(0.7, 1.1), random.rotation<3, T>()};
        pair.step = random.direction<3, T>() * T(0.01);
    }
    while (state.KeepRunningBatch(item_count)) {
        for (Pair& pair : pairs) {
            pair.pose.position += std::exchange(pair.step, -pair.step);
            benchmark::DoNotOptimize(
                contact(a, placed(std::cref(b), pair.pose), {.cache = Warm ? &pair.cache : nullptr}));
        }
    }
}

/// One shape lies on another. Each pair is at its own pose, and trembles by `range(1)` millionths of its size.
template <bool Kept>
void resting_manifold(benchmark::State& state) {
    struct Pair {
        Pose3f below;
        Pose3f above;
        Vec3f step;
        ManifoldCache3f cache;
    };
    test::Random random(1);
    const AnyShape3f shape = state.range(0) == 8 ? AnyShape3f(Obb3f{{}, Vec3f(0.5F)}) : prism(state.range(0));
    std::vector<Pair> pairs(item_count / 8);
    for (Pair& pair : pairs) {
        pair.below = random.pose<3, float>(10);
        pair.above = pair.below *
                     Pose3f{{random.uniform<float>(-0.3, 0.3), 0.998F, 0}, {random.uniform<float>(0, 6), {0, 1, 0}}};
        pair.step = random.direction<3, float>() * (static_cast<float>(state.range(1)) * 1e-6F);
    }
    while (state.KeepRunningBatch(item_count / 8)) {
        for (Pair& pair : pairs) {
            pair.above.position += std::exchange(pair.step, -pair.step);
            const auto below = placed(std::cref(shape), pair.below);
            const auto above = placed(std::cref(shape), pair.above);
            benchmark::DoNotOptimize(Kept ? pair.cache.manifold(below, above) : manifold(below, above));
        }
    }
}

template <bool Batched>
void points_in_hull(benchmark::State& state) {
    test::Random random(1);
    const ConvexHull3f hull = rock<float>(random, 16);
    std::vector<Vec3f> points(item_count);
    for (Vec3f& point : points) point = random.vector<3, float>(-0.5, 0.5);
    std::size_t sum = 0;
    while (state.KeepRunningBatch(item_count)) {
        if constexpr (Batched) for_each_contained(hull, points, [&](std::size_t i) { sum += i; });
        else
            for (std::size_t i = 0; i < points.size(); ++i) sum += contains(hull, points[i]) ? i : 0;
        benchmark::DoNotOptimize(sum);
    }
}

/// About one ray in ten hits.
template <bool Batched>
void rays_at_hull(benchmark::State& state) {
    test::Random random(1);
    const ConvexHull3f hull = rock<float>(random, 16);
    std::vector<Ray3f> rays(item_count);
    for (Ray3f& ray : rays) {
        ray.origin = random.direction<3, float>() * 5.0F;
        ray.direction = random.vector<3, float>(-1, 1) - ray.origin;
    }
    float sum = 0;
    while (state.KeepRunningBatch(item_count)) {
        if constexpr (Batched) for_each_hit(rays, hull, [&](std::size_t, const Hit3f& hit) { sum += hit.t; });
        else
            for (const Ray3f& ray : rays) sum += raycast(ray, hull).value_or(Hit3f{}).t;
        benchmark::DoNotOptimize(sum);
    }
}

enum class Ground : std::uint8_t { Mesh, CompactMesh, Heights, SteppedHeights };

/// The same hills of 256 by 256 cells, stored in one of four ways.
AnyShape3f hills(Ground ground) {
    constexpr std::uint32_t side = 257;
    std::vector<float> heights;
    std::vector<Vec3f> points;
    std::vector<std::uint32_t> indices;
    for (std::uint32_t z = 0; z < side; ++z) {
        for (std::uint32_t x = 0; x < side; ++x) {
            heights.push_back(
                static_cast<float>(6 * std::sin(0.04 * x) * std::sin(0.06 * z) + std::sin(0.3 * (x + z))));
            points.emplace_back(x, heights.back(), z);
            const std::uint32_t i = z * side + x;
            if (x > 0 && z > 0) indices.insert(indices.end(), {i - side - 1, i - 1, i, i - side - 1, i, i - side});
        }
    }
    if (ground == Ground::Mesh || ground == Ground::CompactMesh)
        return *Mesh3f::from_triangles(points, indices, {.compact = ground == Ground::CompactMesh});
    return *HeightField3f::from_heights(heights, side, side, {.height_step = ground == Ground::Heights ? 0 : 0.001F});
}

/// Rays from above the hills that fall by the argument, in hundredths of their length.
template <Ground Kind>
void rays_at_hills(benchmark::State& state) {
    test::Random random(1);
    const AnyShape3f ground = hills(Kind);
    std::vector<Ray3f> rays(item_count);
    for (Ray3f& ray : rays) {
        const Vec2f place = random.vector<2, float>(0, 256);
        const float fall = static_cast<float>(state.range(0)) / 100;
        const Vec2f heading = random.direction<2, float>() * std::sqrt(1 - fall * fall);
        ray = {.origin = {place.x, 8, place.y}, .direction = {heading.x, -fall, heading.y}};
    }
    float sum = 0;
    while (state.KeepRunningBatch(item_count)) {
        for (const Ray3f& ray : rays) sum += raycast(ray, ground).value_or(Hit3f{}).t;
        benchmark::DoNotOptimize(sum);
    }
}

/// The pixels of a camera that looks down on the hills, row by row.
template <bool Batched>
void pixels_at_hills(benchmark::State& state) {
    constexpr int side = 256;
    const AnyShape3f ground = hills(Ground::Mesh);
    std::vector<Ray3f> rays;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column)
            rays.push_back({.origin = {128, 60, 0}, .direction = {column - side / 2, -100 - row, 400}});
    }
    float sum = 0;
    while (state.KeepRunningBatch(std::ssize(rays))) {
        if constexpr (Batched) for_each_hit(rays, ground, [&](std::size_t, const Hit3f& hit) { sum += hit.t; });
        else
            for (const Ray3f& ray : rays) sum += raycast(ray, ground).value_or(Hit3f{}).t;
        benchmark::DoNotOptimize(sum);
    }
}

}  // namespace

BENCHMARK(hull_contact<float, false>)->Name("hull_contact/cold")->Arg(16)->Arg(64);
BENCHMARK(hull_contact<float, true>)->Name("hull_contact/warm")->Arg(16)->Arg(64);
BENCHMARK(hull_contact<double, false>)->Name("hull_contact/cold_double")->Arg(16)->Arg(64);
BENCHMARK(resting_manifold<false>)->Name("resting_manifold/fresh")->ArgsProduct({{8, 16}, {100}});
BENCHMARK(resting_manifold<true>)->Name("resting_manifold/kept")->ArgsProduct({{8, 16}, {100, 1500}});
BENCHMARK(points_in_hull<false>)->Name("points_in_hull/single");
BENCHMARK(points_in_hull<true>)->Name("points_in_hull/batch");
BENCHMARK(rays_at_hull<false>)->Name("rays_at_hull/single");
BENCHMARK(rays_at_hull<true>)->Name("rays_at_hull/batch");
BENCHMARK(pixels_at_hills<false>)->Name("pixels_at_hills/single");
BENCHMARK(pixels_at_hills<true>)->Name("pixels_at_hills/batch");
BENCHMARK(rays_at_hills<Ground::Mesh>)->Name("rays_at_hills/mesh")->Arg(10)->Arg(100);
BENCHMARK(rays_at_hills<Ground::CompactMesh>)->Name("rays_at_hills/compact_mesh")->Arg(10)->Arg(100);
BENCHMARK(rays_at_hills<Ground::Heights>)->Name("rays_at_hills/height_field")->Arg(10)->Arg(100);
BENCHMARK(rays_at_hills<Ground::SteppedHeights>)->Name("rays_at_hills/height_field_16_bit")->Arg(10)->Arg(100);
