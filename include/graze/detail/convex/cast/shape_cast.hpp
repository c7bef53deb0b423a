#pragma once

// The linear shape cast: when does a convex shape that moves along a line first touch another?
//
// Conservative advancement answers that for any pair. In floating point, a quicker method is tried first where there is
// one, and leaves the grazes and other hard cases to it:
//
//     a sphere or capsule with an analytic test     round_cast.hpp
//     polygons of up to eight corners, in 2D        polygon_cast.hpp
//     polytopes, in 3D                              mpr_cast.hpp

#include <graze/detail/convex/cast/conservative_advancement.hpp>
#include <graze/detail/convex/cast/mpr_cast.hpp>
#include <graze/detail/convex/cast/narrowed_cast.hpp>
#include <graze/detail/convex/cast/polygon_cast.hpp>
#include <graze/detail/convex/cast/round_cast.hpp>
#include <graze/detail/convex/dispatch.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// The distance to a plane is linear along the path, so one division gives the time. If `a` is the half-space, the
/// point of `b` that it meets is the same as if `b` had moved in reverse.
template <int N, Scalar T>
[[nodiscard]] std::optional<CastHit<N, T>> cast_half_space(const ConvexProxy<N, T>& a, const Polar<N, T>& travel,
                                                           const ConvexProxy<N, T>& b, T max_t) {
    const Separation<N, T> start = closest_features(a, b, unbounded<T>);
    const T slope = math::dot(start.normal, travel.direction);
    CastHit<N, T> hit{
        T(0), start.point_b, -start.normal, -start.distance, start.tolerance, slope > tolerance::length(T(1))};
    if (start.is_within(T(0))) return hit;
    if (!(slope > T(0) && travel.length > T(0))) return {};

    const T path = start.distance / slope;
    if (!((start.distance - start.tolerance) / slope / travel.length <= max_t) ||
        !math::is_within(path, max_bounded<T>))
        return {};
    hit.t = math::min(path / travel.length, max_t);
    hit.depth = T(0);
    if (b.kind == CoreKind::HalfSpace) hit.point = start.point_a + travel.direction * path;
    return hit;
}

/// `Undecided` if the pair has no quicker method, or that has declined.
template <int N, std::floating_point T>
[[nodiscard]] GRAZE_INLINE FastPathResult try_fast_cast(const ConvexProxy<N, T>& a, const Polar<N, T>& travel,
                                                        const ConvexProxy<N, T>& b, T max_t, CastHit<N, T>& hit) {
    if (a.kind == CoreKind::Curved || b.kind == CoreKind::Curved || !(travel.length > T(0)))
        return FastPathResult::Undecided;
    if (a.radius + b.radius > T(0) && (a.kind <= CoreKind::Segment || b.kind <= CoreKind::Segment))
        return needs_gjk(a, b) ? FastPathResult::Undecided : cast_round(a, travel, b, max_t, hit);
    if constexpr (N == 2) return cast_polygons(a, travel, b, max_t, hit);
    else if (a.radius + b.radius > T(0) || is_curved(a.kind) || is_curved(b.kind)) return FastPathResult::Undecided;
    else return cast_polytopes(a, travel, b, max_t, hit);
}

/// The first contact of `a`, moving by `travel * t`, with `b`, for t up to `max_t`. Grazes count.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<CastHit<N, T>> shape_cast(const ConvexProxy<N, T>& a,
                                                                     const Polar<N, T>& travel,
                                                                     const ConvexProxy<N, T>& b, T max_t) {
    if (a.kind == CoreKind::HalfSpace || b.kind == CoreKind::HalfSpace) return cast_half_space(a, travel, b, max_t);
    CastHit<N, T> hit;
    FastPathResult end = FastPathResult::Undecided;
    if constexpr (std::floating_point<T>) end = try_fast_cast(a, travel, b, max_t, hit);
    if (end == FastPathResult::Miss) return {};
    if (end == FastPathResult::Undecided) {
        const std::optional<CastHit<N, T>> found = ConservativeAdvancement<N, T>(a, travel, b, max_t).run();
        if (!found) return {};
        hit = *found;
    }
    if (!are_finite(a, b)) return {};
    if (is_coarse(hit.tolerance, math::min(half_size(a), half_size(b)))) [[unlikely]]
        return narrowed_cast(a, travel, b, max_t, hit);
    return hit;
}
GRAZE_ENTRY_POINT(shape_cast);

}  // namespace GRAZE_NAMESPACE::detail
