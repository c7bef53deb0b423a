#pragma once

// Five small games that play themselves. Each returns its film, and a record of what happened.

#include <array>
#include <cstdint>
#include <graze/math/vec.hpp>
#include <vector>

#include "demo/level.hpp"
#include "games/animation.hpp"

namespace games {

namespace platformer {

struct Outcome {
    Animation film;
    int coins = 0;
    int highest_ledge = 0;  ///< The height of the highest one-way tile that the player stood on.
    float ferried = 0;      ///< How far the moving platform carried the player.
    int door_frame = -1;    ///< When the player came through the door with all coins.
    int frames_crouching = 0;
    glm::vec2 crate{0};  ///< Where it ended.
};

Outcome play();

}  // namespace platformer

namespace fighting {

struct Fighter {
    graze::Fixed x{};
    int health = 100;
    int move = 0;  ///< The attack in progress, if any,
    int age = 0;   ///< and for how many frames.
    bool has_landed = false;
    int stun = 0;

    friend bool operator==(const Fighter&, const Fighter&) = default;
};

using Match = std::array<Fighter, 2>;

struct Outcome {
    Animation film;
    Match match{};
    int rollbacks = 0;
    std::uint64_t checksum = 0;            ///< Of the world and the solver at the end,
    std::uint64_t spectator_checksum = 0;  ///< and of those of a spectator who has joined halfway.
};

/// The second fighter's input arrives `delay` frames late. `mirrored` swaps the sides of the stage.
Outcome play(int delay = 4, bool mirrored = false);

}  // namespace fighting

namespace rts {

struct Unit {
    glm::vec2 position{0};
    glm::vec2 heading{0};
    int side = 0;
    int health = 3;
};

struct Shot {
    glm::vec2 from{0};
    glm::vec2 to{0};
    int side = 0;  ///< Of the unit that fired.
};

inline constexpr float unit_radius = 0.35F;
inline constexpr float rock_radius = 2.5F;

struct Outcome {
    Animation film;
    std::vector<glm::vec2> rocks{};
    std::vector<Unit> units{};  ///< The fallen too.
    std::vector<Shot> shots{};
    std::vector<Unit> at_first_shots{};  ///< The units as the first shots found them,
    std::size_t first_shots = 0;         ///< and how many those were.
    int blocked_shots = 0;
    int detours = 0;
};

/// Two armies of 40 units to a row.
Outcome play(int rows = 250, int frames = 100);

}  // namespace rts

namespace racing {

enum Material : std::uint32_t { Bodywork, Asphalt, Ice, Steel, Tyres };

struct Crash {
    Material material = Bodywork;
    float speed = 0;    ///< Of the approach.
    float rebound = 0;  ///< The speed of parting.
};

inline constexpr float inner_radius = 18;
inline constexpr float outer_radius = 28;

struct Outcome {
    Animation film;
    std::vector<Crash> crashes{};
    int scrapes = 0;
    std::array<int, 4> laps{};
    std::vector<glm::vec3> trails{};  ///< Every car in every frame.
};

Outcome play(int frames = 900);

}  // namespace racing

namespace first_person {

inline constexpr float player_radius = 0.3F;
inline constexpr float player_height = 1.8F;

struct Outcome {
    Animation film;
    std::vector<glm::vec3> walk{};  ///< The player's feet in each frame.
    int frames_in_the_air = 0;
    int shots_at_the_level = 0;
    int shots_on_target = 0;
    std::vector<std::vector<glm::vec3>> grenades{};  ///< The path of each.
    std::vector<std::vector<glm::vec3>> bounces{};   ///< Where each has struck the level hard.
};

/// The demo's valley, with stairs up its pyramid.
demo::Level make_level();

/// Walks along x from the ground below `start`.
Outcome play(const demo::Level& level, glm::vec3 start = {-19, 3, 0.3F});

/// Walks and jumps at random from somewhere on a floor, and anew elsewhere now and then. Returns the feet's paths.
std::vector<std::vector<glm::vec3>> wander(const demo::Level& level, std::size_t steps);

}  // namespace first_person

}  // namespace games
