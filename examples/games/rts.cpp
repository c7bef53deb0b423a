// Two armies of 10,000 meet among rocks. Each unit looks for the nearest enemy, fires if it has a line of sight, and
// otherwise marches on, round what is in its way. Units that overlap are pushed apart.

#include <graze/graze.hpp>
#include <string>

#include "games/games.hpp"

namespace games::rts {
namespace {

using namespace graze;

constexpr float stride = 0.2F;
constexpr float sight = 7;
constexpr float range = 5;
constexpr std::size_t frames_per_thought = 8;

constexpr std::uint64_t rock_layer = 4;
constexpr std::uint64_t layer_of(int side) { return side == 0 ? 1 : 2; }

struct Battle {
    World<2, float, Quadtree2f> world;
    std::vector<ColliderId> ids;  // A collider's user value is its unit's index.
    Outcome& outcome;
    std::vector<Unit>& units = outcome.units;

    Battle(int rows, Outcome& record) : outcome(record) {
        for (int row = 0; row < rows; ++row) {
            if (row % 12 == 6) outcome.rocks.emplace_back(row, row % 24 == 6 ? 3 : -3);
            for (int place = 0; place < 80; ++place) {
                const int side = place % 2;
                const int depth = 8 + place / 2;
                const Vec2f position(static_cast<float>(row) + 0.13F * static_cast<float>(place % 7),
                                     side == 0 ? -depth : depth);
                ids.push_back(*world.add(Circle2f{.radius = unit_radius},
                                         {.pose = {position}, .user = units.size(), .layers = layer_of(side)}));
                units.push_back({.position = position, .side = side});
            }
        }
        for (const Vec2f rock : outcome.rocks)
            *world.add(Circle2f{rock, rock_radius}, {.motion = Motion::Static, .layers = rock_layer, .mask = 0});
        world.update();
    }

    void think(Unit& unit) {
        unit.heading = {0, unit.side == 0 ? 1 : -1};
        std::array<Neighbor2f, 1> room;
        for (const Neighbor2f& found : world.nearest(unit.position, room, sight, {.mask = layer_of(1 - unit.side)})) {
            Unit& enemy = units[found.user];
            unit.heading = math::normalize(enemy.position - unit.position);
            if (found.distance > range) break;
            if (world.line_of_sight(unit.position, enemy.position, {.mask = rock_layer})) {
                outcome.shots.push_back({unit.position, enemy.position, unit.side});
                --enemy.health;
                unit.heading = {};
                return;
            }
            ++outcome.blocked_shots;
        }
        const auto rock = world.sweep(Circle2f{unit.position, unit_radius}, unit.heading * 3.0F, {.allow_escape = true},
                                      {.mask = rock_layer});
        if (!rock) return;
        unit.heading = math::normalize_or(math::reject(unit.heading, rock->normal), math::perpendicular(rock->normal));
        ++outcome.detours;
    }

    void separate() {
        for (const WorldContact2f& contact : world.contacts()) {
            Unit& first = units[contact.user_a];
            Unit& second = units[contact.user_b];
            const Manifold2f& manifold = contact.manifolds.front();
            BodyState2f a{.position = first.position, .inverse_mass = 1};
            BodyState2f b{.position = second.position, .inverse_mass = 1};
            depenetrate(a, b, manifold);
            first.position = a.position;
            second.position = b.position;
            // Neither shoves on into the other.
            first.heading -= manifold.normal * std::max(math::dot(first.heading, manifold.normal), 0.0F);
            second.heading -= manifold.normal * std::min(math::dot(second.heading, manifold.normal), 0.0F);
        }
    }

    void march() {
        for (Unit& unit : units) {
            if (unit.health > 0) unit.position += unit.heading * stride;
        }
        for (const Vec2f rock : outcome.rocks) {
            const auto push_out = [&](ColliderId id) {
                Vec2f& position = units[world.user(id)].position;
                if (const auto overlap = contact(Circle2f{rock, rock_radius}, Circle2f{position, unit_radius}))
                    position += overlap->normal * overlap->depth;
            };
            world.for_each_overlap(Circle2f{rock, rock_radius + 1}, push_out, {.mask = ~rock_layer});
        }
    }

    void advance(std::size_t frame) {
        for (std::size_t i = 0; i < units.size(); ++i) {
            if ((i / 2 + frame) % frames_per_thought == 0 && world.contains(ids[i])) think(units[i]);
        }
        if (outcome.first_shots == 0 && !outcome.shots.empty()) {
            outcome.first_shots = outcome.shots.size();
            outcome.at_first_shots = units;
        }
        separate();
        march();
        for (std::size_t i = 0; i < units.size(); ++i) {
            if (units[i].health > 0) world.set_pose(ids[i], {units[i].position});
            else world.remove(ids[i]);
        }
        world.update();
    }

    void draw(std::span<const Shot> shots) const {
        std::array<std::vector<glm::vec2>, 2> armies;
        for (const Unit& unit : units) {
            if (unit.health > 0) armies[static_cast<std::size_t>(unit.side)].push_back(unit.position);
        }
        outcome.film.next_frame();
        outcome.film.discs(armies[0], unit_radius, "royalblue");
        outcome.film.discs(armies[1], unit_radius, "crimson");
        for (const Shot& shot : shots) outcome.film.line(shot.from, shot.to, 0.1F, "orange");
        outcome.film.caption(std::to_string(armies[0].size()) + " against " + std::to_string(armies[1].size()));
    }
};

}  // namespace

Outcome play(int rows, int frames) {
    Outcome outcome{{"RTS: two armies on a quadtree", {-3, -49}, {rows + 3, 49}, 0.3F}};
    Battle battle(rows, outcome);
    outcome.film.discs(outcome.rocks, rock_radius, "dimgray");
    for (int frame = 0; frame < frames; ++frame) {
        const std::size_t earlier_shots = outcome.shots.size();
        battle.advance(static_cast<std::size_t>(frame));
        if (frame % 10 == 0) battle.draw(std::span(outcome.shots).subspan(earlier_shots));
    }
    return outcome;
}

}  // namespace games::rts
