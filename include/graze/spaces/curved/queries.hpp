#pragma once

// The queries on curved shapes. Lengths are along the surface, and a normal is a unit tangent at the result's `point`.
// A shape that `validated` would refuse touches nothing, and is `unbounded` away.

#include <graze/detail/spaces/curved/queries.hpp>
#include <graze/queries/options.hpp>
#include <graze/queries/results.hpp>
#include <graze/spaces/curved/shapes.hpp>

namespace GRAZE_NAMESPACE {

/// Touching counts. Of the options, only the margin plays a role.
template <CurvedShape A, CurvedShape B>
[[nodiscard]] bool overlaps(const A& a, const B& b, const QueryOptions<3, CurvedScalarOf<A>>& options = {}) {
    return detail::is_gap_within(detail::gap_of_curved(a, b), options.margin);
}

/// The gap, and the nearest point of each shape. On overlap it is 0, and the points are those of a contact.
template <CurvedShape A, CurvedShape B>
[[nodiscard]] Distance<3, CurvedScalarOf<A>> distance(const A& a, const B& b) {
    return detail::distance_of_gap<CurvedScalarOf<A>>(detail::gap_of_curved(a, b), false);
}

/// Wins against GLM's unconstrained `distance(x, x)` under `using namespace glm`.
template <CurvedShape S>
[[nodiscard]] Distance<3, CurvedScalarOf<S>> distance(const S& a, const S& b) {
    return detail::distance_of_gap<CurvedScalarOf<S>>(detail::gap_of_curved(a, b), false);
}

/// As `distance`, but on overlap it is minus the depth of `contact`.
template <CurvedShape A, CurvedShape B>
[[nodiscard]] Distance<3, CurvedScalarOf<A>> signed_distance(const A& a, const B& b) {
    return detail::distance_of_gap<CurvedScalarOf<A>>(detail::gap_of_curved(a, b), true);
}

/// `point_a` and `point_b` lie `depth` apart on the geodesic that runs through `point`, midway, along `normal`.
template <CurvedShape A, CurvedShape B>
[[nodiscard]] std::optional<Contact<3, CurvedScalarOf<A>>> contact(
    const A& a, const B& b, const QueryOptions<3, CurvedScalarOf<A>>& options = {}) {
    using T = CurvedScalarOf<A>;
    using Work = detail::CurvedWork<T>;
    using V = Vec<3, T>;
    const auto gap = detail::gap_of_curved(a, b);
    if (!detail::is_gap_within(gap, options.margin)) return {};
    const auto midpoint = detail::Metric<curvature_of<A>, Work>::advance(gap->a, gap->distance * detail::half<Work>);
    const T depth = math::max(static_cast<T>(-gap->distance), T(0) - options.margin);
    return Contact<3, T>{{}, V(midpoint.point), V(midpoint.along), depth, V(gap->a.point), V(gap->b.point)};
}

/// The boundary is inside.
template <CurvedShape S>
[[nodiscard]] bool contains(const S& shape, const Vec<3, CurvedScalarOf<S>>& point) {
    return graze::overlaps(shape, detail::CurvedDiscOf<S>{.center = point});
}

/// A point inside is its own closest point.
template <CurvedShape S>
[[nodiscard]] Vec<3, CurvedScalarOf<S>> closest_point(const S& shape, const Vec<3, CurvedScalarOf<S>>& point) {
    using T = CurvedScalarOf<S>;
    const auto gap = detail::gap_of_curved(shape, detail::CurvedDiscOf<S>{.center = point});
    return !gap || detail::is_gap_within(gap, T(0)) ? point : Vec<3, T>(gap->a.point);
}

/// The geodesic's first point on the shape, all the way round the sphere if need be; `t` is in units of its direction.
/// A ray that starts inside the shape, or on it, hits at 0. A ray that is not valid hits nothing.
template <CurvedShape S>
[[nodiscard]] std::optional<Hit<3, CurvedScalarOf<S>>> raycast(const CurvedRay<curvature_of<S>, CurvedScalarOf<S>>& ray,
                                                               const S& shape) {
    using T = CurvedScalarOf<S>;
    detail::OutlineFor<curvature_of<S>, T> start;
    detail::OutlineFor<curvature_of<S>, T> target;
    const T max_t = math::min(unbounded<T>, ray.max_t);
    if (!math::is_finite(max_t) || max_t < T(0) ||
        !detail::lower_curved(detail::CurvedDiscOf<S>{.center = ray.origin}, start) ||
        !detail::lower_curved(shape, target))
        return {};
    return detail::cast_curved<curvature_of<S>, T>(start, ray.direction, max_t, target, true);
}

/// Where a disc first runs into the shape, as its center advances by `step`; `t` is between 0 and 1. One that starts
/// touching is blocked only by going deeper. One that starts overlapping hits at 0, with its depth and the separating
/// direction.
template <CurvedShape S>
[[nodiscard]] std::optional<Hit<3, CurvedScalarOf<S>>> sweep(const CurvedDisc<curvature_of<S>, CurvedScalarOf<S>>& disc,
                                                             const Vec<3, CurvedScalarOf<S>>& step, const S& shape) {
    using T = CurvedScalarOf<S>;
    detail::OutlineFor<curvature_of<S>, T> start;
    detail::OutlineFor<curvature_of<S>, T> target;
    if (!detail::lower_curved(disc, start) || !detail::lower_curved(shape, target)) return {};
    return detail::cast_curved<curvature_of<S>, T>(start, step, T(1), target, false);
}

}  // namespace GRAZE_NAMESPACE
