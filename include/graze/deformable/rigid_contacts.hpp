#pragma once

// Contacts of a deformable mesh with shapes and with a world's colliders. Visitors may return false to stop.
//
// After `set_motion`, a triangle that has passed through a surface is pushed back to the side that it came from. One
// that starts sunk, or has no motion, is pushed out of a solid or a closed mesh, and off an open one by the shortest
// way.

#include <graze/deformable/contacts.hpp>
#include <graze/detail/deformable/cloth_scene.hpp>

namespace GRAZE_NAMESPACE {

/// Calls `visit(contact)` for a few points of each triangle that, with its thickness, touches the shape as that moves
/// from one pose to another. `material` is the shape's. Returns how many it visited. Fails on a pose that has a NaN or
/// is beyond `max_coordinate`, and on a substep that is not one of its count.
template <Scalar T, ShapeIn<3, T> S, std::invocable<const DeformableContact<3, T>&> Visitor>
Result<std::size_t> for_each_contact(const DeformableMesh<3, T>& mesh, const S& shape, const PoseOf<S>& from,
                                     const PoseOf<S>& to, Visitor&& visit, const ClothOptions& options = {}) {
    if (const std::optional<Error> error = detail::find_cloth_error(from, to, options)) return *error;
    std::size_t count = 0;
    detail::find_rigid_contacts<T>(detail::Internals::of(mesh),
                                   {detail::proxy_of(shape), detail::substep_of(from, to, options)},
                                   options.solid_meshes, detail::counting(visit, count));
    return count;
}

/// The same for a shape that stands still.
template <Scalar T, ShapeIn<3, T> S, std::invocable<const DeformableContact<3, T>&> Visitor>
void for_each_contact(const DeformableMesh<3, T>& mesh, const S& shape, Visitor&& visit) {
    static_cast<void>(for_each_contact(mesh, shape, PoseOf<S>{}, PoseOf<S>{}, visit));
}

/// Likewise with each collider that the filter lets through, in the order of their indices; those that have swept
/// past in this frame come last. Call it after the world's update, and after its solver's step.
template <Scalar T, ClothWorld<T> W, std::invocable<const DeformableContact<3, T>&> Visitor,
          ColliderFilter Filter = QueryFilter>
Result<std::size_t> for_each_contact(const DeformableMesh<3, T>& mesh, const W& world, const ClothOptions& options,
                                     Visitor&& visit, const Filter& filter = {}) {
    if (const std::optional<Error> error = detail::find_cloth_error(options)) return *error;
    std::size_t count = 0;
    detail::for_each_obstacle<T>(world, filter, mesh.bounds(), options, [&](const detail::RigidObstacle<T>& obstacle) {
        return detail::find_rigid_contacts<T>(detail::Internals::of(mesh), obstacle, options.solid_meshes,
                                              detail::counting(visit, count));
    });
    return count;
}

/// The same for a mesh that takes one step in each frame.
template <Scalar T, ClothWorld<T> W, std::invocable<const DeformableContact<3, T>&> Visitor,
          ColliderFilter Filter = QueryFilter>
void for_each_contact(const DeformableMesh<3, T>& mesh, const W& world, Visitor&& visit, const Filter& filter = {}) {
    static_cast<void>(for_each_contact(mesh, world, ClothOptions{}, visit, filter));
}

}  // namespace GRAZE_NAMESPACE
