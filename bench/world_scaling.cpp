// How a world's and a broadphase's cost grows with threads, sleepers and size, and how much memory they take.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <graze/graze.hpp>
#include <graze/threads/thread_pool.hpp>
#include <vector>

#include "core/counting_resource.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;

/// Bodies a unit across on a lattice of `spacing`, added in random order. The first `moving` of them jostle.
class Crowd {
public:
    Crowd(std::size_t count, std::size_t moving, float spacing,
          std::pmr::memory_resource* memory = std::pmr::get_default_resource())
        : world(memory), poses_(moving) {
        test::Random random(1);
        std::vector<Vec3f> rock(16);
        for (Vec3f& point : rock) point = random.direction<3, float>() * 0.58F;
        const std::array<AnyShape3f, 4> shapes{Sphere3f{.radius = 0.5F}, Obb3f{.half_extents = Vec3f(0.4F)},
                                               Capsule3f{{0, -0.3F, 0}, {0, 0.3F, 0}, 0.35F},
                                               *ConvexHull3f::from_points(rock)};
        const auto side = static_cast<std::size_t>(std::ceil(std::cbrt(static_cast<double>(count))));
        for (std::size_t i = 0; i < count; ++i) {
            homes_.push_back(
                {Vec3f(i % side, i / side % side, i / side / side) * spacing, random.rotation<3, float>()});
            std::swap(homes_.back(), homes_[random.below(i + 1)]);
        }
        for (std::size_t i = 0; i < count; ++i)
            ids_.push_back(*world.add(shapes[i % shapes.size()], {.pose = homes_[i]}));
        for (int frame = 0; frame < 40; ++frame) step(SerialExecutor{});
    }

    void step(auto&& executor) {
        const float shift = 0.1F * std::sin(0.15F * static_cast<float>(++frame_));
        for (std::size_t i = 0; i < poses_.size(); ++i)
            poses_[i] = {homes_[i].to_world({shift, 0, 0}), homes_[i].rotation};
        world.set_poses(std::span(ids_).first(poses_.size()), poses_);
        world.update(executor);
    }

    World3f world;

private:
    std::vector<Pose3f> homes_;
    std::vector<Pose3f> poses_;
    std::vector<ColliderId> ids_;
    int frame_ = 0;
};

/// Two like worlds take turns, a few frames each, one of them on a pool. The gain is the median over the turns.
void world_threads(benchmark::State& state) {
    Crowd alone(10000, 10000, 1);
    Crowd shared(10000, 10000, 1);
    ThreadPool pool(static_cast<std::size_t>(state.range(0)));
    const auto seconds = [](Crowd& crowd, auto&& executor) {
        const auto start = std::chrono::steady_clock::now();
        for (int frame = 0; frame < 7; ++frame) crowd.step(executor);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / 7;
    };
    std::vector<double> gains;
    while (state.KeepRunning()) {
        const double serial = seconds(alone, SerialExecutor{});
        const double parallel = seconds(shared, pool);
        state.SetIterationTime(parallel);
        gains.push_back(serial / parallel);
    }
    std::ranges::sort(gains);
    state.counters["gain"] = gains[gains.size() / 2];
}

void world_sleepers(benchmark::State& state) {
    Crowd crowd(static_cast<std::size_t>(state.range(0)) + 100, 100, 1);
    while (state.KeepRunning()) crowd.step(SerialExecutor{});
    state.counters["contacts"] = static_cast<double>(crowd.world.contacts().size());
}

/// The bodies are too far apart to touch, which leaves contacts aside.
void world_memory(benchmark::State& state) {
    test::CountingResource memory;
    const auto count = static_cast<std::size_t>(state.range(0));
    Crowd crowd(count, count * static_cast<std::size_t>(state.range(1)) / 100, 2, &memory);
    while (state.KeepRunning()) crowd.step(SerialExecutor{});
    state.counters["bytes_per_collider"] = static_cast<double>(memory.bytes_in_use) / static_cast<double>(count);
}

/// All boxes move, with about 1.5 pairs each.
template <class Phase>
void broadphase_size(benchmark::State& state) {
    test::CountingResource memory;
    test::Random random(1);
    Phase phase(&memory);
    const auto count = static_cast<std::size_t>(state.range(0));
    const double reach = std::cbrt(static_cast<double>(count) / 3);
    struct Mover {
        Aabb3f box;
        Vec3f velocity;
        ProxyId id;
    };
    std::vector<Mover> movers;
    for (std::size_t i = 0; i < count; ++i) {
        const auto box = Aabb3f::around(random.vector<3, float>(-reach, reach), random.vector<3, float>(0.25, 0.75));
        movers.push_back({box, random.direction<3, float>() * 0.05F, phase.insert(box, i)});
    }
    phase.update();
    std::size_t pairs = 0;
    for (int frame = 0; state.KeepRunningBatch(state.range(0)); ++frame) {
        const float travelled = static_cast<float>(std::abs(frame % 80 - 40) - 40);
        for (const Mover& mover : movers)
            phase.move(mover.id,
                       {mover.box.min + mover.velocity * travelled, mover.box.max + mover.velocity * travelled});
        phase.update();
        phase.for_each_pair([&](std::uint64_t a, std::uint64_t b) { pairs += a ^ b; });
    }
    benchmark::DoNotOptimize(pairs);
    state.counters["bytes_per_box"] = static_cast<double>(memory.bytes_in_use) / static_cast<double>(count);
}

}  // namespace

BENCHMARK(world_threads)->Arg(2)->Iterations(31)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(world_sleepers)->Arg(1000)->Arg(100000)->Unit(benchmark::kMicrosecond);
BENCHMARK(world_memory)->Args({100000, 5})->Args({100000, 100})->Unit(benchmark::kMillisecond);
BENCHMARK(broadphase_size<DynamicBvh3f>)->Arg(100000)->Arg(1000000)->Iterations(40000000);
BENCHMARK(broadphase_size<UniformGrid3f>)->Arg(100000)->Arg(1000000)->Iterations(40000000);
BENCHMARK(broadphase_size<Octree3f>)->Arg(100000)->Arg(1000000)->Iterations(40000000);
