#pragma once

#include <graze/shapes/any_shape.hpp>
#include <string>
#include <vector>

#include "demo/level.hpp"
#include "testbed/camera.hpp"

namespace testbed {

enum class Role {
    Ground,    ///< Static, and cannot be picked.
    Loose,     ///< Stays where it is put, whatever it overlaps.
    Drifting,  ///< Flies through the others, and turns back at the arena's walls.
    Falling,   ///< A rigid body.
};

template <int N>
struct Item {
    std::string name;
    graze::AnyShape<N, float> shape;
    graze::Pose<N, float> pose{};
    Role role = Role::Loose;
    graze::Vec<N, float> velocity{0};  ///< At the start.
};

template <int N>
struct Scene {
    std::vector<Item<N>> items;
    graze::Aabb<N, float> arena{};  ///< A body that falls out of it starts again.
    graze::Vec<N, float> lamp{0};   ///< Where the rays start.
    Camera camera{};
};

enum class SceneKind { Shapes, Pile, Swarm, Debris, Game };

/// For any kind but a game.
Scene<2> make_scene_2d(SceneKind kind);
Scene<3> make_scene_3d(SceneKind kind);

/// Drops shapes on the model, which is scaled to fit. Throws `std::runtime_error` if it makes no mesh.
Scene<3> make_model_scene(demo::Level model);

}  // namespace testbed
