#pragma once

#include <graze/narrowphase/composite/leaks.hpp>

namespace graze {
namespace detail {

template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> sweep_forms(const ConvexForm<N, T>& a, const VecArg<N, T>& translation,
                                                   const ConvexForm<N, T>& b, const SweepOptions<T>& options) {
    const ConvexForm<N, T> skinned = grown(a, options.skin);
    const Polar<N, T> travel = Polar<N, T>::of(translation);
    auto touch = first_touch(skinned, travel, b, T(1));
    if (!touch || !blocks(skinned, travel, b, options, *touch)) return {};
    return blocked_hit(b, *touch);
}

template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> sweep_forms(const Form<N, T>& a, const VecArg<N, T>& translation,
                                                   const Form<N, T>& b, const SweepOptions<T>& options) {
    if (a.is_convex() && b.is_convex()) return sweep_forms(a.convex, translation, b.convex, options);
    return sweep_without_leaks(a, translation, options, [&](PartSweep<N, T>& parts) {
        if (parts.needs_rests()) parts.note_rests(b);
        parts.sweep(b);
        return parts.hit();
    });
}

}  // namespace detail

/// Where `a`, moving by `translation`, first runs into `b`; `t` is between 0 and 1. Only motion that goes deeper is
/// blocked, judged part by part, so a shape at rest slides and lifts off. One that starts overlapping hits at 0, with
/// its depth and the way out. A translation with a NaN in it hits nothing.
template <Shape A, Shape B>
[[nodiscard]] std::optional<Hit<dimension_of<A>, ScalarOf<A>>> sweep(const A& a, const VecOf<A>& translation,
                                                                     const B& b,
                                                                     const SweepOptions<ScalarOf<A>>& options = {}) {
    using namespace detail;
    GRAZE_ASSERT(options.skin >= ScalarOf<A>(0), "a skin must not be negative");
    if (!math::is_finite(translation) || turns_away(a, b)) return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else if constexpr (ConvexPair<A, B>) return sweep_forms(form_of(a), translation, form_of(b), options);
    else return sweep_forms(FormOf<A>(form_of(a)), translation, FormOf<A>(form_of(b)), options);
}

}  // namespace graze
