#pragma once

// Whether a triangle mesh is closed (watertight), and the crossing test that tells which points are inside it. A ray
// from a point inside a closed mesh crosses it an odd number of times, or with a nonzero sum of windings.

#include <cstdint>
#include <graze/detail/geometry/ray_triangle.hpp>
#include <graze/detail/math/predicates.hpp>

namespace GRAZE_NAMESPACE::detail {

enum class Closure : std::uint8_t {
    Open,
    Wound,       ///< Each edge is used equally often in both directions.
    MixedWound,  ///< Each edge is used an even number of times, but some triangles are flipped.
    Cracked,     ///< It is open, but would be wound if vertices that differ by rounding were welded.
};

[[nodiscard]] GRAZE_INLINE constexpr bool has_inside(Closure closure) {
    return closure == Closure::Wound || closure == Closure::MixedWound;
}

/// 1 or -1, by the triangle's winding, if the ray from `point` along +z crosses it; otherwise 0. Exact. A ray through
/// an edge or corner counts as moved aside by an infinitesimal, the same for every triangle (Edelsbrunner and Muecke,
/// "Simulation of Simplicity", 1990).
template <Scalar T>
[[nodiscard]] int upward_crossing(const VecArg<3, T>& point, const TriangleCorners<T>& corners) {
    const auto side = [&](const Vec<3, T>& from, const Vec<3, T>& to) {
        const int exact = orientation(Vec<2, T>(from), Vec<2, T>(to), Vec<2, T>(point));
        if (exact != 0) return exact;
        // On the edge's line, decide as if the point had moved a little along x, and far less along y.
        if (from.y != to.y) return from.y > to.y ? 1 : -1;
        return int{from.x < to.x} - int{from.x > to.x};
    };
    const auto& [a, b, c] = corners;
    const int winding = side(a, b);
    if (winding == 0 || side(b, c) != winding || side(c, a) != winding) return 0;
    // The line passes through the triangle. The ray does if the point is below it.
    return orientation(a, b, c, point) == -winding ? winding : 0;
}

}  // namespace GRAZE_NAMESPACE::detail
