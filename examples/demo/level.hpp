#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

namespace demo {

/// Triangles that run counterclockwise seen from their front. The y axis is up.
struct Level {
    std::vector<glm::vec3> vertices;
    std::vector<std::uint32_t> indices;

    [[nodiscard]] std::size_t triangle_count() const { return indices.size() / 3; }

    [[nodiscard]] std::array<glm::vec3, 3> triangle(std::size_t index) const {
        return {vertices[indices[3 * index]], vertices[indices[3 * index + 1]], vertices[indices[3 * index + 2]]};
    }
};

/// A valley 120 m wide, with a stepped pyramid inside a ring of pillars.
Level make_level();

}  // namespace demo
