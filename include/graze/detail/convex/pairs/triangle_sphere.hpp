#pragma once

// A triangle and a sphere: the capsule's test, with the steps along the segment left out.

#include <graze/detail/convex/pairs/triangle_capsule.hpp>

namespace GRAZE_NAMESPACE::detail {

struct TriangleSphere : AnalyticTest {
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                            T /*margin*/, Separation<3, T>& result) {
        return triangle_closest_features<false>(a, b, result);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
