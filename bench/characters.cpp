// One move of a character of each shape, and a frame of a crowd.

#include <benchmark/benchmark.h>

#include <cmath>
#include <graze/graze.hpp>
#include <graze/threads/thread_pool.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

const Capsule3f capsule{{0, 0.3F, 0}, {0, 1.5F, 0}, 0.3F};

/// Hills, and 400 blocks of which about a third are low enough to step on.
World3f make_hills() {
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
        *world.add(Aabb3f{Vec3f(-0.5F), Vec3f(0.5F)}, {.pose = {place}, .motion = Motion::Static});
    }
    world.update();
    return world;
}

/// A way round a circle, in 1,000 frames.
Vec3f stride_at(int frame) {
    const float angle = static_cast<float>(frame) * 0.00628F;
    return {0.08F * std::cos(angle), -0.05F, 0.08F * std::sin(angle)};
}

void walk(benchmark::State& state, const AnyShape3f& body) {
    const World3f world = make_hills();
    CharacterStep3f step;
    for (int frame = 0; state.KeepRunning(); frame = (frame + 1) % 1000) {
        if (frame == 0) step = {.position = {32, 1, 20}};
        step = move_character(world, body, step.position, stride_at(frame), {.step_height = 0.3F, .state = step.state});
    }
    benchmark::DoNotOptimize(step);
}

void character_capsule(benchmark::State& state) { walk(state, capsule); }
void character_box(benchmark::State& state) { walk(state, Aabb3f{{-0.3F, 0, -0.3F}, {0.3F, 1.8F, 0.3F}}); }
void character_cylinder(benchmark::State& state) { walk(state, Cylinder3f{{0, 0, 0}, {0, 1.8F, 0}, 0.3F}); }

/// 400 characters with colliders, each on a heading of its own.
void character_crowd(benchmark::State& state) {
    World3f world = make_hills();
    std::vector<Character3f> people;
    for (int i = 0; i < 400; ++i) {
        const Vec3f start = Vec3f(glm::ivec3(i % 20, 0, i / 20)) * 2.0F + Vec3f(12, 1, 12);
        people.push_back({.shape = capsule,
                          .collider = *world.add(capsule, {.pose = {start}}),
                          .options = {.step_height = 0.3F},
                          .step = {.position = start}});
    }
    ThreadPool pool(static_cast<std::size_t>(state.range(0)));
    for (int frame = 0; state.KeepRunning(); ++frame) {
        int heading = frame * 4;
        for (Character3f& person : people) person.velocity = stride_at(heading += 377);
        move_characters(world, people, 1, pool);
        world.update();
    }
}

}  // namespace

BENCHMARK(character_capsule)->Unit(benchmark::kMicrosecond);
BENCHMARK(character_box)->Unit(benchmark::kMicrosecond);
BENCHMARK(character_cylinder)->Unit(benchmark::kMicrosecond);
BENCHMARK(character_crowd)
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->Iterations(500)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
