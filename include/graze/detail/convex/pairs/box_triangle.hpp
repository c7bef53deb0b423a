#pragma once

// A box and a triangle, by the separating axis test over their 13 axes.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/manifold/box_clip.hpp>
#include <graze/detail/convex/sat/box_contact.hpp>

namespace GRAZE_NAMESPACE::detail {

struct BoxTriangle : RigidFrameTest {
    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                            T margin, Separation<3, T>& result) {
        return box_sat_contact<LocalTriangle<T>>(a, b, margin, result);
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool clip(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                const Separation<3, T>& contact, T margin, Manifold<3, T>& manifold) {
        return clip_to_box(a, b, contact, margin, manifold);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
