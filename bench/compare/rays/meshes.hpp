// The meshes of the ray workloads: those in GRAZE_DATA_DIR if it is set, and else generated ones.
#pragma once

#include "demo/level.hpp"

namespace compare::rays {

struct Mesh : demo::Level {
    [[nodiscard]] glm::vec3 corner(std::size_t index, std::size_t which) const { return triangle(index)[which]; }
};

/// 10 units long, and centred on the origin.
const Mesh& object_mesh();

/// In metres, with y up.
const Mesh& level_mesh();

}  // namespace compare::rays
