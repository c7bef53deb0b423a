#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// What a query on two convex shapes leaves for the next one on the same pair. A stale cache only costs time.
template <int N, Scalar T>
struct PairCache {
    Vec<N, T> axis{};  ///< From `a` to `b`; zero when nothing is known.
};

template <int N, Scalar T>
struct QueryOptions {
    T margin{};  ///< Gaps up to this count as contact, with a negative depth.
    PairCache<N, T>* cache = nullptr;
};

template <Scalar T>
struct SweepOptions {
    T skin{};                   ///< The gap to leave. A shape that starts within it counts as touching.
    bool allow_escape = false;  ///< A shape that starts overlapping counts as touching, and may move out or along.
};

GRAZE_ALIASES(PairCache);
GRAZE_ALIASES(QueryOptions);

template <Shape S>
using QueryOptionsOf = QueryOptions<dimension_of<S>, ScalarOf<S>>;

}  // namespace GRAZE_NAMESPACE
