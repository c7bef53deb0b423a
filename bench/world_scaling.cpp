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

enum class Mix : std::uint8_t { FourShapes, Boxes };

/// Bodies a unit across on a lattice of `spacing`, added in random order. The first `moving` of them jostle.
template <Scalar T = float, Mix Shapes = Mix::FourShapes>
class Crowd {
public:
    Crowd(std::size_t count, std::size_t moving, double spacing,
          std::pmr::memory_resource* memory = std::pmr::get_default_resource())
        : world(memory), poses_(moving) {
        test::Random random(1);
        std::vector<V> rock(16);
        for (V& point : rock) point = random.direction<3, T>() * T(0.58);
        const V up(glm::dvec3(0, 0.3, 0));
        const std::array<AnyShape<3, T>, 4> shapes{Sphere<3, T>{.radius = T(0.5)}, Obb<3, T>{.half_extents = V(T(0.4))},
                                                   Capsule<3, T>{-up, up, T(0.35)},
                                                   *ConvexHull<3, T>::from_points(rock)};
        const auto side = static_cast<std::size_t>(std::ceil(std::cbrt(static_cast<double>(count))));
        for (std::size_t i = 0; i < count; ++i) {
            homes_.push_back(
                {V(glm::dvec3(i % side, i / side % side, i / side / side) * spacing), random.rotation<3, T>()});
            std::swap(homes_.back(), homes_[random.below(i + 1)]);
        }
        for (std::size_t i = 0; i < count; ++i)
            ids_.push_back(*world.add(shapes[Shapes == Mix::Boxes ? 1 : i % shapes.size()], {.pose = homes_[i]}));
        for (int frame = 0; frame < (moving > 100000 ? 3 : 40); ++frame) step(SerialExecutor{});
    }

    void move() {
        const V shift(glm::dvec3(0.1 * std::sin(0.15 * ++frame_), 0, 0));
        for (std::size_t i = 0; i < poses_.size(); ++i) poses_[i] = {homes_[i].to_world(shift), homes_[i].rotation};
        world.set_poses(std::span(ids_).first(poses_.size()), poses_);
    }

    void step(auto&& executor) {
        move();
        world.update(executor);
    }

    /// For each of a few frames.
    double seconds(auto&& executor) {
        constexpr int frames = 7;
        const auto start = std::chrono::steady_clock::now();
        for (int frame = 0; frame < frames; ++frame) step(executor);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / frames;
    }

    World<3, T> world;

private:
    using V = Vec<3, T>;

    std::vector<Pose<3, T>> homes_;
    std::vector<Pose<3, T>> poses_;
    std::vector<ColliderId> ids_;
    int frame_ = 0;
};

/// Lets `measured` and `baseline` take turns, and returns the median of how many times as long `measured` took.
double median_ratio(benchmark::State& state, const auto& measured, const auto& baseline) {
    std::vector<double> ratios;
    while (state.KeepRunning()) {
        const double seconds = measured();
        state.SetIterationTime(seconds);
        ratios.push_back(seconds / baseline());
    }
    std::ranges::sort(ratios);
    return ratios[ratios.size() / 2];
}

void world_threads(benchmark::State& state) {
    Crowd alone(10000, 10000, 1);
    Crowd shared(10000, 10000, 1);
    ThreadPool pool(static_cast<std::size_t>(state.range(0)));
    state.counters["gain"] =
        1 / median_ratio(state, [&] { return shared.seconds(pool); }, [&] { return alone.seconds(SerialExecutor{}); });
}

/// Does all on one thread, and adds up the time of the loops that 16 workers could share.
struct TimingExecutor {
    double shared_seconds = 0;

    [[nodiscard]] static std::size_t worker_count() { return 16; }

    void parallel_for(std::size_t count, std::size_t grain, RangeTask task) {
        const auto start = std::chrono::steady_clock::now();
        task(0, count, 0);
        if (count >= grain * worker_count())
            shared_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
};

void world_serial_share(benchmark::State& state) {
    Crowd crowd(10000, 10000, 1);
    TimingExecutor executor;
    std::chrono::duration<double> frames{};
    std::chrono::duration<double> updates{};
    while (state.KeepRunning()) {
        const auto start = std::chrono::steady_clock::now();
        crowd.move();
        const auto moved = std::chrono::steady_clock::now();
        crowd.world.update(executor);
        const auto end = std::chrono::steady_clock::now();
        frames += end - start;
        updates += end - moved;
    }
    state.counters["of_update"] = 1 - executor.shared_seconds / updates.count();
    state.counters["with_set_poses"] = 1 - executor.shared_seconds / frames.count();
}

template <Scalar T, Mix Shapes = Mix::FourShapes>
void world_scalar(benchmark::State& state) {
    Crowd<T, Shapes> other(10000, 10000, 1);
    Crowd<float, Shapes> floats(10000, 10000, 1);
    state.counters["times_float"] = median_ratio(
        state, [&] { return other.seconds(SerialExecutor{}); }, [&] { return floats.seconds(SerialExecutor{}); });
}

/// The time is for each body.
void world_size(benchmark::State& state) {
    const auto count = static_cast<std::size_t>(state.range(0));
    Crowd crowd(count, count, 1);
    while (state.KeepRunningBatch(state.range(0))) crowd.step(SerialExecutor{});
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

BENCHMARK(world_serial_share)->Unit(benchmark::kMillisecond);
BENCHMARK(world_threads)->Arg(2)->Iterations(31)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(world_scalar<double>)->Iterations(7)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(world_scalar<Fixed>)->Iterations(7)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(world_scalar<Fixed, Mix::Boxes>)->Iterations(7)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(world_size)->RangeMultiplier(10)->Range(1000, 1000000)->Iterations(3000000);
BENCHMARK(world_sleepers)->Arg(1000)->Arg(100000)->Unit(benchmark::kMicrosecond);
BENCHMARK(world_memory)->Args({100000, 5})->Args({100000, 100})->Unit(benchmark::kMillisecond);
BENCHMARK(broadphase_size<DynamicBvh3f>)->Arg(100000)->Arg(1000000)->Iterations(40000000);
BENCHMARK(broadphase_size<UniformGrid3f>)->Arg(100000)->Arg(1000000)->Iterations(40000000);
BENCHMARK(broadphase_size<Octree3f>)->Arg(100000)->Arg(1000000)->Iterations(40000000);
