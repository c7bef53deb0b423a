#pragma once

#include <graze/narrowphase/distance.hpp>
#include <graze/narrowphase/overlaps.hpp>
#include <graze/shapes/sphere.hpp>

namespace graze {
namespace detail {

template <int N, Scalar T>
[[nodiscard]] bool form_contains(const Form<N, T>& form, const VecArg<N, T>& point) {
    if (encloses(form, point)) return true;
    if (!form.is_convex() && form.composite.ops->encloses_exactly && form.composite.radius == T(0)) return false;
    return forms_overlap(form, Form<N, T>(ConvexForm<N, T>::point(point)), {});
}

}  // namespace detail

/// The boundary is inside. A closed mesh contains what it encloses. For a polygon and an `Aabb` the answer is exact.
template <Shape S>
[[nodiscard]] bool contains(const S& shape, const VecOf<S>& point) {
    if (detail::turns_away(shape, Sphere<dimension_of<S>, ScalarOf<S>>{.center = point})) return false;
    if constexpr (requires { detail::ShapeTraits<S>::contains(shape, point); })
        return detail::ShapeTraits<S>::contains(shape, point);
    else if constexpr (ConvexShape<S>) return overlaps(shape, Sphere<dimension_of<S>, ScalarOf<S>>{.center = point});
    else return detail::form_contains(detail::form_of(shape), point);
}

/// A point inside a solid is its own closest point. A mesh is a surface, so there it is the nearest on a triangle.
template <Shape S>
[[nodiscard]] VecOf<S> closest_point(const S& shape, const VecOf<S>& point) {
    using T = ScalarOf<S>;
    const auto gap = distance(shape, Sphere<dimension_of<S>, T>{.center = point});
    return gap.value == T(0) || gap.value == unbounded<T> ? point : gap.point_a;
}

}  // namespace graze
