#pragma once

#include <graze/detail/queries/sweep.hpp>

namespace GRAZE_NAMESPACE {

/// Where `a`, moving by `translation`, first runs into `b`; `t` is between 0 and 1. Only motion that goes deeper is
/// blocked, judged part by part, so a shape at rest slides and lifts off. One that starts overlapping hits at 0, with
/// its depth and the direction that separates it. A translation with a NaN in it hits nothing.
template <Shape A, Shape B>
[[nodiscard]] std::optional<Hit<dimension_of<A>, ScalarOf<A>>> sweep(const A& a, const VecOf<A>& translation,
                                                                     const B& b,
                                                                     const SweepOptions<ScalarOf<A>>& options = {}) {
    using namespace detail;
    GRAZE_ASSERT(options.skin >= ScalarOf<A>(0), "a skin must not be negative");
    if (!math::is_finite(translation) || has_non_finite(a, b)) return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else if constexpr (ConvexPair<A, B>) return sweep_convex(proxy_of(a), translation, proxy_of(b), options);
    else return sweep_proxies(ProxyOf<A>(proxy_of(a)), translation, ProxyOf<A>(proxy_of(b)), options);
}

}  // namespace GRAZE_NAMESPACE
