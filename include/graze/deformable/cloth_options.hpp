#pragma once

#include <concepts>
#include <graze/world/world.hpp>

namespace GRAZE_NAMESPACE {

/// For the queries of a deformable mesh against rigid shapes and worlds.
struct ClothOptions {
    /// For several steps in one frame: the call covers this share of each collider's move, counted from 0.
    int substep = 0;
    int substep_count = 1;

    /// What is inside a closed `Mesh` is pushed out, unless all the mesh's triangles face inwards, as those of a room
    /// do. What has sunk into a `HeightField` is pushed up. If not, both are surfaces with two sides.
    bool solid_meshes = true;
};

/// A `World` or a `WrappedWorld` in 3D. In a `PortalWorld` cloth meets the walls.
template <class W, class T>
concept ClothWorld = requires(const W& world, ColliderId id) {
    { world.options(id) } -> std::same_as<ColliderOptions<3, T>>;
    { world.shape(id) } -> std::same_as<const AnyShape<3, T>&>;
};

}  // namespace GRAZE_NAMESPACE
