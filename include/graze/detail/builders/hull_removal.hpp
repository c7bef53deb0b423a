#pragma once

// Removes vertices from an exact 3D hull, each in time that depends only on its own neighbors. The hole is filled
// by ear clipping.
//
//          b-----c
//         / \   / \          Removing v leaves a hole, bounded by its neighbors. Three of those in a row, a, b and c,
//        a---.v.---d         make an ear. If v is above the ear and its other neighbors are below, the ear is a
//         \ /   \ /          triangle of the new hull: on a convex surface the vertices above a plane are connected,
//          f-----e           so v is the only one.

#include <graze/detail/builders/hull_3d.hpp>

namespace GRAZE_NAMESPACE::detail {

class GRAZE_OWN_COPY VertexRemoval {
public:
    /// Leaves the hull of `kept`, which are vertices of it and must span a volume. False, with the triangles spoilt, if
    /// a vertex is coplanar with its neighbors or has very many. Building anew serves those cases.
    [[nodiscard]] static bool keep_only(std::span<const IntVec3> points, std::span<const std::uint32_t> kept,
                                        Array<HullTriangle>& triangles) {
        VertexRemoval removal(points, triangles);
        Array<bool> is_kept(points.size(), false, triangles.memory());
        for (const std::uint32_t vertex : kept) is_kept[vertex] = true;
        for (std::uint32_t vertex = 0; vertex < points.size(); ++vertex) {
            if (!is_kept[vertex] && removal.triangle_at_[vertex] != no_hull_index && !removal.remove(vertex))
                return false;
        }
        close_gaps(triangles, removal.unused_);
        return true;
    }

private:
    /// An edge of the hole, which runs counterclockwise.
    struct HoleEdge {
        std::uint32_t from = 0;
        std::uint32_t outside = 0;  ///< The triangle beyond it.
    };

    VertexRemoval(std::span<const IntVec3> points, Array<HullTriangle>& triangles)
        : points_(points),
          triangles_(triangles),
          triangle_at_(points.size(), no_hull_index, triangles.memory()),
          unused_(triangles.memory()),
          neighbors_(triangles.memory()),
          hole_(triangles.memory()) {
        for (std::uint32_t index = 0; index < triangles.size(); ++index) {
            for (const std::uint32_t corner : triangles[index].corners) triangle_at_[corner] = index;
        }
    }

    bool remove(std::uint32_t vertex) {
        // The search for ears takes cubic time at worst. The mean number of neighbors is six.
        constexpr std::size_t max_neighbors = 32;
        hole_.clear();
        neighbors_.clear();
        for (std::uint32_t index = triangle_at_[vertex]; hole_.empty() || index != triangle_at_[vertex];) {
            if (hole_.size() == max_neighbors) return false;
            const HullTriangle& triangle = triangles_[index];
            const std::size_t side = (triangle.side_from(vertex) + 1) % 3;
            hole_.push_back({triangle.from(side), triangle.neighbors[side]});
            neighbors_.push_back(triangle.from(side));
            unused_.push_back(index);
            index = triangle.neighbors[(side + 1) % 3];
        }
        while (hole_.size() > 2) {
            std::size_t first = 0;
            while (first < hole_.size() && !try_ear(vertex, first)) ++first;
            if (first == hole_.size()) return false;
        }
        // The hole has closed to two edges, back to back.
        join(hole_[0].outside, hole_[1].from, hole_[1].outside);
        join(hole_[1].outside, hole_[0].from, hole_[0].outside);
        return true;
    }

    /// Fills the corner between an edge of the hole and the next, if that is clearly a triangle of the new hull.
    bool try_ear(std::uint32_t vertex, std::size_t first) {
        const std::size_t second = (first + 1) % hole_.size();
        const std::array corners{hole_[first].from, hole_[second].from, hole_[(first + 2) % hole_.size()].from};
        const auto [a, b, c] = corners;
        // This also rules out corners in a line, which have no plane.
        if (orientation(points_[a], points_[b], points_[c], points_[vertex]) <= 0) return false;
        const GridPlane plane = GridPlane::through(points_[a], points_[b], points_[c]);
        for (const std::uint32_t other : neighbors_) {
            if (other != a && other != b && other != c && plane.height(points_[other]) >= -GridPlane::height_error)
                return false;
        }

        const std::uint32_t index = unused_.back();
        unused_.pop_back();
        triangles_[index] = {plane, corners, {hole_[first].outside, hole_[second].outside, no_hull_index}};
        join(hole_[first].outside, b, index);
        join(hole_[second].outside, c, index);
        for (const std::uint32_t corner : corners) triangle_at_[corner] = index;
        hole_[first].outside = index;
        std::copy(hole_.begin() + second + 1, hole_.end(), hole_.begin() + second);
        hole_.pop_back();
        return true;
    }

    /// Puts `neighbor` across the side of `triangle` that leaves `corner`.
    void join(std::uint32_t triangle, std::uint32_t corner, std::uint32_t neighbor) {
        triangles_[triangle].neighbors[triangles_[triangle].side_from(corner)] = neighbor;
    }

    std::span<const IntVec3> points_;
    std::span<HullTriangle> triangles_;
    Array<std::uint32_t> triangle_at_;  ///< For each point, one that has it as a corner.
    Array<std::uint32_t> unused_;

    // Of the vertex that is being removed.
    Array<std::uint32_t> neighbors_;
    Array<HoleEdge> hole_;
};

}  // namespace GRAZE_NAMESPACE::detail
