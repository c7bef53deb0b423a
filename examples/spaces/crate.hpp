#pragma once

// A character pushes a crate into a door in the right wall of a room. It comes out of a door high on the left wall, and
// tips off the sill. The room is seen from the side, and reaches from -4.5 to 4.5.

#include <array>
#include <graze/graze.hpp>
#include <graze/spaces/spaces.hpp>
#include <vector>

namespace spaces {

inline constexpr float room_half_size = 4.5F;
inline constexpr float door_half_size = 1.5F;
inline constexpr float crate_half_size = 0.6F;
inline constexpr float low_door = door_half_size - room_half_size;  ///< The heights of their centers.
inline constexpr float high_door = 1;

struct Moment {
    graze::Pose2f crate;
    graze::Vec2f walker;
    bool has_crossed;  ///< The solver says that the crate went through in this frame.
};

inline graze::Capsule2f walker_shape() { return {{0, 0.4F}, {0, 1.6F}, 0.4F}; }

inline std::vector<Moment> push_crate() {
    using namespace graze;
    constexpr float time_step = 1.0F / 60;
    constexpr float wall = room_half_size;

    PortalWorld2f world;
    const std::vector<std::vector<Vec2f>> room{{{-wall, -wall}, {wall, -wall}, {wall, wall}, {-wall, wall}}};
    *world.add(*Polygon2f::from_outline(std::vector<Vec2f>{{-5, -5}, {5, -5}, {5, 5}, {-5, 5}}, room),
               {.motion = Motion::Static});
    const Rotation2f left(math::pi<float> / 2);
    *world.add_portal(
        *Portal2f::from_openings({{wall, low_door}, left}, {{-wall, high_door}, left.inverse()}, {door_half_size}));

    Solver2f solver({.gravity = {0, -9.8F}, .material = {.kinetic_friction = 0.4F}});
    const Aabb2f box = Aabb2f::around({}, Vec2f(crate_half_size));
    const ColliderId crate = *solver.add(world, *world.add(box, {.pose = {{1, crate_half_size - wall}}}), {.mass = 20});
    const Vec2f start(-0.5F, 0.01F - wall);
    std::array people{Character2f{.shape = walker_shape(),
                                  .collider = *world.add(walker_shape(), {.pose = {start}}),
                                  .step = {.position = start}}};

    std::vector<Moment> film;
    bool is_through = false;
    for (int frame = 0; frame < 480; ++frame) {
        people[0].velocity = {is_through ? 0 : 1.5F, people[0].velocity.y - 9.8F * time_step};
        move_characters(world, solver, people, time_step);
        world.update();
        solver.step(world, time_step);

        const bool has_crossed = std::ranges::count(solver.crossings(), crate, &BodyCrossing2f::body) > 0;
        is_through = is_through || has_crossed;
        film.push_back({world.pose(crate), people[0].step.position, has_crossed});
    }
    return film;
}

}  // namespace spaces
