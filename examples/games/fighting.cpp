// A fighting game in fixed point. Boxes are drawn up for a fighter who faces right, and mirrored. The opponent's input
// comes late, so it is guessed, and the game is rolled back when the guess was wrong.

#include <graze/graze.hpp>
#include <string>

#include "games/games.hpp"

namespace games::fighting {
namespace {

using namespace graze;

enum Input : std::uint8_t { Wait, Punch, Kick, Advance, Retreat };

struct Attack {
    Obb2x hit_box;
    int first_frame, last_frame, length, damage;
};

Attack attack_of(const Fighter& fighter) {
    if (fighter.move == Punch) return {{{0.55_fx, 1.4_fx}, {0.35_fx, 0.08_fx}}, 4, 8, 14, 6};
    return {{{0.65_fx, 1.05_fx}, {0.55_fx, 0.1_fx}, Rotation2x(0.5_fx)}, 9, 15, 26, 11};
}

bool is_striking(const Fighter& fighter) {
    const Attack attack = attack_of(fighter);
    return fighter.move != Wait && fighter.age >= attack.first_frame && fighter.age <= attack.last_frame;
}

std::array<Obb2x, 3> hurt_boxes(const Fighter& fighter) {
    const Rotation2x lean(fighter.stun > 0 ? 0.3_fx : -0.1_fx);
    return {{{{0_fx, 0.45_fx}, {0.25_fx, 0.45_fx}},
             {{0_fx, 1.2_fx}, {0.22_fx, 0.33_fx}, lean},
             {Vec2x(0_fx, 1.2_fx) + lean * Vec2x(0_fx, 0.48_fx), {0.13_fx, 0.14_fx}, lean}}};
}

Fixed facing(const Match& match, std::size_t who) { return match[who].x < match[1 - who].x ? 1_fx : -1_fx; }

auto on_stage(const Obb2x& box, const Match& match, std::size_t who) {
    return placed(scaled(box, {facing(match, who), 1_fx}), {.position = {match[who].x, 0_fx}});
}

void act(Fighter& fighter, Input input, Fixed forward) {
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

void keep_apart(Match& match) {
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
Match advance(Match match, const std::array<Input, 2>& inputs) {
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

/// Stands in for the joypads.
Input input_of(std::size_t who, std::size_t frame) {
    constexpr std::array<std::string_view, 2> scripts{">>>p.>k..>>p<>>k.>p.", ">>.>>p>.k<>>>p.>>k>>"};
    return static_cast<Input>(std::string_view(".pk><").find(scripts[who][frame / 12 % scripts[who].size()]));
}

void draw(const Match& match, int rollbacks, Animation& film) {
    const auto paint = [&](const Obb2x& box, std::size_t who, std::string_view color) {
        std::vector<glm::vec2> corners;
        for (const Vec2x sign : {Vec2x(1, 1), Vec2x(-1, 1), Vec2x(-1, -1), Vec2x(1, -1)}) {
            const Vec2x corner = box.center + box.rotation * (box.half_extents * sign);
            corners.emplace_back(Vec2x(match[who].x + corner.x * facing(match, who), corner.y));
        }
        film.polygon(corners, color);
    };
    film.next_frame();
    for (const std::size_t who : {0U, 1U}) {
        for (const Obb2x& box : hurt_boxes(match[who])) paint(box, who, who == 0 ? "steelblue" : "seagreen");
        if (is_striking(match[who])) paint(attack_of(match[who]).hit_box, who, "crimson");
    }
    film.caption("Health " + std::to_string(match[0].health) + " : " + std::to_string(match[1].health) +
                 ", rollbacks " + std::to_string(rollbacks));
}

}  // namespace

Outcome play(int delay, bool mirrored) {
    constexpr std::size_t frames = 420;
    Outcome outcome{{"Fighting: mirrored hit boxes, with rollback", {-4, -0.2F}, {4, 2.2F}, 2.0F / 60}};
    outcome.film.box({-4, -0.2F}, {4, 0}, "gray");
    const Fixed side = mirrored ? -2_fx : 2_fx;
    std::vector<Match> history{{{{.x = -side}, {.x = side}}}};  // Before each frame.
    std::vector<Input> remote(frames, Wait);                    // As known, or else as guessed.

    for (std::size_t now = 0; now < frames + static_cast<std::size_t>(delay); ++now) {
        if (now >= static_cast<std::size_t>(delay)) {
            const std::size_t sent = now - static_cast<std::size_t>(delay);
            if (const Input arrived = input_of(1, sent); arrived != remote[sent]) {
                std::fill(remote.begin() + static_cast<std::ptrdiff_t>(sent), remote.end(), arrived);
                outcome.rollbacks += history.size() > sent + 1 ? 1 : 0;
                history.resize(sent + 1);
            }
        }
        for (std::size_t frame = history.size() - 1; frame <= std::min(now, frames - 1); ++frame)
            history.push_back(advance(history.back(), {input_of(0, frame), remote[frame]}));
        if (now % 2 == 0) draw(history.back(), outcome.rollbacks, outcome.film);
    }
    outcome.match = history.back();
    return outcome;
}

}  // namespace games::fighting
