#pragma once

// Which pairs of a world keep their manifolds: those whose only moves are the slight ones of a solver, to which so
// small an error is nothing. The colliders that a user moves get exact contacts.

#include <graze/detail/convex/manifold/kept_manifold.hpp>
#include <graze/detail/math/branchless.hpp>
#include <graze/detail/world/contact_graph.hpp>

namespace GRAZE_NAMESPACE::detail {

/// How far two colliders may drift before their manifolds must be found afresh. Whatever those lack was beyond the
/// look-ahead, and so is still far from touching.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T drift_allowance(const Collider<N, T>& a, const Collider<N, T>& b) {
    if (a.may_roll || b.may_roll) return T(0);
    constexpr T of_look_ahead = constant<T>(1.0 / 64);
    return branchless::min((a.look_ahead + b.look_ahead) * of_look_ahead,
                           branchless::min(a.bounding_radius, b.bounding_radius) * max_kept_drift<T>);
}

/// For a pair within its allowance. False if it must be collided after all.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool try_keep_manifolds(const ColliderTable<N, T>& colliders, ContactGraph<N, T>& graph,
                                                   const ContactPair<T>& pair) {
    const Collider<N, T>& a = colliders[pair.ends[0]];
    const Collider<N, T>& b = colliders[pair.ends[1]];
    const Pose<N, T>* const start_a = colliders.pose_before_settling(pair.ends[0]);
    const Pose<N, T>* const start_b = colliders.pose_before_settling(pair.ends[1]);
    if (start_a == nullptr || start_b == nullptr || pair.manifold_count == 0 || pair.time_of_impact < T(1) ||
        pair.filtered || pair.is_glued || a.may_be_one_way || b.may_be_one_way)
        return false;
    const SlightMove<N, T> move_a(*start_a, a.pose);
    const SlightMove<N, T> move_b(*start_b, b.pose);
    const std::span<Manifold<N, T>> manifolds(graph.manifolds_of(pair), pair.manifold_count);
    for (Manifold<N, T>& manifold : manifolds) follow_moves(manifold, move_a, move_b);
    // The deepest come first.
    for (std::size_t i = 1; i < manifolds.size(); ++i) {
        if (manifolds[i].deepest().depth > manifolds[i - 1].deepest().depth) return false;
    }
    // The look-ahead may have shrunk since they were found.
    return -manifolds.back().deepest().depth <= a.reach_to(b);
}

}  // namespace GRAZE_NAMESPACE::detail
