#pragma once

#include <graze/narrowphase/pair_query.hpp>

namespace graze {
namespace detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool forms_overlap(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b,
                                              const QueryOptions<N, T>& options) {
    Vec<N, T> axis = hint_of(options);
    const bool result = touch(a, b, options.margin, axis);
    remember(options, axis);
    return result;
}

template <int N, Scalar T>
[[nodiscard]] bool forms_overlap(const Form<N, T>& a, const Form<N, T>& b, const QueryOptions<N, T>& options) {
    return a.is_convex() && b.is_convex() ? forms_overlap(a.convex, b.convex, options)
                                          : any_parts_touch(a, b, options.margin);
}

template <ConvexShape A, ConvexShape B, int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool convex_shapes_overlap(const A& a, const B& b, const QueryOptions<N, T>& options) {
    if constexpr (N == 3 && std::floating_point<T> && static_kind<A> == CoreKind::Box &&
                  static_kind<B> == CoreKind::Box) {
        const Nearness nearness = box_nearness(a, b, options.margin);
        if (nearness != Nearness::Unsure) return nearness == Nearness::Touching;
    }
    return forms_overlap(form_of(a), form_of(b), options);
}

}  // namespace detail

/// Whether the shapes share a point, or are within the margin. Touching counts, and so does a gap of mere rounding.
template <Shape A, Shape B>
[[nodiscard]] GRAZE_INLINE bool overlaps(const A& a, const B& b, const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if (turns_away(a, b)) return false;
    if constexpr (!require_same_space<A, B>()) return false;
    else if constexpr (is_round_pair(static_kind<A>, static_kind<B>))
        return separate_cached(a, b, options, [&](const auto& result) { return result.is_within(options.margin); });
    else if constexpr (ConvexPair<A, B>) return convex_shapes_overlap(a, b, options);
    else return forms_overlap(FormOf<A>(form_of(a)), FormOf<A>(form_of(b)), options);
}

/// Whether the shapes overlap by more than rounding. Touching does not count.
template <Shape A, Shape B>
[[nodiscard]] bool penetrates(const A& a, const B& b) {
    using namespace detail;
    if (turns_away(a, b)) return false;
    if constexpr (!require_same_space<A, B>()) {
        return false;
    } else if constexpr (ConvexPair<A, B>) {
        return separate_cached(a, b, QueryOptionsOf<A>{},
                               [](const auto& result) { return result.distance < -result.tolerance; });
    } else {
        const auto result = deepest_parts(FormOf<A>(form_of(a)), FormOf<A>(form_of(b)), {});
        return result && result->distance < -result->tolerance;
    }
}

}  // namespace graze
