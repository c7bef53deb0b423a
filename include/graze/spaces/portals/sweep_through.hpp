#pragma once

#include <graze/detail/spaces/portals/portal_sweep.hpp>
#include <graze/detail/world/world_access.hpp>
#include <graze/spaces/portals/options.hpp>
#include <graze/spaces/portals/portal.hpp>

namespace GRAZE_NAMESPACE {

/// Sweeps a shape through the portals to its first hit. It goes into an opening if it is within the rim when it gets
/// there, and comes out of the other when its center crosses. In between it collides on both sides, and with the rim,
/// which is a hit with a null collider. A sweep may start or end partway through.
///
/// Fails on a NaN, a negative size or skin, a shape that is not bounded, and beyond `max_coordinate`.
template <int N, Scalar T, class Phase, Shape S, ColliderFilter Filter = QueryFilter>
[[nodiscard]] Result<PortalPath<N, T>> sweep_through(const World<N, T, Phase>& world,
                                                     std::type_identity_t<std::span<const Portal<N, T>>> portals,
                                                     const S& shape, const VecArg<N, T>& translation,
                                                     const PortalSweepOptions<T>& options = {}, Filter&& filter = {}) {
    const detail::ShapeProxy<N, T> proxy = detail::proxy_in<N, T>(shape);
    if (options.max_crossings > PortalPath<N, T>::max_crossings) return detail::too_many_crossings();
    if (!math::is_within(translation, max_coordinate<T>))
        return Error(ErrorCode::OutOfRange, "the translation is NaN or beyond max_coordinate");
    if (!math::is_within(options.skin, max_coordinate<T>) || options.skin < T(0))
        return Error(ErrorCode::BadArgument, "the skin is not between 0 and max_coordinate");
    if (detail::find_shape_error(proxy) || !detail::is_bounded(detail::bounds_of(proxy)))
        return Error(ErrorCode::BadArgument, "the shape has a NaN or a negative size, or is beyond max_coordinate");
    const auto borrowed = std::ref(filter);
    const detail::SceneQueries<N, T> scene = detail::WorldAccess::queries(world, borrowed);
    return detail::PortalSweep<N, T>(scene, portals, options).run(proxy, translation);
}

}  // namespace GRAZE_NAMESPACE
