#pragma once

#include <graze/detail/queries/overlaps.hpp>

namespace GRAZE_NAMESPACE {

/// Whether the shapes share a point, or are within the margin. Touching counts, and so does a gap of mere rounding.
template <Shape A, Shape B>
[[nodiscard]] GRAZE_INLINE bool overlaps(const A& a, const B& b, const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if (has_non_finite(a, b)) return false;
    if constexpr (!require_same_space<A, B>()) return false;
    else if constexpr (InlinedPair<A, B>)
        return cached_closest_features(a, b, options,
                                       [&](const auto& result) { return result.is_within(options.margin); });
    else if constexpr (ConvexPair<A, B>) return convex_shapes_overlap(a, b, options);
    else return proxies_overlap(ProxyOf<A>(proxy_of(a)), ProxyOf<A>(proxy_of(b)), options);
}

/// Whether the shapes overlap by more than rounding. Touching does not count.
template <Shape A, Shape B>
[[nodiscard]] bool penetrates(const A& a, const B& b) {
    using namespace detail;
    if (has_non_finite(a, b)) return false;
    if constexpr (!require_same_space<A, B>()) {
        return false;
    } else if constexpr (ConvexPair<A, B>) {
        return cached_closest_features(a, b, QueryOptionsOf<A>{},
                                       [](const auto& result) { return result.distance < -result.tolerance; });
    } else {
        const auto result = deepest_parts(ProxyOf<A>(proxy_of(a)), ProxyOf<A>(proxy_of(b)), {});
        return result && result->distance < -result->tolerance;
    }
}

}  // namespace GRAZE_NAMESPACE
