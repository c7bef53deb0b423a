#pragma once

// Planes in a work frame, and the clipping of segments and polytopes against them.

#include <graze/detail/authoring/surface.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

template <Scalar W>
struct Cut {
    Vec<3, W> normal{};  ///< Of unit length.
    W offset{};

    /// Zero for a point that is as good as on the plane.
    [[nodiscard]] W height(const Vec<3, W>& point) const {
        const W above = math::dot(normal, point) - offset;
        return math::abs(above) <= work_slack<W> ? W(0) : above;
    }

    [[nodiscard]] bool holds(const TriangleCorners<W>& corners) const {
        return height(corners[0]) == W(0) && height(corners[1]) == W(0) && height(corners[2]) == W(0);
    }

    [[nodiscard]] Cut flipped() const { return {-normal, -offset}; }
};

/// Where the edge between two points of these heights passes through zero, if it does.
template <Scalar W>
[[nodiscard]] std::optional<Vec<3, W>> crossing_between(const Vec<3, W>& a, W height_a, const Vec<3, W>& b,
                                                        W height_b) {
    if (math::min(height_a, height_b) >= W(0) || math::max(height_a, height_b) <= W(0)) return std::nullopt;
    return math::lerp(a, b, height_a / (height_a - height_b));
}

/// The corners of the part of `polytope` that is below `cut`.
template <Scalar W>
[[nodiscard]] Array<Vec<3, W>> corners_below(const Polytope<3, W>& polytope, const Cut<W>& cut) {
    Array<Vec<3, W>> corners(polytope.vertices.memory());
    for (const Vec<3, W>& corner : polytope.vertices) {
        if (cut.height(corner) <= W(0)) corners.push_back(corner);
    }
    for (const PolytopeEdge& edge : polytope.edges) {
        const Vec<3, W>& a = polytope.vertices[edge.from];
        const Vec<3, W>& b = polytope.vertices[edge.to];
        if (const auto crossing = crossing_between<W>(a, cut.height(a), b, cut.height(b))) corners.push_back(*crossing);
    }
    return corners;
}

/// The part of the segment from `start` to `start + direction * length` that is below all `planes`, as distances along
/// it (Ericson, "Real-Time Collision Detection", section 5.3.8). The normals may have any length.
template <Scalar W>
[[nodiscard]] std::optional<AxisInterval<W>> clip_segment(const Array<Cut<W>>& planes, const Vec<3, W>& start,
                                                          const Vec<3, W>& direction, W length) {
    AxisInterval<W> inside{W(0), length};
    for (const Cut<W>& plane : planes) {
        const W distance = plane.offset - math::dot(plane.normal, start);
        const W slope = math::dot(plane.normal, direction);
        const bool enters_outside = slope * inside.low > distance;
        const bool leaves_outside = slope * inside.high > distance;
        if (enters_outside && leaves_outside) return std::nullopt;
        if (enters_outside) inside.low = distance / slope;
        if (leaves_outside) inside.high = distance / slope;
    }
    return inside;
}

}  // namespace GRAZE_NAMESPACE::detail
