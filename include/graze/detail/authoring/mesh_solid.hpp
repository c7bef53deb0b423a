#pragma once

// The solid that a mesh stands for, even if it has cracks, mixed windings or shells that overlap or touch.

#include <array>
#include <graze/detail/authoring/inner_walls.hpp>
#include <graze/detail/bvh/bvh.hpp>
#include <graze/detail/geometry/mesh_closure.hpp>
#include <graze/detail/geometry/triangle_normal.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// How far from a face or corner an inside test is made. It is 16 times `work_slack`, and so clear of the surface.
template <Scalar W>
inline constexpr W probe_depth = constant<W>(0x1p-6);

/// The point of a triangle in a work frame that is nearest to `point`. The unit `normal` follows the winding.
template <Scalar W>
[[nodiscard]] Vec<3, W> nearest_on_triangle(const TriangleCorners<W>& corners, const Vec<3, W>& normal,
                                            const Vec<3, W>& point) {
    Vec<3, W> best = point - normal * math::dot(point - corners[0], normal);
    W least = unbounded<W>;
    for (std::size_t i = 0; i < 3; ++i) {
        const Vec<3, W> edge = corners[(i + 1) % 3] - corners[i];
        const Vec<3, W> offset = point - corners[i];
        if (math::dot(math::cross(normal, edge), offset) > W(0)) continue;
        const W along = math::dot(offset, edge);
        const W extent = math::dot(edge, edge);
        const W t = along <= W(0) ? W(0) : (along >= extent ? W(1) : along / extent);
        const Vec<3, W> rest = offset - edge * t;
        if (math::dot(rest, rest) >= least) continue;
        least = math::dot(rest, rest);
        best = point - rest;
    }
    return best;
}

/// An interval of empty space along an axis, which stands for the column around it.
template <Scalar W>
struct Gap {
    Vec<3, W> start{};
    W length{};
    W section{};  ///< A third of the column's cross-section, since all three axes sample the same space.
    int axis = 0;
};

/// Tells inside from outside by a vote of six rays, which outvote a crack (after Nooruddin and Turk, "Simplification
/// and Repair of Polygonal Models Using Volumetric Techniques", 2003).
template <Scalar W>
class MeshSolid {
public:
    using V = Vec<3, W>;

    /// `surface` is in a work frame, and must outlive this. Unless it is `filled`, nothing is inside.
    MeshSolid(const Surface<W>& surface, bool filled)
        : surface_(&surface),
          filled_(filled),
          triangles_(filled ? without_inner_walls(surface) : surface.triangles),
          normals_(memory()),
          tree_(triangle_bounds(), memory()),
          shells_(connected_components(surface.triangles, surface.vertices.size())),
          votes_(surface.vertices.size(), 0, memory()),
          crossed_(memory()) {
        normals_.reserve(triangles_.size());
        for (const CornerIndices& triangle : triangles_) {
            const auto [a, b, c] = surface.corners(triangle);
            normals_.push_back(math::normalize(triangle_normal(b - a, c - a)));
        }
    }

    [[nodiscard]] std::pmr::memory_resource* memory() const { return surface_->vertices.memory(); }
    [[nodiscard]] std::size_t triangle_count() const { return triangles_.size(); }
    [[nodiscard]] TriangleCorners<W> corners(std::size_t triangle) const {
        return surface_->corners(triangles_[triangle]);
    }

    /// Of unit length. It may point into the solid.
    [[nodiscard]] const V& normal(std::size_t triangle) const { return normals_[triangle]; }

    /// The nearest point of the surface, if one is within `limit`.
    [[nodiscard]] std::optional<V> nearest(const V& point, W limit) const {
        std::optional<V> best;
        W least = limit * limit;
        std::uint32_t best_index = 0;
        tree_.search({.kind = SearchKind::Nearest, .box = {point, point}, .limit = limit}, [&](std::uint32_t index) {
            const V candidate = nearest_on_triangle<W>(corners(index), normals_[index], point);
            const W square = math::dot(candidate - point, candidate - point);
            if (square > least || (square == least && index > best_index)) return limit;
            best = candidate;
            best_index = index;
            least = square;
            // The slack keeps ties in the search, so that the order of the visits does not decide them.
            limit = math::min(limit, math::sqrt(square) + work_slack<W>);
            return limit;
        });
        return best;
    }

    /// Whether most rays cross the whole surface, or any one connected shell of it, an odd number of times.
    [[nodiscard]] bool holds(const V& point) {
        if (!filled_) return false;
        unsigned all_shells = 0;
        crossed_.clear();
        for (int axis = 0; axis < 3; ++axis) {
            for_each_crossing(point, axis, [&](std::uint32_t shell, W coordinate) {
                // One line gives two rays: bit `axis` for the positive direction, and bit `3 + axis` for the negative.
                const unsigned ray = (coordinate > at(point, axis) ? 1U : 8U) << axis;
                all_shells ^= ray;
                votes_[shell] ^= ray;
                crossed_.push_back(shell);
            });
        }
        // A point is inside only with more votes than this, of six.
        constexpr int tie = 3;
        bool inside = std::popcount(all_shells) > tie;
        // Where two shells overlap, their parities cancel. So each also votes alone.
        for (const std::uint32_t shell : crossed_) inside |= std::popcount(std::exchange(votes_[shell], 0U)) > tie;
        return inside;
    }

    /// The empty space within the bounds, sampled along a grid of lines for each axis.
    [[nodiscard]] Array<Gap<W>> gaps() {
        constexpr int lines = 64;  // A side. The excess only ranks the pieces, so an estimate will do.
        // The lines are off the center of their columns, where the faces and edges of a regular model tend to lie.
        constexpr W column_offset = constant<W>(0.47);
        constexpr W row_offset = constant<W>(0.54);
        const Aabb<3, W> bounds = tree_.bounds();
        const V step = (bounds.max - bounds.min) / W(lines);
        Array<Gap<W>> found(memory());
        for (int axis = 0; axis < 3; ++axis) {
            const V across = with_last(step, axis);
            for (int line = 0; line < lines * lines; ++line) {
                const int row = line / lines;
                const int column = line % lines;
                V start = bounds.min;
                at(start, (axis + 1) % 3) += across.x * (W(column) + column_offset);
                at(start, (axis + 2) % 3) += across.y * (W(row) + row_offset);
                const W length = at(bounds.max, axis) - at(bounds.min, axis);
                add_gaps({start, length, across.x * across.y / W(3), axis}, found);
            }
        }
        return found;
    }

private:
    [[nodiscard]] Array<Aabb<3, W>> triangle_bounds() const {
        Array<Aabb<3, W>> boxes(memory());
        for (const CornerIndices& triangle : triangles_) {
            boxes.push_back(bounds_of_points<3, W>(surface_->corners(triangle)));
        }
        return boxes;
    }

    /// Whether the line along `axis` misses a triangle by far more than rounding. The bounds of long slanted triangles
    /// hold many such lines, and this spares them the exact test.
    [[nodiscard]] bool is_clearly_beside(const CornerIndices& triangle, const Vec<2, W>& line, int axis) const {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        const auto seen = [&](std::size_t i) {
            const V& corner = surface_->vertices[triangle[i]];
            return Vec<2, W>(at(corner, u), at(corner, v)) - line;
        };
        const Vec<2, W> a = seen(0);
        const Vec<2, W> b = seen(1);
        const Vec<2, W> c = seen(2);
        const V areas(math::cross(a, b), math::cross(b, c), math::cross(c, a));
        return math::min_component(areas) < -work_slack<W> && math::max_component(areas) > work_slack<W>;
    }

    /// Calls `visit(shell, coordinate)` where the line through `point` along `axis` crosses the surface.
    void for_each_crossing(const V& point, int axis, std::invocable<std::uint32_t, W> auto&& visit) const {
        Aabb<3, W> line{point, point};
        at(line.min, axis) = -work_width<W>;
        at(line.max, axis) = work_width<W>;
        const V ray_origin = with_last(line.min, axis);
        tree_.search({.box = line}, [&](std::uint32_t index) {
            if (is_clearly_beside(triangles_[index], Vec<2, W>(ray_origin), axis)) return W(0);
            TriangleCorners<W> corners = surface_->corners(triangles_[index]);
            for (V& corner : corners) corner = with_last(corner, axis);
            if (upward_crossing<W>(ray_origin, corners) == 0) return W(0);
            const auto& [a, b, c] = corners;
            const V normal = math::rescaled(math::cross(math::rescaled(b - a), math::rescaled(c - a)));
            const W rise = normal.z == W(0) ? W(0) : math::dot(Vec<2, W>(normal), Vec<2, W>(a - ray_origin)) / normal.z;
            // For a triangle that is nearly edge-on the division is all rounding, so the result is clamped to its
            // bounds.
            const Aabb<3, W> bounds = bounds_of_points<3, W>(corners);
            visit(shells_[triangles_[index][0]], math::clamp(a.z + rise, bounds.min.z, bounds.max.z));
            return W(0);
        });
    }

    void add_gaps(Gap<W> line, Array<Gap<W>>& found) {
        W& coordinate = at(line.start, line.axis);
        Array<W> ends(1, coordinate + line.length, memory());
        for_each_crossing(line.start, line.axis, [&](std::uint32_t /*shell*/, W end) { ends.push_back(end); });
        std::sort(ends.begin(), ends.end());
        for (const W end : ends) {
            line.length = end - coordinate;
            const V midpoint = line.start + math::unit_axis<V>(line.axis) * (line.length * half<W>);
            if (line.length > work_slack<W> && !holds(midpoint)) found.push_back(line);
            coordinate = end;
        }
    }

    const Surface<W>* surface_;
    bool filled_;
    Array<CornerIndices> triangles_;  ///< Those that separate the inside from the outside.
    Array<V> normals_;
    Bvh<3, W> tree_;
    Array<std::uint32_t> shells_;
    Array<unsigned> votes_;  ///< By shell, a bit for each ray. All zero between calls.
    Array<std::uint32_t> crossed_;
};

}  // namespace GRAZE_NAMESPACE::detail
