// One impact, one step of the solver without the world's update, and one move of a character.

#include <benchmark/benchmark.h>

#include <cmath>
#include <graze/graze.hpp>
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

/// 1,000 boxes on a floor, `spacing` apart in layers of `side` by `side`. Their 120th step is timed again and again.
void solver_step(benchmark::State& state, int side, float spacing, bool may_sleep) {
    World3f world;
    Solver3f solver({.gravity = {0, -10, 0},
                     .material = wood,
                     .max_iterations = static_cast<std::uint32_t>(state.range(0)),
                     .time_to_sleep = may_sleep ? 0.5F : unbounded<float>});
    *world.add(floor_box, {.motion = Motion::Static});
    test::Random random(1);
    const bool is_heap = spacing < 2;
    for (int i = 0; i < 1000; ++i) {
        const Vec3f cell(glm::ivec3(i % side - side / 2, i / (side * side), i / side % side - side / 2));
        const Pose3f pose{cell * Vec3f(spacing, is_heap ? spacing : 1, spacing) + Vec3f(0, is_heap ? 1 : 0.5F, 0),
                          is_heap ? random.rotation<3, float>() : Rotation3f{}};
        *solver.add(world, *world.add(unit_box, {.pose = pose}));
    }
    for (int frame = 0; frame < 120; ++frame) {
        if (frame > 0) solver.step(world, 1.0F / 60);
        world.update();
    }
    const World3f saved_world = world;
    const Solver3f saved_solver = solver;
    while (state.KeepRunning()) {
        solver.step(world, 1.0F / 60);
        state.PauseTiming();
        world = saved_world;
        solver = saved_solver;
        state.ResumeTiming();
    }
    state.counters["contacts"] = static_cast<double>(world.contacts().size());
}

/// A capsule that walks in circles over hills, and among 400 blocks of which about a third are low enough to step on.
void character_walk(benchmark::State& state) {
    std::vector<float> heights;
    for (int i = 0; i < 65 * 65; ++i) {
        const Vec2f cell(glm::ivec2(i % 65, i / 65));
        heights.push_back(0.1F * std::sin(cell.x * 0.7F) * std::cos(cell.y * 0.9F));
    }
    World3f world;
    *world.add(*HeightField3f::from_heights(heights, 65, 65), {.motion = Motion::Static});
    test::Random random(1);
    for (int i = 0; i < 400; ++i) {
        const Vec3f place{random.uniform<float>(0, 64), random.uniform<float>(-0.4, 0.2), random.uniform<float>(0, 64)};
        *world.add(unit_box, {.pose = {place}, .motion = Motion::Static});
    }
    world.update();

    const Capsule3f body{{0, 0.3F, 0}, {0, 1.5F, 0}, 0.3F};
    CharacterStep3f step;
    for (int frame = 0; state.KeepRunning(); frame = (frame + 1) % 1000) {
        if (frame == 0) step = {.position = {32, 1, 20}};
        const float angle = static_cast<float>(frame) * 0.00628F;
        const Vec3f way(0.08F * std::cos(angle), -0.05F, 0.08F * std::sin(angle));
        step = move_character(world, body, step.position, way, {.step_height = 0.3F, .state = step.state});
    }
    benchmark::DoNotOptimize(step);
}

void resolve_ball(benchmark::State& state) { resolve_on_floor(state, Sphere3f{.radius = 0.5F}); }
void resolve_box(benchmark::State& state) { resolve_on_floor(state, unit_box); }
void solver_layer(benchmark::State& state) { solver_step(state, 32, 2, false); }
void solver_stacks(benchmark::State& state) { solver_step(state, 10, 2, false); }
void solver_heap(benchmark::State& state) { solver_step(state, 10, 1.75F, false); }
void solver_asleep(benchmark::State& state) { solver_step(state, 32, 2, true); }

}  // namespace

BENCHMARK(resolve_ball);
BENCHMARK(resolve_box);
BENCHMARK(solver_layer)->Arg(64)->Iterations(20)->Unit(benchmark::kMillisecond);
BENCHMARK(solver_stacks)->Arg(64)->Iterations(20)->Unit(benchmark::kMillisecond);
BENCHMARK(solver_heap)->Arg(8)->Arg(64)->Iterations(20)->Unit(benchmark::kMillisecond);
BENCHMARK(solver_asleep)->Arg(64)->Iterations(20)->Unit(benchmark::kMillisecond);
BENCHMARK(character_walk)->Unit(benchmark::kMicrosecond);
