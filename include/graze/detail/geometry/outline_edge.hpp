#pragma once

#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// An edge from `a` to `b` with the solid on its left.
template <Scalar T>
struct OutlineEdge {
    Vec<2, T> a{};
    Vec<2, T> b{};

    [[nodiscard]] Vec<2, T> outward() const { return math::normalize(math::perpendicular(a - b)); }

    /// From `point` to the closest point of the edge.
    [[nodiscard]] Vec<2, T> offset_from(const Vec<2, T>& point) const {
        const Vec<2, T> forward = math::rescaled(b - a);
        if (math::dot(point - a, forward) <= T(0)) return a - point;
        if (math::dot(point - b, forward) >= T(0)) return b - point;
        // Projecting on the normal keeps the direction accurate even for a point that is almost on the edge.
        const Vec<2, T> normal = outward();
        return normal * math::dot(a - point, normal);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
