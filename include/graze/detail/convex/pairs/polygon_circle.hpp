#pragma once

// A polygon of up to 64 corners and a circle. The side that the center lies furthest in front of holds the closest
// point, either along its length or at one of its ends.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/sat/simd_polygon.hpp>

namespace GRAZE_NAMESPACE::detail {

struct PolygonCircle : AnalyticTest {
    static constexpr bool is_inlined = true;

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool accepts(const ConvexProxy<2, T>& proxy) {
        return LargePolygon<T>::fits(proxy);
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                            T margin, Separation<2, T>& result) {
        if (SimdPolygon<T>::fits(a)) [[likely]]
            return closest_features_as<SimdPolygon<T>>(a, b, margin, result);
        // Only a hull can be large. With its pieces passed by value, the caller's proxies stay in registers.
        Separation<2, T> found;
        const bool is_found = closest_features_of_large(a.hull(), a.rigid, a.origin, a.axes[0], a.axes[1], b.origin,
                                                        {a.radius, b.radius}, margin, found);
        result = {found.distance, found.tolerance, copy_of(found.normal), copy_of(found.point_a),
                  copy_of(found.point_b)};
        return is_found;
    }

private:
    template <std::floating_point T>
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_KERNEL static bool closest_features_of_large(
        const Polytope<2, T>& hull, bool rigid, Vec<2, T> origin, Vec<2, T> x_axis, Vec<2, T> y_axis, Vec<2, T> center,
        std::array<T, 2> radii, T margin, Separation<2, T>& result) {
        ConvexProxy<2, T> a(CoreKind::Hull, origin, Mat<2, T>(x_axis, y_axis));
        a.rigid = rigid;
        a.radius = radii[0];
        a.data = &hull;
        return closest_features_as<LargePolygon<T>>(a, ConvexProxy<2, T>::point(center, radii[1]), margin, result);
    }

    template <class Polygon, std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features_as(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                               T margin, Separation<2, T>& result) {
        Polygon polygon;
        if (!polygon.load(a)) return false;
        const Vec<2, T> point = (b.origin - a.origin) - polygon.center();
        const T reach = math::max_abs(math::abs(b.origin) + math::abs(polygon.center()));
        const T radius = a.radius + b.radius;
        const T tolerance = tolerance::placement(polygon.size() + radius, reach);
        bool apart = false;
        const auto [index, height] = polygon.widest_gap_to(point, margin + radius + tolerance * T(2), apart);
        const Side<T> side = polygon.side(index);
        if (apart) {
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
