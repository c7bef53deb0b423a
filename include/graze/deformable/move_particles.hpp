#pragma once

#include <graze/deformable/particle_options.hpp>
#include <graze/detail/deformable/particle_batch.hpp>
#include <graze/detail/world/periods.hpp>
#include <graze/response/move_character.hpp>
#include <span>

namespace GRAZE_NAMESPACE {

/// Moves each particle by its velocity for `time_step`, bouncing and sliding on the colliders that the filter lets
/// through, and returns how many met one. However fast, none passes through a collider; one that starts overlapping
/// is pushed out. Particles ignore each other.
///
/// The step spans one frame of the world: the colliders make the moves that `set_pose` gave them before the last
/// `update`, and those of the solver's last step, and carry and push the particles as they go. For more steps than one
/// in a frame, set `substep` and `substep_count`.
///
/// The bits are the same with any executor, whose threads may call the filter at once. Fails, and changes nothing, on
/// lists of different lengths, on options that make no sense, and on a particle that is NaN or reaches beyond
/// `max_coordinate`.
template <class W, Executor E, ColliderFilter Filter = QueryFilter, class V = detail::PointOf<W>,
          int N = static_cast<int>(V::length()), Scalar T = typename V::value_type>
    requires CharacterWorld<W, N, T>
Result<std::size_t> move_particles(const W& world, std::span<std::type_identity_t<V>> positions,
                                   std::span<std::type_identity_t<V>> velocities, std::type_identity_t<T> time_step,
                                   const std::type_identity_t<ParticleOptions<N, T>>& options, E&& executor,
                                   const Filter& filter = {}) {
    Result<std::size_t> count = 0;
    detail::CharacterAccess::with_filtered_scene<N, T>(world, filter, [&](const detail::CharacterScene<N, T>& scene) {
        count =
            detail::move_batch<N, T>(scene, positions, velocities, time_step, options, detail::ExecutorRef(executor));
    });
    if (count && options.impulses != nullptr)
        detail::Internals::pointer_of(*options.impulses).periods = detail::periods_of<N, T>(world);
    return count;
}

/// The same on the calling thread. Parts of a batch may also move on threads of the caller's own.
template <class W, ColliderFilter Filter = QueryFilter, class V = detail::PointOf<W>,
          int N = static_cast<int>(V::length()), Scalar T = typename V::value_type>
    requires CharacterWorld<W, N, T>
Result<std::size_t> move_particles(const W& world, std::span<std::type_identity_t<V>> positions,
                                   std::span<std::type_identity_t<V>> velocities, std::type_identity_t<T> time_step,
                                   const std::type_identity_t<ParticleOptions<N, T>>& options = {},
                                   const Filter& filter = {}) {
    return move_particles(world, positions, velocities, time_step, options, SerialExecutor{}, filter);
}

}  // namespace GRAZE_NAMESPACE
