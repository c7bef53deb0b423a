#pragma once

// Two polygons, by the separating axis test. Boxes and triangles count as polygons, and in floating point so do
// capsules. Hulls of very many corners are left to GJK and EPA.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/manifold/polygon_clip.hpp>

namespace GRAZE_NAMESPACE::detail {

struct PolygonPolygon : AnalyticTest {
    template <Scalar T>
    using Small = typename SatPolygons<T>::Small;
    template <Scalar T>
    using Large = typename SatPolygons<T>::Large;

    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool accepts(const ConvexProxy<2, T>& proxy) {
        return Large<T>::fits(proxy);
    }

    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool is_slow_for_overlap(const ConvexProxy<2, T>& proxy) {
        return !Small<T>::fits(proxy);
    }

    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                            T margin, Separation<2, T>& result) {
        if (are_small(a, b)) [[likely]]
            return closest_features_as<Small<T>>(a, b, margin, result);
        return closest_features_of_large(a, b, margin, result);
    }

    /// For a contact that is known. False if its normal is not that of a side.
    template <Scalar T>
    [[nodiscard]] GRAZE_KERNEL static bool clip(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                const Separation<2, T>& contact, T margin, Manifold<2, T>& manifold) {
        return are_small(a, b) ? clip_as<Small<T>>(a, b, contact, margin, manifold)
                               : clip_as<Large<T>>(a, b, contact, margin, manifold);
    }

    /// From the proxies to their manifold in one go. The normal is set even if they are apart.
    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool manifold(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b, T margin,
                                                    Manifold<2, T>& result, T& clearance) {
        if (are_small(a, b)) [[likely]]
            return manifold_as<Small<T>>(a, b, margin, result, clearance);
        return manifold_of_large(a, b, margin, result, clearance);
    }

private:
    template <Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool are_small(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b) {
        return Small<T>::fits(a) && Small<T>::fits(b);
    }

    // These two stay out of line, since the rest is compiled into each pair of shape types.

    template <Scalar T>
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_KERNEL static bool closest_features_of_large(const ConvexProxy<2, T>& a,
                                                                                    const ConvexProxy<2, T>& b,
                                                                                    T margin,
                                                                                    Separation<2, T>& result) {
        return closest_features_as<Large<T>>(a, b, margin, result);
    }

    template <Scalar T>
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_KERNEL static bool manifold_of_large(const ConvexProxy<2, T>& a,
                                                                            const ConvexProxy<2, T>& b, T margin,
                                                                            Manifold<2, T>& result, T& clearance) {
        return manifold_as<Large<T>>(a, b, margin, result, clearance);
    }

    template <class Polygon, Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features_as(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                               T margin, Separation<2, T>& result) {
        PolygonPair<T, Polygon> pair;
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

    template <class Polygon, Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool clip_as(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                   const Separation<2, T>& contact, T margin,
                                                   Manifold<2, T>& manifold) {
        PolygonPair<T, Polygon> pair;
        if (!pair.load(a, b) || is_lopsided(pair.half_size(0), pair.half_size(1))) return false;
        const std::array sides{pair.polygon(0).side_with(contact.normal), pair.polygon(1).side_with(-contact.normal)};
        const std::size_t owner = sides[0] == no_side ? 1 : 0;
        return sides[owner] != no_side && add_side_points(pair, {owner, sides[owner], contact.distance + pair.radius()},
                                                          margin, contact.tolerance, manifold);
    }

    template <class Polygon, Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool manifold_as(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b, T margin,
                                                       Manifold<2, T>& result, T& clearance) {
        PolygonPair<T, Polygon> pair;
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
