#pragma once

// Whether an open mesh would be closed but for rounding, as a sphere is whose poles and seam come from sines and
// cosines.
//
// The ends of its open edges are snapped to a fine grid. A pinhole then collapses, and the two sides of a crack run
// between the same cells in opposite directions. So the hashes of the edges cancel, and no table is needed.

#include <graze/detail/builders/working_scale.hpp>
#include <graze/detail/math/checksum.hpp>
#include <graze/math/tolerance.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// An edge that is not used equally often in both directions.
struct OpenEdge {
    std::uint32_t from;
    std::uint32_t to;
    std::int64_t excess;  ///< Its uses in that direction, less those in the other.
};

template <Scalar T>
[[nodiscard]] bool has_only_cracks(std::span<const Vec<3, T>> vertices, std::span<const OpenEdge> open_edges) {
    using V = Vec<3, Working<T>>;
    T reach = tolerance::resolution<T>;
    for (const Vec<3, T>& vertex : vertices) reach = math::max(reach, math::max_abs(vertex));
    // A cell is some hundreds of roundings of a `float`, since most models have been through that.
    constexpr int cell_bits = 15;
    const int exponent = cell_bits - exponent_above(static_cast<Working<T>>(reach));
    // The border of a cell may happen to run through a crack, so a few grids are tried.
    constexpr int grids = 4;
    for (int grid = 0; grid < grids; ++grid) {
        const V shift(Working<T>(2 * grid + 1) / Working<T>(2 * grids));
        const auto cell_of = [&](const Vec<3, T>& point) {
            const V scaled = times_power_of_two(V(point), exponent) + shift;
            return V(math::floor(scaled.x), math::floor(scaled.y), math::floor(scaled.z));
        };
        std::uint64_t sum = 0;
        for (const OpenEdge& edge : open_edges) {
            const V from = cell_of(vertices[edge.from]);
            const V to = cell_of(vertices[edge.to]);
            sum += (Checksum::of(from, to) - Checksum::of(to, from)) * static_cast<std::uint64_t>(edge.excess);
        }
        if (sum == 0) return true;
    }
    return false;
}

}  // namespace GRAZE_NAMESPACE::detail
