#pragma once

// A half-space and any convex shape. The shape's support point against the plane's normal is its deepest, so this is
// exact and needs no iteration. GJK could not take the pair, since a half-space has no support points.

#include <graze/detail/convex/fast_path.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Unless they face each other they overlap without end; that is given as touching, at a point of both planes.
template <int N, Scalar T>
[[nodiscard]] Separation<N, T> half_spaces_closest_features(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b) {
    const Vec<N, T>& normal = a.plane_normal();
    const Vec<N, T> on_a = a.origin + normal * a.radius;
    const Vec<N, T> on_b = b.origin + b.plane_normal() * b.radius;
    const T tolerance = tolerance::length(math::max_abs(on_a) + math::max_abs(on_b));
    const T gap = math::dot(on_b - on_a, normal);

    const Vec<N, T> slope = math::reject(b.plane_normal(), normal);
    Vec<N, T> shared = gap > T(0) ? on_a : on_b;
    if (math::max_abs(slope) > tolerance::length(T(1))) {
        const Vec<N, T> along_plane = math::normalize(slope);
        shared =
            on_a + along_plane * (math::dot(on_b - on_a, b.plane_normal()) / math::dot(along_plane, b.plane_normal()));
    } else if (math::dot(normal, b.plane_normal()) < T(0)) {
        return {gap, tolerance, normal, on_a, on_a + normal * gap};
    }
    return {T(0), tolerance, normal, shared, shared};
}

template <int N, Scalar T>
[[nodiscard]] Separation<N, T> half_space_closest_features(const ConvexProxy<N, T>& plane, const ConvexProxy<N, T>& b) {
    if (b.kind == CoreKind::HalfSpace) return half_spaces_closest_features(plane, b);
    const Vec<N, T>& normal = plane.plane_normal();
    const Vec<N, T> lowest = core_support(b, -normal);
    const T gap = math::dot((b.origin - plane.origin) + lowest, normal);
    const T reach = math::max_abs(b.origin) + math::max_abs(plane.origin);
    return separation_of_cores(plane, b, gap, normal, b.origin + (lowest - normal * gap),
                               tolerance::placement(math::max_abs(lowest) + plane.radius + b.radius, reach));
}

struct HalfSpaceConvex : AnalyticTest {
    template <int N, Scalar T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                                            T /*margin*/, Separation<N, T>& result) {
        result = half_space_closest_features(a, b);
        return true;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
