#pragma once

// A polygon of up to eight corners and a circle. The side that the center lies furthest in front of holds the closest
// point, either along its length or at one of its ends.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/sat/simd_polygon.hpp>

namespace GRAZE_NAMESPACE::detail {

struct PolygonCircle : AnalyticTest {
    static constexpr bool is_inlined = true;

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool accepts(const ConvexProxy<2, T>& proxy) {
        return SimdPolygon<T>::fits(proxy);
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                            T margin, Separation<2, T>& result) {
        SimdPolygon<T> polygon;
        if (!polygon.load(a)) return false;
        const Vec<2, T> point = (b.origin - a.origin) - polygon.center();
        const Lanes<T> gaps = dot(polygon.normals(), VecLanes<2, T>(point) - polygon.corners());
        const T reach = math::max_abs(math::abs(b.origin) + math::abs(polygon.center()));
        const T radius = a.radius + b.radius;
        const T tolerance = tolerance::placement(polygon.size() + radius, reach);
        const Lanes<T> widest = horizontal_max(gaps);
        const std::size_t lane = first_lane(gaps == widest);
        const Side<T> side = polygon.side(lane);
        const T height = lane_of(gaps, lane);
        if ((gaps > margin + radius + tolerance * T(2)).bits() != 0) {
            result = {height - radius, tolerance, copy_of(side.normal)};
            return true;
        }

        const Vec<2, T> along = math::perpendicular(side.normal);
        const T aside = branchless::min(math::dot(point - side.from, along), T(0)) +
                        branchless::max(math::dot(point - side.to, along), T(0));
        // Lifting the point off the side by a hair keeps that side's normal for a point that lies on it.
        const T lift = branchless::max(math::abs(height), tolerance::resolution<T>);
        const T square = lift * lift + aside * aside;
        const T length = branchless::sqrt(square);
        const Vec<2, T> normal = (side.normal * lift + along * aside) * (T(1) / square) * length;
        const T gap = math::copysign(length, height);
        result = separation_of_cores(a, b, gap, normal, b.origin - normal * gap, tolerance);
        const T precision = tolerance::length(polygon.size() + length);
        return branchless::all(polygon.ends_at(point - normal * gap, normal, precision),
                               branchless::if_less(T(0), height, T(0), math::abs(aside)) == T(0));
    }
};

}  // namespace GRAZE_NAMESPACE::detail
