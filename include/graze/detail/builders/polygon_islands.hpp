#pragma once

// Sorts the boundary that a sweep found into islands: connected solids, each with one outline and its holes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/polygon_boundary.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A closed ring with the solid on its left, as a range of points.
struct IslandRing {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t outline = 0;  ///< The ring around its island: its own index, unless it is a hole.
};

template <Scalar T>
struct IslandRings {
    Array<Vec<2, T>> points;
    Array<IslandRing> rings;  ///< One without points has been dropped. An outline takes its holes with it.

    [[nodiscard]] std::span<Vec<2, T>> points_of(const IslandRing& ring) {
        return {points.data() + ring.begin, points.data() + ring.end};
    }
};

template <Scalar T>
[[nodiscard]] IslandRings<T> trace_islands(const Array<BoundaryPiece<T>>& pieces) {
    constexpr std::uint32_t untraced = UINT32_MAX;
    IslandRings<T> islands{Array<Vec<2, T>>(pieces.memory()), Array<IslandRing>(pieces.memory())};
    islands.points.reserve(pieces.size());
    Array<std::uint32_t> outline_of(pieces.size(), untraced, pieces.memory());
    for (std::uint32_t first = 0; first < pieces.size(); ++first) {
        if (outline_of[first] != untraced) continue;
        // A ring's first piece is the lowest at its left end. That of a hole has the solid beneath it.
        const std::uint32_t floor = pieces[first].floor;
        const auto outline = floor == first ? static_cast<std::uint32_t>(islands.rings.size()) : outline_of[floor];
        const auto begin = static_cast<std::uint32_t>(islands.points.size());
        for (std::uint32_t piece = first; outline_of[piece] == untraced; piece = pieces[piece].next) {
            outline_of[piece] = outline;
            islands.points.push_back(pieces[piece].start);
        }
        islands.rings.push_back({begin, static_cast<std::uint32_t>(islands.points.size()), outline});
    }
    return islands;
}

/// Whether a sweep starts the edge from `a` to `b` before that from `c` to `d`.
template <Scalar T>
[[nodiscard]] bool is_swept_earlier(const Vec<2, T>& a, const Vec<2, T>& b, const Vec<2, T>& c, const Vec<2, T>& d) {
    const SweepEdge<T> one = directed_edge<T>(a, b, 0, {});
    const SweepEdge<T> other = directed_edge<T>(c, d, 0, {});
    if (one.first != other.first) return sweeps_before(one.first, other.first);
    return orientation(one.first, one.last, other.last) > 0;
}

/// Removes the dropped rings, and sorts the rest by island. Within one, the rings get the order and the starts that
/// `find_boundary` would give them, so that an island equals the polygon that is built from its rings.
template <Scalar T>
void sort_islands(IslandRings<T>& islands) {
    Array<IslandRing> kept(islands.rings.memory());
    for (const IslandRing& ring : islands.rings) {
        const std::span<Vec<2, T>> points = islands.points_of(ring);
        if (points.empty() || islands.points_of(islands.rings[ring.outline]).empty()) continue;
        const auto after = [&](std::size_t i) { return points[i + 1 < points.size() ? i + 1 : 0]; };
        std::size_t first = 0;
        for (std::size_t i = 1; i < points.size(); ++i) {
            if (is_swept_earlier<T>(points[i], after(i), points[first], after(first))) first = i;
        }
        std::rotate(points.data(), points.data() + first, points.data() + points.size());
        kept.push_back(ring);
    }
    const Array<Vec<2, T>>& points = islands.points;
    std::sort(kept.begin(), kept.end(), [&](const IslandRing& a, const IslandRing& b) {
        if (a.outline != b.outline) return a.outline < b.outline;
        return is_swept_earlier<T>(points[a.begin], points[a.begin + 1], points[b.begin], points[b.begin + 1]);
    });
    islands.rings.swap(kept);
}

/// The boundary of one sorted island, in which each edge is the part of its own index.
template <Scalar T>
[[nodiscard]] PolygonBoundary<T> boundary_of_island(const Array<Vec<2, T>>& points, std::span<const IslandRing> rings) {
    PolygonBoundary<T> boundary(points.memory());
    std::size_t count = 0;
    for (const IslandRing& ring : rings) count += ring.end - ring.begin;
    boundary.vertices.reserve(count);
    boundary.edges.reserve(count);
    for (const IslandRing& ring : rings) {
        const std::uint32_t start = boundary.ring_starts.back();
        const std::uint32_t end = start + (ring.end - ring.begin);
        boundary.vertices.append({points.data() + ring.begin, points.data() + ring.end});
        for (std::uint32_t i = start; i < end; ++i) {
            boundary.edges.push_back(
                {.before = (i > start ? i : end) - 1, .end = i + 1 < end ? i + 1 : start, .part = i});
        }
        boundary.ring_starts.push_back(end);
    }
    return boundary;
}

/// Whether the boundary is of one connected solid.
template <Scalar T>
[[nodiscard]] bool is_one_island(const PolygonBoundary<T>& boundary) {
    for (std::size_t ring = 1; ring + 1 < boundary.ring_starts.size(); ++ring) {
        // The first edge of an outline runs with the sweep, and that of a hole against it.
        const std::uint32_t start = boundary.ring_starts[ring];
        if (sweeps_before(boundary.vertices[start], boundary.end_of(start))) return false;
    }
    return true;
}

}  // namespace GRAZE_NAMESPACE::detail
