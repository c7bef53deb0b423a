// What one writes without a library: count the edges that a ray along +x crosses.
#include "pairs2d/workloads.hpp"

namespace {

struct CrossingNumber {
    static pairs2d::Outline build(const pairs2d::Outline& outline) { return outline; }

    static bool contains(const pairs2d::Outline& outline, glm::vec2 point) {
        bool inside = false;
        glm::vec2 from = outline.points.back();
        for (const glm::vec2 to : outline.points) {
            if ((from.y > point.y) != (to.y > point.y))
                inside ^= point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y);
            from = to;
        }
        return inside;
    }
};

}  // namespace

const compare::Entry entrant("baseline",
                             [](const compare::Options& options) { pairs2d::run<CrossingNumber>(options); });
