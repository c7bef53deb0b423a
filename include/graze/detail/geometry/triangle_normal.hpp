#pragma once

#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A normal of the triangle with the edges `u` and `v`, at no particular length; zero if they are parallel.
/// Rounding may tilt it about a sliver's long axis, which is harmless, but never along that axis.
template <Vector3 V>
[[nodiscard]] GRAZE_INLINE V triangle_normal(const V& u, const V& v) {
    const V first = math::rescaled(u);
    const V second = math::rescaled(v);
    const V normal = math::cross(first, second);
    const auto along = math::dot(first, second);
    // The cross product is accurate unless the edges are within about 14 degrees of parallel.
    constexpr int max_cotangent_squared = 16;
    if (math::dot(normal, normal) * typename V::value_type(max_cotangent_squared) > along * along)
        return math::rescaled(normal);
    // For a sliver, make the edges perpendicular first (Gram-Schmidt), so that the cross product does not cancel.
    return math::rescaled(math::cross(first, math::rescaled(math::reject(second, first))));
}

}  // namespace GRAZE_NAMESPACE::detail
