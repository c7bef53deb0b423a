#pragma once

// The colliders that a deformable mesh may meet in one call, each with its share of this frame's move.

#include <graze/deformable/cloth_options.hpp>
#include <graze/detail/character/character_scene.hpp>
#include <graze/detail/deformable/rigid_contacts.hpp>

namespace GRAZE_NAMESPACE::detail {

[[nodiscard]] GRAZE_INLINE std::optional<Error> find_cloth_error(const ClothOptions& options) {
    if (options.substep_count < 1) return Error(ErrorCode::BadArgument, "substep_count is less than 1");
    if (options.substep < 0 || options.substep >= options.substep_count)
        return Error(ErrorCode::BadArgument, "substep is not from 0 to substep_count - 1");
    return {};
}

template <Scalar T>
[[nodiscard]] std::optional<Error> find_cloth_error(const Pose<3, T>& from, const Pose<3, T>& to,
                                                    const ClothOptions& options) {
    for (const Pose<3, T>& pose : {from, to}) {
        if (!math::is_finite(pose.position) || !is_finite(pose.rotation.matrix()))
            return Error(ErrorCode::NotFinite, "a pose has a NaN or an infinity");
        if (!is_usable(pose)) return Error(ErrorCode::OutOfRange, "a pose is beyond max_coordinate");
    }
    return find_cloth_error(options);
}

/// The part of a frame's move that one substep covers.
template <Scalar T>
[[nodiscard]] RigidMove<T> substep_of(const Pose<3, T>& from, const Pose<3, T>& to, const ClothOptions& options) {
    const RigidMove<T> whole(from, to);
    if (options.substep_count == 1) return whole;
    const auto pose_after = [&](int substeps) { return whole.at(T(substeps) / T(options.substep_count)); };
    return {pose_after(options.substep), pose_after(options.substep + 1)};
}

/// A user's visitor, made to count its calls and to return whether to go on.
[[nodiscard]] auto counting(auto& visit, std::size_t& count) {
    return [&visit, &count](const auto& result) {
        ++count;
        return visit_and_continue(visit, result);
    };
}

/// Returns false to stop.
template <Scalar T>
using ObstacleVisitor = FunctionRef<bool(const RigidObstacle<T>&)>;

/// Visits the colliders in `bounds` in the order of their indices, and then those that may have passed through.
template <Scalar T, class W, ColliderFilter Filter>
void for_each_obstacle(const W& world, Filter& filter, const Aabb<3, T>& bounds, const ClothOptions& options,
                       ObstacleVisitor<T> visit) {
    CharacterAccess::with_scene<3, T>(world, filter, [&](const CharacterScene<3, T>& scene) {
        bool goes_on = true;
        const auto meet = [&](const SeenCollider<3, T>& collider) {
            const RigidMove<T> move = substep_of(collider.start.value_or(collider.pose), collider.pose, options);
            goes_on =
                goes_on && visit({proxy_of(*collider.shape), move, collider.id, collider.user, collider.material});
        };
        // A scene has no sensors, so those that the filter asks for are fitted in by their indices.
        std::uint32_t next_index = 0;
        const auto meet_sensors_before = [&](std::uint32_t index) {
            if constexpr (std::same_as<const Filter, const QueryFilter>) {
                if (!filter.sensors || index < next_index) return;
                const auto meet_sensor = [&](ColliderId id) {
                    ColliderOptions<3, T> own = world.options(id);
                    if (!own.sensor || id.index < next_index || id.index >= index) return;
                    const Vec<3, T> center = bounds_of(proxy_at(world.shape(id), own.pose)).center();
                    if (scene.nearest_copy) own.pose.position += scene.nearest_copy(center, bounds.center()) - center;
                    meet({id, &world.shape(id), own.pose, own.user, own.layers, own.material, own.body});
                };
                world.for_each_overlap(bounds, meet_sensor, filter);
                next_index = index;
            }
        };
        const Aabb<3, T> box = with_tolerance(bounds);
        const auto is_in_box = [&](const SeenCollider<3, T>& collider) {
            return bounds_of(collider.proxy()).intersects(box);
        };
        scene.for_each_near(box, this_frame, [&](const SeenCollider<3, T>& collider) {
            if (collider.start && !is_in_box(collider)) return;
            meet_sensors_before(collider.id.index);
            meet(collider);
        });
        meet_sensors_before(UINT32_MAX);
        scene.for_each_moved(box, this_frame, [&](const SeenCollider<3, T>& collider) {
            if (!is_in_box(collider)) meet(collider);
        });
    });
}

}  // namespace GRAZE_NAMESPACE::detail
