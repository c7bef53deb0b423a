#pragma once

// A walk on a level mesh, among crates to push, guards in the way and a beam to crouch under. Its grenades cross thirty
// times their width in a frame.

#include <cmath>
#include <graze/graze.hpp>
#include <stdexcept>
#include <vector>

#include "demo/level.hpp"
#include "games/controls.hpp"
#include "games/games.hpp"

namespace games::first_person {

using namespace graze;

inline const Capsule3f standing{{0, player_radius, 0}, {0, player_height - player_radius, 0}, player_radius};
inline const Capsule3f crouching{standing.a, {0, 0.7F, 0}, player_radius};

inline World3f world_of(const demo::Level& level) {
    const auto mesh = Mesh3f::from_triangles(level.vertices, level.indices);
    if (!mesh) throw std::runtime_error("cannot use the level: " + mesh.error().message());
    World3f world;
    *world.add(*mesh, {.motion = Motion::Static});
    world.update();
    return world;
}

/// Sets the velocity for the next move. The last one has clipped it at floors and ceilings.
inline void steer(Character3f& person, const Vec3f& run, bool jumps) {
    const float rise = jumps && person.step.grounded ? 5 : person.velocity.y - 9.8F * frame_time;
    person.velocity = run + Vec3f(0, std::max(rise, -20.0F), 0);
}

struct Game {
    enum Layer : std::uint64_t { Solid = 1, Target = 2, Grenade = 4, Person = 8 };

    static constexpr float run_speed = 5;
    static constexpr float grenade_radius = 0.06F;

    World3f world;
    Solver3f solver{{.gravity = {0, -9.8F, 0}, .material = {.restitution = 0.15F, .kinetic_friction = 0.5F}}};
    std::vector<Character3f> people;  // The player, and then the guards.
    std::vector<ColliderId> crates, grenades;
    ColliderId target;
    float heading = 0;  // From +x towards +z.
    int frame = 0;

    /// The player faces +x, on the ground below `start`.
    Game(const demo::Level& level, const Vec3f& start) : world(world_of(level)) {
        const auto ground = world.raycast({start, {0, -1, 0}});
        if (!ground) throw std::runtime_error("there is no ground below the start");
        const auto beside = [&](float x, float y, float z) { return Pose3f{ground->point + Vec3f(x, y, z)}; };
        for (const Pose3f& pose : {beside(0, 0, 0), beside(4, 0.3F, 3), beside(4, 0.3F, 6)}) {
            people.push_back({.shape = standing,
                              .collider = *world.add(standing, {.pose = pose, .layers = Person}),
                              .options = {.step_height = 0.3F},
                              .filter = {.mask = Solid | Person},
                              .step = {.position = pose.position}});
        }
        for (const float z : {-2.0F, -4.0F}) {
            const ColliderId id = *world.add(Aabb3f{Vec3f(-0.4F), Vec3f(0.4F)}, {.pose = beside(2, 0.6F, z)});
            crates.push_back(*solver.add(world, id, {.mass = 15}));
        }
        *world.add(Aabb3f{{0, 0, -1}, {1.5F, 0.4F, 1}}, {.pose = beside(-4, 1.4F, 0), .motion = Motion::Static});
        target =
            *world.add(Sphere3f{.radius = 0.3F}, {.pose = beside(9, 2, 0), .motion = Motion::Static, .layers = Target});
    }

    [[nodiscard]] const Character3f& player() const { return people[0]; }
    [[nodiscard]] Vec3f forward() const { return {std::cos(heading), 0, std::sin(heading)}; }
    [[nodiscard]] Vec3f hand() const { return player().step.position + bounds(player().shape).center(); }
    [[nodiscard]] bool is_crouching() const { return bounds(player().shape) == bounds(crouching); }

    void advance(const Controls& controls) {
        heading += controls.turn * 2.5F * frame_time;
        crouch(controls.crouch);
        const Vec3f right(-forward().z, 0, forward().x);
        const Vec3f run = right * controls.stick.x + forward() * controls.stick.y;
        steer(people[0], run * (run_speed / std::max(glm::length(run), 1.0F)), controls.jump);
        // The guards pace towards each other and back, and block each other when they meet.
        const float pace = frame++ / 180 % 2 == 0 ? 1 : -1;
        steer(people[1], {0, 0, pace}, false);
        steer(people[2], {0, 0, -pace}, false);
        move_characters(world, solver, people, frame_time);

        if (controls.fire) {
            const ColliderId id =
                *world.add(Sphere3f{.radius = grenade_radius},
                           {.pose = {hand()}, .user = grenades.size(), .layers = Grenade, .mask = Solid});
            const Vec3f velocity = forward() * 220.0F - Vec3f(0, 10, 0);
            grenades.push_back(*solver.add(world, id, {.mass = 0.4F, .velocity = velocity, .linear_damping = 1}));
        }
        world.update();
        solver.step(world, frame_time);
    }

private:
    /// It stands up only where there is room.
    void crouch(bool is_wanted) {
        Character3f& own = people[0];
        if (is_wanted == is_crouching()) return;
        if (!is_wanted && !character_fits(world, standing, own.step.position, {}, {.mask = Solid})) return;
        own.shape = is_wanted ? crouching : standing;
        world.set_shape(own.collider, own.shape);
    }
};

}  // namespace games::first_person
