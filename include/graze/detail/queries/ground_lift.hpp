#pragma once

// How far ground that an edit has raised lifts what stood on it.
//
// Contacts cannot tell. What is wholly beneath a height field touches nothing, and from deep among tiles the nearest
// way out may lead down. So the shape is put where it must be clear of the new ground, and is swept back down from
// there.

#include <graze/detail/composite/way_out.hpp>
#include <graze/detail/queries/point_queries.hpp>
#include <graze/detail/queries/sweep.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool can_rise(const ShapeProxy<N, T>& ground) {
    return !ground.is_convex() && ground.composite.ops->can_rise;
}

/// Whether it is a height field, which has a top of its own and nothing overhanging.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_rising_sheet(const ShapeProxy<N, T>& ground) {
    return can_rise(ground) && !ground.composite.solid;
}

/// The way that a height field rises.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> top_of(const ShapeProxy<N, T>& sheet) {
    return math::normalize(sheet.composite.placement.value_or(Placement<N, T>{}).linear[1]);
}

template <int N, Scalar T>
[[nodiscard]] bool is_under_sheet(const ShapeProxy<N, T>& ground, const VecArg<N, T>& point) {
    if (!is_rising_sheet(ground)) return false;
    const Vec<N, T> top = top_of(ground);
    if (const std::optional<Hit<N, T>> hit = raycast_proxy(Ray<N, T>{point, top}, ground)) return !hit->started_inside;
    if (raycast_proxy(Ray<N, T>{point, -top}, ground)) return false;
    // At a hole, or beyond the edge, the nearest ground tells.
    const Distance<N, T> gap = proxy_distance<N, T>(ground, ConvexProxy<N, T>::point(point), nullptr, false);
    return gap.value > T(0) && gap.value < unbounded<T> && math::dot(gap.point_a - point, top) > T(0);
}

/// Whether the cell at a point holds a one-way tile, which things pass through without being buried.
template <int N, Scalar T>
[[nodiscard]] bool is_at_one_way_tile(const ShapeProxy<N, T>& ground, const VecArg<N, T>& point) {
    bool is_found = false;
    search_parts(ground, overlapping(Aabb<N, T>{point, point}), [&](const Part<N, T>& part) {
        is_found = is_found || part.one_way;
        return T(0);
    });
    return is_found;
}

/// What takes `shape` to the top of the ground that has risen under it, or zero. It must have been above that before.
/// `up` is of unit length or zero; a height field has its own. For a compound, `carried` is how the child that it stood
/// on has moved there.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> lift_by_ground(const ShapeProxy<N, T>& ground, const ShapeProxy<N, T>& shape,
                                       const VecArg<N, T>& up, const VecArg<N, T>& carried) {
    const Vec<N, T> way = is_rising_sheet(ground) ? top_of(ground) : up;
    const Aabb<N, T> box = bounds_of(shape);
    if (way == Vec<N, T>{} || !is_bounded(box)) return {};
    const T half_height = math::dot(math::abs(way), box.half_extents());
    const T ankle = half_height / T(16);

    T rise(0);
    T gap = ankle;
    if (is_rising_sheet(ground)) {
        const Aabb<N, T> all = bounds_of(ground);
        rise =
            math::dot(all.center() - box.center(), way) + math::dot(math::abs(way), all.half_extents()) + half_height;
    } else if (!can_rise(ground)) {
        rise = math::dot(carried, way);
        gap = ankle * T(4);  // It may have sunk in over some frames.
    } else if (const Vec<N, T> foot = box.center() - way * (half_height - ankle);
               proxy_contains(ground, foot) && !is_at_one_way_tile<N, T>(ground, foot)) {
        rise = march_out(ground, foot, way, unbounded<T>).depth() + ankle;
    }
    if (rise <= T(0)) return {};

    Vec<N, T> start = way * (rise + gap + tolerance::placement(rise, math::max_abs(box.center())) * T(16));
    const auto drop = [&] {
        return sweep_proxies<N, T>(moved(shape, Pose<N, T>{.position = start}), -start, ground, {});
    };
    auto hit = drop();
    // A slope is higher under the shape's uphill side than under its middle, and may get steeper there.
    constexpr int max_slopes = 4;
    for (int slope = 0; slope < max_slopes && has_shaped_tiles(ground) && hit && hit->started_inside; ++slope) {
        const T lean = math::dot(hit->normal, way);
        if (lean < cos_steepest_top<T>) break;
        start += way * (hit->depth / lean + gap);
        hit = drop();
    }
    if (!hit) return {};
    if (!hit->started_inside) return start * (T(1) - hit->t);
    // There is no room up there. That is still the better place for what is buried.
    return can_rise(ground) && proxy_contains(ground, box.center()) ? way * rise : Vec<N, T>{};
}
GRAZE_ENTRY_POINT(lift_by_ground);

}  // namespace GRAZE_NAMESPACE::detail
