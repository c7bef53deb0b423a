#pragma once

// A tile platformer: collect the coins, take the ferry over the pit, push the crate into the hole, and crawl to the
// door.

#include <array>
#include <cmath>
#include <graze/graze.hpp>
#include <string_view>
#include <vector>

#include "games/controls.hpp"

namespace games::platformer {

using namespace graze;

// A tile's value is its character: # is solid, ~ ice, = one-way, _ a half tile, and < and > are slopes.
// o is a coin, c the crate and D the door.
inline constexpr std::array<std::string_view, 8> map{"                                              ",  //
                                                     "     o                                        ",  //
                                                     "                                              ",  //
                                                     "    ===                 o                ##   ",  //
                                                     "                                         __   ",  //
                                                     "  o ====       o       ##  <##>    c     --  D",  //
                                                     "##########          ###########~~~#### #######",  //
                                                     "##########          ##########################"};

struct Game {
    enum Layer : std::uint64_t { Solid = 1, Actor = 2, Trigger = 4 };

    static constexpr float run_speed = 6;
    static constexpr float gravity = 30;
    static inline const Aabb2f standing{{-0.3F, 0}, {0.3F, 0.9F}};
    static inline const Aabb2f crouching{{-0.3F, 0}, {0.3F, 0.45F}};
    static inline const std::array shapes{TileShape2f::slope('<'), TileShape2f::slope('>').flipped(0),
                                          TileShape2f::half('_'), TileShape2f::half('-').flipped(1),
                                          TileShape2f::box('=', {0, 0.8F}).one_way()};

    World<2, float, Quadtree2f> world;
    Solver2f solver{{.gravity = {0, -gravity}, .material = {.static_friction = 0.3F, .kinetic_friction = 0.3F}}};
    TileGrid2f tiles = *TileGrid2f::from_size({map[0].size(), map.size()}, {.origin = {0, -1}, .shapes = shapes});
    std::vector<ColliderId> coins;  // From left to right.
    ColliderId door, ferry, crate;
    Character2f player{.shape = standing, .options = {.step_height = 0.2F, .corner_correction = 0.15F}};
    int frame = 0;
    bool is_won = false;

    Game() {
        for (std::size_t x = 0; x < map[0].size(); ++x) {
            for (std::size_t y = 0; y < map.size(); ++y) place(map[map.size() - 1 - y][x], {x, y});
        }
        *world.add(tiles, {.motion = Motion::Static});
        ferry = *world.add(Aabb2f{{-1.5F, -0.3F}, {1.5F, 0}}, {.pose = {{18.5F, 1}}});
        player.step = {.position = {0.5F, 1}};
        player.collider = *world.add(standing, {.pose = {player.step.position}, .layers = Actor});
    }

    void advance(const Controls& controls) {
        const float swing = std::cos(static_cast<float>(frame++) * frame_time * 1.5F);
        world.set_pose(ferry, {{15 + 3.5F * swing, 1}});
        crouch(controls.crouch);
        steer(controls);
        move_characters(world, solver, {&player, 1}, frame_time);
        if (player.step.position.y < -8) player.step = {.position = {0.5F, 1}};

        world.update();
        for (const ContactEvent& event : world.events()) {
            if (event.kind != EventKind::Begin || !event.sensor) continue;
            const ColliderId trigger = event.a == player.collider ? event.b : event.a;
            is_won = is_won || (trigger == door && coins.empty());
            if (std::erase(coins, trigger) > 0) world.remove(trigger);
        }
        solver.step(world, frame_time);
    }

    [[nodiscard]] bool is_crouching() const { return bounds(player.shape) == crouching; }

private:
    void place(char tile, glm::ivec2 cell) {
        const Pose2f pose{tiles.cell_bounds(cell).center()};
        const ColliderOptions2f trigger{.pose = pose, .sensor = true, .layers = Trigger, .mask = Actor};
        const Aabb2f box{Vec2f(-0.45F), Vec2f(0.45F)};
        const Aabb2f loose{Vec2f(-0.35F), Vec2f(0.35F)};  // It fits into the hole however it tumbles.
        if (tile == 'o') coins.push_back(*world.add(Circle2f{.radius = 0.25F}, trigger));
        else if (tile == 'D') door = *world.add(box, trigger);
        else if (tile == 'c') crate = *solver.add(world, *world.add(loose, {.pose = pose}), {.mass = 20});
        else if (tile != ' ') tiles.set(cell, static_cast<std::uint16_t>(tile));
    }

    /// It stands up only where there is room.
    void crouch(bool is_wanted) {
        if (is_wanted == is_crouching()) return;
        if (!is_wanted && !character_fits(world, standing, player.step.position, {}, {.ignore = player.collider}))
            return;
        player.shape = is_wanted ? crouching : standing;
        world.set_shape(player.collider, player.shape);
    }

    void steer(const Controls& controls) {
        const CharacterStep2f& step = player.step;
        const bool is_on_ice = std::ranges::count(step.materials, std::uint32_t{'~'}) > 0;
        const float grip = (is_on_ice ? 8.0F : 120.0F) * frame_time;
        Vec2f& velocity = player.velocity;
        velocity.x += std::clamp(controls.stick.x * run_speed - velocity.x, -grip, grip);
        velocity.y -= gravity * frame_time;
        if (step.on_wall) velocity.y = std::max(velocity.y, -3.0F);

        player.options.drops_through = controls.jump && controls.crouch;
        if (!controls.jump || controls.crouch) return;
        if (step.grounded) velocity = Vec2f(velocity.x, 12) + step.ground_velocity;
        else if (step.on_wall && velocity.y < 0) velocity = {step.wall_normal.x * 3 * run_speed, 11};
    }
};

}  // namespace games::platformer
