// A cloth against building a Mesh of it and on a scanned one, particles against a plain hashed grid, and single
// impacts.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <graze/deformable/deformable.hpp>
#include <graze/graze.hpp>
#include <numbers>
#include <tuple>
#include <vector>

#include "bench_model.hpp"
#include "deformable/sheet.hpp"
#include "draped_cloth.hpp"
#include "support/random.hpp"

namespace {

using Points = std::vector<glm::vec3>;

/// Runs the two in turn, so that a busy machine slows both, and returns the mean seconds of each.
std::pair<double, double> race(benchmark::State& state, const auto& ours, const auto& theirs) {
    using Clock = std::chrono::steady_clock;
    std::chrono::duration<double> own{};
    std::chrono::duration<double> other{};
    for (std::size_t frame = 0; state.KeepRunning(); ++frame) {
        const auto start = Clock::now();
        ours(frame);
        const auto middle = Clock::now();
        theirs(frame);
        own += middle - start;
        other += Clock::now() - middle;
        state.SetIterationTime(std::chrono::duration<double>(middle - start).count());
    }
    return {own.count() / static_cast<double>(state.iterations()),
            other.count() / static_cast<double>(state.iterations())};
}

// A square metre of 20,000 triangles, with edges of 1 cm and a thickness of 3 mm.
using ClothShape = glm::dvec3 (*)(double u, double v, double phase);

glm::dvec3 waving(double u, double v, double phase) { return {u, 0.08 * std::sin(9 * u + 5 * v + phase), v}; }

/// Rolled up in layers 2.5 mm apart, so that every triangle is in contact.
glm::dvec3 rolled(double u, double v, double phase) {
    constexpr double pitch = 0.0025 / (2 * std::numbers::pi);
    const double radius = std::sqrt(0.06 * 0.06 + 2 * pitch * u);
    return {radius * std::cos(radius / pitch + phase), radius * std::sin(radius / pitch + phase), v};
}

/// Folded in half and wrinkled, so that the layers touch in patches.
glm::dvec3 folded(double u, double v, double phase) {
    const double along = std::abs(u - 0.5);
    const double gap = std::min(along, 0.006 + 0.005 * std::sin(31 * along + phase) * std::sin(23 * v));
    return waving(along, v, phase) + glm::dvec3(0, u < 0.5 ? gap : 0, 0);
}

void cloth_frame(benchmark::State& state, ClothShape shape) {
    const std::vector<std::uint32_t> indices = test::sheet_indices(101);
    std::vector<Points> frames;
    for (int frame = 0; frame < 32; ++frame) {
        const auto vertices = test::sheet_vertices(101, [&](double u, double v) {
            return graze::Rotation3d(0.7, {1, 2, 3}) * shape(u, v, frame * std::numbers::pi / 16);
        });
        frames.emplace_back(vertices.begin(), vertices.end());
    }
    auto cloth = *graze::DeformableMesh3f::from_triangles(frames[0], indices, {.thickness = 0.003F});
    double contacts = 0;
    const auto [own, build] = race(
        state,
        [&](std::size_t frame) {
            *cloth.set_vertices(frames[frame % frames.size()]);
            for_each_self_contact(cloth, [&](const graze::DeformableContact3f& /*contact*/) { ++contacts; });
        },
        [&](std::size_t frame) {
            benchmark::DoNotOptimize(
                graze::Mesh3f::from_triangles(frames[frame % frames.size()], indices)->is_closed());
        });
    state.counters["contacts"] = contacts / static_cast<double>(state.iterations());
    state.counters["mesh_builds"] = own / build;
}

enum class Query : std::uint8_t { Contacts, ContactsWithMotion, Impacts };

/// 326 triangles on the scanned object, each over about 50 of its own. `gap` is from the middle of the cloth to the
/// mesh.
void cloth_on_mesh(benchmark::State& state, Query query, float gap) {
    const auto mesh = *graze::Mesh3f::from_triangles(bench::model().vertices, bench::model().indices);
    const bench::DrapedCloth draped = bench::drape(mesh, 26, 326, gap);
    auto cloth = *graze::DeformableMesh3f::from_triangles(draped.vertices, draped.indices, {.thickness = 0.2F});
    Points before = draped.vertices;
    for (glm::vec3& vertex : before) vertex += glm::vec3(0.005F, 0.05F, 0);
    if (query != Query::Contacts) *cloth.set_motion(before, draped.vertices);
    double results = 0;
    const auto count = [&](const auto& /*result*/) { ++results; };
    while (state.KeepRunning()) {
        if (query == Query::Impacts) for_each_impact(cloth, mesh, count);
        else for_each_contact(cloth, mesh, count);
    }
    state.counters["results"] = results / static_cast<double>(state.iterations());
}

/// One edit of a collider of 20,000 triangles and the update after it, against building that mesh.
void cloth_collider(benchmark::State& state) {
    const std::vector<std::uint32_t> indices = test::sheet_indices(101);
    std::array<Points, 2> frames;
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        const auto vertices =
            test::sheet_vertices(101, [&](double u, double v) { return waving(u, v, frame == 0 ? 0 : 1); });
        frames[frame].assign(vertices.begin(), vertices.end());
    }
    graze::World3f world;
    const graze::ColliderId id = *world.add(*graze::Mesh3f::from_triangles(frames[1], indices, {.deformable = true}));
    const auto [own, build] = race(
        state,
        [&](std::size_t frame) {
            world.set_vertices(id, frames[frame % 2]);
            world.update();
        },
        [&](std::size_t frame) {
            benchmark::DoNotOptimize(graze::Mesh3f::from_triangles(frames[frame % 2], indices)->is_closed());
        });
    state.counters["mesh_builds"] = own / build;
}

/// Teschner's hash of each cell, a counting sort into a table of twice the particles, and 27 cells for each particle.
class PlainGrid {
public:
    void for_each_pair(const Points& points, float radius, const auto& visit) {
        const auto cell_of = [&](const glm::vec3& point) { return glm::ivec3(glm::floor(point / radius)); };
        const auto slot_of = [mask = std::bit_ceil(2 * points.size()) - 1](const glm::ivec3& cell) {
            const glm::uvec3 mixed = glm::uvec3(cell) * glm::uvec3(73856093, 19349663, 83492791);
            return (mixed.x ^ mixed.y ^ mixed.z) & mask;
        };
        starts_.assign(std::bit_ceil(2 * points.size()) + 1, 0);
        members_.resize(points.size());
        for (const glm::vec3& point : points) ++starts_[slot_of(cell_of(point))];
        for (std::size_t slot = 1; slot < starts_.size(); ++slot) starts_[slot] += starts_[slot - 1];
        for (std::uint32_t i = 0; i < points.size(); ++i) members_[--starts_[slot_of(cell_of(points[i]))]] = i;

        for (std::uint32_t i = 0; i < points.size(); ++i) {
            const glm::ivec3 home = cell_of(points[i]);
            for (int step = 0; step < 27; ++step) {
                const glm::ivec3 cell = home + glm::ivec3(step % 3, step / 3 % 3, step / 9) - 1;
                const std::size_t slot = slot_of(cell);
                for (std::uint32_t place = starts_[slot]; place < starts_[slot + 1]; ++place) {
                    const std::uint32_t j = members_[place];
                    if (j <= i) continue;
                    const glm::vec3 offset = points[j] - points[i];
                    if (glm::dot(offset, offset) <= radius * radius && cell_of(points[j]) == cell) visit(i, j);
                }
            }
        }
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> members_;
};

/// 100,000 particles in a cube, with the argument for their mean number of neighbors. Both sides build and search.
/// Particles that are `ordered` by place, as an emitter tends to leave them, spare the plain grid its cache misses.
void particle_neighbors(benchmark::State& state, bool ordered) {
    test::Random random(1);
    Points points(100000);
    // On a lattice fine enough to be random, and coarse enough that distances are exact and both sides agree.
    for (glm::vec3& point : points) point = glm::floor(random.vector<3, float>(0, 16384));
    const auto radius = static_cast<float>(std::round(16384 * std::cbrt(static_cast<double>(state.range(0)) / 418879)));
    const auto place = [radius](const glm::vec3& p) { return std::tuple(int(p.z / radius), int(p.y / radius), p.x); };
    if (ordered) std::ranges::sort(points, {}, place);
    graze::ParticleGrid3f grid;
    PlainGrid plain;
    std::uint64_t own_sum = 0;
    std::uint64_t plain_sum = 0;
    const auto [own, other] = race(
        state,
        [&](std::size_t /*frame*/) {
            *grid.build(points, radius);
            grid.for_each_pair([&](std::uint32_t a, std::uint32_t b) { own_sum += a ^ b; });
        },
        [&](std::size_t /*frame*/) {
            plain.for_each_pair(points, radius, [&](std::uint32_t a, std::uint32_t b) { plain_sum += a ^ b; });
        });
    if (own_sum != plain_sum) state.SkipWithError("the grids disagree");
    state.counters["times_faster"] = other / own;
}

/// 10,000 points that rain down inside a closed, bumpy ball of 20,000 triangles, 20 m across.
void particles_move(benchmark::State& state) {
    const auto shell = test::sheet_vertices(101, [](double u, double v) {
        const double down = std::numbers::pi * v;
        const double round = 2 * std::numbers::pi * (u - std::floor(u));
        const double girth = v < 1 ? std::sin(down) : 0;
        const glm::dvec3 way(girth * std::cos(round), std::cos(down), girth * std::sin(round));
        return way * (10 + std::sin(9 * way.x) * std::sin(7 * way.z));
    });
    const auto mesh = *graze::Mesh3f::from_triangles(shell, test::sheet_indices(101));
    graze::World3f world;
    *world.add(mesh, {.motion = graze::Motion::Static});
    world.update();
    test::Random random(3);
    Points positions(10000, glm::vec3(0));
    Points velocities(positions.size());
    for (glm::vec3& velocity : velocities) velocity = random.vector<3, float>(-60, 60);
    double hits = 0;
    while (state.KeepRunning()) {
        for (glm::vec3& velocity : velocities) velocity.y -= 9.8F / 60;
        hits += static_cast<double>(
            *move_particles(world, positions, velocities, 1.0F / 60, {.restitution = 0.3F, .friction = 0.1F}));
    }
    const auto is_outside = [&](const glm::vec3& position) { return !graze::contains(mesh, position); };
    state.counters["hits"] = hits / static_cast<double>(state.iterations());
    state.counters["leaks"] = static_cast<double>(std::ranges::count_if(positions, is_outside));
}

/// Random points in a cube that go to other ones.
void feature_impact(benchmark::State& state, bool edges) {
    test::Random random(2);
    std::vector<std::array<glm::dvec3, 4>> poses(4096);
    for (auto& pose : poses) std::ranges::generate(pose, [&] { return random.vector<3, double>(-1, 1); });
    for (std::size_t i = 0; state.KeepRunning(); i = (i + 2) % poses.size()) {
        benchmark::DoNotOptimize(edges ? graze::edge_edge_impact(poses[i], poses[i + 1])
                                       : graze::vertex_triangle_impact(poses[i], poses[i + 1]));
    }
}

}  // namespace

BENCHMARK_CAPTURE(cloth_frame, waving, waving)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_frame, folded, folded)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_frame, rolled, rolled)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_on_mesh, resting, Query::Contacts, 0.05F)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_on_mesh, resting_with_motion, Query::ContactsWithMotion, 0.05F)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_on_mesh, sunk, Query::Contacts, -0.02F)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_on_mesh, sunk_with_motion, Query::ContactsWithMotion, -0.02F)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_on_mesh, resting_impacts, Query::Impacts, 0.05F)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cloth_on_mesh, sunk_impacts, Query::Impacts, -0.02F)->Unit(benchmark::kMillisecond);
BENCHMARK(cloth_collider)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(particle_neighbors, shuffled, false)->Arg(4)->Arg(30)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(particle_neighbors, ordered, true)->Arg(4)->Arg(30)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(particles_move)->Iterations(200)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(feature_impact, vertex_triangle, false);
BENCHMARK_CAPTURE(feature_impact, edge_edge, true);
