#pragma once

// Fits a small oriented bounding box (OBB) around a convex hull in a work frame.
//
// In 2D the rectangle of least area has a side along an edge of the hull, and rotating calipers find it (Toussaint,
// 1983). In 3D the exact minimum is too slow to find, so one axis is guessed and the other two come from the 2D method.
// See Ericson, "Real-Time Collision Detection", section 4.4.4.

#include <array>
#include <graze/detail/authoring/simplified_vertices.hpp>
#include <graze/detail/authoring/work_frame.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The direction of one side of the rectangle of least area. `ring` is a convex polygon, counterclockwise.
template <Scalar W>
[[nodiscard]] Vec<2, W> min_rectangle_side(std::span<const Vec<2, W>> ring) {
    const auto side = [&](std::size_t i) { return math::normalize(ring[(i + 1) % ring.size()] - ring[i]); };
    Vec<2, W> best(W(1), W(0));
    if (ring.size() == 1) return best;
    W min_area = unbounded<W>;
    std::array<std::size_t, 3> extremes{};
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const Vec<2, W> along = side(i);
        // The extreme vertices only move forwards. But after a corner of 60 degrees or more one may be at the far end,
        // where the slope does not tell in which direction to go, so all vertices are scanned.
        const bool must_rescan = i == 0 || !(math::dot(along, side(i - 1)) > half<W>);
        const auto advance = [&](std::size_t& extreme, const Vec<2, W>& direction) {
            for (std::size_t step = 0; step < ring.size(); ++step) {
                const std::size_t next = must_rescan ? step : (extreme + 1) % ring.size();
                if (math::dot(ring[next] - ring[extreme], direction) > W(0)) extreme = next;
                else if (!must_rescan) break;
            }
            return math::dot(ring[extreme] - ring[i], direction);
        };
        const W area = (advance(extremes[0], along) + advance(extremes[1], -along)) *
                       advance(extremes[2], math::perpendicular(along));
        if (!(area < min_area)) continue;
        min_area = area;
        best = along;
    }
    return best;
}

/// Axes, and the size of the box that they give.
template <int N, Scalar W>
struct BoxFrame {
    Mat<N, W> axes{W(1)};
    W size = unbounded<W>;

    [[nodiscard]] static BoxFrame around(std::span<const Vec<N, W>> points, const Mat<N, W>& axes) {
        // The slack ranks flat boxes by their area, and thin ones by their length.
        W size(1);
        for (int axis = 0; axis < N; ++axis) size *= project_onto<N, W>(points, at(axes, axis)).width() + work_slack<W>;
        return {axes, size};
    }

    /// Takes `other` if it is smaller by more than rounding.
    bool improve(const BoxFrame& other) {
        // Without it, rounding would replace an axis-aligned box by an equal one that is slightly rotated.
        constexpr W min_gain = constant<W>(0x1p-24);
        if (!(other.size < size - size * min_gain)) return false;
        *this = other;
        return true;
    }
};

/// The smallest box that has the unit vector `up` for an axis.
template <Scalar W>
[[nodiscard]] BoxFrame<3, W> min_obb_about(std::span<const Vec<3, W>> points, const Vec<3, W>& up,
                                           std::pmr::memory_resource* memory) {
    const Vec<3, W> x = math::normalize(math::perpendicular(up));
    const Vec<3, W> y = math::cross(up, x);
    Array<Vec<2, W>> projected(memory);
    projected.reserve(points.size());
    for (const Vec<3, W>& point : points) projected.push_back({math::dot(point, x), math::dot(point, y)});
    const Vec<2, W> side = min_rectangle_side<W>(build_polytope<2, W>(projected, memory).vertices);
    const Vec<3, W> first = math::normalize(x * side.x + y * side.y);
    return BoxFrame<3, W>::around(points, Mat<3, W>(first, math::cross(up, first), up));
}

/// Rotates the box about each of its own axes, for as long as that helps.
template <Scalar W>
[[nodiscard]] BoxFrame<3, W> refined(BoxFrame<3, W> frame, std::span<const Vec<3, W>> points,
                                     std::pmr::memory_resource* memory) {
    constexpr int max_iterations = 16;
    const auto rotate_about = [&](int axis) {
        return frame.improve(min_obb_about<W>(points, math::normalize(at(frame.axes, axis)), memory));
    };
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        if (!rotate_about(0) && !rotate_about(1) && !rotate_about(2)) break;
    }
    return frame;
}

template <Scalar W>
[[nodiscard]] Mat<2, W> min_obb_axes(const Polytope<2, W>& hull) {
    const Vec<2, W> side = min_rectangle_side<W>(hull.vertices);
    auto best = BoxFrame<2, W>::around(hull.vertices, Mat<2, W>(W(1)));
    best.improve(BoxFrame<2, W>::around(hull.vertices, Mat<2, W>(side, math::perpendicular(side))));
    return best.axes;
}

/// Tries the normals and edges of a simplified hull as an axis, and refines the best on the whole hull.
template <Scalar W>
[[nodiscard]] Mat<3, W> min_obb_axes(const Polytope<3, W>& hull) {
    // Each face and edge costs a 2D hull of all vertices, so the work grows with the square of this.
    constexpr std::size_t max_vertices = 48;
    std::pmr::memory_resource* memory = hull.vertices.memory();
    const Polytope<3, W> simplified = build_polytope<3, W>(simplified_vertices(hull, max_vertices, memory), memory);
    BoxFrame<3, W> found;
    const auto try_axis = [&](const Vec<3, W>& axis) {
        const Vec<3, W> up = math::normalize_or(axis, math::unit_axis<Vec<3, W>>(2));
        found.improve(min_obb_about<W>(simplified.vertices, up, memory));
    };
    try_axis(simplified.vertices.back() - simplified.vertices[0]);
    for (std::size_t face = 0; face < simplified.face_count; ++face) try_axis(simplified.normal(face));
    for (const PolytopeEdge& edge : simplified.edges)
        try_axis(simplified.vertices[edge.to] - simplified.vertices[edge.from]);

    // Starting from the AABB as well guarantees that the result is no larger than that.
    auto best = refined<W>(BoxFrame<3, W>::around(hull.vertices, Mat<3, W>(W(1))), hull.vertices, memory);
    best.improve(refined<W>(BoxFrame<3, W>::around(hull.vertices, found.axes), hull.vertices, memory));
    return best.axes;
}

}  // namespace GRAZE_NAMESPACE::detail
