// Plays the first-person game by a script: up the stairs, shooting at the target and throwing grenades on the way. The
// film is a section through the level, seen from the side.

#include "games/first_person.hpp"

#include <random>
#include <string>

namespace games::first_person {
namespace {

void draw_section(const demo::Level& level, float z, Animation& film) {
    for (std::size_t i = 0; i < level.triangle_count(); ++i) {
        const auto corners = level.triangle(i);
        std::vector<glm::vec2> cuts;
        for (std::size_t to = 0, from = 2; to < 3; from = to++) {
            const glm::vec3 a = corners[from];
            const glm::vec3 b = corners[to];
            if ((a.z < z) != (b.z < z)) cuts.emplace_back(glm::mix(a, b, (z - a.z) / (b.z - a.z)));
        }
        if (!cuts.empty()) film.line(cuts[0], cuts[1], 0.05F, "dimgray");
    }
}

}  // namespace

demo::Level make_level() {
    demo::Level level = demo::make_level();
    for (int stair = 0; stair < 8; ++stair) {
        const glm::vec3 foot(-15 + 0.375F * static_cast<float>(stair), 0.25F * static_cast<float>(stair), -1.5F);
        const auto first = static_cast<std::uint32_t>(level.vertices.size());
        for (const glm::vec3 offset : {glm::vec3(0), glm::vec3(0, 0.25F, 0), glm::vec3(0.375F, 0.25F, 0)})
            level.vertices.insert(level.vertices.end(), {foot + offset, foot + offset + glm::vec3(0, 0, 3)});
        for (const std::uint32_t corner : {0U, 1U, 3U, 0U, 3U, 2U, 2U, 3U, 5U, 2U, 5U, 4U})
            level.indices.push_back(first + corner);
    }
    return level;
}

Outcome play(const demo::Level& level, glm::vec3 start) {
    Game game(level, start);
    const CharacterStep3f& step = game.player().step;
    const Vec3f target = game.world.pose(game.target).position;
    const glm::vec2 origin = step.position;
    Outcome outcome{{"First person: stairs, hitscan and fast grenades", origin - glm::vec2(4, 1.5F),
                     origin + glm::vec2(15, 6), 2 * frame_time}};
    draw_section(level, start.z, outcome.film);
    outcome.film.disc(target, 0.3F, "crimson");

    for (int frame = 0; frame < 270; ++frame) {
        game.advance({.stick = {0, 0.5F}, .fire = frame % 30 == 10});
        outcome.walk.push_back(step.position);
        outcome.frames_in_the_air += step.grounded ? 0 : 1;
        const Ray3f aim{game.hand(), target - game.hand()};
        const auto shot =
            frame % 20 == 0 ? game.world.raycast(aim, {.mask = Game::Solid | Game::Target}) : std::nullopt;
        if (shot) ++(shot->collider == game.target ? outcome.shots_on_target : outcome.shots_at_the_level);

        outcome.grenades.resize(game.grenades.size());
        outcome.bounces.resize(game.grenades.size());
        for (const WorldImpact3f& impact : game.solver.impacts()) {
            if (impact.approach_speed > 50) outcome.bounces[impact.user_b].push_back(impact.point);
        }
        for (std::size_t i = 0; i < game.grenades.size(); ++i)
            outcome.grenades[i].push_back(game.world.pose(game.grenades[i]).position);

        if (frame % 2 != 0) continue;
        outcome.film.next_frame();
        outcome.film.line(step.position + standing.a, step.position + standing.b, 2 * player_radius, "steelblue");
        if (shot) outcome.film.line(aim.origin, shot->point, 0.03F, "orange");
        for (const auto& path : outcome.grenades) outcome.film.disc(path.back(), 2 * Game::grenade_radius, "darkgreen");
        outcome.film.caption(std::to_string(outcome.shots_on_target) + " hits, " +
                             std::to_string(game.grenades.size()) + " grenades");
    }
    return outcome;
}

std::vector<std::vector<glm::vec3>> wander(const demo::Level& level, std::size_t steps) {
    World3f world = world_of(level);
    std::mt19937 random(1);
    const auto chance = [&] { return static_cast<float>(random() >> 8U) * 0x1p-24F; };
    std::vector<std::vector<glm::vec3>> paths;
    for (std::size_t tries = 0; steps > 0 && tries < 100000; ++tries) {
        const auto [a, b, c] = level.triangle(random() % level.triangle_count());
        Character3f walker{.shape = standing,
                           .options = {.step_height = 0.3F},
                           .step = {.position = (a + b + c) / 3.0F + Vec3f(0, 0.2F, 0)}};
        const Vec3f& position = walker.step.position;
        if (math::normalize(math::cross(b - a, c - a)).y <= 0.8F || !character_fits(world, standing, position))
            continue;

        std::vector<glm::vec3>& path = paths.emplace_back(1, position);
        for (Vec3f run(0); steps > 0 && path.size() <= 1000 && walker.velocity.y > -20; --steps) {
            if (chance() < 0.03F) run = Vec3f{chance() - 0.5F, 0, chance() - 0.5F} * 20.0F;
            steer(walker, run, chance() < 0.01F);
            move_characters(world, std::span(&walker, 1), frame_time);
            path.push_back(position);
        }
    }
    return paths;
}

}  // namespace games::first_person
