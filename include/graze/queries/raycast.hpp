#pragma once

#include <graze/detail/composite/part_raycast.hpp>
#include <graze/detail/proxy/validation.hpp>

namespace GRAZE_NAMESPACE {

/// The ray's first point on the shape; `t` is in units of its direction. A ray that starts inside a solid, or on its
/// surface, hits at 0. A ray with a NaN in it hits nothing.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
[[nodiscard]] GRAZE_INLINE std::optional<Hit<N, T>> raycast(const Ray<N, T>& ray, const S& shape) {
    using Traits = detail::ShapeTraits<S>;
    if (!detail::is_castable(ray)) return {};
    const Ray<N, T> finite{ray.origin, ray.direction, math::min(ray.max_t, unbounded<T>)};
    if constexpr (requires { Traits::raycast(shape, ray); }) {
        if constexpr (detail::is_compiled) {
            // The shape has no placement and no radius, so its own test in the engine is all that it takes.
            const auto proxy = detail::proxy_of(shape);
            return detail::hit_on_part(ray, proxy.composite.ops->raycast(proxy.composite.shape, finite));
        } else {
            return detail::hit_on_part(ray, Traits::raycast(shape, finite));
        }
    } else if constexpr (detail::require_space<S, N, T>()) {
        const auto proxy = detail::proxy_of(shape);
        if (!detail::is_finite(proxy)) return {};
        if constexpr (ConvexShape<S>) return detail::raycast_convex(finite, proxy);
        else return detail::raycast_proxy(finite, proxy);
    } else {
        return {};
    }
}

}  // namespace GRAZE_NAMESPACE
