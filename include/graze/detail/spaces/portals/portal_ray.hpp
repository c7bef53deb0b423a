#pragma once

// A ray cast through portals. The ray is cast as far as the first opening that it enters, transformed to the other
// opening, and cast on from there. An opening usually lies in a wall, so near its plane that wall is left out.

#include <graze/detail/spaces/portals/front_parts.hpp>
#include <graze/detail/spaces/portals/occupants.hpp>

namespace GRAZE_NAMESPACE::detail {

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
        if (opening.fits({point, point})) first = {time, opening};
    });
    return first;
}

template <int N, Scalar T>
[[nodiscard]] bool is_in_opening(const Opening<N, T>& opening, const VecArg<N, T>& point) {
    const Vec<N, T> local = opening.pose().to_local(point);
    return at(local, N - 1) <= opening.portal->tolerance() && opening.fits({local, local});
}

/// An opening, whose portal may be null, and where a ray goes through it.
template <int N, Scalar T>
struct RayPassage {
    Opening<N, T> opening{};
    Vec<N, T> point{};
};

/// As `raycast`, without the walls that the two openings are set in.
template <int N, Scalar T>
[[nodiscard]] std::optional<WorldHit<N, T>> cast_past_walls(const SceneQueries<N, T>& scene, Ray<N, T> ray,
                                                            const RayPassage<N, T>& from, const RayPassage<N, T>& to) {
    std::optional<WorldHit<N, T>> best;
    const auto cast = [&](std::uint32_t index, const ShapeProxy<N, T>& whole) {
        const FrontParts<N, T> after{whole, from.opening, from.point};
        const ShapeProxy<N, T> rest = from.opening.portal != nullptr ? after.proxy() : whole;
        const FrontParts<N, T> between{rest, to.opening, to.point};
        const auto hit = raycast_proxy(ray, to.opening.portal != nullptr ? between.proxy() : rest);
        if (hit && (!best || std::pair(hit->t, index) < std::pair(best->t, best->collider.index)))
            best = scene.credited(*hit, index);
    };
    scene.search(scene.search_of(ray), [&](std::uint32_t index) {
        scene.with_target(index, cast);
        return ray.max_t;
    });
    return best;
}

/// The first hit of a ray that runs from one opening to another. Near their planes it passes the walls, but still meets
/// what stands on those, such as the floor at a door.
template <int N, Scalar T>
[[nodiscard]] std::optional<WorldHit<N, T>> cast_between(const SceneQueries<N, T>& scene, const Ray<N, T>& ray,
                                                         const RayPassage<N, T>& from, const RayPassage<N, T>& to) {
    T clear(0);
    if (from.opening.portal != nullptr) {
        // The wall is within one tolerance of the plane. Beyond twice that, the plain and faster ray cast takes over.
        const T clearance = from.opening.portal->tolerance() * T(2);
        const T rise = math::dot(ray.direction, from.opening.normal());
        clear = ray.max_t > T(0) && rise > clearance / ray.max_t ? clearance / rise : ray.max_t;
        const auto hit = cast_past_walls(scene, {ray.origin, ray.direction, clear}, from, to);
        if (hit || clear >= ray.max_t) return hit;
    }
    const Ray<N, T> rest{ray.at(clear), ray.direction, ray.max_t - clear};
    std::optional<WorldHit<N, T>> hit = scene_raycast(scene, rest, false);
    // The hit may be the wall around the next opening. Only then is the slower cast needed.
    if (hit && to.opening.portal != nullptr && is_in_opening(to.opening, hit->point))
        hit = cast_past_walls(scene, rest, {}, to);
    if (hit) hit->t += clear;
    return hit;
}

/// The hit on what appears of a collider in front of an opening. `frame` takes the collider there.
template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> cast_in_front(const SceneQueries<N, T>& scene, const Ray<N, T>& ray,
                                                     std::uint32_t index, const Pose<N, T>& frame,
                                                     const Opening<N, T>& opening) {
    const T height = opening.height_of(ray.origin) + opening.portal->tolerance();
    const T rise = math::dot(ray.direction, opening.normal());
    if (height < T(0) && (rise <= T(0) || -height / unbounded<T> >= rise)) return {};
    const T start = height < T(0) ? -height / rise : T(0);
    if (start > ray.max_t) return {};

    const Ray<N, T> local{frame.to_local(ray.at(start)), frame.rotation.unrotate(ray.direction), ray.max_t - start};
    std::optional<Hit<N, T>> hit = scene.cast_at(local, local.max_t, index);
    if (!hit) return hit;
    hit->t += start;
    hit->point = frame.to_world(hit->point);
    hit->normal = frame.rotation * hit->normal;
    if (hit->started_inside && start > T(0)) {
        // From behind, it shows the face where the opening cuts it.
        hit->started_inside = false;
        hit->depth = T(0);
        hit->normal = -opening.normal();
    }
    return opening.height_of(hit->point) >= opening.portal->tolerance() * T(-2) ? hit : std::nullopt;
}

/// As `cast_between`, where some colliders are in openings. Each of those is met in front of both.
template <int N, Scalar T>
[[nodiscard]] std::optional<WorldHit<N, T>> cast_among_occupants(const SceneQueries<N, T>& scene,
                                                                 std::span<const Portal<N, T>> portals,
                                                                 const Ray<N, T>& ray, const RayPassage<N, T>& from,
                                                                 const RayPassage<N, T>& to) {
    const auto is_clear_of_openings = [&](ColliderId id) {
        const Collider<N, T>& collider = scene.colliders[id.index];
        const Opening<N, T> opening = opening_of(portals, observer_of(collider));
        return (!scene.predicate || scene.predicate(id)) && !(opening && reaches_doorway(collider, opening));
    };
    SceneQueries<N, T> rest = scene;
    rest.predicate = is_clear_of_openings;
    std::optional<WorldHit<N, T>> best = cast_between(rest, ray, from, to);
    for_each_opening(portals, [&](const Opening<N, T>& opening) {
        for_each_occupant(portals, opening, scene.colliders, finder_of(scene), [&](std::uint32_t index) {
            for (const auto& hit :
                 {cast_in_front(scene, ray, index, {}, opening),
                  cast_in_front(scene, ray, index, opening.portal->transform(opening.side), opening.other())}) {
                if (hit && (!best || hit->t < best->t)) best = scene.credited(*hit, index);
            }
        });
    });
    return best;
}

/// An opening accepts a little beyond its rim, which must not let a ray out under the floor of the other.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> within_rim(const Opening<N, T>& opening, Vec<N, T> point) {
    const Vec<N, T> local = opening.pose().to_local(point);
    for (int axis = 0; axis < N - 1; ++axis) {
        const T size = opening.half_size(axis);
        const T limit = size - T(2) * tolerance::placement(size, math::max_abs(opening.pose().position));
        const T along = at(local, axis);
        point += at(opening.pose().rotation.matrix(), axis) * (math::clamp(along, -limit, limit) - along);
    }
    return point;
}

template <int N, Scalar T>
[[nodiscard]] PortalPath<N, T> trace_portals(const SceneQueries<N, T>& scene, std::span<const Portal<N, T>> portals,
                                             Ray<N, T> ray, std::size_t max_crossings) {
    PortalPath<N, T> path;
    const T end = ray.max_t;
    const bool is_occupied = has_occupants(portals, scene);
    RayPassage<N, T> from;
    // Each pass returns or adds a crossing, so `max_crossings` bounds the loop.
    for (;;) {
        const auto [time, opening] = first_opening(portals, ray);
        const RayPassage<N, T> to{opening, opening.portal != nullptr ? ray.at(time) : ray.origin};
        const Ray<N, T> leg{ray.origin, ray.direction, time};
        path.hit =
            is_occupied ? cast_among_occupants(scene, portals, leg, from, to) : cast_between(scene, leg, from, to);
        if (path.hit) {
            path.t = path.hit->t += path.t;
            return path;
        }
        path.t = opening.portal == nullptr ? end : path.t + time;
        path.capped = opening.portal != nullptr && path.crossings.size() == max_crossings;
        if (opening.portal == nullptr || path.capped) return path;

        const Pose<N, T> through = opening.cross(path, to.point);
        from = {opening.other(), within_rim(opening.other(), path.crossings.back().exit)};
        ray = {from.point, through.rotation * ray.direction, math::max(end - path.t, T(0))};
    }
}

}  // namespace GRAZE_NAMESPACE::detail
