#pragma once

// Turns the caller's outline and holes into clean boundary rings: consistently wound, with no spikes or doubled edges.
// polygon_sweep.hpp does the geometry; this file prepares its edges and links its output into rings.

#include <cstddef>
#include <cstdint>
#include <graze/core/result.hpp>
#include <graze/detail/builders/polygon_sweep.hpp>
#include <graze/detail/core/array.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The edge from one vertex of a boundary to the next.
struct BoundaryEdge {
    std::uint32_t before = 0;  ///< The vertex before its start.
    std::uint32_t end = 0;
    std::uint32_t part = 0;  ///< The caller's index of the edge that it lies on.
};

/// Closed rings of edges of nonzero length, with the solid on their left. They may touch at vertices, but never cross.
template <Scalar T>
struct PolygonBoundary {
    explicit PolygonBoundary(std::pmr::memory_resource* memory)
        : vertices(memory), edges(memory), ring_starts(1, 0, memory) {}

    Array<Vec<2, T>> vertices;
    Array<BoundaryEdge> edges;         ///< Edge i starts at vertex i.
    Array<std::uint32_t> ring_starts;  ///< Where each ring begins in `vertices`, and one more for the end.

    [[nodiscard]] GRAZE_INLINE const Vec<2, T>& end_of(std::size_t edge) const { return vertices[edges[edge].end]; }
};

/// By the exact area, which unlike the turn at one corner is not fooled by spikes and repeated points.
template <Scalar T>
[[nodiscard]] bool is_clockwise(std::span<const Vec<2, T>> ring) {
    ExactSum<2> area;
    for (std::size_t i = 0; i < ring.size(); ++i) add_cross(area, ring[i], ring[i + 1 < ring.size() ? i + 1 : 0]);
    return area.sign() < 0;
}

/// The edges of nonzero length, signed so that each ring winds once around what it encloses.
template <Scalar T>
[[nodiscard]] Array<SweepEdge<T>> sweep_edges(std::span<const Vec<2, T>> points,
                                              std::span<const std::uint32_t> ring_ends,
                                              std::pmr::memory_resource* memory) {
    Array<SweepEdge<T>> edges(memory);
    edges.reserve(points.size());
    for (std::size_t ring = 0; ring < ring_ends.size(); ++ring) {
        const std::uint32_t begin = ring > 0 ? ring_ends[ring - 1] : 0;
        const std::uint32_t end = ring_ends[ring];
        const bool clockwise = is_clockwise<T>(points.subspan(begin, end - begin));
        for (std::uint32_t part = begin; part < end; ++part) {
            const Vec<2, T>& a = points[part];
            const Vec<2, T>& b = points[part + 1 < end ? part + 1 : begin];
            if (a == b) continue;
            const bool forward = sweeps_before(a, b);
            // The inside of a counterclockwise ring is on the left of each edge, and so above one that runs to the
            // right.
            const int sign = forward != clockwise ? 1 : -1;
            const Winding step = ring == 0 ? Winding{.outline = sign} : Winding{.holes = sign};
            edges.push_back({.first = forward ? a : b, .last = forward ? b : a, .part = part, .step = step});
        }
    }
    return edges;
}

template <Scalar T>
[[nodiscard]] PolygonBoundary<T> trace_rings(const Array<BoundaryPiece<T>>& pieces) {
    PolygonBoundary<T> boundary(pieces.memory());
    boundary.vertices.reserve(pieces.size());
    boundary.edges.reserve(pieces.size());
    Array<bool> traced(pieces.size(), false, pieces.memory());
    for (std::size_t first = 0; first < pieces.size(); ++first) {
        if (traced[first]) continue;
        const std::uint32_t start = boundary.ring_starts.back();
        std::uint32_t vertex = start;
        for (std::size_t piece = first; !traced[piece]; piece = pieces[piece].next, ++vertex) {
            traced[piece] = true;
            boundary.vertices.push_back(pieces[piece].start);
            boundary.edges.push_back({.before = vertex - 1, .end = vertex + 1, .part = pieces[piece].part});
        }
        // Close the ring.
        boundary.edges[start].before = vertex - 1;
        boundary.edges.back().end = start;
        boundary.ring_starts.push_back(vertex);
    }
    return boundary;
}

/// The boundary of what lies inside the first ring and outside the others. `ring_ends` says where each stops in
/// `points`, which must be within `max_coordinate`. The result does not depend on where rings start or how they wind.
template <Scalar T>
[[nodiscard]] Result<PolygonBoundary<T>> find_boundary(std::span<const Vec<2, T>> points,
                                                       std::span<const std::uint32_t> ring_ends,
                                                       std::pmr::memory_resource* memory) {
    const auto pieces = BoundarySweep<T>::run(sweep_edges<T>(points, ring_ends, memory));
    if (!pieces) return pieces.error();
    if (pieces->empty()) return Error(ErrorCode::EmptyInput, "the polygon encloses no area");
    return trace_rings(*pieces);
}

}  // namespace GRAZE_NAMESPACE::detail
