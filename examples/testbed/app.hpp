#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "testbed/report.hpp"
#include "testbed/simulation.hpp"

namespace testbed {

/// The mouse over the view, in one frame.
struct Pointer {
    glm::vec2 position{0};
    glm::vec2 motion{0};
    float wheel = 0;
    bool left = false;
    bool right = false;
};

/// The state of the testbed, and all that a user can do to it.
class App {
public:
    App() { open(3, SceneKind::Shapes); }

    void open(int scene_dimension, SceneKind scene_kind);
    void restart();

    /// If it fails, `message` says why and the scene stays.
    bool load(const std::string& file);

    /// Pauses, and has the next frame make one step.
    void step_once() { paused = wants_step_ = true; }

    void point(const Pointer& pointer);

    /// Steps unless paused, and fills `drawing`.
    void advance();

    void describe(Report& report) const;

    [[nodiscard]] int dimension() const { return dimension_; }
    [[nodiscard]] std::optional<SceneKind> kind() const { return kind_; }  ///< Nothing for a model.
    [[nodiscard]] bool is_playing() const { return kind_ == SceneKind::Game; }
    [[nodiscard]] const Simulation& simulation() const { return *simulation_; }

    Camera camera;
    games::Controls controls;
    Layers layers;
    PhaseKind broadphase = PhaseKind::Bvh;
    bool paused = false;
    std::array<char, 4096> path{};  ///< As typed.
    std::string message;
    Drawing drawing;
    StageTimes times;  ///< Smoothed while running.
    double drawing_time = 0;

private:
    template <int N>
    void start(Scene<N> scene);
    void start(int dimension, Camera view, std::unique_ptr<Simulation> simulation);

    std::unique_ptr<Simulation> simulation_;
    int dimension_ = 3;
    std::optional<SceneKind> kind_;
    Scene<3> model_;
    bool wants_step_ = false;
    bool is_dragging_ = false;
    std::optional<glm::vec3> grabbed_;
};

}  // namespace testbed
