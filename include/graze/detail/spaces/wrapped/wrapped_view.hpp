#pragma once

// What all queries on a wrapped world share. A query is moved into the cell, and its result back. It is tested against
// the colliders of each lap that it reaches.

#include <graze/detail/spaces/wrapped/seams.hpp>
#include <graze/detail/world/scene_queries.hpp>

namespace GRAZE_NAMESPACE::detail {

/// One query's view of a wrapped world.
template <int N, Scalar T>
struct WrappedView {
    using V = Vec<N, T>;
    using Box = Aabb<N, T>;

    SceneQueries<N, T> scene;
    const Seams<N, T>& seams;

    [[nodiscard]] const Wrapping<N, T>& wrapping() const { return seams.wrapping(); }

    /// Null for a NaN, and beyond `max_coordinate`.
    [[nodiscard]] std::optional<V> shift_into_cell(const ShapeProxy<N, T>& proxy) const {
        if (!is_finite(proxy)) return {};
        const Box box = bounds_of(proxy);
        const V center = is_bounded(box) ? box.center() : proxy.convex.origin;
        if (!math::is_within(center, max_coordinate<T>)) return {};
        return wrapping().wrap(center) - center;
    }

    /// Calls `visit(index, offset)` for each collider that the search finds when it is shifted by that. The order does
    /// not depend on the broadphase.
    void for_each_copy(const Search<N, T>& search, FunctionRef<void(std::uint32_t, const V&)> visit) const {
        const auto find = [&](const Search<N, T>& shifted, FunctionRef<void(std::uint32_t)> found) {
            scene.for_each_found(shifted, [&](std::uint32_t index) {
                found(index);
                return true;
            });
        };
        seams.gluing().look({scene.colliders, {}, search, find, [&](const Sighting<N, T>& seen) {
                                 visit(seen.index, seen.frame.position);
                             }});
    }

    /// Calls `visit(index, target)` with what the filter leaves of a copy, if anything.
    void with_copy(std::uint32_t index, const V& offset, TargetVisitor<N, T> visit) const {
        const Collider<N, T>& own = scene.colliders[index];
        scene.with_target(index, proxy_at(own.shape, Pose<N, T>{own.pose.position + offset, own.pose.rotation}), visit);
    }

    // For `sweep_targets`.

    void within(const Box& box, TargetVisitor<N, T> visit) const {
        for_each_copy({.box = box}, [&](std::uint32_t index, const V& offset) { with_copy(index, offset, visit); });
    }

    void along(const Box& box, const V& translation, FunctionRef<T()> limit, TargetVisitor<N, T> visit) const {
        seams.for_each_lap_along(box, translation, limit, [&](const Laps<N>& laps) {
            const V offset = offset_of(wrapping(), laps);
            const PartSearch<N, T> path = detail::along(Box{box.min - offset, box.max - offset}, translation, limit());
            scene.search({path.kind, path.box, path.travel, path.limit}, [&](std::uint32_t index) {
                with_copy(index, offset, visit);
                return limit();
            });
        });
    }
};

}  // namespace GRAZE_NAMESPACE::detail
