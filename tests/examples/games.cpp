#include "games/games.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "demo/obj_file.hpp"
#include "examples/games_oracle.hpp"
#include "games/first_person.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

// Under the sanitizers, which are not optimised, the armies and the race are cut down, and the long walk is left out.
#ifdef GRAZE_SMALL_GAMES
constexpr bool full_size = false;
#else
constexpr bool full_size = true;
#endif
constexpr int army_rows = full_size ? 250 : 8;

std::string svg_of(const games::Animation& film) {
    std::ostringstream out;
    film.write(out);
    return out.str();
}

std::size_t occurrences(const std::string& text, const std::string& word) {
    std::size_t count = 0;
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
    return count;
}

void check_film(const games::Animation& film) {
    const std::string svg = svg_of(film);
    CHECK((svg.starts_with("<svg ") && svg.ends_with("</svg>\n")));
    CHECK(occurrences(svg, "<animate ") >= 10);
    CHECK(occurrences(svg, "<animate ") == occurrences(svg, "</g>"));
}

/// The capsule is clear of every triangle at each step, and its center crosses none between two.
void check_walk(const test::LevelOracle& oracle, const std::vector<glm::vec3>& feet) {
    using namespace games::first_person;
    const auto above = [&](std::size_t step, double height) {
        return glm::dvec3(feet[step]) + glm::dvec3(0, height, 0);
    };
    for (std::size_t i = 1; i < feet.size(); ++i) {
        const double clearance =
            oracle.distance(above(i, player_radius), above(i, player_height - player_radius), 0.31);
        const double passage = oracle.distance(above(i - 1, 0.9), above(i, 0.9), 0.01);
        if (clearance < player_radius || passage == 0)
            FAIL("at step " << i << " the clearance is " << clearance << " and the passage " << passage);
    }
}

}  // namespace

TEST_CASE("a film's text is escaped", "[games]") {
    games::Animation film("a < b & \"c\"", {0, 0}, {1, 1}, 1);
    film.next_frame();
    film.caption("</text>\x01");
    CHECK(occurrences(svg_of(film), "a &lt; b &amp; &quot;c&quot;") == 2);
    CHECK(occurrences(svg_of(film), "&lt;/text&gt; <") == 1);
}

TEST_CASE("the platformer's player gets every coin, rides the ferry and reaches the door", "[games]") {
    const auto outcome = games::platformer::play();
    CHECK(outcome.coins == 4);
    CHECK(outcome.highest_ledge == 4);
    CHECK(outcome.ferried > 5);
    CHECK(outcome.door_frame > 0);
    CHECK(outcome.frames_crouching > 20);
    CHECK(glm::distance(outcome.crate, glm::vec2(38.5F, 0.35F)) < 0.3F);  // In the hole.
    check_film(outcome.film);
}

TEST_CASE("the first-person player pushes a crate, is stopped by a guard, and stays crouched under the beam",
          "[games]") {
    using namespace games::first_person;
    const Game fresh(make_level(), {-19, 3, 0.3F});
    const auto hold = [](Game& game, const games::Controls& controls, int frames) {
        for (int frame = 0; frame < frames; ++frame) game.advance(controls);
    };
    Game pushing = fresh;
    hold(pushing, {.stick = {-1, 0}}, 24);
    hold(pushing, {.stick = {0, 1}}, 60);
    CHECK(pushing.world.pose(pushing.crates[0]).position.x > fresh.world.pose(fresh.crates[0]).position.x + 1);

    Game blocked = fresh;
    hold(blocked, {}, 80);
    hold(blocked, {.stick = {0.7F, 0}}, 72);
    for (int frame = 0; frame < 60; ++frame) {
        blocked.advance({.stick = {0, 1}});
        for (const Character3f& guard : std::span(blocked.people).subspan(1))
            CHECK(glm::distance(guard.step.position, blocked.player().step.position) > 0.59F);
    }

    Game crawling = fresh;
    hold(crawling, {.stick = {0, -1}}, 60);
    CHECK(crawling.player().step.on_wall);
    hold(crawling, {.stick = {0, -1}, .crouch = true}, 12);
    hold(crawling, {}, 5);
    CHECK(crawling.is_crouching());
    hold(crawling, {.stick = {0, -1}}, 30);
    CHECK_FALSE(crawling.is_crouching());
}

TEST_CASE("a fight ends the same with rollback, and mirrored when the sides are swapped", "[games]") {
    const auto direct = games::fighting::play(0);
    const auto late = games::fighting::play(4);
    CHECK(direct.rollbacks == 0);
    CHECK(late.rollbacks > 10);
    CHECK((late.match == direct.match && late.checksum == direct.checksum));
    CHECK(late.spectator_checksum == late.checksum);
    CHECK((direct.match[0].health < 100 && direct.match[1].health < 100));

    auto mirrored = games::fighting::play(7, true).match;
    for (auto& fighter : mirrored) fighter.x = -fighter.x;
    CHECK(mirrored == direct.match);
    check_film(late.film);
}

TEST_CASE("armies keep apart, go round rocks and fire at the nearest enemy in sight", "[games]") {
    using namespace games::rts;
    const Outcome outcome = play(army_rows);
    CHECK(outcome.units.size() == std::size_t{army_rows} * 80);
    CHECK((outcome.detours > army_rows && outcome.blocked_shots > 0));

    REQUIRE(outcome.first_shots > 0);
    REQUIRE_FALSE(outcome.at_first_shots.empty());
    REQUIRE_FALSE(outcome.rocks.empty());
    for (const Shot& shot : std::span(outcome.shots).first(outcome.first_shots)) {
        const auto is_nearer = [&](const Unit& unit) {
            return unit.side != shot.side &&
                   glm::distance(shot.from, unit.position) < glm::distance(shot.from, shot.to) - 1e-3F;
        };
        CHECK(std::ranges::none_of(outcome.at_first_shots, is_nearer));
    }
    for (const glm::vec2 rock : outcome.rocks) {
        CHECK(std::ranges::none_of(outcome.shots, [&](const Shot& shot) {
            const glm::vec2 path = shot.to - shot.from;
            const float t = std::clamp(glm::dot(rock - shot.from, path) / glm::dot(path, path), 0.0F, 1.0F);
            return glm::distance(rock, shot.from + path * t) < rock_radius - 1e-3F;
        }));
        CHECK(std::ranges::none_of(outcome.units, [&](const Unit& unit) {
            return glm::distance(rock, unit.position) < rock_radius + unit_radius - 1e-3F;
        }));
    }

    std::vector<Unit> alive;
    std::ranges::copy_if(outcome.units, std::back_inserter(alive), [](const Unit& unit) { return unit.health > 0; });
    CHECK((alive.size() < outcome.units.size() * 19 / 20 && alive.size() > outcome.units.size() / 2));
    std::ranges::sort(alive, {}, [](const Unit& unit) { return unit.position.x; });
    std::size_t crowded = 0;
    for (auto a = alive.begin(); a != alive.end(); ++a) {
        for (auto b = a + 1; b != alive.end() && b->position.x < a->position.x + unit_radius; ++b)
            crowded += glm::distance(a->position, b->position) < unit_radius ? 1U : 0U;
    }
    CHECK(crowded < alive.size() / 100);
    check_film(outcome.film);
}

TEST_CASE("cars stay on the track, bounce off tyres and scrape along steel", "[games]") {
    using namespace games::racing;
    const Outcome outcome = play(full_size ? 900 : 100);
    REQUIRE_FALSE(outcome.trails.empty());
    CHECK(std::ranges::all_of(outcome.trails, [](const glm::vec3& car) {
        const float radius = std::hypot(car.x, car.z);
        return radius > inner_radius + 0.5F && radius < outer_radius - 0.5F && car.y > 0.35F && car.y < 2;
    }));
    check_film(outcome.film);
    if (!full_size) return;

    CHECK(std::ranges::min(outcome.laps) >= 1);
    CHECK(outcome.scrapes > 20);
    for (const auto& [material, restitution] : {std::pair{Tyres, 0.7}, {Steel, 0.1}, {Bodywork, 0.1}}) {
        std::vector<double> ratios;
        for (const Crash& crash : outcome.crashes) {
            if (crash.material == material) ratios.push_back(crash.rebound / crash.speed);
        }
        CAPTURE(material, ratios);
        REQUIRE_FALSE(ratios.empty());
        std::ranges::sort(ratios);
        CHECK(ratios[ratios.size() / 2] == Approx(restitution).margin(0.1));
    }
}

TEST_CASE("the walker climbs the stairs, hits what it sees, and no grenade tunnels", "[games]") {
    using namespace games::first_person;
    const demo::Level level = make_level();
    const Outcome outcome = play(level);
    CHECK(glm::distance(outcome.walk.back(), glm::vec3(-9.3F, 2, 0.3F)) < 0.02F);
    CHECK(outcome.frames_in_the_air == 0);
    CHECK((outcome.shots_at_the_level > 0 && outcome.shots_on_target > 0));

    const test::LevelOracle oracle(level);
    check_walk(oracle, outcome.walk);
    REQUIRE_FALSE(outcome.grenades.empty());
    for (const auto& bounces : outcome.bounces) {
        CHECK_FALSE(bounces.empty());
        for (const auto& point : bounces) CHECK(oracle.distance(point, point, 0.1) < 0.01);
    }
    for (const auto& path : outcome.grenades) {
        double least = 1;
        for (std::size_t i = 1; i < path.size(); ++i) {
            least = std::min(least, oracle.distance(path[i - 1], path[i], 0.1));
            CHECK(oracle.distance(path[i], path[i], 0.1) > 0.05);  // Its radius is 0.06.
        }
        CHECK(least > 0);
    }
    check_film(outcome.film);
}

#ifndef GRAZE_SMALL_GAMES
TEST_CASE("a capsule that walks at random on a real level never crosses a triangle", "[games][data]") {
    constexpr std::size_t walk_steps = 100000;
    auto file = test::open_data("meshes/level.obj");
    if (!file) return;
    const demo::Level level = demo::parse_obj({std::istreambuf_iterator<char>(*file), {}});
    const test::LevelOracle oracle(level);
    std::size_t steps = 0;
    double walked = 0;
    for (const auto& path : games::first_person::wander(level, walk_steps)) {
        CAPTURE(steps);
        check_walk(oracle, path);
        steps += path.size() - 1;
        for (std::size_t i = 1; i < path.size(); ++i)
            walked += std::hypot(path[i].x - path[i - 1].x, path[i].z - path[i - 1].z);
    }
    CHECK(steps == walk_steps);
    CHECK(walked > 0.04 * walk_steps);  // To stand still would cross nothing either.
}
#endif
