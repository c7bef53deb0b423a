#pragma once

// A fighting game in fixed point. Boxes are drawn up for a fighter who faces right, and mirrored.

#include <graze/graze.hpp>

#include "games/games.hpp"

namespace games::fighting {

using namespace graze;

enum Input : std::uint8_t { Wait, Punch, Kick, Advance, Retreat };

struct Attack {
    Obb2x hit_box;
    int first_frame, last_frame, length, damage;
};

inline Attack attack_of(const Fighter& fighter) {
    if (fighter.move == Punch) return {{{0.55_fx, 1.4_fx}, {0.35_fx, 0.08_fx}}, 4, 8, 14, 6};
    return {{{0.65_fx, 1.05_fx}, {0.55_fx, 0.1_fx}, Rotation2x(0.5_fx)}, 9, 15, 26, 11};
}

inline bool is_striking(const Fighter& fighter) {
    const Attack attack = attack_of(fighter);
    return fighter.move != Wait && fighter.age >= attack.first_frame && fighter.age <= attack.last_frame;
}

inline std::array<Obb2x, 3> hurt_boxes(const Fighter& fighter) {
    const Rotation2x lean(fighter.stun > 0 ? 0.3_fx : -0.1_fx);
    return {{{{0_fx, 0.45_fx}, {0.25_fx, 0.45_fx}},
             {{0_fx, 1.2_fx}, {0.22_fx, 0.33_fx}, lean},
             {Vec2x(0_fx, 1.2_fx) + lean * Vec2x(0_fx, 0.48_fx), {0.13_fx, 0.14_fx}, lean}}};
}

inline Fixed facing(const Match& match, std::size_t who) { return match[who].x < match[1 - who].x ? 1_fx : -1_fx; }

inline auto on_stage(const Obb2x& box, const Match& match, std::size_t who) {
    return placed(scaled(box, {facing(match, who), 1_fx}), {.position = {match[who].x, 0_fx}});
}

inline void act(Fighter& fighter, Input input, Fixed forward) {
    if (fighter.stun > 0) {
        fighter.x -= forward * Fixed(fighter.stun--) / 150_fx;
    } else if (fighter.move != Wait) {
        if (++fighter.age == attack_of(fighter).length) fighter.move = Wait;
    } else if (input == Punch || input == Kick) {
        fighter = {.x = fighter.x, .health = fighter.health, .move = input};
    } else if (input != Wait) {
        fighter.x += forward * (input == Advance ? 0.05_fx : -0.03_fx);
    }
}

inline void keep_apart(Match& match) {
    const Obb2x push_box{{0_fx, 0.9_fx}, {0.3_fx, 0.9_fx}};
    const auto overlap = sat::contact(on_stage(push_box, match, 0), on_stage(push_box, match, 1));
    if (!overlap) return;
    BodyState2x first{.inverse_mass = 1_fx};
    BodyState2x second = first;
    depenetrate(first, second, *overlap);
    match[0].x += first.position.x;
    match[1].x += second.position.x;
}

/// One frame. Blows are judged before any takes effect, so two may trade.
inline Match advance(Match match, const std::array<Input, 2>& inputs) {
    const Fixed forward = facing(match, 0);
    act(match[0], inputs[0], forward);
    act(match[1], inputs[1], -forward);
    keep_apart(match);
    Match next = match;
    for (const std::size_t who : {0U, 1U}) {
        if (!is_striking(match[who]) || match[who].has_landed) continue;
        const Attack attack = attack_of(match[who]);
        const auto is_hit = [&](const Obb2x& hurt_box) {
            return sat::overlaps(on_stage(attack.hit_box, match, who), on_stage(hurt_box, match, 1 - who));
        };
        if (!std::ranges::any_of(hurt_boxes(match[1 - who]), is_hit)) continue;
        next[who].has_landed = true;
        next[1 - who] = {.x = match[1 - who].x, .health = match[1 - who].health - attack.damage, .stun = 10};
    }
    return next;
}

/// Every machine has it, so it is never sent.
inline const Chain2x arena = *Chain2x::from_points({Vec2x(4, 9), Vec2x(4, 0), Vec2x(-4, 0), Vec2x(-4, 9)});

/// The fighters, and the barrels that they shove about. A copy is a snapshot.
struct Game {
    Match match{};
    World2x world{};
    Solver2x solver{{.gravity = Vec2x(0, -10), .material = {0.3_fx, 0.5_fx, 0.4_fx}}};

    /// The colliders of the fighters have the user values 1 and 2.
    static Game start(const Match& fighters) {
        Game game{fighters};
        *game.world.add(arena, {.motion = Motion::Static});
        for (const std::uint64_t who : {0U, 1U})
            *game.world.add(Capsule2x{{}, {0_fx, 1.5_fx}, 0.15_fx},
                            {.pose = {{fighters[who].x, 0_fx}}, .user = who + 1});
        for (int i = 0; i < 6; ++i) {
            const Vec2x place(Fixed(i % 3 - 1) * 0.9_fx, Fixed(1 + i) * 0.5_fx);
            *game.solver.add(game.world, *game.world.add(Circle2x{.radius = 0.12_fx}, {.pose = {place}}));
        }
        return game;
    }

    void play(const std::array<Input, 2>& inputs) {
        match = advance(match, inputs);
        world.for_each_collider([&](ColliderId id) {
            if (world.user(id) != 0) world.set_pose(id, {{match[world.user(id) - 1].x, 0_fx}});
        });
        world.update();
        solver.step(world, 1_fx / 60_fx);
    }

    [[nodiscard]] std::uint64_t checksum() const { return world.checksum() ^ solver.checksum(); }
};

}  // namespace games::fighting
