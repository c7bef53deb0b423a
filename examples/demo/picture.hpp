#pragma once

#include <glm/glm.hpp>
#include <ostream>
#include <string>
#include <vector>

#include "demo/level.hpp"

namespace demo {

/// The hull of some points, grown by a radius.
struct Figure {
    std::vector<glm::vec3> points;
    float radius = 0;
    std::size_t kind = 0;  ///< An index into `Picture::kinds`.
};

struct Stroke {
    glm::vec3 from{};
    glm::vec3 to{};
};

struct Picture {
    std::string title;
    std::vector<std::string> kinds;
    std::vector<Figure> figures;
    std::vector<Stroke> contacts;  ///< From the point of contact along its normal.
    std::vector<Stroke> rays;
    glm::vec3 focus{};      ///< The center of the close-up.
    float focus_width = 1;  ///< How much the close-up shows.
};

/// The unit vector from the scene to the viewer.
glm::vec3 towards_viewer();

/// Draws the whole level beside a close-up. Triangles that face away are left out, which opens up roofs and walls.
void write_svg(std::ostream& out, const Level& level, const Picture& picture);

}  // namespace demo
