#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <span>
#include <vector>

namespace demo {

/// Cuts a face into triangles of the same winding, and appends their corners to `indices`. The face may be concave,
/// lie in any plane or near one, repeat corners, and reach its holes along doubled edges. Corners on a straight side
/// are kept, so that neighboring faces still meet edge to edge. Returns false if the face crosses itself.
[[nodiscard]] bool triangulate_face(std::span<const glm::vec3> vertices, std::span<const std::uint32_t> face,
                                    std::vector<std::uint32_t>& indices);

}  // namespace demo
