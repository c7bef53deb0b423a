#pragma once

#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Of a ball about the center of a convex proxy that lies within it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY T inner_radius(const ConvexProxy<N, T>& proxy) {
    if (proxy.kind < CoreKind::Box || proxy.kind == CoreKind::HalfSpace) return proxy.radius;
    T least_scale(1);
    if (!proxy.rigid) {
        least_scale = math::length(proxy.axes[0]);
        for (int axis = 1; axis < N; ++axis) least_scale = math::min(least_scale, math::length(at(proxy.axes, axis)));
    }
    if (proxy.kind == CoreKind::Box || proxy.kind == CoreKind::Cylinder)
        return math::min_component(proxy.half_extents) * least_scale + proxy.radius;
    if (proxy.kind == CoreKind::Hull) {
        const Polytope<N, T>& hull = proxy.hull();
        T least = hull.rank == N ? unbounded<T> : T(0);
        for (std::size_t face = 0; face < hull.face_count; ++face)
            least = math::min(least, hull.offsets[face] - math::dot(hull.normal(face), hull.moments.center));
        return math::max(least, T(0)) * least_scale + proxy.radius;
    }
    // A guess, which is safe for a cone and an ellipsoid.
    ConvexProxy<N, T> own = proxy;
    own.axes = Mat<N, T>(T(1));
    return math::min_component(core_bounds(own).half_extents()) * least_scale / T(4) + proxy.radius;
}

}  // namespace GRAZE_NAMESPACE::detail
