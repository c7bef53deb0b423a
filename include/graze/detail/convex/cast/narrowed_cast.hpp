#pragma once

// A cast whose tolerance was coarse (../directional_tolerance.hpp) may have stopped short of its target, or at one that
// it only passes closely. This goes on by conservative advancement, with the tolerance along each step's own normal.

#include <graze/detail/convex/cast/cast_path.hpp>
#include <graze/detail/convex/dispatch.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Whether a shape is so thin that, within `tolerance` across its path, a hit on a rim cannot be told from a graze.
template <int N, Scalar T>
[[nodiscard]] bool is_lost_in_rounding(const ConvexProxy<N, T>& proxy, T tolerance) {
    T core(0);
    if (proxy.kind == CoreKind::Box && proxy.rigid) core = math::min_component(proxy.half_extents);
    else if (proxy.kind > CoreKind::Triangle) core = math::min_component(core_bounds(proxy).half_extents());
    return core + proxy.radius <= tolerance * clear_tolerances<T>;
}

/// The first contact of two bounded proxies, given the one that a cast found with a coarse tolerance.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<CastHit<N, T>> narrowed_cast(const ConvexProxy<N, T>& a,
                                                                        const Polar<N, T>& travel,
                                                                        const ConvexProxy<N, T>& b, T max_t,
                                                                        CastHit<N, T> hit) {
    constexpr int max_steps = 64;  // As for any conservative advancement, it then ends early and never late.
    const PairExtents<N, T> extents(a, b);
    const ConvexProxy<N, T>& smaller = extents.is_a_larger() ? b : a;
    const T coarse_tolerance = hit.tolerance;
    // A ray keeps its tolerance, by which it finds the faces at an edge, unless that has made it start in contact.
    const bool is_ray = half_size(smaller) == T(0);
    if (!is_coarse(coarse_tolerance, extents.lesser_size()) || (is_ray && hit.t > T(0))) return hit;
    // Where the normal looks along the far coordinates, there is nothing to gain.
    if (!extents.is_lopsided() && has_steady_normal(a, b, {-hit.depth, coarse_tolerance}) &&
        extents.tolerance_along(hit.normal) * T(4) >= coarse_tolerance)
        return hit;

    CastPath<N, T> path(travel, max_t, coarse_tolerance);
    // Far coordinates alone do not spoil a cast, which works on differences. A huge shape does.
    const T start = path.covered = extents.is_lopsided() ? T(0) : travel.length * hit.t;
    ConvexProxy<N, T> mover = a;
    Vec<N, T> axis = -hit.normal;
    Separation<N, T> contact;
    for (int step = 0;; ++step) {
        mover.origin = a.origin + path.direction * path.covered;
        contact = closest_features(mover, b, unbounded<T>, axis);
        const T rise = path.covered * math::dot(math::abs(contact.normal), math::abs(path.direction));
        path.tolerance = contact.tolerance + tolerance::placement(T(0), rise);
        if (contact.distance <= path.tolerance || step == max_steps) break;
        if (path.covered >= path.end) return {};

        // A gap that is known only coarsely is not closed at once, or the shape could land beyond a thin target.
        const T reserve = is_coarse(contact.tolerance, extents.lesser_size()) ? contact.tolerance * half<T> : T(0);
        // `total_size` is a sum of half extents, and four times that exceeds the sum of the diameters.
        const T span = extents.total_size() * T(4) + contact.distance;
        const std::optional<T> length = path.step_across(contact.normal, contact.distance - reserve, span);
        if (!length) return {};
        path.covered += *length;
        axis = contact.normal;
    }
    if (is_ray && path.covered == T(0)) return hit;

    const bool has_moved = path.covered > T(0);
    // At the rim of a face, the contact may have taken that face's normal, which is known better than the cast's.
    const bool has_finer_normal = contact.tolerance * T(2) < extents.tolerance_along(hit.normal);
    if (extents.is_lopsided() || path.covered > start || has_finer_normal) {
        // Flat things that touch have no side of their own, so the last plane that kept them apart tells it.
        const Vec<N, T> normal = has_moved && math::dot(contact.normal, axis) < T(0) ? axis : contact.normal;
        hit = {has_moved ? path.time() : T(0), contact.point_b, -normal, has_moved ? T(0) : -contact.distance};
        hit.is_head_on = path.is_head_on(math::dot(normal, path.direction), a.radius + b.radius);
    }
    hit.tolerance = path.tolerance;
    // Taking such a hit for a graze would let the shape through the edge that two faces share.
    if (-math::dot(hit.normal, path.direction) > tolerance::length(T(2)) && travel.length > T(0) &&
        is_lost_in_rounding(smaller, coarse_tolerance))
        hit.is_head_on = true;
    return hit;
}

}  // namespace GRAZE_NAMESPACE::detail
