#pragma once

// A shape of parts passes through one-way tiles as a whole, so that it does not hang there by a part that is through.
//
//       +-------+         +-------+
//       | +-----+         | +-----+
//     ==| |=========      | |=========      The arm of A is above the top, but its leg is in the tiles, so A passes.
//       +-+ A             +-+ B             The leg of B hangs beside them, so B is held.

#include <graze/detail/composite/one_way_top.hpp>
#include <graze/detail/convex/cast/shape_cast.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The bounds of what lies in `box` with `dot(normal, p) <= offset`, if anything does. `normal` is a unit vector.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::optional<Aabb<N, T>> bounds_behind(Aabb<N, T> box, const VecArg<N, T>& normal,
                                                                     T offset) {
    const T depth = offset - math::dot(box.center(), normal) + math::dot(box.half_extents(), math::abs(normal));
    if (depth < T(0)) return {};
    for (int axis = 0; axis < N; ++axis) {
        const T lean = at(normal, axis);
        if (math::abs(lean) * (at(box.max, axis) - at(box.min, axis)) <= depth) continue;
        if (lean > T(0)) at(box.max, axis) = at(box.min, axis) + depth / lean;
        else at(box.min, axis) = at(box.max, axis) + depth / lean;
    }
    return box;
}

/// Whether a one-way tile of `ground` has the rider deep within it, or lies in its way as it moves up by `rise`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool is_in_or_under_tiles(const Rider<N, T>& rider, const ShapeProxy<N, T>& ground,
                                                       const VecArg<N, T>& up, T rise) {
    bool found = false;
    search_parts(ground, along(bounds_of(rider.proxy), up * rise, T(1)), [&](const Part<N, T>& tile) {
        if (!is_one_way(tile) || is_above(rider, tile)) return T(1);
        const auto hit = shape_cast(rider.proxy, Polar<N, T>::of(up * rise), tile.proxy, T(1));
        if (!hit) return T(1);
        // A thin part that pierces thin tiles is deep in none. One that is flush with their side must not count.
        const T flush_depth = rider.entry_depth(tile) / T(16);
        const bool leans_on_it = math::dot(hit->normal, up) >= cos_steepest_top<T>;
        found = hit->t > T(0) || hit->depth > (leans_on_it ? rider.max_depth(tile) : flush_depth);
        return found ? stop_search<T> : T(1);
    });
    return found;
}

/// Whether some part of `body` has yet to come through the one-way tiles of `ground`, up to the face of `tile` that has
/// the unit `normal`. The body has moved by `shift`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE bool is_passing_through(const ShapeProxy<N, T>& body,
                                                                    const VecArg<N, T>& shift,
                                                                    const ShapeProxy<N, T>& ground,
                                                                    const Part<N, T>& tile,
                                                                    const VecArg<N, T>& normal) {
    if (body.is_convex()) return false;
    const Aabb<N, T> box = envelope_of(body);
    if (!is_bounded(box)) return false;
    const T top = math::dot(support(tile.proxy, normal) - shift, normal);
    const auto below = bounds_behind(box, normal, top);
    if (!below) return false;
    const Vec<N, T> up = one_way_up(tile);
    bool found = false;
    search_parts(body, overlapping(*below), [&](const Part<N, T>& part) {
        const T depth = top - math::dot(support(part.proxy, -normal), normal);
        ConvexProxy<N, T> proxy = part.proxy;
        proxy.origin += shift;
        const Rider<N, T> rider{proxy, body};
        found = depth > rider.max_depth(tile) && is_in_or_under_tiles(rider, ground, up, depth / math::dot(normal, up));
        return found ? stop_search<T> : T(0);
    });
    return found;
}

}  // namespace GRAZE_NAMESPACE::detail
