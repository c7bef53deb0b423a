#pragma once

// When the triangles of a deformable mesh first touch shapes and a world's colliders, during the motion that
// `DeformableMesh::set_motion` gave. Visitors may return false to stop.
//
// No impact is missed, and no time is late. Thickness plays no part. A shape's origin moves in a straight line, and it
// rotates at a constant rate along the shorter arc.

#include <graze/deformable/impacts.hpp>
#include <graze/detail/deformable/cloth_scene.hpp>

namespace GRAZE_NAMESPACE {

/// Calls `visit(hit)` for each triangle that touches the shape as that moves from one pose to another, and returns how
/// many it visited. Fails on a pose that has a NaN or is beyond `max_coordinate`, and on a substep that is not one of
/// its count.
template <Scalar T, ShapeIn<3, T> S, std::invocable<const DeformableHit<3, T>&> Visitor>
Result<std::size_t> for_each_impact(const DeformableMesh<3, T>& mesh, const S& shape, const PoseOf<S>& from,
                                    const PoseOf<S>& to, Visitor&& visit, const ClothOptions& options = {}) {
    if (const std::optional<Error> error = detail::find_cloth_error(from, to, options)) return *error;
    std::size_t count = 0;
    detail::find_rigid_impacts<T>(detail::Internals::of(mesh),
                                  {detail::proxy_of(shape), detail::substep_of(from, to, options)},
                                  detail::counting(visit, count));
    return count;
}

/// The same for a shape that stands still.
template <Scalar T, ShapeIn<3, T> S, std::invocable<const DeformableHit<3, T>&> Visitor>
void for_each_impact(const DeformableMesh<3, T>& mesh, const S& shape, Visitor&& visit) {
    static_cast<void>(for_each_impact(mesh, shape, PoseOf<S>{}, PoseOf<S>{}, visit));
}

/// Likewise for each triangle and each collider that the filter lets through, as the colliders have moved in this
/// frame. Call it after the world's update, and after its solver's step.
template <Scalar T, ClothWorld<T> W, std::invocable<const DeformableHit<3, T>&> Visitor,
          ColliderFilter Filter = QueryFilter>
Result<std::size_t> for_each_impact(const DeformableMesh<3, T>& mesh, const W& world, const ClothOptions& options,
                                    Visitor&& visit, const Filter& filter = {}) {
    if (const std::optional<Error> error = detail::find_cloth_error(options)) return *error;
    std::size_t count = 0;
    detail::for_each_obstacle<T>(world, filter, mesh.bounds(), options, [&](const detail::RigidObstacle<T>& obstacle) {
        return detail::find_rigid_impacts<T>(detail::Internals::of(mesh), obstacle, detail::counting(visit, count));
    });
    return count;
}

/// The same for a mesh that takes one step in each frame.
template <Scalar T, ClothWorld<T> W, std::invocable<const DeformableHit<3, T>&> Visitor,
          ColliderFilter Filter = QueryFilter>
void for_each_impact(const DeformableMesh<3, T>& mesh, const W& world, Visitor&& visit, const Filter& filter = {}) {
    static_cast<void>(for_each_impact(mesh, world, ClothOptions{}, visit, filter));
}

}  // namespace GRAZE_NAMESPACE
