// Triangulates a face by ear clipping. An ear is a convex corner whose triangle holds no other corner, and a simple
// polygon always has one (Meisters, "Polygons Have Ears"). Only corners that are not convex need to be tested against
// it, so n corners of which r are such take about n * r steps.

#include "demo/ear_clipping.hpp"

#include <algorithm>
#include <cmath>

namespace demo {
namespace {

/// The corners of the face in the coordinate plane where it is largest, running counterclockwise.
std::vector<glm::dvec2> flattened(std::span<const glm::vec3> vertices, std::span<const std::uint32_t> face) {
    const auto offset = [&](std::size_t i) { return glm::dvec3(vertices[face[i]]) - glm::dvec3(vertices[face[0]]); };
    glm::dvec3 normal(0);
    for (std::size_t i = 2; i < face.size(); ++i) normal += glm::cross(offset(i - 1), offset(i));
    int axis = std::abs(normal.x) > std::abs(normal.y) ? 0 : 1;
    if (std::abs(normal.z) > std::abs(normal[axis])) axis = 2;

    std::vector<glm::dvec2> points(face.size());
    for (std::size_t i = 0; i < face.size(); ++i) {
        points[i] = {offset(i)[(axis + 1) % 3], offset(i)[(axis + 2) % 3] * (normal[axis] < 0 ? -1 : 1)};
    }
    return points;
}

/// Twice the area of a triangle, which is negative if it runs clockwise.
double doubled_area(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// The corners that are still to be clipped, as a doubly linked ring.
class CornerRing {
public:
    explicit CornerRing(const std::vector<glm::dvec2>& points) : size_(points.size()) {
        for (std::size_t i = 0; i < size_; ++i)
            corners_.push_back({points[i], (i + size_ - 1) % size_, (i + 1) % size_});
        for (std::size_t i = 0; i < corners_.size(); ++i) drop_repeats(i);
        for (std::size_t i = 0; i < corners_.size(); ++i) {
            if (!corners_[i].removed && area(i) <= 0) reflex_.push_back(i);
        }
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t previous(std::size_t i) const { return corners_[i].previous; }
    [[nodiscard]] std::size_t next(std::size_t i) const { return corners_[i].next; }
    [[nodiscard]] double area(std::size_t i) const {
        return doubled_area(point(previous(i)), point(i), point(next(i)));
    }

    /// The first ear from `start` on. If there is none, the corner whose triangle is smallest does the least harm.
    [[nodiscard]] std::size_t find_ear(std::size_t start) const {
        while (corners_[start].removed) start = next(start);
        std::size_t smallest = start;
        for (std::size_t step = 0, i = start; step < size_; ++step, i = next(i)) {
            if (is_ear(i)) return i;
            if (std::abs(area(i)) < std::abs(area(smallest))) smallest = i;
        }
        return smallest;
    }

    void clip(std::size_t i) {
        unlink(i);
        drop_repeats(previous(i));
        drop_repeats(next(i));
    }

private:
    struct Corner {
        glm::dvec2 point{};
        std::size_t previous = 0;
        std::size_t next = 0;
        bool removed = false;
    };

    [[nodiscard]] const glm::dvec2& point(std::size_t i) const { return corners_[i].point; }

    [[nodiscard]] bool is_ear(std::size_t i) const {
        const glm::dvec2& a = point(previous(i));
        const glm::dvec2& b = point(i);
        const glm::dvec2& c = point(next(i));
        return area(i) > 0 && std::ranges::none_of(reflex_, [&](std::size_t other) {
                   const glm::dvec2& p = point(other);
                   // The two ends of a doubled edge are each met twice, and do not block their own triangles.
                   if (corners_[other].removed || p == a || p == b || p == c) return false;
                   return doubled_area(a, b, p) >= 0 && doubled_area(b, c, p) >= 0 && doubled_area(c, a, p) >= 0;
               });
    }

    void unlink(std::size_t i) {
        corners_[previous(i)].next = next(i);
        corners_[next(i)].previous = previous(i);
        corners_[i].removed = true;
        --size_;
    }

    /// Removes a corner that repeats the next one or ends a spike without width, since either would mislead `is_ear`.
    void drop_repeats(std::size_t i) {
        while (size_ >= 3 && !corners_[i].removed) {
            if (point(i) == point(next(i))) {
                unlink(next(i));
            } else if (point(previous(i)) == point(next(i))) {
                unlink(i);
                i = previous(i);
            } else {
                return;
            }
        }
    }

    std::vector<Corner> corners_;
    std::vector<std::size_t> reflex_;
    std::size_t size_;
};

}  // namespace

bool triangulate_face(std::span<const glm::vec3> vertices, std::span<const std::uint32_t> face,
                      std::vector<std::uint32_t>& indices) {
    if (face.size() == 3) {
        indices.insert(indices.end(), face.begin(), face.end());
        return true;
    }
    // A quad that is not flat folds along its shorter diagonal.
    const auto span = [&](std::size_t a, std::size_t b) { return glm::distance(vertices[face[a]], vertices[face[b]]); };
    std::size_t start = face.size() == 4 && span(1, 3) < span(0, 2) ? 0 : 1;

    double forward_area = 0;
    double backward_area = 0;
    for (CornerRing ring(flattened(vertices, face)); ring.size() >= 3;) {
        const std::size_t ear = ring.find_ear(start);
        indices.insert(indices.end(), {face[ring.previous(ear)], face[ear], face[ring.next(ear)]});
        (ring.area(ear) > 0 ? forward_area : backward_area) += std::abs(ring.area(ear));
        // Skipping a corner gives rounder triangles than a fan does.
        start = ring.next(ring.next(ear));
        ring.clip(ear);
    }
    // Rounded coordinates make tiny crossings, and a twisted quad only seems to cross itself.
    constexpr double max_backward_fraction = 0.01;
    return face.size() == 4 || backward_area <= forward_area * max_backward_fraction;
}

}  // namespace demo
