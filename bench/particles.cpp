// Particles that move through a world.

#include <benchmark/benchmark.h>

#include <graze/deformable/move_particles.hpp>
#include <graze/graze.hpp>
#include <graze/threads/thread_pool.hpp>
#include <vector>

#include "deformable/vessels.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;

/// 20,000 particles of 1 cm fall into a bowl a metre wide, and slide about in it. The arguments are its rings of
/// triangles, its speed upwards in m/s, and the threads.
void particles_in_bowl(benchmark::State& state) {
    World3f world;
    const ColliderId bowl = *world.add(test::bowl(test::Space3f{}, 0.5, static_cast<int>(state.range(0))));
    const Vec3f rise(0, state.range(1), 0);
    ThreadPool pool(static_cast<std::size_t>(state.range(2)));
    test::Random random(1);
    std::vector<Vec3f> positions;
    std::vector<Vec3f> velocities;
    while (positions.size() < 20000) {
        const Vec3f point = random.vector<3, float>(-0.5, 0.5);
        if (math::length(point) > 0.47F || point.y > -0.05F) continue;
        positions.push_back(point);
        velocities.push_back(rise + random.vector<3, float>(-0.3, 0.3));
    }
    constexpr float time_step = 1.0F / 60;
    while (state.KeepRunning()) {
        world.set_pose(bowl, {world.pose(bowl).position + rise * time_step});
        world.update();
        for (Vec3f& velocity : velocities) velocity.y -= 9.8F * time_step;
        *move_particles(world, positions, velocities, time_step,
                        {.radius = 0.01F, .restitution = 0.1F, .friction = 0.1F}, pool);
    }
    state.counters["leaks"] = test::count_leaks(world.pose(bowl), 0.5, positions);
}

BENCHMARK(particles_in_bowl)
    ->Args({12, 0, 1})
    ->Args({32, 0, 1})
    ->Args({32, 1, 1})
    ->Args({32, 0, 2})
    ->Iterations(60)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
