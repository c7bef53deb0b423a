#pragma once

// A polygon and a circle. The side that the center lies furthest in front of holds the closest point, either along its
// length or at one of its ends.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/sat/hull_sides.hpp>

namespace GRAZE_NAMESPACE::detail {

struct PolygonCircle : AnalyticTest {
    static constexpr bool is_inlined = true;

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool accepts(const ConvexProxy<2, T>& proxy) {
        return proxy.kind != CoreKind::Hull || proxy.hull().face_count > 0;
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                            T margin, Separation<2, T>& result) {
        if (a.kind != CoreKind::Hull) {
            SimdPolygon<T> polygon;
            return polygon.load(a) && closest_features_about(polygon, polygon.center(), a, b, margin, result);
        }
        const Polytope<2, T>& hull = a.hull();
        if (!a.rigid) [[unlikely]] {
            // With the pieces passed by value, the caller's proxies stay in registers.
            Separation<2, T> found;
            const bool is_found = closest_features_of_stretched(hull, a.origin, a.axes[0], a.axes[1], b.origin,
                                                                {a.radius, b.radius}, margin, found);
            result = {found.distance, found.tolerance, copy_of(found.normal), copy_of(found.point_a),
                      copy_of(found.point_b)};
            return is_found;
        }
        const Vec<2, T> point = math::multiply_transposed(a.axes, b.origin - a.origin);
        // The hull may lie far from its own origin.
        const T reach = math::max_abs(b.origin) + math::max_abs(hull.bounds.center());
        const auto to_world = [&](const Vec<2, T>& v) GRAZE_INLINE_LAMBDA { return math::multiply(a.axes, v); };
        const StoredSides<T> sides{hull};
        return closest_features_on(HullSides<T, StoredSides<T>>(sides), point, reach, to_world, a, b, margin, result);
    }

private:
    template <std::floating_point T>
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_KERNEL static bool closest_features_of_stretched(
        const Polytope<2, T>& hull, Vec<2, T> origin, Vec<2, T> x_axis, Vec<2, T> y_axis, Vec<2, T> circle,
        std::array<T, 2> radii, T margin, Separation<2, T>& result) {
        const Vec<2, T> center = hull.bounds.center();
        const StretchedSides<T> sides{hull, center, {Mat<2, T>(x_axis, y_axis), hull.bounds.max - center}};
        return sides.map.keeps_normals &&
               closest_features_about(HullSides<T, StretchedSides<T>>(sides), math::multiply(sides.map.axes, center),
                                      ConvexProxy<2, T>::point(origin, radii[0]),
                                      ConvexProxy<2, T>::point(circle, radii[1]), margin, result);
    }

    /// For a polygon that is given along the world's axes, from a `center` that is relative to the origin of `a`.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features_about(const auto& polygon, const Vec<2, T>& center,
                                                                  const ConvexProxy<2, T>& a,
                                                                  const ConvexProxy<2, T>& b, T margin,
                                                                  Separation<2, T>& result) {
        const Vec<2, T> point = (b.origin - a.origin) - center;
        const T reach = math::max_abs(math::abs(b.origin) + math::abs(center));
        return closest_features_on(polygon, point, reach, [](const Vec<2, T>& v) { return v; }, a, b, margin, result);
    }

    /// `point` is the circle's center in the polygon's frame, from which `to_world` turns a direction. The positions
    /// were rounded at `reach` from an origin.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features_on(const auto& polygon, const Vec<2, T>& point, T reach,
                                                               const std::invocable<Vec<2, T>> auto& to_world,
                                                               const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b,
                                                               T margin, Separation<2, T>& result) {
        const T radius = a.radius + b.radius;
        const T tolerance = tolerance::placement(polygon.size() + radius, reach);
        bool apart = false;
        const auto [index, height] = polygon.widest_gap_to(point, margin + radius + tolerance * T(2), apart);
        const Side<T> side = polygon.side(index);
        if (apart) {
            result = {height - radius, tolerance, to_world(copy_of(side.normal))};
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
        const Vec<2, T> outward = to_world(normal);
        result = separation_of_cores(a, b, gap, outward, b.origin - outward * gap, tolerance);
        const T precision = tolerance::placement(polygon.size() + length, math::max_abs(point));
        return branchless::all(polygon.ends_at(point - normal * gap, normal, precision),
                               branchless::if_less(T(0), height, T(0), math::abs(aside)) == T(0));
    }
};

}  // namespace GRAZE_NAMESPACE::detail
