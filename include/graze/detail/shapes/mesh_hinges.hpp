#pragma once

// The edges that two triangles of a mesh share, and the edge flags that follow from how those fold.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graze/detail/geometry/fold.hpp>
#include <graze/detail/geometry/ray_triangle.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The uses of one edge; with two it is a hinge. A half-edge is named by four times its triangle, plus the corner that
/// it starts from.
struct MeshEdge {
    std::uint32_t first;
    std::uint32_t last;
    std::uint32_t uses;
    std::uint32_t rising_uses;  ///< Those that run from the lower vertex to the upper.
};

/// Checked vertices and indices, borrowed.
template <Scalar T>
struct IndexedTriangles {
    std::span<const Vec<3, T>> vertices;
    std::span<const std::uint32_t> indices;

    [[nodiscard]] GRAZE_INLINE std::size_t size() const { return indices.size() / 3; }

    [[nodiscard]] GRAZE_INLINE TriangleCorners<T> corners(std::size_t part) const {
        return {vertices[indices[3 * part]], vertices[indices[3 * part + 1]], vertices[indices[3 * part + 2]]};
    }

    /// The corner `steps` after the one that a half-edge starts from.
    [[nodiscard]] GRAZE_INLINE const Vec<3, T>& corner(std::uint32_t half_edge, std::uint32_t steps) const {
        static constexpr std::array<std::uint8_t, 5> wrapped{0, 1, 2, 0, 1};
        return vertices[indices[std::size_t{half_edge / 4} * 3 + wrapped[half_edge % 4 + steps]]];
    }
};

/// Sets the `Adjacency::bits` of each triangle. A hinge for which `is_open(hinge, kind)` holds counts as an open edge.
template <Scalar T>
void set_edge_flags(const IndexedTriangles<T>& triangles, std::span<const MeshEdge> hinges,
                    const std::predicate<MeshEdge, EdgeKind> auto& is_open, std::span<std::uint8_t> flags) {
    std::fill(flags.begin(), flags.end(), std::uint8_t{0});
    const auto mark = [&](std::uint32_t name, EdgeKind kind) {
        flags[name / 4] |= static_cast<std::uint8_t>(static_cast<unsigned>(kind) << 2 * (name % 4));
    };
    HingeBlock<T> block{};
    for (std::size_t first = 0; first < hinges.size(); first += lane_count) {
        const std::span<const MeshEdge> edges = hinges.subspan(first, std::min(lane_count, hinges.size() - first));
        for (std::size_t lane = 0; lane < edges.size(); ++lane) {
            block.p.set(lane, triangles.corner(edges[lane].first, 0));
            block.q.set(lane, triangles.corner(edges[lane].first, 1));
            block.apex.set(lane, triangles.corner(edges[lane].first, 2));
            block.other_apex.set(lane, triangles.corner(edges[lane].last, 2));
        }
        // One test serves both triangles, so they cannot disagree.
        const std::array<EdgeKind, lane_count> kinds = folds_at_edges(block);
        for (std::size_t lane = 0; lane < edges.size(); ++lane) {
            if (is_open(edges[lane], kinds[lane])) continue;
            mark(edges[lane].first, kinds[lane]);
            mark(edges[lane].last, edges[lane].rising_uses == 1 ? kinds[lane] : from_behind(kinds[lane]));
        }
    }
}

}  // namespace GRAZE_NAMESPACE::detail
