#pragma once

// Closed forms for spheres and capsules. Those that rounding can spoil measure their own answer, and return false to
// leave the pair to GJK.

#include <graze/narrowphase/convex/separation.hpp>
#include <graze/narrowphase/convex/simplex.hpp>

namespace graze::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool separate_points(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b,
                                                Separation<N, T>& result) {
    const auto [normal, gap] = Polar<N, T>::of(b.origin - a.origin);
    result = separation_of_cores(a, b, gap, normal, a.origin,
                                 tolerance::placement(a.radius + b.radius, math::max_abs(b.origin)));
    return true;
}

/// The share of `edge` that is nearest to `point`, both from the edge's start.
template <Vector V>
[[nodiscard]] GRAZE_INLINE auto nearest_share(const V& point, const V& edge) {
    using T = typename V::value_type;
    const V axis = math::rescaled(edge);
    const T extent = math::max(math::dot(edge, axis), std::numeric_limits<T>::min());
    return math::clamp(math::dot(point, axis), T(0), extent) * (T(1) / extent);
}

template <FixedVector V>
[[nodiscard]] Fixed nearest_share(const V& point, const V& edge) {
    return math::clamp(share_of(point, edge, edge), Fixed(0), Fixed(1));
}

/// How much further than its point at `share` an edge reaches along `axis`.
template <Vector V>
[[nodiscard]] GRAZE_INLINE auto overhang(const V& edge, typename V::value_type share, const V& axis) {
    const auto reach = math::dot(edge, axis);
    return math::max(reach, typename V::value_type(0)) - reach * share;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool separate_segment_point(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b,
                                                       Separation<N, T>& result) {
    const Vec<N, T> edge = a.axes[0];
    const Vec<N, T> offset = b.origin - a.origin;
    const T share = nearest_share(offset, edge);
    const auto [normal, gap] = Polar<N, T>::of(offset - edge * share);
    const T size = math::max_abs(edge) * half<T> + a.radius + b.radius;
    result = separation_of_cores(a, b, gap, normal, a.origin + edge * share,
                                 tolerance::placement(size, math::max_abs(b.origin)));
    return overhang(edge, share, normal) <= tolerance::length(size * half<T>);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool separate_segments(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b,
                                                  Separation<N, T>& result) {
    const Vec<N, T> u = a.axes[0];
    const Vec<N, T> v = b.axes[0];
    const Vec<N, T> offset = b.origin - a.origin;
    // From where the lines come nearest, a step to each segment in turn reaches the nearest pair.
    const Vec<N, T> across = math::reject(u, v);
    const T guess = nearest_share(offset, across);
    const T on_b = nearest_share(u * guess - offset, v);
    const T on_a = nearest_share(offset + v * on_b, u);

    const auto [normal, gap] = Polar<N, T>::of(offset + v * on_b - u * on_a);
    const T size = math::max_component(math::abs(u) + math::abs(v)) * half<T> + a.radius + b.radius;
    result = separation_of_cores(a, b, gap, normal, a.origin + u * on_a,
                                 tolerance::placement(size, math::max_abs(b.origin)));
    return overhang(u, on_a, normal) + overhang(v, on_b, -normal) <= tolerance::length(size * half<T>);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool separate_box_point(const ConvexForm<N, T>& box, const ConvexForm<N, T>& b,
                                                   Separation<N, T>& result) {
    if (!box.rigid) return false;
    const Vec<N, T> local = math::multiply_transposed(box.axes, b.origin - box.origin);
    const Vec<N, T> excess = math::abs(local) - box.half_extents;
    Polar<N, T> way{.length = math::max_component(excess)};
    if (way.length > tolerance::resolution<T>) way = Polar<N, T>::of(math::max(excess, Vec<N, T>{}));
    else way.direction = math::unit_axis<Vec<N, T>>(math::largest_axis(excess));

    const Vec<N, T> normal = math::multiply(box.axes, math::copysign(way.direction, local));
    const T size = math::max_component(box.half_extents) + box.radius + b.radius;
    result = separation_of_cores(box, b, way.length, normal, b.origin - normal * way.length,
                                 tolerance::placement(size, math::max_abs(b.origin)));
    return true;
}

}  // namespace graze::detail
