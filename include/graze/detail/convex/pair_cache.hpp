#pragma once

// Warm-starting: a pair's last normal is the first direction of its next query.

#include <graze/detail/convex/typed_dispatch.hpp>
#include <graze/queries/options.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<N, T> hint_of(const QueryOptions<N, T>& options) {
    GRAZE_ASSERT(options.margin >= T(0), "a margin must not be negative");
    return options.cache != nullptr ? options.cache->axis : Vec<N, T>{};
}

template <int N, Scalar T>
GRAZE_INLINE void remember(const QueryOptions<N, T>& options, const VecArg<N, T>& axis) {
    if (options.cache != nullptr) options.cache->axis = axis;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Separation<N, T> cached_closest_features(const ConvexProxy<N, T>& a,
                                                                    const ConvexProxy<N, T>& b,
                                                                    const QueryOptions<N, T>& options) {
    const Separation<N, T> result = closest_features(a, b, options.margin, hint_of(options));
    remember(options, result.normal);
    return result;
}

/// Returns `finish(separation)`.
template <ConvexShape A, ConvexShape B, int N, Scalar T, std::invocable<Separation<N, T>> Finish>
GRAZE_INLINE auto cached_closest_features(const A& a, const B& b, const QueryOptions<N, T>& options,
                                          const Finish& finish) {
    return typed_closest_features(a, b, options.margin, hint_of(options),
                                  [&](const Separation<N, T>& result) GRAZE_INLINE_LAMBDA {
                                      remember(options, result.normal);
                                      return finish(result);
                                  });
}

}  // namespace GRAZE_NAMESPACE::detail
