#pragma once

// Which opening a shape is in. It follows from where the shape is, so no query or snapshot has to remember it.
//
// A shape is in an opening if its middle is in front, and it reaches the plane within the rim. Until it has got there,
// that is judged at its middle and at its leading point. From then on, some part of it passes through the plane.

#include <graze/detail/spaces/portals/opening.hpp>
#include <graze/detail/world/scene_queries.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A bounded shape as a convex one, in the frame of an opening.
template <int N, Scalar T>
[[nodiscard]] ConvexProxy<N, T> outline_at(const Opening<N, T>& opening, const Observer<N, T>& observer) {
    const ShapeProxy<N, T>& shape = observer.shape;
    const ConvexProxy<N, T> outline = shape.is_convex() ? shape.convex : ConvexProxy<N, T>::box(bounds_of(shape));
    const Pose<N, T> relative{opening.pose().to_local(observer.pose.position),
                              opening.pose().rotation.inverse() * observer.pose.rotation};
    return moved(outline, relative);
}

/// Whether some part of an observer passes through the plane, no further than `slack` beyond the rim.
template <int N, Scalar T>
[[nodiscard]] bool passes_through(const Opening<N, T>& opening, const Observer<N, T>& observer, T slack) {
    const Vec<N, T> normal = opening.normal();
    bool passes = false;
    search_parts(moved(observer.shape, observer.pose), overlapping(opening.bounds()), [&](const Part<N, T>& part) {
        const Vec<N, T> high = opening.pose().to_local(support(part.proxy, normal));
        const Vec<N, T> low = opening.pose().to_local(support(part.proxy, -normal));
        const T above = at(high, N - 1);
        const T below = -at(low, N - 1);
        passes = passes || (above >= T(0) && below > opening.portal->tolerance() &&
                            opening.holds(high + (low - high) * (above / (above + below)), slack));
        return passes ? stop_search<T> : T(0);
    });
    return passes;
}

/// When on its travel an observer is first in an opening, if it ever is; -1 if it is partly through. `center` is that
/// of its bounds, in the world, and none of it is further from there than `radius`.
template <int N, Scalar T>
[[nodiscard]] std::optional<T> entry_time(const Opening<N, T>& opening, const Observer<N, T>& observer,
                                          const VecArg<N, T>& center, T radius) {
    constexpr int depth = N - 1;
    const T tolerance = opening.portal->tolerance();
    const T margin = observer.margin + tolerance * T(2);
    const Vec<N, T> roughly = opening.pose().to_local(center);
    const Vec<N, T> travel = opening.pose().rotation.unrotate(observer.travel);
    const T fall = math::max(-at(travel, depth), T(0));
    if (at(roughly, depth) < -radius || at(roughly, depth) > radius + margin + fall ||
        !opening.holds(roughly, radius + math::max_abs(travel)))
        return {};

    const ConvexProxy<N, T> outline = outline_at(opening, observer);
    const Aabb<N, T> box = bounds_of(outline);
    const T gap = at(box.min, depth);
    if (gap > margin + fall) return {};

    // The floor, the wall and the level that an opening lies in must not count as being in it.
    const T slack = observer.is_free ? tolerance : -tolerance;
    const bool fits = observer.shape.is_convex() || (opening.holds(box.min, slack) && opening.holds(box.max, slack));
    if (!observer.is_free && (!fits || at(box.max, depth) <= tolerance)) return {};

    // What has no body may have been taken across by `sweep_through`, which goes by the center of the box.
    const Vec<N, T> local = opening.pose().to_local(observer.pose.to_world(middle_of(observer.shape)));
    const T height = at(local, depth);
    if (height < -tolerance && (observer.is_free || gap + at(box.max, depth) < tolerance * T(-2))) return {};

    // A thin body that leans on the rim may have sunk into that by more than its thickness.
    if (gap < T(0) && passes_through(opening, observer, observer.is_free ? slack + radius / T(16) : slack))
        return T(-1);

    const Vec<N, T> lead = support(outline, -math::unit_axis<Vec<N, T>>(depth));
    const auto time_to = [&](T distance) {
        return distance <= T(0) || fall == T(0) ? T(0) : math::min(distance, fall) / fall;
    };
    for (const T time : {time_to(gap - margin), time_to(gap), time_to(height)}) {
        if (opening.holds(local + travel * time, slack)) return time_to(gap - margin);
    }
    if (height > T(0) && gap >= -margin && opening.holds(lead + travel * time_to(gap), slack))
        return time_to(gap - margin);
    return {};
}

/// The first opening that an observer is in; of several, the one whose plane is nearest to its center. The portal is
/// null if there is none.
template <int N, Scalar T>
[[nodiscard]] Opening<N, T> opening_of(std::span<const Portal<N, T>> portals, const Observer<N, T>& observer) {
    Opening<N, T> first;
    if (!observer.may_enter || portals.empty()) return first;
    const Aabb<N, T> box = bounds_of(observer.shape);
    if (!is_bounded(box) || (!observer.shape.is_convex() && box.min == box.max)) return first;
    const Vec<N, T> center = observer.pose.to_world(box.center());
    const T radius = math::length(box.half_extents());
    std::pair<T, T> best;
    for_each_opening(portals, [&](const Opening<N, T>& opening) {
        const std::optional<T> time = entry_time<N, T>(opening, observer, center, radius);
        if (!time) return;
        const std::pair rank(*time, math::abs(opening.height_of(center)));
        if (first && !(rank < best)) return;
        first = opening;
        best = rank;
    });
    return first;
}

template <int N, Scalar T>
[[nodiscard]] bool reaches_doorway(const Collider<N, T>& collider, const Opening<N, T>& opening) {
    return collider.bounds_at(collider.pose, T(0)).intersects(opening.bounds());
}

/// Calls `visit(index)` for the colliders that are in an opening.
template <int N, Scalar T>
void for_each_occupant(std::span<const Portal<N, T>> portals, const Opening<N, T>& opening,
                       const ColliderTable<N, T>& colliders, std::type_identity_t<ColliderFinder<N, T>> find,
                       FunctionRef<void(std::uint32_t)> visit) {
    find({.box = opening.bounds()}, [&](std::uint32_t index) {
        const Collider<N, T>& collider = colliders[index];
        if (opening_of(portals, observer_of(collider)) == opening && reaches_doorway(collider, opening)) visit(index);
    });
}

/// Finds what a query sees, in the order of the indices. It borrows the scene.
template <int N, Scalar T>
[[nodiscard]] auto finder_of(const SceneQueries<N, T>& scene) {
    return [&scene](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> visit) {
        scene.for_each_found(search, [&](std::uint32_t index) {
            visit(index);
            return true;
        });
    };
}

template <int N, Scalar T>
[[nodiscard]] bool has_occupants(std::span<const Portal<N, T>> portals, const SceneQueries<N, T>& scene) {
    bool is_found = false;
    for_each_opening(portals, [&](const Opening<N, T>& opening) {
        if (!is_found)
            for_each_occupant(portals, opening, scene.colliders, finder_of(scene),
                              [&](std::uint32_t) { is_found = true; });
    });
    return is_found;
}

}  // namespace GRAZE_NAMESPACE::detail
