#pragma once

// Whole characters, moved together: they keep their velocities, block each other, and push a solver's bodies.

#include <graze/detail/character/body_coupling.hpp>
#include <graze/detail/character/crowd_move.hpp>
#include <graze/response/move_character.hpp>
#include <ranges>

namespace GRAZE_NAMESPACE {

/// A vector, array or span of `Character`s.
template <class R>
concept CharacterRange =
    std::ranges::contiguous_range<R> && requires(R& range) { detail::takes_characters(std::ranges::data(range)); };

/// Moves each character by its velocity, clips that, and sets the pose of its collider. Characters with colliders never
/// walk into each other. The bits are the same with any executor. False, with nothing changed, for a time step outside
/// 1e-6 to 1e6; a character with bad input has a `refused` step.
template <class W, CharacterRange Characters, Executor E = SerialExecutor,
          int N = std::ranges::range_value_t<Characters>::dimension,
          Scalar T = decltype(std::ranges::range_value_t<Characters>::mass)>
    requires CharacterWorld<W, N, T>
bool move_characters(W& world, Characters&& characters, std::type_identity_t<T> time_step, E&& executor = {}) {
    if (!detail::is_time_step(time_step)) return false;
    const auto with_scene = [&](const QueryFilter& filter, detail::SceneUser<N, T> use) {
        detail::CharacterAccess::with_scene<N, T>(world, filter, use);
    };
    const auto place = [&](ColliderId id, const Vec<N, T>& position) {
        if (world.contains(id)) world.set_pose(id, {position, world.options(id).pose.rotation});
    };
    detail::move_crowd<N, T>({with_scene, place}, characters, time_step, detail::ExecutorRef(executor));
    return true;
}

/// The same among a solver's bodies. A character that has a collider pushes them with no more than its strength, weighs
/// on them, and is knocked back by them. For that the solver gets a body for the collider, which is a step ahead of the
/// character after `solver.step`. Each frame call this, then `world.update()`, then `solver.step`.
template <int N, Scalar T, SolverWorld<N, T> W, Executor E = SerialExecutor>
bool move_characters(W& world, Solver<N, T>& solver, std::type_identity_t<std::span<Character<N, T>>> characters,
                     std::type_identity_t<T> time_step, E&& executor = {}) {
    if (!detail::is_time_step(time_step)) return false;
    const detail::BodyCoupling<N, T, W> coupling(world, solver, characters, time_step);
    coupling.take_blows();
    move_characters(world, characters, time_step, executor);
    coupling.act_on_bodies();
    return true;
}

}  // namespace GRAZE_NAMESPACE
