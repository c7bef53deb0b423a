#pragma once

// Two polygons of up to eight corners, by the separating axis test. Boxes, triangles and capsules count as polygons.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/manifold/polygon_clip.hpp>

namespace GRAZE_NAMESPACE::detail {

struct PolygonPolygon : AnalyticTest {
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool accepts(const ConvexProxy<2, T>& proxy) {
        return SimdPolygon<T>::fits(proxy);
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                            T margin, Separation<2, T>& result) {
        PolygonPair<T> pair;
        if (!pair.load(a, b)) return false;
        bool apart = false;
        const auto axis = pair.widest_gap(margin, apart);
        if (apart) {
            result = {axis.gap - pair.radius(), pair.tolerance(), pair.normal(axis)};
            return true;
        }

        // Across a wide gap, the nearest points give the normal well enough.
        constexpr T sizes_per_wide_gap = T(32);
        const bool is_wide = axis.gap * sizes_per_wide_gap > pair.polygon(0).size() + pair.polygon(1).size();
        if (is_wide && pair.closest_features_apart(axis, result)) return true;
        const SideClip<T> clip = pair.clip(axis);
        if (!clip.reaches(axis.gap, pair.precision())) return pair.closest_features_apart(axis, result);
        const Vec<2, T>& normal = clip.normal;
        result = pair.separation(axis.owner, clip.ends[clip.lower_end()] - normal * axis.gap, normal, axis.gap);
        return true;
    }

    /// For a contact that is known. False if its normal is not that of a side.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_KERNEL static bool clip(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                const Separation<2, T>& contact, T margin, Manifold<2, T>& manifold) {
        PolygonPair<T> pair;
        if (!pair.load(a, b) || is_lopsided(pair.half_size(0), pair.half_size(1))) return false;
        const auto misalignment = [&](std::size_t owner) {
            const VecLanes<2, T> error = pair.polygon(owner).normals() - contact.normal * pair.sign(owner);
            return abs(error.x) + abs(error.y);
        };
        const LaneMask<T> of_a = misalignment(0) <= tolerance::epsilon<T>;
        const LaneMask<T> of_b = misalignment(1) <= tolerance::epsilon<T>;
        const std::size_t lane = first_lane(of_a, of_b);
        return (of_a | of_b).bits() != 0 &&
               add_side_points(pair, {lane / lane_count, lane % lane_count, contact.distance + pair.radius()}, margin,
                               contact.tolerance, manifold);
    }

    /// From the proxies to their manifold in one go. The normal is set even if they are apart.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool manifold(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b, T margin,
                                                    Manifold<2, T>& result, T& clearance) {
        PolygonPair<T> pair;
        if (!pair.load(a, b)) return false;
        bool apart = false;
        const auto axis = pair.widest_gap(margin, apart);
        result.normal = pair.normal(axis);
        clearance = Separation<2, T>{axis.gap - pair.radius(), pair.tolerance()}.clearance(margin);
        return apart || (!is_coarse(pair.tolerance(), math::min(pair.polygon(0).size(), pair.polygon(1).size())) &&
                         add_side_points(pair, axis, margin, pair.tolerance(), result));
    }
};

}  // namespace GRAZE_NAMESPACE::detail
