#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <stdexcept>
#include <vector>

#include "demo/level.hpp"

namespace demo {

/// The same numbers in every run.
class Dice {
public:
    float between(float low, float high) { return low + (high - low) * 0x1p-24F * static_cast<float>(engine_() >> 8U); }

    glm::vec3 direction() {
        const float y = between(-1, 1);
        const float angle = between(0, 6.2831853F);
        const float radius = std::sqrt(1 - y * y);
        return {radius * std::cos(angle), y, radius * std::sin(angle)};
    }

private:
    std::mt19937 engine_;
};

/// Picks places evenly over the floors of a level, which must outlive it.
class DropZone {
public:
    explicit DropZone(const Level& level) : level_(level) {
        double total = 0;
        for (std::size_t i = 0; i < level.triangle_count(); ++i) {
            // Walls and ceilings count a little, for a level that has nothing else.
            const glm::dvec3 area = vector_area(i);
            total += std::max(area.y, 0.01 * glm::length(area));
            running_area_.push_back(total);
        }
        if (total == 0) throw std::runtime_error("none of the level's triangles has an area");
    }

    /// The radius at which `count` bodies cover about half of the floors. A handful are no larger than a thousand.
    [[nodiscard]] float size_for(std::size_t count) const {
        return static_cast<float>(0.45 *
                                  std::sqrt(running_area_.back() / std::max(static_cast<double>(count), 1000.0)));
    }

    /// A place that is `height` in front of a triangle.
    [[nodiscard]] glm::vec3 pick(Dice& dice, float height) const {
        const auto found = std::ranges::upper_bound(running_area_, dice.between(0, 1) * running_area_.back());
        const auto index = static_cast<std::size_t>(found - running_area_.begin());
        const auto [a, b, c] = level_.triangle(index);
        const float along = dice.between(0, 1);
        const glm::vec3 point = glm::mix(a, glm::mix(b, c, along), std::sqrt(dice.between(0, 1)));
        return point + glm::vec3(glm::normalize(vector_area(index))) * height;
    }

private:
    [[nodiscard]] glm::dvec3 vector_area(std::size_t index) const {
        const auto [a, b, c] = level_.triangle(index);
        return glm::cross(glm::dvec3(b - a), glm::dvec3(c - a)) / 2.0;
    }

    const Level& level_;
    std::vector<double> running_area_;
};

}  // namespace demo
