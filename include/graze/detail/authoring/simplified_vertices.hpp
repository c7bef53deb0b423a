#pragma once

// Chooses the vertices of a simplified convex hull greedily: the next is always the one furthest from the hull of those
// chosen so far. That is Douglas and Peucker's simplification in a plane, and Quickhull stopped early in 3D.

#include <algorithm>
#include <graze/detail/builders/hull_builder.hpp>
#include <tuple>

namespace GRAZE_NAMESPACE::detail {

/// The indices of `count` vertices of a convex polygon.
template <int N, Scalar T>
[[nodiscard]] Array<std::uint32_t> simplified_polygon(std::span<const Vec<N, T>> ring, std::size_t count,
                                                      std::pmr::memory_resource* memory) {
    using Arc = std::tuple<T, std::size_t, std::size_t, std::size_t>;  // Distance, furthest, first, last.
    const auto vertex = [&](std::size_t i) { return ring[i % ring.size()]; };
    const auto arc = [&](std::size_t first, std::size_t last) {
        Arc result{T(-1), first, first, last};
        for (std::size_t i = first + 1; i < last; ++i) {
            const T distance = math::length(math::reject(vertex(i) - vertex(first), vertex(last) - vertex(first)));
            if (distance > std::get<0>(result)) result = {distance, i, first, last};
        }
        return result;
    };

    // The chord from a vertex to itself is a point, so this finds the vertex furthest from it: a good start.
    const std::size_t start = std::get<1>(arc(0, ring.size()));
    Array<std::uint32_t> chosen(1, static_cast<std::uint32_t>(start), memory);
    Array<Arc> heap(1, arc(start, start + ring.size()), memory);
    while (chosen.size() < count) {
        std::pop_heap(heap.begin(), heap.end());
        const auto [distance, furthest, first, last] = heap.back();
        chosen.push_back(static_cast<std::uint32_t>(furthest % ring.size()));
        heap.back() = arc(first, furthest);
        std::push_heap(heap.begin(), heap.end());
        heap.push_back(arc(furthest, last));
        std::push_heap(heap.begin(), heap.end());
    }
    return chosen;
}

/// Up to `count` vertices that keep most of a hull's shape, in the hull's order. `count` must exceed the hull's rank.
template <int N, Scalar T>
[[nodiscard]] Array<Vec<N, T>> simplified_vertices(const Polytope<N, T>& hull, std::size_t count,
                                                   std::pmr::memory_resource* memory) {
    Array<std::uint32_t> chosen = indices_below(hull.vertices.size(), memory);
    if (count < chosen.size() && hull.rank < 3) {
        chosen = simplified_polygon<N, T>(hull.vertices, count, memory);
    } else if (count < chosen.size()) {
        const GridCloud cloud = snap_to_grid<N, T>(hull.vertices, hull.bounds, memory);
        chosen = Quickhull::furthest_points(cloud.points, chosen, find_hull_seed(cloud, chosen), count, memory);
    }
    std::sort(chosen.begin(), chosen.end());
    Array<Vec<N, T>> vertices(memory);
    vertices.reserve(chosen.size());
    for (const std::uint32_t index : chosen) vertices.push_back(hull.vertices[index]);
    return vertices;
}

}  // namespace GRAZE_NAMESPACE::detail
