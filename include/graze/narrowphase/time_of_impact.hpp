#pragma once

#include <graze/narrowphase/convex/turning_cast.hpp>
#include <graze/narrowphase/sweep.hpp>
#include <graze/shapes/forms/validation.hpp>

namespace graze {
namespace detail {

/// Finds, in the frame of `other`, whatever a box may touch as `own` moves it.
template <int N, Scalar T>
[[nodiscard]] PartSearch<N, T> path_search(const Aabb<N, T>& box, const Trajectory<N, T>& own,
                                           const Trajectory<N, T>& other, T skin, T limit) {
    if (!is_bounded(box)) return along(box, Vec<N, T>{}, limit);
    const auto center_at = [&](T t) { return other.at(t).to_local(own.at(t).to_world(box.center())); };
    const T stray = relative_curvature(own, other, math::length(box.center())) / T(8);
    const T rounding = tolerance::length(math::max_abs(own.start.position) + math::max_abs(own.velocity) +
                                         math::max_abs(other.velocity));
    const Vec<N, T> reach(math::length(box.half_extents()) + stray + rounding);
    return along(with_tolerance(Aabb<N, T>::around(center_at(T(0)), reach), skin), center_at(T(1)) - center_at(T(0)),
                 limit);
}

/// The forms are given in the frames that their trajectories move.
template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> turning_impact(const Form<N, T>& a, const Trajectory<N, T>& path_a,
                                                      const Form<N, T>& b, const Trajectory<N, T>& path_b, T skin) {
    std::optional<Hit<N, T>> best;
    T limit(1);
    search_parts(a, path_search(bounds_of(b), path_b, path_a, skin, limit), [&](const Part<N, T>& of_a) {
        const ConvexForm<N, T> skinned = grown(of_a.form, skin);
        search_parts(b, path_search(bounds_of(of_a.form), path_a, path_b, skin, limit), [&](const Part<N, T>& of_b) {
            const auto touch = TurningCast<N, T>(skinned, path_a, of_b.form, path_b).run(limit);
            if (touch && (!best || touch->t < best->t || of_b.label.index < best->part_b)) {
                best = hit_on(moved(of_b.form, path_b.at(touch->t)),
                              {touch->t, touch->contact.point_b, -touch->contact.normal});
                best->converged = touch->converged;
                set_parts(*best, of_a.label, of_b.label);
                limit = touch->t;
            }
            return limit;
        });
        return limit;
    });
    return best;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<Hit<N, T>> impact_of_forms(const Form<N, T>& a,
                                                                      const Trajectory<N, T>& path_a,
                                                                      const Form<N, T>& b,
                                                                      const Trajectory<N, T>& path_b,
                                                                      const SweepOptions<T>& options) {
    const Form<N, T> start_a = moved(a, path_a.start);
    const Form<N, T> start_b = moved(b, path_b.start);
    if (path_a.rate() == T(0) && path_b.rate() == T(0)) {
        auto hit = sweep_forms(start_a, path_a.velocity - path_b.velocity, start_b, options);
        if (hit) hit->point += path_b.velocity * hit->t;
        return hit;
    }
    if (!options.allow_escape) {
        const auto contact = deepest_parts(start_a, start_b, {});
        if (contact && contact->distance < -contact->tolerance) return hit_at_start(*contact);
    }
    return turning_impact(a, path_a, b, path_b, options.skin);
}

}  // namespace detail

/// As `sweep`, for two shapes that each go from one pose to another: its origin moves in a line, and it turns at a
/// constant rate along the shorter arc. The time is never late. At it the gap is within rounding, unless `converged`
/// is false. A pose with a NaN in it hits nothing.
template <Shape A, Shape B>
[[nodiscard]] std::optional<Hit<dimension_of<A>, ScalarOf<A>>> time_of_impact(
    const A& a, const PoseOf<A>& from_a, const PoseOf<A>& to_a, const B& b, const PoseOf<A>& from_b,
    const PoseOf<A>& to_b, const SweepOptions<ScalarOf<A>>& options = {}) {
    using namespace detail;
    if (!is_usable(from_a) || !is_usable(to_a) || !is_usable(from_b) || !is_usable(to_b)) return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else return impact_of_forms(FormOf<A>(form_of(a)), {from_a, to_a}, FormOf<A>(form_of(b)), {from_b, to_b}, options);
}

}  // namespace graze
