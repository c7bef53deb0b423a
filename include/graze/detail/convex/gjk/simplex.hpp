#pragma once

// GJK's simplex, and the closest points on it (Ericson, "Real-Time Collision Detection", 5.1). Each vertex carries the
// point of `a` that it came from, so interpolating vertices gives the witness points with no barycentric weights kept.

#include <array>
#include <graze/detail/convex/gjk/minkowski_difference.hpp>
#include <graze/detail/geometry/triangle_normal.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Up to N + 1 points of a Minkowski difference. A triangle in 3D is wound counterclockwise as seen from the origin.
template <int N, Scalar T>
struct Simplex {
    std::array<MinkowskiPoint<N, T>, std::size_t{N} + 1> vertices;  // Only the first `count` are ever set.
    std::size_t count = 0;

    [[nodiscard]] GRAZE_INLINE bool has(const Vec<N, T>& point) const {
        for (std::size_t i = 0; i < count; ++i) {
            if (vertices[i].point == point) return true;
        }
        return false;
    }
};

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE MinkowskiPoint<N, T> advanced(const MinkowskiPoint<N, T>& from,
                                                         const MinkowskiPoint<N, T>& step, T fraction) {
    return {.point = from.point + step.point * fraction, .on_a = from.on_a + step.on_a * fraction};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE MinkowskiPoint<N, T> edge_between(const MinkowskiPoint<N, T>& from,
                                                             const MinkowskiPoint<N, T>& to) {
    return {.point = to.point - from.point, .on_a = to.on_a - from.on_a};
}

/// The multiple of `edge` that `v` comes to when both are projected on `axis`; 0 if `edge` has no length there.
template <Vector V>
[[nodiscard]] GRAZE_INLINE auto parameter_along(const V& v, const V& edge, const V& axis) {
    using T = typename V::value_type;
    // Rescaling keeps both products in the range of `Fixed`, and cancels in the ratio.
    const V direction = math::rescaled(axis);
    const T extent = math::dot(edge, direction);
    return extent != T(0) ? math::dot(v, direction) / extent : T(0);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE const MinkowskiPoint<N, T>& nearer(const MinkowskiPoint<N, T>& a,
                                                              const MinkowskiPoint<N, T>& b,
                                                              const VecArg<N, T>& target) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): as with std::min, callers copy the result at once
    return length_key(b.point - target) < length_key(a.point - target) ? b : a;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE MinkowskiPoint<N, T> nearest_on_segment(const MinkowskiPoint<N, T>& a,
                                                                   const MinkowskiPoint<N, T>& b,
                                                                   const VecArg<N, T>& target) {
    const MinkowskiPoint<N, T> edge = edge_between(a, b);
    return advanced(a, edge, math::clamp(parameter_along(target - a.point, edge.point, edge.point), T(0), T(1)));
}

/// Solves for one weight at a time, each from what the last has left, which stays accurate on slivers.
template <int N, Scalar T>
[[nodiscard]] MinkowskiPoint<N, T> nearest_on_triangle(const MinkowskiPoint<N, T>& a, const MinkowskiPoint<N, T>& b,
                                                       const MinkowskiPoint<N, T>& c, const VecArg<N, T>& target) {
    const MinkowskiPoint<N, T> u = edge_between(a, b);
    const MinkowskiPoint<N, T> v = edge_between(a, c);
    const Vec<N, T> across = math::reject(v.point, u.point);
    const T along_v = parameter_along(math::reject(target - a.point, u.point), across, across);
    const MinkowskiPoint<N, T> partway = advanced(a, v, along_v);
    const T along_u = parameter_along(target - partway.point, u.point, u.point);
    if (along_v > T(0) && along_u > T(0) && along_u + along_v <= T(1)) return advanced(partway, u, along_u);

    // The target is beside the triangle, or the triangle has collapsed. Either way an edge is closest.
    const MinkowskiPoint<N, T> on_ab = nearest_on_segment(a, b, target);
    const MinkowskiPoint<N, T> on_ac = nearest_on_segment(a, c, target);
    const MinkowskiPoint<N, T> on_bc = nearest_on_segment(b, c, target);
    return nearer(nearer(on_ab, on_ac, target), on_bc, target);
}

/// The point of the simplex that is nearest to `origin`; of a tetrahedron, the nearest on its surface.
template <int N, Scalar T>
[[nodiscard]] MinkowskiPoint<N, T> nearest_to_origin(const Simplex<N, T>& simplex, const VecArg<N, T>& origin = {}) {
    const auto& v = simplex.vertices;
    if (simplex.count == 1) return v[0];
    if (simplex.count == 2) return nearest_on_segment(v[0], v[1], origin);
    MinkowskiPoint<N, T> nearest = nearest_on_triangle(v[0], v[1], v[2], origin);
    for (std::size_t i = 0; simplex.count == 4 && i < 3; ++i) {
        nearest = nearer(nearest, nearest_on_triangle(v[i], v[(i + 1) % 3], v[N], origin), origin);
    }
    return nearest;
}

}  // namespace GRAZE_NAMESPACE::detail
