#pragma once

// Reduces the vertex-triangle and edge-edge tests to one problem. Two features touch when their Minkowski difference
// contains the origin. That is a triangle for a vertex and a triangle, and a parallelogram for two edges, and its
// corners move in straight lines. impact_search.hpp finds when it first reaches the origin.

#include <array>
#include <graze/detail/deformable/impact_search.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
using FourPoints = std::array<Vec<3, T>, 4>;

/// The corners of the Minkowski difference, each as the two points that are subtracted.
template <std::size_t Count>
using CornerPairs = std::array<std::array<std::size_t, 2>, Count>;

inline constexpr CornerPairs<3> vertex_triangle_corners{{{0, 1}, {0, 2}, {0, 3}}};
inline constexpr CornerPairs<4> edge_edge_corners{{{0, 2}, {1, 2}, {1, 3}, {0, 3}}};

/// Rounding to the nearest float could make the time of impact late.
template <Scalar T>
[[nodiscard]] T rounded_down(Working<T> time) {
    const auto narrow = static_cast<T>(time);
    if constexpr (std::same_as<T, float>) return double{narrow} > time ? std::nextafter(narrow, 0.0F) : narrow;
    else return narrow;
}

template <Scalar T, std::size_t Count>
[[nodiscard]] std::optional<T> first_impact(const FourPoints<T>& start, const FourPoints<T>& end,
                                            const CornerPairs<Count>& pairs) {
    using V = Vec<3, Working<T>>;
    for (std::size_t i = 0; i < 4; ++i) {
        if (!math::is_within(start[i], max_coordinate<T>) || !math::is_within(end[i], max_coordinate<T>)) return T(0);
    }
    std::array<V, Count> from;
    std::array<V, Count> to;
    Aabb<3, Working<T>> swept = Aabb<3, Working<T>>::nothing();
    for (std::size_t i = 0; i < Count; ++i) {
        from[i] = V(start[pairs[i][0]]) - V(start[pairs[i][1]]);
        to[i] = V(end[pairs[i][0]]) - V(end[pairs[i][1]]);
        swept = swept.merged(from[i]).merged(to[i]);
    }
    // Most pairs end at this test of the swept bounds. It is exact, since rounding keeps the sign of a difference.
    if (!swept.encloses({})) return std::nullopt;
    const auto time = ImpactSearch<Working<T>, Count>(from, to).time_of_impact();
    return time ? std::optional(rounded_down<T>(*time)) : std::nullopt;
}

}  // namespace GRAZE_NAMESPACE::detail
