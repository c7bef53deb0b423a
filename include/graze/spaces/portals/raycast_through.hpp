#pragma once

#include <graze/spaces/portals/portal.hpp>
#include <graze/spaces/world_access.hpp>

namespace graze {

struct PortalRayOptions {
    std::size_t max_crossings = 8;  ///< Up to 64.
};

namespace detail {

/// When the ray first goes into the front of an opening, and which. The portal is null if it does not.
template <int N, Scalar T>
[[nodiscard]] std::pair<T, Opening<N, T>> first_opening(std::span<const Portal<N, T>> portals, const Ray<N, T>& ray) {
    std::pair<T, Opening<N, T>> first(ray.max_t, {});
    for_each_opening(portals, [&](const Opening<N, T>& opening) {
        const T height = math::dot(ray.origin - opening.pose().position, opening.normal());
        const T approach = -math::dot(ray.direction, opening.normal());
        if (approach <= T(0) || height < -opening.portal->tolerance()) return;
        const T time = math::max(height, T(0)) / approach;
        if (!(time < first.first)) return;
        const Vec<N, T> point = opening.pose().to_local(ray.at(time));
        if (opening.admits({point, point})) first = {time, opening};
    });
    return first;
}

template <int N, Scalar T>
[[nodiscard]] bool is_in_opening(const Opening<N, T>& opening, const VecArg<N, T>& point) {
    const Vec<N, T> local = opening.pose().to_local(point);
    return at(local, N - 1) <= opening.portal->tolerance() && opening.admits({local, local});
}

template <int N, Scalar T>
[[nodiscard]] PortalPath<N, T> trace_portals(const SceneQueries<N, T>& scene, std::span<const Portal<N, T>> portals,
                                             Ray<N, T> ray, std::size_t max_crossings) {
    PortalPath<N, T> path;
    const T end = ray.max_t;
    Vec<N, T> lift{};
    for (;;) {
        const auto [time, opening] = first_opening(portals, ray);
        path.hit = scene.raycast({ray.origin + lift, ray.direction, time}, false);
        if (path.hit && (opening.portal == nullptr || !is_in_opening(opening, path.hit->point))) {
            path.t = path.hit->t += path.t;
            return path;
        }
        path.hit.reset();
        path.t = opening.portal == nullptr ? end : path.t + time;
        path.capped = opening.portal != nullptr && path.crossings.size() == max_crossings;
        if (opening.portal == nullptr || path.capped) return path;

        const Pose<N, T> through = opening.cross(path, ray.at(time));
        ray = {path.crossings.back().exit, through.rotation * ray.direction, math::max(end - path.t, T(0))};
        // It gets clear of the wall along its own line, and only what a grazing ray still lacks along the normal.
        const T clearance = opening.portal->tolerance() * T(2);
        const Vec<N, T> normal = opening.other().normal();
        const T rise = math::dot(ray.direction, normal);
        const T skipped = math::min(clearance / math::max(rise, math::max_abs(ray.direction) / T(16)), ray.max_t);
        lift = normal * math::max(clearance - rise * skipped, T(0));
        ray = {ray.at(skipped), ray.direction, ray.max_t - skipped};
        path.t += skipped;
    }
}

}  // namespace detail

/// Follows a ray through the portals to its first hit. It goes through the wall that an opening is set in.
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

}  // namespace graze
