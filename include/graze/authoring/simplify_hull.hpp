#pragma once

#include <graze/detail/authoring/enclosing_hull.hpp>
#include <graze/detail/authoring/simplified_vertices.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/shapes/convex_hull.hpp>

namespace GRAZE_NAMESPACE {

struct SimplifyOptions {
    bool enclose = false;  ///< Grow the result about its center to contain the original, instead of lying in it.
    std::pmr::memory_resource* memory = detail::default_memory();
};

/// A hull of at most `max_vertices` of the original's vertices, each time taking the one that sticks out furthest.
/// A hull that is within the budget comes back as it is. Fails on a budget that would flatten the hull: below 4 for a
/// volume, 3 for an area, and so on.
template <int N, Scalar T>
Result<ConvexHull<N, T>> simplify_hull(const ConvexHull<N, T>& hull, std::size_t max_vertices,
                                       const SimplifyOptions& options = {}) {
    const detail::Polytope<N, T>& original = detail::Internals::of(hull);
    const auto fewest = static_cast<std::size_t>(original.rank) + 1;
    if (max_vertices < fewest) {
        return Error(ErrorCode::BadArgument, "a budget of {} vertices is too low for this hull, which needs {}",
                     max_vertices, fewest);
    }
    if (original.vertices.size() <= max_vertices) return hull;
    detail::Array<Vec<N, T>> vertices = detail::simplified_vertices(original, max_vertices, options.memory);
    if (options.enclose) detail::grow_to_hold<N, T>(vertices, original);
    return ConvexHull<N, T>::from_points(vertices, options.memory);
}

}  // namespace GRAZE_NAMESPACE
