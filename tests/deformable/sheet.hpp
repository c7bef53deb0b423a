#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

namespace test {

/// The triangles of a square of `side` by `side` vertices.
inline std::vector<std::uint32_t> sheet_indices(std::uint32_t side) {
    std::vector<std::uint32_t> indices;
    for (std::uint32_t i = 0; i + side < side * side; ++i) {
        if (i % side + 1 < side) indices.insert(indices.end(), {i, i + 1, i + side, i + 1, i + side + 1, i + side});
    }
    return indices;
}

/// `place(u, v)` for each of its vertices, with both from 0 to 1.
inline std::vector<glm::dvec3> sheet_vertices(std::uint32_t side, const auto& place) {
    std::vector<glm::dvec3> vertices;
    for (std::uint32_t row = 0; row < side; ++row) {
        for (std::uint32_t column = 0; column < side; ++column)
            vertices.push_back(place(column / (side - 1.0), row / (side - 1.0)));
    }
    return vertices;
}

}  // namespace test
