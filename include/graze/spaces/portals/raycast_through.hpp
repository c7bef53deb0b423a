#pragma once

#include <graze/detail/spaces/portals/portal_ray.hpp>
#include <graze/spaces/portals/options.hpp>
#include <graze/spaces/portals/portal.hpp>

namespace GRAZE_NAMESPACE {

/// Follows a ray through the portals to its first hit. It goes through the wall that an opening is set in, and
/// meets a collider that is halfway through on both sides.
/// Fails on a NaN, a negative `max_t`, and beyond `max_coordinate`.
template <int N, Scalar T, class Phase, ColliderFilter Filter = QueryFilter>
[[nodiscard]] Result<PortalPath<N, T>> raycast_through(const World<N, T, Phase>& world,
                                                       std::type_identity_t<std::span<const Portal<N, T>>> portals,
                                                       const Ray<N, T>& ray, const PortalRayOptions& options = {},
                                                       Filter&& filter = {}) {
    if (options.max_crossings > PortalPath<N, T>::max_crossings) return detail::too_many_crossings();
    if (!detail::is_castable(ray)) return Error(ErrorCode::BadArgument, "the ray has a NaN or a negative max_t");
    if (!math::is_within(ray.origin, max_coordinate<T>) || !math::is_within(ray.direction, max_coordinate<T>))
        return Error(ErrorCode::OutOfRange, "the ray is beyond max_coordinate");
    const auto borrowed = std::ref(filter);
    return detail::trace_portals(detail::WorldAccess::queries(world, borrowed), portals,
                                 Ray<N, T>{ray.origin, ray.direction, math::min(ray.max_t, unbounded<T>)},
                                 options.max_crossings);
}

}  // namespace GRAZE_NAMESPACE
