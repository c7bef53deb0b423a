// One impact, one step of the solver without the world's update, and a rollback.

#include <benchmark/benchmark.h>

#include <graze/graze.hpp>
#include <graze/threads/thread_pool.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

const Aabb3f unit_box{Vec3f(-0.5F), Vec3f(0.5F)};
const Aabb3f floor_box{{-50, -1, -50}, {50, 0, 50}};
constexpr ContactMaterial<float> wood{0.2F, 0.6F, 0.5F};

void resolve_on_floor(benchmark::State& state, const AnyShape3f& shape) {
    const Pose3f pose{.position = {0, 0.49F, 0}};
    const Manifold3f patch = manifold(floor_box, placed(shape, pose));
    const BodyState3f falling = RigidBody3f::from_shape(shape, pose, {.velocity = {3, -2, 1}})->state();
    while (state.KeepRunning()) {
        BodyState3f floor;
        BodyState3f body = falling;
        benchmark::DoNotOptimize(body);
        benchmark::DoNotOptimize(resolve(floor, body, patch, wood));
    }
}

/// Boxes in square layers of `side` by `side`.
struct Layout {
    int count = 1000;
    int side = 0;
    bool tumbles = false;  ///< Whether they fall into a heap in a bin, or stand a box's width apart.
    bool may_sleep = false;
};

/// Boxes on a floor. A copy is a snapshot.
template <Scalar T>
struct Boxes {
    World<3, T> world;
    Solver<3, T> solver;

    explicit Boxes(const Layout& layout)
        : solver({.gravity = {T(0), T(-10), T(0)},
                  .material = {T(wood.restitution), T(wood.static_friction), T(wood.kinetic_friction)},
                  .time_to_sleep = layout.may_sleep ? T(0.5F) : unbounded<T>}) {
        using Point = Vec<3, T>;
        *world.add(Aabb<3, T>{Point(floor_box.min), Point(floor_box.max)}, {.motion = Motion::Static});
        const Aabb<3, T> box{Point(unit_box.min), Point(unit_box.max)};
        const Vec3f spacing = layout.tumbles ? Vec3f(1.75F) : Vec3f(2, 1, 2);
        const int side = layout.side;
        const float reach = spacing.x * static_cast<float>(side - 1) / 2;
        const Vec3f first(-reach, layout.tumbles ? 1 : 0.5F, -reach);
        if (layout.tumbles) add_bin(reach + 1.35F);
        test::Random random(1);
        for (int i = 0; i < layout.count; ++i) {
            const Vec3f cell(glm::ivec3(i % side, i / (side * side), i / side % side));
            // Layers that fall squarely on each other would end as stacks.
            const float shift = layout.tumbles ? static_cast<float>(i / (side * side) % 2) - 0.5F : 0;
            const Pose<3, T> pose{Point((cell + Vec3f(shift, 0, shift) / 2.0F) * spacing + first),
                                  layout.tumbles ? random.rotation<3, T>() : Rotation<3, T>{}};
            *solver.add(world, *world.add(box, {.pose = pose}));
        }
        world.update();
    }

    void add_bin(float reach) {
        for (const Vec3f outward : {Vec3f(1, 0, 0), Vec3f(-1, 0, 0), Vec3f(0, 0, 1), Vec3f(0, 0, -1)}) {
            const Obb<3, T> wall{.center = Vec<3, T>(outward * (reach + 20)), .half_extents = Vec<3, T>(T(20))};
            *world.add(wall, {.motion = Motion::Static});
        }
    }

    static T time_step() { return T(1) / T(60); }

    void play(int frames) {
        for (int frame = 0; frame < frames; ++frame) {
            solver.step(world, time_step());
            world.update();
        }
    }
};

constexpr int settling_frames = 240;

/// The same step again and again, once the boxes have settled. An untimed frame comes between the copy and it, so that
/// it finds the caches as in a game.
void solver_step(benchmark::State& state, const Layout& layout, Executor auto&& executor) {
    Boxes<float> saved(layout);
    saved.play(settling_frames);
    Boxes<float> boxes = saved;
    while (state.KeepRunning()) {
        state.PauseTiming();
        boxes = saved;
        boxes.solver.step(boxes.world, Boxes<float>::time_step(), executor);
        boxes.world.update(executor);
        state.ResumeTiming();
        boxes.solver.step(boxes.world, Boxes<float>::time_step(), executor);
    }
    state.counters["contacts"] = static_cast<double>(saved.world.contacts().size());
}

/// Restores a snapshot of 30 crates and plays 8 frames again, with the world's updates. It is the mean over the four
/// seconds in which they fall into a heap and settle.
void solver_rollback_fixed(benchmark::State& state) {
    constexpr int frames = 8;
    Boxes<Fixed> crates({.count = 30, .side = 3, .tumbles = true});
    std::vector<Boxes<Fixed>> snapshots;
    for (int frame = 0; frame < settling_frames; frame += frames) {
        snapshots.push_back(crates);
        crates.play(frames);
    }
    for (std::size_t i = 0; state.KeepRunning(); ++i) {
        crates = snapshots[i % snapshots.size()];
        crates.play(frames);
    }
}

void resolve_ball(benchmark::State& state) { resolve_on_floor(state, Sphere3f{.radius = 0.5F}); }
void resolve_box(benchmark::State& state) { resolve_on_floor(state, unit_box); }
void solver_asleep(benchmark::State& state) { solver_step(state, {.side = 32, .may_sleep = true}, SerialExecutor{}); }
void solver_layer(benchmark::State& state) { solver_step(state, {.side = 32}, SerialExecutor{}); }
void solver_stacks(benchmark::State& state) { solver_step(state, {.side = 10}, SerialExecutor{}); }
void solver_heap(benchmark::State& state) { solver_step(state, {.side = 10, .tumbles = true}, SerialExecutor{}); }

void solver_large_heap(benchmark::State& state) {
    ThreadPool pool(static_cast<std::size_t>(state.range(0)));
    solver_step(state, {.count = 4000, .side = 20, .tumbles = true}, pool);
}

}  // namespace

BENCHMARK(resolve_ball);
BENCHMARK(resolve_box);
BENCHMARK(solver_asleep)->Iterations(20)->Unit(benchmark::kMicrosecond);
BENCHMARK(solver_layer)->Iterations(20)->Unit(benchmark::kMillisecond);
BENCHMARK(solver_stacks)->Iterations(20)->Unit(benchmark::kMillisecond);
BENCHMARK(solver_heap)->Iterations(20)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(solver_large_heap)
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->Iterations(20)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(solver_rollback_fixed)->Iterations(150)->Unit(benchmark::kMillisecond);
