#pragma once

// What the window sees of a world. It hides the dimension, and spares the other files the world's templates.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "games/controls.hpp"
#include "testbed/batch.hpp"
#include "testbed/scenes.hpp"

namespace testbed {

enum class PhaseKind { Bvh, Grid, Tree };

struct Layers {
    bool contacts = true;
    bool cells = false;
    bool bounds = false;
    bool rays = false;
};

/// In milliseconds.
struct StageTimes {
    double broadphase = 0;
    double narrowphase = 0;  ///< With the rest of the world's update.
    double solver = 0;
    double rays = 0;
};

/// How the selected shape lies to another.
struct Relation {
    std::string other;
    glm::vec3 point{0};
    glm::vec3 normal{0};  ///< Towards the other.
    float depth = 0;      ///< Negative for a gap.
    std::size_t points = 0;
};

struct Marker {
    std::string name;
    glm::vec3 position{0};
    float angle = 0;  ///< How far it is turned, in radians.
};

struct Player {
    glm::vec3 position{0};
    bool is_grounded = false;
    bool is_on_wall = false;
    bool is_crouching = false;
};

struct Readings {
    std::size_t steps = 0;
    std::size_t colliders = 0;
    std::size_t pairs = 0;  ///< Of overlapping bounds.
    std::size_t contacts = 0;
    std::size_t cells = 0;
    std::size_t asleep = 0;
    std::size_t fallen = 0;  ///< How often a body has left the arena and started again.
    StageTimes times;        ///< Of the last update.
    std::optional<Marker> selected;
    std::vector<Relation> relations;  ///< The selected shape's contacts, or else its gap to the nearest shape.
    std::vector<Marker> loose;
    std::optional<Player> player{};  ///< In a game.
};

class Simulation {
public:
    Simulation() = default;
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    virtual ~Simulation() = default;

    /// Brings contacts and readings up to date, after a step in time if `steps`.
    virtual void update(bool steps) = 0;
    virtual void draw(Drawing& drawing, const Layers& layers) const = 0;
    [[nodiscard]] virtual const Readings& readings() const = 0;

    // A game has a player.

    virtual void steer(const games::Controls& /*controls*/) {}
    virtual void aim(Camera& /*camera*/) const {}

    // Any other scene has shapes to pick, and a choice of broadphases.

    virtual void set_broadphase(PhaseKind /*kind*/) {}

    /// Selects the shape under the ray, and holds it against gravity until `release`. Returns the point it is held by.
    virtual std::optional<glm::vec3> grab(const graze::Ray3f& /*ray*/) { return {}; }
    virtual void release() {}

    /// Moves the selected shape, and turns it about its origin by a vector whose length is the angle.
    virtual void nudge(const glm::vec3& /*offset*/, const glm::vec3& /*turn*/) {}

    /// The selected shape and those in its relations, as C++.
    [[nodiscard]] virtual std::string code() const { return {}; }
};

std::unique_ptr<Simulation> simulate(Scene<2> scene);
std::unique_ptr<Simulation> simulate(Scene<3> scene);

/// The platformer in 2D, and the first-person game in 3D.
std::unique_ptr<Simulation> play(int dimension);

}  // namespace testbed
