#pragma once

#include <graze/detail/convex/pair_cache.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A half-space has no support points, so it keeps its analytic test.
template <int N, Scalar T>
[[nodiscard]] Separation<N, T> gjk_epa_by_name(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                               const QueryOptions<N, T>& options) {
    if (a.kind == CoreKind::HalfSpace || b.kind == CoreKind::HalfSpace) return closest_features(a, b, options.margin);
    Separation<N, T> result = gjk_epa(a, b, options.margin, hint_of(options));
    confirm(a, b, options.margin, result);
    remember(options, result.normal);
    return result;
}

template <int N, Scalar T>
[[nodiscard]] bool gjk_intersects_by_name(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                          const QueryOptions<N, T>& options) {
    Vec<N, T> axis = hint_of(options);
    const bool has_plane = a.kind == CoreKind::HalfSpace || b.kind == CoreKind::HalfSpace;
    const bool result = has_plane ? intersects(a, b, options.margin, axis)
                                  : gjk_intersects(a, b, options.margin, axis) && are_finite(a, b);
    remember(options, axis);
    return result;
}

}  // namespace GRAZE_NAMESPACE::detail
