#pragma once

// A character in a cape, who runs across a level of triangles.

#include <cmath>
#include <graze/graze.hpp>
#include <vector>

#include "cloth.hpp"

namespace cloth {

class Runner {
public:
    static constexpr float frame_time = 1.0F / 60;
    static constexpr int substeps = 4;
    static inline const graze::Capsule3f body{{0, 0.3F, 0}, {0, 0.9F, 0}, 0.2F};

    /// It walks as a wider shape than the cape meets, so that it cannot crush the cape against a wall or the ground.
    static inline const graze::Capsule3f stride{{0, 0.3F, 0}, {0, 0.9F, 0}, 0.3F};

    /// It starts at `position`, facing +x.
    Runner(const graze::Mesh3f& level, const glm::vec3& position)
        : collider_(*world_.add(body, {.pose = {position}})),
          step_{.position = position},
          cape_(cape_positions(position), columns, columns) {
        *world_.add(level, {.motion = graze::Motion::Static});
        world_.update();
    }

    /// One frame. `turn` is in radians, to the left.
    void run(float speed, float turn, bool jumps) {
        const glm::vec3 from = step_.position;
        heading_ += turn;
        fall_ = step_.grounded && jumps ? -4 : fall_ + 9.8F * frame_time;
        const glm::vec3 velocity = facing(heading_) * glm::vec3(speed, -fall_, 0);
        step_ = move_character(world_, stride, from, velocity * frame_time, {.step_height = 0.2F, .state = step_.state},
                               {.ignore = collider_});
        fall_ = -step_.clip(velocity).y;
        world_.set_pose(collider_, {step_.position, facing(heading_)});
        world_.update();

        // The world has seen the whole frame's move. Each substep of the cape meets its own share of that.
        const auto pose_after = [&](int substep) {
            const float t = static_cast<float>(substep) / substeps;
            return graze::Pose3f{mix(from, step_.position, t), facing(heading_ - turn * (1 - t))};
        };
        for (int substep = 0; substep < substeps; ++substep) {
            cape_.step(frame_time / substeps, world_, {.substep = substep, .substep_count = substeps},
                       {collider_, pose_after(substep + 1) * pose_after(substep).inverse()});
        }
    }

    [[nodiscard]] const glm::vec3& position() const { return step_.position; }
    [[nodiscard]] graze::ColliderId collider() const { return collider_; }
    [[nodiscard]] const Cloth& cape() const { return cape_; }

private:
    static constexpr std::uint32_t columns = 8;
    static constexpr std::uint32_t rows = 24;

    static graze::Rotation3f facing(float heading) { return {heading, {0, 1, 0}}; }

    /// From a collar round the back of the neck, it starts out level. It is long enough to trail on the ground.
    static std::vector<glm::vec3> cape_positions(const glm::vec3& position) {
        std::vector<glm::vec3> positions;
        for (std::uint32_t i = 0; i < columns * rows; ++i) {
            const glm::vec2 place = glm::vec2(glm::uvec2(i % columns, i / columns)) * Cloth::spacing;
            const float side = place.x - 3.5F * Cloth::spacing;
            const float back = std::sqrt(0.225F * 0.225F - side * side);
            positions.push_back(position + glm::vec3(-back - place.y, 0.9F, side * (1 + place.y / 2)));
        }
        return positions;
    }

    graze::World3f world_;
    graze::ColliderId collider_;
    graze::CharacterStep3f step_;
    float heading_ = 0;
    float fall_ = 0;
    Cloth cape_;
};

}  // namespace cloth
