#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <glm/glm.hpp>
#include <string>
#include <vector>

namespace demo {

/// The name of the material of faces that a file gives none.
inline constexpr const char* no_material = "(none)";

/// Triangles that run counterclockwise seen from their front. The y axis is up.
struct Level {
    std::vector<glm::vec3> vertices;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint32_t> materials{};             ///< A number for each triangle, if the level came from a file.
    std::vector<std::string> material_names{};          ///< The name of each number.
    std::vector<std::filesystem::path> buffer_files{};  ///< The other files that it was read from.

    [[nodiscard]] std::size_t triangle_count() const { return indices.size() / 3; }

    [[nodiscard]] std::array<glm::vec3, 3> triangle(std::size_t index) const {
        return {vertices[indices[3 * index]], vertices[indices[3 * index + 1]], vertices[indices[3 * index + 2]]};
    }
};

/// A valley 120 m wide, with a stepped pyramid inside a ring of pillars.
Level make_level();

}  // namespace demo
