#pragma once

// A fence is a plane that has a triangle behind it, and looks towards some shape. If that is all in front, the two are
// apart. Any direction makes a true fence, and one between their nearest points makes the best. So the shape is taken
// for a round one about a line or a point, whose nearest points are quick to find for eight triangles at once.

#include <graze/detail/simd/lane_tools.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

template <std::floating_point T>
class Fences {
public:
    using Vectors = VecLanes<3, T>;

    /// The triangles have the edges `u` and `v` from their `corners`, and the unit normals `fronts`. The line starts
    /// at the origin.
    GRAZE_INLINE Fences(const Vectors& corners, const Vectors& u, const Vectors& v, const Vectors& fronts,
                        const Vec<3, T>& line) {
        const auto top_along = [&](const Vectors& normal) GRAZE_INLINE_LAMBDA {
            return dot(corners, normal) + max(max(dot(u, normal), dot(v, normal)), T(0));
        };
        const auto gap_along = [&](const Vectors& normal) GRAZE_INLINE_LAMBDA {
            return min(dot(Vectors(line), normal), T(0)) - top_along(normal);
        };
        Vectors across = from_edge(corners, u, line);
        for (const Vectors& other : {from_edge(corners, v, line), from_edge(corners + u, v - u, line)})
            across = select(dot(other, other) < dot(across, across), other, across);
        across = unit(across);
        const Vectors facing = fronts * copysign(Lanes<T>(T(1)), dot(Vectors(line * half<T>) - corners, fronts));
        normals = select(gap_along(facing) > gap_along(across), facing, across);
        const Lanes<T> size = sqrt(dot(corners, corners)) + sqrt(max(dot(u, u), dot(v, v)));
        heights = top_along(normals) + size * (tolerance::length(T(1)) * T(8));
    }

    /// What is too short comes out shorter than 1, which only weakens a fence.
    [[nodiscard]] GRAZE_INLINE static Vectors unit(const Vectors& vectors) {
        return vectors * (T(1) / sqrt(max(dot(vectors, vectors), std::numeric_limits<T>::min())));
    }

    Vectors normals;
    Lanes<T> heights;  ///< Along those, with room for rounding.

private:
    /// The shortest way from each edge to the line.
    [[nodiscard]] GRAZE_INLINE static Vectors from_edge(const Vectors& start, const Vectors& edge,
                                                        const Vec<3, T>& line) {
        Vectors offset = start * T(-1);
        if (line != Vec<3, T>{}) {
            const Vectors along(line);
            const T rate = T(1) / math::max(math::dot(line, line), std::numeric_limits<T>::min());
            const Vectors level = edge - along * (dot(edge, along) * rate);
            const Vectors guess = start + edge * clamped_ratio(dot(offset, level), dot(level, level));
            offset = offset + along * min(max(dot(guess, along) * rate, T(0)), T(1));
        }
        return offset - edge * clamped_ratio(dot(offset, edge), dot(edge, edge));
    }
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
