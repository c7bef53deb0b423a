#pragma once

// The way out for a shape that no face of a part pushes, since it lies deep in a solid or in a tangle of parts.

#include <graze/detail/composite/edge_contact.hpp>
#include <graze/detail/composite/part_pairs.hpp>
#include <graze/detail/composite/part_raycast.hpp>
#include <graze/detail/proxy/inner_radius.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Follows a unit direction from a point through the solid parts that hold it, to where they end or until `limit`.
template <int N, Scalar T>
[[nodiscard]] PartManifold<N, T> march_out(const ShapeProxy<N, T>& whole, const VecArg<N, T>& start,
                                           const VecArg<N, T>& direction, T limit) {
    constexpr int max_steps = 1024;
    PartLabel last;
    T distance(0);
    T size(0);
    T rounding(0);
    for (int step = 0; step < max_steps && distance < limit; ++step) {
        const T reached = distance;
        const Vec<N, T> here = start + direction * reached;
        rounding = tolerance::placement(reached + size, math::max_abs(here));
        const T slack = rounding * T(4);
        search_parts(whole, overlapping(Aabb<N, T>{here, here}.padded(slack)), [&](const Part<N, T>& part) {
            if (Vec<N, T> axis{}; part.proxy.kind == CoreKind::HalfSpace || is_one_way(part) ||
                                  !intersects(part.proxy, ConvexProxy<N, T>::point(here), slack, axis))
                return T(0);
            // The line leaves the part where a ray from beyond it enters.
            const T beyond = math::dot(support(part.proxy, direction) - start, direction) + slack * clear_tolerances<T>;
            const auto hit = cast_ray<N, T>({start + direction * beyond, -direction, math::max(beyond, T(0))},
                                            {-direction, T(1)}, part.proxy);
            if (hit && beyond - hit->t > distance) {
                distance = beyond - hit->t;
                last = part.label;
                size = rough_size(part.proxy);
            }
            return T(0);
        });
        if (distance <= reached + slack) break;
    }
    auto exit = PartManifold<N, T>::exit_at(start + direction * distance, direction, distance, rounding);
    exit.on_surface = last;
    return exit;
}

/// The nearest end of the parts round `start`, either way along each of some axes.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE PartManifold<N, T> nearest_exit(const ShapeProxy<N, T>& whole, const VecArg<N, T>& start,
                                                             const std::type_identity_t<Mat<N, T>>& axes) {
    // Up comes first, and so wins a tie.
    PartManifold<N, T> best = march_out(whole, start, axes[1], unbounded<T>);
    for (int side = 1; side < 2 * N; ++side) {
        const Vec<N, T> direction = at(axes, (side / 2 + 1) % N) * T(side % 2 == 0 ? 1 : -1);
        const PartManifold<N, T> exit = march_out(whole, start, direction, best.depth());
        if (exit.depth() < best.depth()) best = exit;
    }
    return best;
}

/// The points of `held` that are behind the plane of an exit. One part in a solid says little about how deep its whole
/// shape is, so they come from all parts.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE PartManifold<N, T> manifold_behind(const PartManifold<N, T>& exit,
                                                                const ShapeProxy<N, T>& held, T margin) {
    const auto plane = ConvexProxy<N, T>::half_space(exit.anchor(), exit.normal);
    PartManifold<N, T> result(exit.normal, exit.tolerance);
    result.on_surface = exit.on_surface;
    search_parts(held, overlapping(with_tolerance(bounds_of(plane), margin)), [&](const Part<N, T>& part) {
        const Separation<N, T> raw = closest_features(plane, part.proxy, margin);
        if (!raw.is_within(margin) || is_one_way(part)) return T(0);
        if (result.points.empty() || -raw.distance > result.depth()) result.on_body = part.label;
        add_convex_manifold(plane, part.proxy, raw, margin, pair_key(exit.on_surface, part.label), result);
        return T(0);
    });
    return result;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool reaches_middle(const Separation<N, T>& found, T radius) {
    return found.is_within(T(0)) && found.tolerance - found.distance >= radius * constant<T>(0.96875);
}

/// Whether `raw`, the shortest way for `part` out of `facet`, only hands the facet on to the next part of the body. An
/// edge that a body is hooked on does no such thing: it stops short of the joint, or only dents the next part.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool leads_into_neighbor(const ShapeProxy<N, T>& surface, const ConvexProxy<N, T>& facet,
                                                      const ShapeProxy<N, T>& body, const Part<N, T>& part,
                                                      const Separation<N, T>& raw) {
    const Aabb<N, T> box = bounds_of(part.proxy);
    const T slack = tolerance::placement(math::max_abs(box.max - box.min), math::max_abs(box.max)) * T(4);
    const T reach = inner_radius(part.proxy) * T(2) + slack;
    bool found = false;
    search_parts(body, overlapping(box.padded(slack)), [&](const Part<N, T>& other) {
        if (other.label.is_same_part(part.label) || other.proxy.kind == CoreKind::HalfSpace) return T(0);
        const Separation<N, T> touch = closest_features(part.proxy, other.proxy, slack);
        if (!touch.is_within(slack)) return T(0);
        const T radius = inner_radius(other.proxy);
        ConvexProxy<N, T> ahead = other.proxy;
        ahead.origin += raw.normal * (radius + slack - raw.distance);
        const Ray<N, T> across_joint{math::midpoint(touch.point_a, touch.point_b) - raw.normal * reach, raw.normal,
                                     reach * T(2)};
        found = found || (reaches_middle(closest_features(facet, ahead, T(0)), radius) &&
                          raycast_proxy(across_joint, surface).has_value());
        return found ? stop_search<T> : T(0);
    });
    return found;
}

/// Whether `surface` reaches about to the middle of a part of `body`, or passes between two, as over a sunken foot.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool is_pierced(const ShapeProxy<N, T>& surface, const ShapeProxy<N, T>& body) {
    bool found = false;
    search_part_pairs(body, surface, {}, T(0), [&](const Part<N, T>& of_body, const Part<N, T>& of_surface) {
        const Separation<N, T> raw = closest_features(of_surface.proxy, of_body.proxy, T(0));
        found = found || reaches_middle(raw, inner_radius(of_body.proxy)) ||
                (raw.is_within(T(0)) && !body.is_convex() && of_body.proxy.kind != CoreKind::HalfSpace &&
                 leads_into_neighbor(surface, of_surface.proxy, body, of_body, raw));
        return found ? stop_search<T> : T(0);
    });
    return found;
}

/// The last resort: the deepest pair of parts, with its own normal.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<PartManifold<N, T>> deepest_own_contact(const ShapeProxy<N, T>& surface,
                                                                                   const ShapeProxy<N, T>& body,
                                                                                   T margin) {
    std::optional<PartManifold<N, T>> deepest;
    search_part_pairs(body, surface, {}, margin, [&](const Part<N, T>& of_body, const Part<N, T>& of_surface) {
        if (lets_pass(of_body, of_surface) || is_one_way(of_body) || is_one_way(of_surface)) return T(0);
        const Separation<N, T> raw = closest_features(of_surface.proxy, of_body.proxy, margin);
        const bool is_pushed_down = of_surface.adjacency.sides == Sides::Solid &&
                                    math::dot(facet_normal(of_surface.proxy), raw.normal) < -min_lean<T>;
        if (!raw.is_within(margin) || is_pushed_down || (deepest && -raw.distance <= deepest->depth())) return T(0);
        add_convex_manifold(of_surface.proxy, of_body.proxy, raw, margin, pair_key(of_surface.label, of_body.label),
                            deepest.emplace(raw.normal, raw.tolerance));
        deepest->on_surface = of_surface.label;
        deepest->on_body = of_body.label;
        return T(0);
    });
    return deepest;
}

}  // namespace GRAZE_NAMESPACE::detail
