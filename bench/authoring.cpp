// Fitting, simplifying, merging, decomposing and cutting.

#include <benchmark/benchmark.h>

#include <cmath>
#include <graze/authoring/authoring.hpp>
#include <optional>
#include <vector>

#include "bench_model.hpp"
#include "support/random.hpp"

namespace {

using bench::model;

std::vector<glm::vec3> model_points() { return {model().vertices.begin(), model().vertices.end()}; }

/// The excess is the sum of the hulls' volumes over the mesh's, less one; overlaps count against it.
template <graze::Scalar T>
void mesh_decompose(benchmark::State& state) {
    const auto mesh = model().mesh<T>();
    std::optional<graze::Decomposition<T>> result;
    while (state.KeepRunning())
        result = *graze::decompose_measured(mesh, {.max_hulls = static_cast<std::size_t>(state.range(0))});
    const test::HullSet hulls(result->parts);
    const auto is_bare = [&](const glm::dvec3& vertex) { return !hulls.covers(vertex, 1e-5); };
    state.counters["hulls"] = static_cast<double>(result->parts.children().size());
    state.counters["error"] = static_cast<double>(result->error);
    state.counters["excess_percent"] = 100 * (hulls.volume() / model().closed().volume() - 1);
    state.counters["bare_vertices"] = static_cast<double>(std::ranges::count_if(model().vertices, is_bare));
}

void fit_points(benchmark::State& state, bool (*fit)(const std::vector<glm::vec3>&)) {
    const std::vector<glm::vec3> points = model_points();
    while (state.KeepRunning()) benchmark::DoNotOptimize(fit(points));
}

void hull_simplify(benchmark::State& state) {
    const auto hull = *graze::ConvexHull3f::from_points(model_points());
    while (state.KeepRunning()) benchmark::DoNotOptimize(graze::simplify_hull(hull, 32)->face_count());
    state.counters["vertices"] = static_cast<double>(hull.vertices().size());
}

void polygon_split(benchmark::State& state) {
    test::Random random(1);
    std::vector<glm::vec2> outline;
    for (int i = 0; i < 100000; ++i) {
        const double angle = 2e-5 * graze::math::pi<double> * i;
        const double radius = 0.7 + 0.2 * std::sin(7 * angle) + random.uniform(0, 1e-4);
        outline.emplace_back(radius * std::cos(angle), radius * std::sin(angle));
    }
    const auto polygon = *graze::Polygon2f::from_outline(outline);
    while (state.KeepRunning()) state.counters["parts"] = static_cast<double>(graze::split_polygon(polygon).size());
}

/// Rolling ground with a point every quarter of a unit.
std::vector<glm::dvec2> hills(std::int64_t count) {
    std::vector<glm::dvec2> outline{{0.25 * static_cast<double>(count), -50}, {0, -50}};
    for (std::int64_t i = 0; i < count; ++i) {
        const double x = 0.25 * static_cast<double>(i);
        outline.emplace_back(x, 8 * std::sin(x / 23) + std::sin(x / 2));
    }
    return outline;
}

/// One crater in the surface, with the new polygon ready for queries.
template <graze::Scalar T>
void polygon_subtract(benchmark::State& state) {
    const auto land = *graze::Polygon<2, T>::from_outline(hills(state.range(0)));
    test::Random random(1);
    while (state.KeepRunning()) {
        const graze::Sphere<2, T> crater{land.ring(0)[random.below(land.ring(0).size())], T(3)};
        benchmark::DoNotOptimize(graze::subtract(land, crater)->size());
    }
}

/// The second argument is whether the outline has a twist to repair.
void polygon_repair(benchmark::State& state) {
    std::vector<glm::dvec2> outline = hills(state.range(0));
    if (state.range(1) != 0) outline.insert(outline.begin() + 1, {{-1, -50}, {0, -51}});
    while (state.KeepRunning()) benchmark::DoNotOptimize(graze::Polygon2f::from_outline(outline)->ring_count());
}

/// A million tiles of caves.
void tiles_merge(benchmark::State& state) {
    auto grid = *graze::TileGrid2f::from_size({1000, 1000});
    for (std::uint32_t part = 0; part < 1000000; ++part) {
        const glm::dvec2 place(grid.cell_of(part));
        grid.set(grid.cell_of(part), std::sin(place.x / 31) + std::sin(place.y / 17) > 0 ? 1 : 0);
    }
    while (state.KeepRunning()) state.counters["boxes"] = static_cast<double>(graze::merge_tiles(grid).size());
}

bool sphere(const std::vector<glm::vec3>& points) { return graze::fit_sphere(points)->radius > 0; }
bool box(const std::vector<glm::vec3>& points) { return graze::fit_box(points)->half_extents.x > 0; }
bool capsule(const std::vector<glm::vec3>& points) { return graze::fit_capsule(points)->radius > 0; }

}  // namespace

BENCHMARK_TEMPLATE(mesh_decompose, float)->Arg(8)->Arg(32)->Arg(64)->Unit(benchmark::kMillisecond);
BENCHMARK_TEMPLATE(mesh_decompose, graze::Fixed)->Arg(32)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(fit_points, sphere, sphere)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(fit_points, box, box)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(fit_points, capsule, capsule)->Unit(benchmark::kMillisecond);
BENCHMARK(hull_simplify)->Unit(benchmark::kMillisecond);
BENCHMARK(polygon_split)->Unit(benchmark::kMillisecond);
BENCHMARK_TEMPLATE(polygon_subtract, float)->Arg(1000)->Arg(10000)->Arg(100000)->Unit(benchmark::kMillisecond);
BENCHMARK_TEMPLATE(polygon_subtract, graze::Fixed)->Arg(1000)->Arg(10000)->Arg(100000)->Unit(benchmark::kMillisecond);
BENCHMARK(polygon_repair)->Args({10000, 0})->Args({10000, 1})->Unit(benchmark::kMillisecond);
BENCHMARK(tiles_merge)->Unit(benchmark::kMillisecond);
