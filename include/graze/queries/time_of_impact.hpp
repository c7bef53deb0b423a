#pragma once

#include <graze/detail/queries/time_of_impact.hpp>
#include <graze/queries/sweep.hpp>

namespace GRAZE_NAMESPACE {

/// As `sweep`, for two shapes that each go from one pose to another: its origin moves in a line, and it rotates at a
/// constant rate along the shorter arc. The time is never late. At it the gap is within rounding, unless `converged`
/// is false. A pose with a NaN in it hits nothing.
template <Shape A, Shape B>
[[nodiscard]] std::optional<Hit<dimension_of<A>, ScalarOf<A>>> time_of_impact(
    const A& a, const PoseOf<A>& from_a, const PoseOf<A>& to_a, const B& b, const PoseOf<A>& from_b,
    const PoseOf<A>& to_b, const SweepOptions<ScalarOf<A>>& options = {}) {
    using namespace detail;
    if (!is_usable(from_a) || !is_usable(to_a) || !is_usable(from_b) || !is_usable(to_b) || has_non_finite(a, b))
        return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else
        return proxy_time_of_impact(ProxyOf<A>(proxy_of(a)), {from_a, to_a}, ProxyOf<A>(proxy_of(b)), {from_b, to_b},
                                    options);
}

}  // namespace GRAZE_NAMESPACE
