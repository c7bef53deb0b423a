#pragma once

// Any two bounded convex forms, by GJK and EPA.

#include <graze/narrowphase/convex/depth_search.hpp>
#include <graze/narrowphase/convex/separation.hpp>

namespace graze::detail {

/// Each point is taken from its own shape. `b` stays put if a sweep has changed the offset.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Separation<N, T> to_world(const Difference<N, T>& difference,
                                                     const CoreSeparation<N, T>& cores) {
    const auto& [axis, gap] = cores.best;
    const Vec<N, T> on_b = cores.witness.on_a + difference.offset - cores.witness.point;
    return {.distance = gap - difference.radius,
            .tolerance = difference.touch_tolerance(),
            .normal = axis,
            .point_a = difference.a.to_world(cores.witness.on_a + axis * difference.a.radius()),
            .point_b = difference.b.to_world(on_b - axis * difference.b.radius())};
}

/// Takes a search that has not ended beyond its limit to the signed distance of the cores.
template <int N, Scalar T>
[[nodiscard]] CoreSeparation<N, T> finish_search(Difference<N, T>& difference, GjkState<N, T>& state, GjkEnd end) {
    if (end == GjkEnd::Converged) return {.best = state.best, .witness = nearest_to_origin(state.simplex)};
    return run_epa(difference, state);
}

/// `hint` is a guess at the normal, or zero.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Separation<N, T> search_difference(Difference<N, T>& difference, T margin,
                                                                const VecArg<N, T>& hint) {
    const T tolerance = difference.touch_tolerance();
    const T beyond = margin + difference.radius + tolerance * T(2);
    GjkState<N, T> state;
    const GjkEnd end = run_gjk(difference, first_direction(difference, hint), beyond, T(0), state);
    if (end == GjkEnd::Beyond) return {state.best.gap - difference.radius, tolerance, state.best.axis};
    return to_world(difference, finish_search(difference, state, end));
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Separation<N, T> separate_by_search(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b,
                                                                 T margin, const VecArg<N, T>& hint) {
    auto difference = Difference<N, T>::of(a, b);
    return search_difference(difference, margin, hint);
}

/// Stops as soon as the answer is known. `axis` is the hint, and then the best axis found.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool touch_by_search(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin,
                                                  VecArg<N, T>& axis) {
    auto difference = Difference<N, T>::of(a, b);
    const T limit = margin + difference.radius + difference.touch_tolerance();
    GjkState<N, T> state;
    const GjkEnd end = run_gjk(difference, first_direction(difference, axis), limit, limit, state);
    axis = state.best.axis;
    if (end == GjkEnd::Unresolved) return run_epa(difference, state).best.gap <= limit;
    return end != GjkEnd::Beyond;
}

}  // namespace graze::detail
