#pragma once

#include <atomic>
#include <graze/graze.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {

/// Each item is worked on once, and no two tasks share a worker at the same time.
template <graze::Executor E>
void check_coverage(E& executor) {
    for (const std::size_t count : {0U, 1U, 7U, 1000U, 100000U}) {
        std::vector<int> visits(count);
        std::vector<std::atomic<int>> occupants(executor.worker_count());
        std::atomic<bool> clash = false;
        executor.parallel_for(count, 3, [&](std::size_t begin, std::size_t end, std::size_t worker) {
            if (++occupants.at(worker) != 1) clash = true;
            for (std::size_t i = begin; i < end; ++i) ++visits[i];
            --occupants[worker];
        });
        CHECK_FALSE(clash);
        CHECK(visits == std::vector<int>(count, 1));
    }
}

/// Of a crowd that mills about on a floor of tiles, with ghosts to hide, and queries from the same threads.
template <class World, graze::Executor E>
std::uint64_t crowd_checksum(E&& executor) {
    World world;
    Random random(1);
    std::vector<graze::ColliderId> crowd;
    for (int x = -30; x < 30; x += 2)
        REQUIRE(world.add(graze::Aabb2f{{x, -31}, {x + 2, -29}}, {.motion = graze::Motion::Static}));
    REQUIRE(world.add(*graze::Chain2f::from_points({{-30, 0}, {0, 9}, {30, 0}})));
    for (int i = 0; i < 3000; ++i) {
        const graze::ColliderOptions2f options{
            .pose = random.pose<2, float>(30), .sensor = i % 40 == 0, .continuous = i % 99 == 0};
        crowd.push_back(*world.add(
            i % 2 == 0 ? graze::AnyShape2f(graze::Circle2f{.radius = 0.5F}) : graze::Obb2f{.half_extents = {0.5, 0.3}},
            options));
    }
    std::atomic<std::uint64_t> sum = 0;
    for (int frame = 0; frame < 4; ++frame) {
        for (const graze::ColliderId id : crowd)
            world.set_pose(id, world.pose(id) * graze::Pose2f{.position = {0.2, 0}});
        world.update(executor);
        sum += world.checksum();
        executor.parallel_for(100, 1, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (std::size_t i = begin; i < end; ++i) {
                if (const auto hit = world.raycast({{-40, 0}, {100, static_cast<float>(i)}}))
                    sum += hit->collider.bits();
            }
        });
    }
    REQUIRE(world.contacts().size() > 1000);
    return sum;
}

template <class World, graze::Executor E>
void check_world(E& executor) {
    CHECK(crowd_checksum<World>(executor) == crowd_checksum<World>(graze::SerialExecutor{}));
}

/// Of a heap that is large enough for the solver to cut it into regions, in which some islands take more substeps.
template <graze::Executor E>
std::uint64_t heap_checksum(E&& executor) {
    graze::World2f world;
    graze::Solver2f solver({.gravity = {0, -10}, .material = {.restitution = 0.2F}});
    Random random(1);
    REQUIRE(world.add(graze::Aabb2f{{-10, -1}, {500, 0}}, {.motion = graze::Motion::Static}));
    for (int i = 0; i < 4200; ++i) {
        const graze::Pose2f pose{graze::Vec2f(glm::ivec2(i / 4, i % 4)) * 0.45F + 0.25F, random.rotation<2, float>()};
        const graze::ColliderId id = *world.add(graze::Obb2f{.half_extents = {0.2, 0.2}}, {.pose = pose});
        REQUIRE(solver.add(world, id, {.mass = i % 400 == 3 ? 30.0F : 1.0F}));
    }
    for (int frame = 0; frame < 6; ++frame) {
        world.update(executor);
        solver.step(world, 1.0F / 60, executor);
    }
    REQUIRE(solver.impacts().size() > 2000);
    return solver.checksum();
}

}  // namespace test
