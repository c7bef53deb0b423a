#pragma once

#include <graze/detail/authoring/convex_partition.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/shapes/polygon.hpp>
#include <vector>

namespace GRAZE_NAMESPACE {

/// The corners of each part, counterclockwise.
template <Scalar T>
using ConvexParts = detail::ResourceVector<detail::ResourceVector<Vec<2, T>>>;

/// Strictly convex parts that fill exactly the polygon, and do not overlap. Their corners are points of the polygon,
/// unchanged. Each piece of solid with r concave corners becomes at most 2r + 1 parts.
template <Scalar T>
[[nodiscard]] ConvexParts<T> split_polygon(const Polygon<2, T>& polygon,
                                           std::pmr::memory_resource* memory = detail::default_memory()) {
    return detail::TriangleJoiner<T>(detail::Triangulator<T>::run(detail::Internals::of(polygon).boundary, memory))
        .parts();
}

}  // namespace GRAZE_NAMESPACE
