// A tile platformer: the player collects the coins, takes the ferry over the pit, and leaves by the door.

#include <cmath>
#include <graze/graze.hpp>
#include <string>

#include "games/games.hpp"

namespace games::platformer {
namespace {

using namespace graze;

// # is solid, = is one-way, o is a coin and D the door.
constexpr std::array<std::string_view, 7> map{"                              ",  //
                                              "     o                        ",  //
                                              "                              ",  //
                                              "    ===                 o     ",  //
                                              "                              ",  //
                                              "  o ====       o       ##   D ",  //
                                              "##########          ##########"};
constexpr float dt = 1.0F / 60;

enum Layer : std::uint64_t { Solid = 1, OneWay = 2, Actor = 4, Trigger = 8 };

const Aabb2f player_box{{-0.3F, 0}, {0.3F, 0.9F}};
const Aabb2f ferry_box{{-1.5F, -0.3F}, {1.5F, 0}};

struct Game {
    World<2, float, Quadtree2f> world;
    std::vector<ColliderId> coins;  // From left to right.
    ColliderId door, ferry, player;
    CharacterStep2f step{.position = {0.5F, 1}};
    float rise = 0;

    explicit Game(Animation& film) {
        TileGrid2f solid = *TileGrid2f::from_size({map[0].size(), map.size()});
        TileGrid2f ledges = solid;
        for (std::size_t x = 0; x < map[0].size(); ++x) {
            for (std::size_t y = 0; y < map.size(); ++y) {
                const char tile = map[map.size() - 1 - y][x];
                const Aabb2f cell = solid.cell_bounds({x, y});
                const ColliderOptions2f trigger{
                    .pose = {cell.center()}, .sensor = true, .layers = Trigger, .mask = Actor};
                if (tile == '#' && solid.set({x, y}, 1)) film.box(cell.min, cell.max, "sienna");
                if (tile == '=' && ledges.set({x, y}, 1)) film.box(cell.min + Vec2f(0, 0.8F), cell.max, "olivedrab");
                if (tile == 'o') coins.push_back(*world.add(Circle2f{.radius = 0.25F}, trigger));
                if (tile == 'D') door = *world.add(Aabb2f{Vec2f(-0.5F), Vec2f(0.5F)}, trigger);
                if (tile == 'D') film.box(cell.min, cell.max + Vec2f(0, 0.5F), "slateblue");
            }
        }
        *world.add(solid, {.motion = Motion::Static, .layers = Solid});
        *world.add(ledges, {.motion = Motion::Static, .layers = OneWay});
        ferry = *world.add(ferry_box, {.layers = Solid});
        player = *world.add(player_box, {.layers = Actor, .mask = Trigger});
    }

    /// Stands in for the joypad: runs to the next coin, jumps for it and over walls, and waits at the edge of a pit.
    Vec2f choose_velocity() const {
        const Vec2f goal = world.pose(coins.empty() ? door : coins.front()).position - step.position;
        const float run = glm::clamp(goal.x / dt, -6.0F, 6.0F);
        const Vec2f ahead = step.position + Vec2f(std::copysign(0.5F, run), 0.5F);
        const bool at_pit = !world.raycast_any({ahead, {0, -1}}, {.mask = Solid});
        const bool at_wall = std::ranges::any_of(step.hits, [](const WorldHit2f& hit) { return hit.normal.y < 0.5F; });
        const bool jumps = step.grounded && (at_wall || (goal.y > 1 && std::abs(goal.x) < 0.1F));
        return {at_pit ? 0 : run, jumps ? 12 : rise - 30 * dt};
    }

    void advance(int frame, Outcome& outcome) {
        const float swing = std::cos(static_cast<float>(frame) * dt * 1.5F);
        world.set_pose(ferry, {{15 + 3.5F * swing, 1}});

        const Vec2f velocity = choose_velocity();
        step = move_character(world, player_box, step.position, velocity * dt,
                              {.one_way_layers = OneWay, .state = step.state}, {.ignore = player});
        rise = step.grounded ? 0 : velocity.y;
        outcome.ferried += step.carried.x;
        if (step.grounded && world.options(step.ground.collider).layers == OneWay)
            outcome.highest_ledge = std::max(outcome.highest_ledge, static_cast<int>(step.position.y));

        world.set_pose(player, {step.position});
        world.update();
        for (const ContactEvent& event : world.events()) {
            if (event.kind != EventKind::Begin || !event.sensor) continue;
            const ColliderId trigger = event.a == player ? event.b : event.a;
            if (trigger == door && coins.empty()) outcome.door_frame = frame;
            if (std::erase(coins, trigger) > 0 && world.remove(trigger)) ++outcome.coins;
        }
    }

    void draw(Outcome& outcome) const {
        outcome.film.next_frame();
        for (const ColliderId coin : coins) outcome.film.disc(world.pose(coin).position, 0.25F, "gold");
        for (const ColliderId id : {ferry, player}) {
            const Aabb2f box = bounds(placed(world.shape(id), world.pose(id)));
            outcome.film.box(box.min, box.max, id == player ? "crimson" : "steelblue");
        }
        outcome.film.caption("Coins: " + std::to_string(outcome.coins));
    }
};

}  // namespace

Outcome play() {
    Outcome outcome{{"Platformer: one-way & moving platforms", {0, 0}, {30, 7}, 3 * dt}};
    Game game(outcome.film);
    for (int frame = 0; frame < 1200 && outcome.door_frame < 0; ++frame) {
        game.advance(frame, outcome);
        if (frame % 3 == 0) game.draw(outcome);
    }
    return outcome;
}

}  // namespace games::platformer
