// Plays the platformer by a script, and films it.

#include "games/platformer.hpp"

#include <string>

#include "games/games.hpp"

namespace games::platformer {
namespace {

/// Runs to the next coin, jumps for it and over walls, crawls where it must, and waits at the edge of a pit.
Controls choose_controls(const Game& game) {
    const CharacterStep2f& step = game.player.step;
    const Vec2f goal = game.world.pose(game.coins.empty() ? game.door : game.coins.front()).position - step.position;
    const float run = glm::clamp(goal.x * 4, -1.0F, 1.0F);
    const auto is_solid_along = [&](const Vec2f& offset, const Ray2f& ray) {
        return game.world.raycast_any({step.position + offset, ray.direction, ray.max_t}, {.mask = Game::Solid});
    };
    const float way = std::copysign(1.0F, run);
    const Ray2f ahead{.direction = {way, 0}, .max_t = 0.6F};
    const bool at_pit = !is_solid_along({way * 0.7F, 0.4F}, {.direction = {0, -1}});
    const bool at_tunnel = is_solid_along({0, 0.7F}, ahead) && !is_solid_along({0, 0.3F}, ahead);
    const Vec2f to_crate = game.world.pose(game.crate).position - step.position;
    const bool pushes = to_crate.y > 0 && glm::length(to_crate) < 1.5F;
    const bool at_wall = step.on_wall && !at_tunnel && !pushes;
    const float pace = pushes ? 0.3F : 1;  // At a run, the crate would fly over its hole.
    return {.stick = {at_pit ? 0 : run * pace, 0},
            .jump = step.grounded && (at_wall || (goal.y > 1 && std::abs(goal.x) < 0.1F)),
            .crouch = at_tunnel && step.grounded};
}

void draw_tiles(const Game& game, Animation& film) {
    for (int i = 0; i < static_cast<int>(map.size() * map[0].size()); ++i) {
        const glm::ivec2 cell = game.tiles.cell_of(static_cast<std::uint32_t>(i));
        const std::uint16_t tile = game.tiles.get(cell);
        if (tile == 0) continue;
        const auto* const shaped = std::ranges::find(Game::shapes, tile, &TileShape2f::value);
        const TileShape2f shape = shaped != Game::shapes.end() ? *shaped : TileShape2f::box(tile);
        std::vector<glm::vec2> corners;
        for (const std::size_t corner : {0U, 1U, 3U, 2U})
            corners.push_back(game.tiles.cell_bounds(cell).min + shape.corners[corner]);
        film.polygon(corners, tile == '=' ? "olivedrab" : tile == '~' ? "lightblue" : "sienna");
    }
}

void draw_frame(const Game& game, Outcome& outcome) {
    Animation& film = outcome.film;
    const auto draw_box = [&](const auto& shape, std::string_view color) {
        film.box(bounds(shape).min, bounds(shape).max, color);
    };
    film.next_frame();
    for (const ColliderId coin : game.coins) film.disc(game.world.pose(coin).position, 0.25F, "gold");
    for (const auto& [id, color] : {std::pair(game.door, "slateblue"), {game.ferry, "steelblue"}, {game.crate, "peru"}})
        draw_box(placed(game.world.shape(id), game.world.pose(id)), color);
    draw_box(placed(game.player.shape, {game.player.step.position}), "crimson");
    film.caption("Coins: " + std::to_string(outcome.coins));
}

}  // namespace

Outcome play() {
    Outcome outcome{{"Platformer: shaped tiles, a ferry and a crate", {0, -1}, {map[0].size(), 7}, 3 * frame_time}};
    Game game;
    draw_tiles(game, outcome.film);
    const std::size_t coin_count = game.coins.size();
    while (game.frame < 2400 && !game.is_won) {
        game.advance(choose_controls(game));
        const CharacterStep2f& step = game.player.step;
        outcome.coins = static_cast<int>(coin_count - game.coins.size());
        outcome.ferried += step.carried.x;
        outcome.frames_crouching += game.is_crouching() ? 1 : 0;
        if (step.grounded && step.ground.material == '=')
            outcome.highest_ledge = std::max(outcome.highest_ledge, static_cast<int>(step.position.y));
        if (game.frame % 3 == 0) draw_frame(game, outcome);
    }
    outcome.crate = game.world.pose(game.crate).position;
    if (game.is_won) outcome.door_frame = game.frame;
    return outcome;
}

}  // namespace games::platformer
