#pragma once

// Conservative advancement on closed forms, for spheres and capsules. Their distance is smooth along the path, so this
// is Newton's method, and a few steps do.

#include <graze/narrowphase/convex/cast_path.hpp>
#include <graze/narrowphase/convex/dispatch.hpp>

namespace graze::detail {

template <int N, std::floating_point T>
[[nodiscard]] CastEnd cast_round(const ConvexForm<N, T>& a, const Polar<N, T>& travel, const ConvexForm<N, T>& b,
                                 T max_t, CastHit<N, T>& hit) {
    constexpr int max_steps = 24;
    const T radius = a.radius + b.radius;
    Separation<N, T> contact = separate(a, b, unbounded<T>);
    CastPath<N, T> path(travel, max_t, contact.tolerance);
    if (!(radius > path.tolerance * T(16) && contact.distance + radius > path.tolerance * T(16)))
        return CastEnd::Unsure;

    // The tolerance is a multiple of the shapes' size, which saves measuring them.
    const T span = contact.distance + path.tolerance / tolerance::epsilon<T>;
    // Later steps are taken near the world's origin, where small ones are not rounded away.
    const Vec<N, T> start = a.origin - b.origin;
    ConvexForm<N, T> mover = a;
    ConvexForm<N, T> target = b;
    target.origin = {};
    int steps = 0;
    for (; contact.distance > path.tolerance; ++steps) {
        const std::optional<T> step = path.step_across(contact.normal, contact.distance, span);
        if (!step) return CastEnd::Miss;
        if (steps == max_steps) return CastEnd::Unsure;
        path.covered += *step;
        mover.origin = start + path.direction * path.covered;
        if (!separate_directly(mover, target, unbounded<T>, contact))
            contact = separate_by_search(mover, target, unbounded<T>, contact.normal);
    }
    const T slope = math::dot(contact.normal, path.direction);
    hit = {T(0),           copy_of(contact.point_b),        -contact.normal, -contact.distance,
           path.tolerance, path.is_square_on(slope, radius)};
    if (steps == 0) return CastEnd::Hit;
    if (!(slope > T(0)) || contact.distance < -path.tolerance) return CastEnd::Unsure;

    if (slope > half<T>) path.covered += contact.distance / slope;
    hit.t = path.time();
    hit.point += b.origin;
    hit.depth = T(0);
    return CastEnd::Hit;
}

}  // namespace graze::detail
