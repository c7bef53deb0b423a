#pragma once

// The manifold of two polygons in 2D, from the clip that their SAT has already made (../sat/polygon_sat.hpp).
// Going through face_clip.hpp would find both sides again. The copy pays: see `clip` in bench/fast_paths.cpp.

#include <graze/detail/convex/manifold/reduction.hpp>
#include <graze/detail/convex/sat/polygon_sat.hpp>

namespace GRAZE_NAMESPACE::detail {

/// False, with nothing added, if the sides do not come as near as the axis says. `tolerance` is that along it.
template <Scalar T, class Polygon>
[[nodiscard]] GRAZE_INLINE bool add_side_points(const PolygonPair<T, Polygon>& pair,
                                                const typename PolygonPair<T, Polygon>::Axis& axis, T margin,
                                                T tolerance, Manifold<2, T>& manifold) {
    const SideClip<T> clip = pair.clip(axis);
    if (!clip.reaches(axis.gap, pair.precision())) return false;

    const auto owner = static_cast<std::uint32_t>(axis.owner);
    const Vec<2, T> normal = clip.normal * pair.sign(axis.owner);
    const auto add = [&](std::size_t end) GRAZE_INLINE_LAMBDA {
        const T height = clip.heights[end];
        const T depth = pair.radius() - height;
        const T to_a = pair.radius_of_a() - height * T(static_cast<int>(1 - owner));
        const Vec<2, T> on_a = pair.to_world(axis.owner, clip.ends[end] + normal * to_a);
        const std::uint32_t cut = clip.cut[end] ? 1 : 0;
        add_point(manifold, on_a, on_a - normal * depth, branchless::max(depth, -margin),
                  corner_label(clip.corners[end][cut], owner ^ cut ^ 1U));
    };
    const bool has_both =
        branchless::all(math::max(clip.heights[0], clip.heights[1]) - pair.radius() <= margin + tolerance,
                        math::max_abs(clip.ends[0] - clip.ends[1]) > pair.tolerance() * T(2));
    // Adding both and dropping one is cheaper than a branch.
    add(clip.lower_end() & static_cast<std::size_t>(!has_both));
    add(1);
    manifold.points.truncate(1 + static_cast<std::size_t>(has_both));
    return true;
}

}  // namespace GRAZE_NAMESPACE::detail
