#pragma once

// Continuous collision detection (CCD) for deforming meshes: when two features first touch, as each of their four
// points moves in a straight line.
//
// The time is never late, and no impact is missed. At that time the features are no further apart than
// `impact_tolerance`. A coordinate that is NaN or beyond `max_coordinate` rules nothing out, and gives the time 0.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <array>
#include <graze/detail/deformable/feature_ccd.hpp>
#include <optional>

namespace GRAZE_NAMESPACE {

/// The points are the vertex and then the triangle's corners, at time 0 and at time 1. The triangle may have no area.
template <Scalar T>
[[nodiscard]] std::optional<T> vertex_triangle_impact(const std::array<Vec<3, T>, 4>& start,
                                                      const std::array<Vec<3, T>, 4>& end) {
    return detail::first_impact<T>(start, end, detail::vertex_triangle_corners);
}

/// The points are one edge's ends and then the other's, at time 0 and at time 1. The edges may be parallel, or points.
template <Scalar T>
[[nodiscard]] std::optional<T> edge_edge_impact(const std::array<Vec<3, T>, 4>& start,
                                                const std::array<Vec<3, T>, 4>& end) {
    return detail::first_impact<T>(start, end, detail::edge_edge_corners);
}

/// How far apart the features may be at the time of an impact: a millionth of the furthest that one point moves
/// relative to another, plus rounding at the largest distance between two of them. Most come down to rounding alone.
template <Scalar T>
[[nodiscard]] T impact_tolerance(const std::array<Vec<3, T>, 4>& start, const std::array<Vec<3, T>, 4>& end) {
    T travel(0);
    T size(0);
    for (std::size_t i = 1; i < 4; ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            travel = math::max(travel, math::distance(start[i] - start[j], end[i] - end[j]));
            size = math::max(size, math::max(math::distance(start[i], start[j]), math::distance(end[i], end[j])));
        }
    }
    // Both cover `ImpactSearch::close_enough`, with a margin for rounding the time to `T`.
    constexpr int travel_divisor = 1000000;
    constexpr T rounding_factor = T(4);
    return travel / T(travel_divisor) + rounding_factor * detail::tolerance::length(size);
}

}  // namespace GRAZE_NAMESPACE

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
