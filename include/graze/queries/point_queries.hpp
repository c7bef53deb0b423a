#pragma once

#include <graze/detail/queries/point_queries.hpp>
#include <graze/queries/distance.hpp>
#include <graze/queries/overlaps.hpp>
#include <graze/shapes/sphere.hpp>

namespace GRAZE_NAMESPACE {

/// The boundary is inside. A closed mesh contains what it encloses. For a polygon and an `Aabb` the answer is exact.
template <Shape S>
[[nodiscard]] bool contains(const S& shape, const VecOf<S>& point) {
    if (detail::has_non_finite(shape, Sphere<dimension_of<S>, ScalarOf<S>>{.center = point})) return false;
    if constexpr ((ConvexShape<S> || !detail::is_compiled) &&
                  requires { detail::ShapeTraits<S>::contains(shape, point); })
        return detail::ShapeTraits<S>::contains(shape, point);
    else if constexpr (ConvexShape<S>) return overlaps(shape, Sphere<dimension_of<S>, ScalarOf<S>>{.center = point});
    else return detail::proxy_contains(detail::proxy_of(shape), point);
}

/// A point inside a solid is its own closest point. A mesh is a surface, so there it is the nearest on a triangle.
template <Shape S>
[[nodiscard]] VecOf<S> closest_point(const S& shape, const VecOf<S>& point) {
    using T = ScalarOf<S>;
    const auto gap = distance(shape, Sphere<dimension_of<S>, T>{.center = point});
    return gap.value == T(0) || gap.value == unbounded<T> ? point : gap.point_a;
}

}  // namespace GRAZE_NAMESPACE
