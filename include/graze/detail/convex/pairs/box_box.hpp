#pragma once

// Two boxes, by the separating axis test over their 15 axes. In 2D a single pair is taken as two polygons.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/manifold/box_clip.hpp>
#include <graze/detail/convex/manifold/rectangle_batch.hpp>
#include <graze/detail/convex/sat/box_contact.hpp>
#include <graze/detail/convex/sat/box_sat_batch.hpp>

namespace GRAZE_NAMESPACE::detail {

struct BoxBox : RigidFrameTest {
    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                            T margin, Separation<3, T>& result) {
        return box_sat_contact<LocalBox<T>>(a, b, margin, result);
    }

    /// Needs no roots: with axes no longer than 1, only gaps between zero and the margin stay undecided.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static FastPathResult intersects(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                                T margin) {
        const LocalBox<T> other(a, b);
        const auto [first, second] = measure_axes<T>(a.half_extents, other);
        const Lanes<T> gaps = max(first.gaps, second.gaps);
        const T limit = margin + a.radius + b.radius + box_tolerance(a, b, other);
        // In the frame of a box, the faces of one that dwarfs it are known only coarsely.
        const bool is_precise = other.size() <= math::max_component(a.half_extents) * max_tolerance_ratio<T>;
        const bool overlap = branchless::all((gaps <= T(0)).bits() == 0xFF, is_precise);
        const bool may_touch = (gaps <= limit).bits() == 0xFF;
        // `Miss`, `Hit` and `Undecided` are 0, 1 and 2. A branch here could not be predicted.
        return static_cast<FastPathResult>(2 * static_cast<int>(may_touch) - static_cast<int>(overlap));
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool clip(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                const Separation<3, T>& contact, T margin, Manifold<3, T>& manifold) {
        return clip_to_box(a, b, contact, margin, manifold);
    }

    /// From two boxes to their manifold in one go. The normal is set even if they are apart.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool manifold(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b, T margin,
                                                    Manifold<3, T>& result, T& clearance) {
        const LocalBox<T> other(a, b);
        const T tolerance = box_tolerance(a, b, other);
        BoxAxis<T> axis;
        const bool apart =
            find_axis(a.half_extents, other, margin + a.radius + b.radius + tolerance, box_slack(a, other), axis);
        result.normal = math::multiply(a.axes, axis.normal);
        clearance = Separation<3, T>{axis.gap - a.radius - b.radius, tolerance}.clearance(margin);
        if (apart) return true;
        // Between cores that are apart, the widest gap is the distance only if the clip comes that near.
        return !is_coarse(tolerance, math::min(math::max_component(a.half_extents), other.size())) &&
               add_box_points(a, b, false, result.normal, axis.gap, {tolerance, tolerance}, margin, result);
    }

    template <int N, std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static BoxLanes<N, T> batch(const ProxyBlock<CoreKind::Box, N, T>& a,
                                                           const ProxyBlock<CoreKind::Box, N, T>& b) {
        return {a, b};
    }

    template <std::floating_point T>
    GRAZE_INLINE static void manifold_batch(const ProxyBlock<CoreKind::Box, 2, T>& a,
                                            const ProxyBlock<CoreKind::Box, 2, T>& b, const Lanes<T>& margin,
                                            ManifoldLanes<2, T>& result) {
        RectangleBatch<T>::collide(a, b, margin, result);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
