#pragma once

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/queries/pair_query.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool convex_proxies_overlap(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                                       const QueryOptions<N, T>& options) {
    Vec<N, T> axis = hint_of(options);
    const bool result = intersects(a, b, options.margin, axis);
    remember(options, axis);
    return result;
}

template <int N, Scalar T>
[[nodiscard]] bool proxies_overlap(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b,
                                   const QueryOptions<N, T>& options) {
    if (const auto twin = avx2_twin<proxies_overlap<N, T>>()) return twin(a, b, options);
    return a.is_convex() && b.is_convex() ? convex_proxies_overlap(a.convex, b.convex, options)
                                          : any_parts_intersect(a, b, options.margin);
}
GRAZE_ENTRY_POINT(proxies_overlap);

template <ConvexShape A, ConvexShape B, int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool convex_shapes_overlap(const A& a, const B& b, const QueryOptions<N, T>& options) {
    if constexpr (RunsTyped<FastPath::Intersects, A, B>) {
        const FastPathResult answer = try_typed_intersects(a, b, options.margin);
        if (answer != FastPathResult::Undecided) return answer == FastPathResult::Hit;
    }
    return convex_proxies_overlap(proxy_of(a), proxy_of(b), options);
}

}  // namespace GRAZE_NAMESPACE::detail
