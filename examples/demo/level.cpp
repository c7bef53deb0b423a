#include "demo/level.hpp"

#include <cmath>
#include <numbers>

namespace demo {
namespace {

constexpr float half_width = 60;

float ground_height(float x, float z) {
    const float radius = std::hypot(x, z) / half_width;
    const float hills = std::sin(x * 0.17F) * std::cos(z * 0.13F) + 0.4F * std::sin(x * 0.31F + z * 0.37F);
    return 6 * radius * radius + 2 * hills * glm::smoothstep(0.45F, 0.8F, radius);
}

/// A parallelogram in about square cells, whose front is on the side of `cross(u, v)`. `place` moves each vertex.
void add_sheet(Level& level, glm::vec3 corner, glm::vec3 u, glm::vec3 v, const auto& place) {
    const auto columns = static_cast<std::uint32_t>(std::ceil(glm::length(u)));
    const auto rows = static_cast<std::uint32_t>(std::ceil(glm::length(v)));
    for (std::uint32_t row = 0; row <= rows; ++row) {
        for (std::uint32_t column = 0; column <= columns; ++column) {
            const glm::vec2 share = glm::vec2(column, row) / glm::vec2(columns, rows);
            const auto here = static_cast<std::uint32_t>(level.vertices.size());
            level.vertices.push_back(place(corner + u * share.x + v * share.y));
            if (row == rows || column == columns) continue;
            const std::uint32_t next_row = here + columns + 1;
            level.indices.insert(level.indices.end(), {here, here + 1, next_row + 1, here, next_row + 1, next_row});
        }
    }
}

/// A block without a bottom, which stands on `foot`.
void add_block(Level& level, glm::vec3 foot, float width, float height) {
    const auto unmoved = [](glm::vec3 point) { return point; };
    const glm::vec3 x(width, 0, 0);
    const glm::vec3 up(0, height, 0);
    const glm::vec3 z(0, 0, width);
    const glm::vec3 low = foot - (x + z) / 2.0F;
    add_sheet(level, low + up, z, x, unmoved);
    add_sheet(level, low, z, up, unmoved);
    add_sheet(level, low + z, x, up, unmoved);
    add_sheet(level, low + x + z, -z, up, unmoved);
    add_sheet(level, low + x, -x, up, unmoved);
}

}  // namespace

Level make_level() {
    Level level;
    add_sheet(level, {-half_width, 0, -half_width}, {0, 0, 2 * half_width}, {2 * half_width, 0, 0},
              [](glm::vec3 point) { return glm::vec3(point.x, ground_height(point.x, point.z), point.z); });
    for (const float step : {0.0F, 1.0F, 2.0F, 3.0F}) add_block(level, {0, 2 * step, 0}, 24 - 6 * step, 2);

    constexpr int pillar_count = 12;
    for (int pillar = 0; pillar < pillar_count; ++pillar) {
        const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(pillar) / pillar_count;
        add_block(level, 27.0F * glm::vec3(std::cos(angle), 0, std::sin(angle)), 3, 9);
    }
    return level;
}

}  // namespace demo
