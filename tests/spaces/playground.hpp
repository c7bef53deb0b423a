#pragma once

// A world of any kind with its solver.

#include <graze/graze.hpp>

namespace test {

/// Hands out single items from the last to the first, as two workers.
struct BackwardExecutor {
    [[nodiscard]] static std::size_t worker_count() { return 2; }

    static void parallel_for(std::size_t count, std::size_t /*grain*/, const auto& job) {
        for (std::size_t i = count; i-- > 0;) job(i, i + 1, i % 2);
    }
};

template <class S>
graze::Aabb<S::dimension, typename S::Scalar> box_of(double half_size) {
    return {S::vec(-half_size, -half_size, -half_size), S::vec(half_size, half_size, half_size)};
}

template <class S, class W>
struct Playground {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;

    static constexpr T time_step = T(1) / T(60);

    Playground(W empty, double friction, std::pmr::memory_resource* memory = std::pmr::get_default_resource())
        : world(std::move(empty)),
          solver({.gravity = S::vec(0, -10, 0), .material = {.kinetic_friction = T(friction)}, .memory = memory}) {}

    graze::ColliderId add(const graze::AnyShape<n, T>& shape, const graze::Pose<n, T>& pose,
                          const graze::BodyOptions<n, T>& options = {}) {
        return *solver.add(world, *world.add(shape, {.pose = pose}), options);
    }

    template <graze::Executor E = graze::SerialExecutor>
    void run(int frames, const E& executor = {}) {
        for (int frame = 0; frame < frames; ++frame) {
            world.update(executor);
            solver.step(world, time_step, executor);
        }
    }

    W world;
    graze::Solver<n, T> solver;
};

}  // namespace test
