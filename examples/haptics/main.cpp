// A simulated hand drags a stylus over a table, a bump and a piston, and into a wall of no thickness. The game's thread
// moves the piston at 60 Hz, and the device's thread makes forces at 1 kHz. They are plotted in haptics.svg.

#include <atomic>
#include <chrono>
#include <cmath>
#include <fstream>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <iostream>
#include <thread>
#include <vector>

#include "games/animation.hpp"

namespace {

using namespace graze;

// Metres, seconds and newtons.
constexpr float tick = 0.001F;
constexpr int ticks = 3000;
constexpr float wall_x = 0.27F;
constexpr HapticOptions<float> feel{.radius = 0.003F,
                                    .stiffness = 800,
                                    .damping = 1.5F,
                                    .static_friction = 0.45F,
                                    .kinetic_friction = 0.25F,
                                    .max_force = 4,
                                    .max_jump = 0.005F};

/// A stylus with a mass, which a springy hand pulls along a line just under the table.
class SimulatedDevice {
public:
    [[nodiscard]] Vec2f read_position() const { return position_; }

    void write_force(const Vec2f& force) {
        time_ += tick;
        const Vec2f aim(math::min(0.02F + 0.11F * time_, 0.31F), math::max(0.03F - 0.15F * time_, -0.008F));
        velocity_ += (force + (aim - position_) * 120.0F - velocity_ * 3.0F) * (tick / 0.08F);
        position_ += velocity_ * tick;
    }

private:
    Vec2f position_{0.02F, 0.03F};
    Vec2f velocity_{0};
    float time_ = 0;
};

struct Stage {
    Aabb2f table{{0, -0.01F}, {0.32F, 0}};
    Circle2f bump{{0.1F, -0.022F}, 0.03F};
    Circle2f piston{{0.19F, -0.06F}, 0.06F};
    Segment2f wall{{wall_x, 0}, {wall_x, 0.04F}};
};

struct Sample {
    Vec2f device;
    HapticStep2f step;
    Vec2f piston_shift;
};

std::vector<Sample> run(const Stage& stage) {
    World2f world;
    for (const AnyShape2f& shape : std::initializer_list<AnyShape2f>{stage.table, stage.bump, stage.wall})
        *world.add(shape, {.motion = Motion::Static});
    const ColliderId piston = *world.add(stage.piston);
    SceneBuffer<World2f> scenes(world);
    std::vector<Sample> samples(ticks);
    std::atomic<bool> is_done = false;

    std::thread device_thread([&] {
        HapticProxy2f proxy = *HapticProxy2f::from_options(feel);
        SimulatedDevice device;
        auto due = std::chrono::steady_clock::now();
        for (Sample& sample : samples) {
            const World2f& scene = scenes.latest();
            sample = {device.read_position(), proxy.drive(scene, device, tick), scene.pose(piston).position};
            std::this_thread::sleep_until(due += std::chrono::milliseconds(1));
        }
        is_done = true;
    });
    for (float phase = 0; !is_done; phase += 0.3F) {
        world.set_pose(piston, {.position = {0, 0.005F + 0.002F * math::sin(phase)}});
        world.update();
        scenes.publish(world);
        std::this_thread::sleep_for(std::chrono::microseconds(16667));
    }
    device_thread.join();
    return samples;
}

games::Animation draw(const Stage& stage, const std::vector<Sample>& samples) {
    games::Animation film("A stylus, and its force over 3 s: up in blue, sideways in orange, lines 1 N apart",
                          {0, -0.13F}, {0.32F, 0.045F}, 40 * tick);
    const auto plot = [](std::size_t i, float force) {
        return Vec2f(0.32F * static_cast<float>(i) / ticks, -0.075F + 0.012F * force);
    };
    for (std::size_t i = 0; i < samples.size(); i += 40) {
        film.next_frame();
        film.disc(stage.bump.center, stage.bump.radius, "#a0aec0");
        film.disc(stage.piston.center + samples[i].piston_shift, stage.piston.radius, "#68d391");
        film.box(stage.table.min, stage.table.max, "#cbd5e0");
        film.box({0, -0.13F}, {0.32F, stage.table.min.y}, "white");
        film.line(stage.wall.a, stage.wall.b, 0.0005F, "black");
        film.disc(samples[i].step.position, feel.radius, "#2b6cb0");
        film.disc(samples[i].device, 0.001F, "#c53030");
        for (int force = -4; force <= 4; ++force)
            film.line(plot(0, static_cast<float>(force)), plot(ticks, static_cast<float>(force)), 0.0002F,
                      force == 0 ? "black" : "#ddd");
        for (const int axis : {0, 1}) {
            std::vector<Vec2f> curve;
            for (std::size_t past = 0; past <= i; past += 2)
                curve.push_back(plot(past, samples[past].step.force[axis]));
            film.discs(curve, 0.0003F, axis == 0 ? "#dd6b20" : "#2b6cb0");
        }
    }
    return film;
}

}  // namespace

int main() {
    const Stage stage;
    const std::vector<Sample> samples = run(stage);
    float strongest = 0;
    bool stayed_out = true;
    for (const Sample& sample : samples) {
        strongest = math::max(strongest, math::length(sample.step.force));
        stayed_out =
            stayed_out && sample.step.position.y >= feel.radius && sample.step.position.x <= wall_x - feel.radius;
    }
    std::ofstream file("haptics.svg");
    draw(stage, samples).write(file);
    if (!file.flush()) {
        std::cerr << "graze_haptics: cannot write haptics.svg\n";
        return 1;
    }
    std::cout << "The strongest force was " << strongest << " N, of " << feel.max_force << " allowed. The proxy "
              << (stayed_out ? "stayed out of" : "sank into")
              << " the table and the wall.\nThe plot is in haptics.svg\n";
    return stayed_out && strongest > 0 && strongest <= feel.max_force ? 0 : 1;
}
