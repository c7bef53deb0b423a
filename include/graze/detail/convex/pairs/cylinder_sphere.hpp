#pragma once

// A cylinder and a sphere. In the half-plane through the axis and the center, the cylinder is a rectangle, and the
// center is clamped to that. A center that is inside leaves by the nearer of the cap and the side.

#include <graze/detail/convex/fast_path.hpp>

namespace GRAZE_NAMESPACE::detail {

struct CylinderSphere : RigidFrameTest {
    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                            T /*margin*/, Separation<3, T>& result) {
        const Vec<3, T> local = math::multiply_transposed(a.axes, b.origin - a.origin);
        const auto [spoke, from_axis] = Polar<2, T>::of(Vec<2, T>(local));
        const Vec<2, T> excess(from_axis - a.half_extents.x, math::abs(local.z) - a.half_extents.z);

        Polar<2, T> to_center{.length = math::max_component(excess)};
        if (math::min_component(excess) > tolerance::resolution<T>) to_center = Polar<2, T>::of(excess);
        else to_center.direction = math::unit_axis<Vec<2, T>>(math::largest_axis(excess));
        const Vec<3, T> normal = math::multiply(
            a.axes, Vec<3, T>(spoke * to_center.direction.x, math::copysign(to_center.direction.y, local.z)));
        const T size = math::max_component(a.half_extents) + a.radius + b.radius;
        result = separation_of_cores(a, b, to_center.length, normal, b.origin - normal * to_center.length,
                                     tolerance::placement(size, math::max_abs(b.origin)));
        return true;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
