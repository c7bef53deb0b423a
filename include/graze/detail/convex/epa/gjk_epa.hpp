#pragma once

// The general test of two bounded convex shapes: GJK while their cores are apart, and EPA once they overlap. The radii
// stay out of both, so spheres, capsules and rounded shapes are exact, and reach EPA only when they are deep in each
// other (van den Bergen, "Collision Detection in Interactive 3D Environments", 4.3.8, calls this the hybrid method).

#include <graze/detail/convex/directional_tolerance.hpp>
#include <graze/detail/convex/epa/epa.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// Each point is taken from its own shape. `b` stays put if a sweep has changed the offset.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Separation<N, T> to_world(const MinkowskiDifference<N, T>& minkowski,
                                                     const CoreSeparation<N, T>& cores) {
    const auto& [axis, gap] = cores.best;
    const Vec<N, T> on_b = cores.witness.on_a + minkowski.offset - cores.witness.point;
    return {.distance = gap - minkowski.radius,
            .tolerance = minkowski.touch_tolerance(),
            .normal = axis,
            .point_a = minkowski.a.to_world(cores.witness.on_a + axis * minkowski.a.radius()),
            .point_b = minkowski.b.to_world(on_b - axis * minkowski.b.radius())};
}

/// Cores are distant beyond this many times their size. The error of GJK's closest points grows with the square of that
/// ratio, and here it reaches the tolerance.
template <Scalar T>
inline constexpr T distant_sizes = T(8);

/// The closest points of distant cores. Their distance hardly changes across a face, so GJK's bounds meet while its
/// points are still far off, and adding the offset rounds the edges that give its directions. This searches again from
/// `axis` with the vertices kept near their own center, until no vertex lies beyond the simplex.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE CoreSeparation<N, T> distant_closest_points(MinkowskiDifference<N, T>& minkowski,
                                                                         VecArg<N, T> axis) {
    constexpr int max_steps = 64;  // Only curved cores take more than a handful.
    const Vec<N, T> offset = std::exchange(minkowski.offset, Vec<N, T>{});
    const T precision = minkowski.precision();
    Simplex<N, T> simplex;
    Vec<N, T> direction = axis;
    for (int step = 0; step < max_steps; ++step) {
        const MinkowskiPoint<N, T> vertex = minkowski.support(direction);
        if (step > 0 && !(math::dot(vertex.point - simplex.vertices[0].point, axis) > precision)) break;
        if (!add_and_reduce(simplex, vertex, vertex.point + offset, direction)) break;
        // Cores without any size count as distant even where they touch, and then there is no direction.
        axis = math::normalize_or(direction, axis);
    }
    minkowski.offset = offset;
    // Dropping the target into the simplex's plane first keeps the choice between its edges out of the rounding.
    const Vec<N, T> target = -offset + axis * math::dot(simplex.vertices[0].point + offset, axis);
    MinkowskiPoint<N, T> witness = nearest_to_origin(simplex, target);
    witness.point += offset;
    return {.best = {axis, minkowski.gap_along(axis)}, .witness = witness};
}

/// Takes a search that has not ended beyond its limit to the signed distance of the cores.
template <int N, Scalar T>
[[nodiscard]] CoreSeparation<N, T> finish_gjk(MinkowskiDifference<N, T>& minkowski, GjkState<N, T>& state, GjkEnd end) {
    if (end == GjkEnd::Converged) return {.best = state.best, .witness = nearest_to_origin(state.simplex)};
    return run_epa(minkowski, state);
}

/// `hint` is a guess at the normal, or zero.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Separation<N, T> run_gjk_epa(MinkowskiDifference<N, T>& minkowski, T margin,
                                                          const VecArg<N, T>& hint) {
    const T tolerance = minkowski.touch_tolerance();
    // Past twice the tolerance, rounding can no longer bring the shapes back within the margin.
    const T beyond = margin + minkowski.radius + tolerance * T(2);
    GjkState<N, T> state;
    const GjkEnd end = run_gjk(minkowski, first_direction(minkowski, hint), beyond, T(0), state);
    if (end == GjkEnd::Beyond) return {state.best.gap - minkowski.radius, tolerance, state.best.axis};
    if (state.best.gap > (minkowski.a.size() + minkowski.b.size()) * distant_sizes<T>) [[unlikely]]
        return to_world(minkowski, distant_closest_points(minkowski, state.best.axis));
    return to_world(minkowski, finish_gjk(minkowski, state, end));
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Separation<N, T> gjk_epa(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b, T margin,
                                                      const VecArg<N, T>& hint) {
    auto minkowski = MinkowskiDifference<N, T>::of(a, b);
    return run_gjk_epa(minkowski, margin, hint);
}
GRAZE_ENTRY_POINT(gjk_epa);

/// Stops as soon as the answer is known. `axis` is the hint, and then the best axis found.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool gjk_intersects(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b, T margin,
                                                 VecArg<N, T>& axis) {
    auto minkowski = MinkowskiDifference<N, T>::of(a, b);
    const T tolerance = minkowski.touch_tolerance();
    const T limit = margin + minkowski.radius + tolerance;
    GjkState<N, T> state;
    const GjkEnd end = run_gjk(minkowski, first_direction(minkowski, axis), limit, limit, state);
    axis = state.best.axis;
    if (end == GjkEnd::Beyond) return false;
    // A simplex that holds the origin shows an overlap under any tolerance.
    if (is_coarse(tolerance, minkowski.lesser_size()) && state.simplex.count <= N &&
        is_coarse(tolerance, PairExtents<N, T>(a, b).lesser_size())) [[unlikely]]
        return narrowed(a, b, margin, run_gjk_epa(minkowski, margin, axis)).is_within(margin);
    return end != GjkEnd::Unresolved || run_epa(minkowski, state).best.gap <= limit;
}
GRAZE_ENTRY_POINT(gjk_intersects);

}  // namespace GRAZE_NAMESPACE::detail
