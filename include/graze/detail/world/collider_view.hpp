#pragma once

// The bounds that find a collider's pairs, and what the collider sees through seams and portals.

#include <graze/detail/bvh/search_key.hpp>
#include <graze/detail/world/sighted_shape.hpp>
#include <graze/queries/time_of_impact.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE Aabb<N, T> path_bounds(const Collider<N, T>& collider,
                                                                   const Pose<N, T>& start, const Pose<N, T>& end) {
    const T rate = Trajectory<N, T>(start, end).rate();
    const Aabb<N, T> at_end = bounds_of(proxy_at(collider.shape, end));
    if (!is_bounded(at_end) && rate > T(0)) return Aabb<N, T>::everything();
    // No point strays further than this from the chord of its arc.
    return at_end.merged(bounds_of(proxy_at(collider.shape, start)))
        .padded(rate > T(0) ? rate * rate * collider.bounding_radius / T(8) : T(0));
}

/// Holds all that may touch the collider, along its path too if start poses are kept.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Aabb<N, T> proxy_bounds(const ColliderTable<N, T>& colliders, std::uint32_t index) {
    const Collider<N, T>& collider = colliders[index];
    if (!colliders.has_continuous() || colliders.start_pose(index) == collider.pose)
        return collider.bounds_at(collider.pose, colliders.rest_tolerance());
    return with_tolerance(
        path_bounds(collider, colliders.start_pose(index), collider.pose).merged(envelope_of(collider.proxy())),
        math::max(collider.margin, collider.look_ahead) + colliders.rest_tolerance());
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Observer<N, T> observer_of(const Collider<N, T>& collider) {
    return {.shape = proxy_of(collider.shape),
            .pose = collider.pose,
            .margin = math::max(collider.margin, collider.look_ahead),
            .may_enter = true,
            .is_free = collider.look_ahead > T(0)};
}

/// The appearances of collider `other` that collider `own` may touch.
template <int N, Scalar T>
GRAZE_OWN_COPY void for_each_sighting_of(const Gluing<N, T>& gluing, const ColliderTable<N, T>& colliders,
                                         std::uint32_t own, std::uint32_t other,
                                         std::type_identity_t<SightingVisitor<N, T>> visit) {
    const Aabb<N, T> box = proxy_bounds(colliders, other);
    const auto find = [&](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> found) {
        if (search_key(search, box)) found(other);
    };
    const auto choose = [&](const Sighting<N, T>& sighting) {
        if (sighting.index == other) visit(sighting);
    };
    gluing.look({colliders, observer_of(colliders[own]), {.box = proxy_bounds(colliders, own)}, find, choose});
}

}  // namespace GRAZE_NAMESPACE::detail
