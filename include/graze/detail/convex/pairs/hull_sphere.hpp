#pragma once

// Whether a hull and a sphere overlap, from the heights of the center above the hull's planes. That settles a center
// that is inside, and one that is further above some plane than the radius. The rest, near the surface, go to GJK.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

struct HullSphere : AnalyticTest {
    /// The planes are stored in the hull's own frame, and those of a flat hull do not close round it.
    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool accepts(const ConvexProxy<3, T>& proxy) {
        return proxy.kind != CoreKind::Hull || (proxy.rigid && proxy.hull().rank == 3);
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static FastPathResult intersects(const ConvexProxy<3, T>& proxy,
                                                                const ConvexProxy<3, T>& sphere, T margin) {
        const Polytope<3, T>& hull = proxy.hull();
        const Vec<3, T> local = math::multiply_transposed(proxy.axes, sphere.origin - proxy.origin);
        Lanes<T> heights = -unbounded<T>;
        for (std::size_t i = 0; i < hull.normal_blocks.size(); ++i)
            heights = max(heights, dot(VecLanes<3, T>(hull.normal_blocks[i]), VecLanes<3, T>(local)) -
                                       Lanes<T>::load(&hull.offsets[i * lane_count]));
        const T height = horizontal_max(heights).first();
        const T radius = proxy.radius + sphere.radius;
        const T error_bound = clear_tolerances<T> * tolerance::placement(math::max_abs(hull.bounds.min) +
                                                                             math::max_abs(hull.bounds.max) + radius,
                                                                         math::max_abs(sphere.origin));
        if (height > margin + radius + error_bound) return FastPathResult::Miss;
        return height < -error_bound * sharp_corner_factor<T> && math::is_finite(local) ? FastPathResult::Hit
                                                                                        : FastPathResult::Undecided;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
