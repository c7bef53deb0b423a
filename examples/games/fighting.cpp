// Plays the fighting game over a network. The opponent's input comes late, so it is guessed, and the game is rolled
// back when the guess was wrong. A spectator joins halfway, from saved bytes.

#include "games/fighting.hpp"

#include <graze/io/io.hpp>
#include <stdexcept>
#include <string>

namespace games::fighting {
namespace {

constexpr std::size_t frames = 420;

/// Stands in for the joypads.
Input input_of(std::size_t who, std::size_t frame) {
    constexpr std::array<std::string_view, 2> scripts{">>>p.>k..>>p<>>k.>p.", ">>.>>p>.k<>>>p.>>k>>"};
    return static_cast<Input>(std::string_view(".pk><").find(scripts[who][frame / 12 % scripts[who].size()]));
}

void draw(const Game& game, int rollbacks, Animation& film) {
    const Match& match = game.match;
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
    game.world.for_each_collider([&](ColliderId id) {
        if (game.solver.contains(id)) film.disc(glm::vec2(game.world.pose(id).position), 0.12F, "peru");
    });
    film.caption("Health " + std::to_string(match[0].health) + " : " + std::to_string(match[1].health) +
                 ", rollbacks " + std::to_string(rollbacks));
}

/// The host sends the game as it was before a frame whose input is confirmed, and then all input from there on.
Game join_late(const Game& host, std::size_t first_frame) {
    ShapeNames2x names;
    names.add(1, arena);
    const std::vector<std::byte> bytes = save(host.world, host.solver, names);

    Game spectator{host.match};
    if (const auto loaded = load(bytes, spectator.world, spectator.solver, names); !loaded)
        throw std::runtime_error("cannot join: " + loaded.error().message());
    for (std::size_t frame = first_frame; frame < frames; ++frame)
        spectator.play({input_of(0, frame), input_of(1, frame)});
    return spectator;
}

}  // namespace

Outcome play(int delay, bool mirrored) {
    Outcome outcome{{"Fighting: mirrored hit boxes, rollback and a late joiner", {-4, -0.2F}, {4, 2.2F}, 2.0F / 60}};
    outcome.film.box({-4, -0.2F}, {4, 0}, "gray");
    const Fixed side = mirrored ? -2_fx : 2_fx;
    std::vector history{Game::start({{{.x = -side}, {.x = side}}})};  // Before each frame.
    std::vector<Input> remote(frames, Wait);                          // As known, or else as guessed.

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
            history.emplace_back(history[frame]).play({input_of(0, frame), remote[frame]});
        if (now % 2 == 0) draw(history.back(), outcome.rollbacks, outcome.film);
    }
    outcome.match = history.back().match;
    outcome.checksum = history.back().checksum();
    outcome.spectator_checksum = join_late(history[frames / 2], frames / 2).checksum();
    return outcome;
}

}  // namespace games::fighting
