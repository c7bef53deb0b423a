#pragma once

#include <graze/detail/composite/part_sweep.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Tries the path a hair aside in each direction, after the direct sweep has found `hit`.
template <int N, Scalar T, std::invocable<PartSweep<N, T>&> Run, class Found>
[[nodiscard]] GRAZE_NOINLINE Found cast_aside(const ShapeProxy<N, T>& mover, const VecArg<N, T>& translation,
                                              const SweepOptions<T>& options, const Run& run, T nudge,
                                              const Found& hit) {
    const Vec<N, T> direction = math::normalize(translation);
    Vec<N, T> aside = math::normalize(math::perpendicular(direction)) * nudge;
    // Off the axes and their diagonals, where more internal edges are likely.
    constexpr T cos_22_degrees = constant<T>(0.92);
    constexpr T sin_22_degrees = constant<T>(0.38);
    if constexpr (N == 3) aside = aside * cos_22_degrees + math::cross(direction, aside) * sin_22_degrees;
    Found last;
    for (int side = 0; side < 2 * (N - 1); ++side) {
        if constexpr (N == 2) aside = -aside;
        else aside = math::cross(direction, aside);
        const ShapeProxy<N, T> nudged = moved(mover, Pose<N, T>{.position = aside});
        PartSweep<N, T> trial(nudged, translation, options);
        auto blocked = run(trial);
        const bool is_earlier = blocked && (!hit || blocked->t < hit->t);
        if (!is_earlier && trial.edge_graze_distance() == T(0)) return hit;
        if (!is_earlier) continue;  // It ran along an internal edge again, which proves nothing.
        blocked->point -= aside;
        if (!last || std::pair(-blocked->depth, blocked->t) > std::pair(-last->depth, last->t)) last = blocked;
    }
    return last ? last : hit;
}

/// A point that comes down exactly on an internal edge only grazes the part on either side. So where something without
/// width has grazed, its path is tried a hair aside in each direction, and is blocked unless one of those is clear.
/// `run(sweep)` puts the targets to a sweep, and returns the optional hit.
template <int N, Scalar T, std::invocable<PartSweep<N, T>&> Run>
[[nodiscard]] auto watertight_cast(const ShapeProxy<N, T>& mover, const VecArg<N, T>& translation,
                                   const SweepOptions<T>& options, const Run& run) {
    PartSweep<N, T> direct(mover, translation, options);
    auto hit = run(direct);
    if (direct.edge_graze_distance() == T(0) || translation == Vec<N, T>{}) return hit;
    return cast_aside(mover, translation, options, run, direct.edge_graze_distance() * clear_tolerances<T>, hit);
}

}  // namespace GRAZE_NAMESPACE::detail
