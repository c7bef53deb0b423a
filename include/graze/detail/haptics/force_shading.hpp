#pragma once

// Force shading (Morgenbesser and Srinivasan, 1996): the force is rotated to a smoothed normal, so that the hand does
// not feel the facets of a mesh. The proxy stays on the true surface.
//
// A mesh has no normals at its vertices, and those of a scan would be noise. So the normal is a mean over the facets
// within a radius, with weights that fall to zero at that radius, and at the angle of a sharp edge.

#include <graze/detail/haptics/constraint_planes.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Facets up to 45 degrees from the surface that is touched count in full, and those beyond 75 are another surface.
template <Scalar T>
inline constexpr T cos_smooth = constant<T>(0.707);
template <Scalar T>
inline constexpr T cos_sharp = constant<T>(0.259);

/// The smoothed normal at a point of a surface whose own unit normal there is `normal`.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> shaded_normal(ShapeSource<N, T> scene, const Vec<N, T>& point, const Vec<N, T>& normal,
                                      T radius) {
    using V = Vec<N, T>;
    V sum{};
    const auto add = [&](const Part<N, T>& part) {
        if (!is_facet(part.proxy)) return T(0);
        const V front = facet_normal(part.proxy);
        const T cosine = math::dot(front, normal);
        // The far side of a thin solid faces away.
        const T facing = part.adjacency.sides == Sides::Both ? math::abs(cosine) : cosine;
        if (facing <= cos_sharp<T>) return T(0);
        const T distance = closest_features(part.proxy, ConvexProxy<N, T>::point(point), radius).distance;
        if (distance >= radius) return T(0);
        const T nearness = T(1) - math::max(distance, T(0)) / radius;
        // A facet counts by its size, but only as far as the radius reaches.
        const auto within_reach = [&](const V& edge) { return edge / math::max(math::length(edge), radius); };
        const V first = within_reach(part.proxy.axes[0]);
        T size = math::length(first);
        if constexpr (N == 3) size = math::length(math::cross(first, within_reach(part.proxy.axes[1])));
        const T fade = math::min((facing - cos_sharp<T>) / (cos_smooth<T> - cos_sharp<T>), T(1));
        sum += front * math::copysign(nearness * nearness * size * fade, cosine);
        return T(0);
    };
    scene(point, radius, [&](const ShapeProxy<N, T>& shape, ColliderId /*id*/, std::uint64_t /*user*/) {
        search_parts(shape, search_around(ConvexProxy<N, T>::point(point, radius), {}, T(0)), add);
    });
    return math::normalize_or(sum, normal);
}

/// `vector` under the least rotation that takes one unit vector to another, which is not opposite.
template <Vector V>
[[nodiscard]] V rotated_along(const V& vector, const V& from, const V& to) {
    using T = typename V::value_type;
    // Two reflections: along the bisector, and along the target.
    const V bisector = from + to;
    return vector - bisector * (math::dot(bisector, vector) / (T(1) + math::dot(from, to))) +
           to * (math::dot(from, vector) * T(2));
}

/// A spring stretches no faster than its ends move. More than that is the proxy slipping from one hollow to the next,
/// and is spread over some steps.
template <Vector V>
[[nodiscard]] V without_jump(const V& last, const V& stretch, typename V::value_type moved) {
    using T = typename V::value_type;
    constexpr T steps_to_settle = T(64);
    const T limit = moved * constant<T>(1.5) + math::length(stretch) / steps_to_settle;
    const auto [direction, length] = Polar<vector_size<V>, T>::of(stretch - last);
    return length > limit ? last + direction * limit : stretch;
}

}  // namespace GRAZE_NAMESPACE::detail
