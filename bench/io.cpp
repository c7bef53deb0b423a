// Building a shape, against loading it and viewing it. And saving and loading a world of bodies.

#include <benchmark/benchmark.h>

#include <cmath>
#include <graze/io/io.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

float hill_at(int column, int row) {
    return std::sin(static_cast<float>(column) * 0.3F) * std::cos(static_cast<float>(row) * 0.2F);
}

// Each of these returns a function that builds a shape from input which is at hand.

auto mesh_builder() {
    constexpr int side = 175;
    std::vector<Vec3f> vertices;
    std::vector<int> indices;
    for (int i = 0; i < side * side; ++i) {
        vertices.emplace_back(i % side, hill_at(i % side, i / side), i / side);
        if (i % side > 0 && i >= side)
            indices.insert(indices.end(), {i, i - side, i - 1, i - 1, i - side, i - side - 1});
    }
    return [=] { return *Mesh3f::from_triangles(vertices, indices); };
}

auto hull_builder() {
    test::Random random(1);
    std::vector<Vec3f> points(200);
    for (Vec3f& point : points) point = random.direction<3, float>();
    return [=] { return *ConvexHull3f::from_points(points); };
}

auto polygon_builder() {
    std::vector<Vec2f> outline{{10000, -9}, {0, -9}};
    for (int i = 0; i <= 10000; ++i) outline.emplace_back(i, hill_at(i, 0));
    return [=] { return *Polygon2f::from_outline(outline); };
}

auto field_builder() {
    constexpr int side = 1024;
    std::vector<float> heights(std::size_t{side} * side);
    for (int i = 0; i < side * side; ++i) heights[static_cast<std::size_t>(i)] = hill_at(i % side, i / side);
    return [=] { return *HeightField3f::from_heights(heights, side, side); };
}

auto tiles_builder() {
    constexpr int side = 1024;
    std::vector<int> cells(std::size_t{side} * side);
    for (int i = 0; i < side * side; ++i) cells[static_cast<std::size_t>(i)] = hill_at(i % side, i / side) > 0 ? 1 : 0;
    return [=] { return *TileGrid2f::from_cells(cells, {side, side}); };
}

auto compound_builder() {
    test::Random random(1);
    std::vector<CompoundChild3f> children(1000);
    for (CompoundChild3f& child : children) child = {Obb3f{.half_extents = Vec3f(1)}, random.pose<3, float>(12)};
    return [=] { return *Compound3f::from_children(children); };
}

enum Way : std::uint8_t { Build, Load, TrustedView };

void io_shape(benchmark::State& state, const auto& build) {
    using S = decltype(build());
    const std::vector<std::byte> bytes = save(build());
    constexpr std::array labels{"build", "load", "trusted view"};
    state.SetLabel(labels[static_cast<std::size_t>(state.range(0))]);
    state.counters["bytes"] = static_cast<double>(bytes.size());
    while (state.KeepRunning()) {
        if (state.range(0) == Build) benchmark::DoNotOptimize(build());
        else benchmark::DoNotOptimize(state.range(0) == Load ? *load<S>(bytes) : *view<S>(bytes, {.trusted = true}));
    }
}

/// 1,000 boxes in stacks of ten.
void io_world(benchmark::State& state) {
    World3f world;
    Solver3f solver({.gravity = {0, -10, 0}});
    *world.add(HalfSpace3f{}, {.motion = Motion::Static});
    for (int i = 0; i < 1000; ++i) {
        const Vec3f corner(glm::ivec3(i % 10 * 2, i / 100, i / 10 % 10 * 2));
        *solver.add(world, *world.add(Aabb3f{Vec3f(0), Vec3f(1)}, {.pose = {corner}}));
    }
    for (int frame = 0; frame < 10; ++frame) {
        world.update();
        solver.step(world, 1.0F / 60);
    }
    const std::vector<std::byte> bytes = save(world, solver);
    state.SetLabel(state.range(0) == 0 ? "save" : "load");
    state.counters["bytes"] = static_cast<double>(bytes.size());
    while (state.KeepRunning())
        benchmark::DoNotOptimize(state.range(0) == 0 ? save(world, solver).size() : *load(bytes, world, solver));
}

}  // namespace

BENCHMARK_CAPTURE(io_shape, mesh, mesh_builder())->DenseRange(Build, TrustedView)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(io_shape, hull, hull_builder())->DenseRange(Build, TrustedView)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(io_shape, polygon, polygon_builder())->DenseRange(Build, TrustedView)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(io_shape, field, field_builder())->DenseRange(Build, TrustedView)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(io_shape, tiles, tiles_builder())->DenseRange(Build, TrustedView)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(io_shape, compound, compound_builder())
    ->DenseRange(Build, TrustedView)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(io_world)->DenseRange(0, 1)->Unit(benchmark::kMicrosecond);
