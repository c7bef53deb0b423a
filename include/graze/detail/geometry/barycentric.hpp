#pragma once

#include <graze/detail/geometry/ray_triangle.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The weights of a point that is on the triangle, up to rounding. The triangle may have no area.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<3, T> barycentric(const TriangleCorners<T>& corners, const Vec<3, T>& point) {
    using V = Vec<3, T>;
    const auto corner = [&](int i) { return corners[static_cast<std::size_t>(i % 3)]; };
    const auto clamped_fraction = [](const V& offset, const V& edge, T limit) {
        const T along = math::dot(offset, math::rescaled(edge));
        const T extent = math::dot(edge, math::rescaled(edge));
        return along <= T(0) ? T(0) : along >= extent * limit ? limit : along / extent;
    };
    // Along the longest edge, whatever a sliver gets wrong across it can be made up for.
    const int first = math::largest_axis(generate<V>([&](int i) { return math::distance(corner(i), corner(i + 1)); }));
    const V base = corner(first + 1) - corner(first);
    const V side = corner(first + 2) - corner(first);
    const V offset = point - corner(first);
    const T up = clamped_fraction(math::reject(offset, base), math::reject(side, base), T(1));
    const T along = clamped_fraction(offset - side * up, base, T(1) - up);
    const V weights(T(1) - up - along, along, up);
    return generate<V>([&](int i) { return at(weights, (i + 3 - first) % 3); });
}

/// The point that `weights` name, less the first corner.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<3, T> offset_in(const TriangleCorners<T>& corners, const Vec<3, T>& weights) {
    return (corners[1] - corners[0]) * weights.y + (corners[2] - corners[0]) * weights.z;
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<3, T> point_in(const TriangleCorners<T>& corners, const Vec<3, T>& weights) {
    return corners[0] + offset_in<T>(corners, weights);
}

}  // namespace GRAZE_NAMESPACE::detail
