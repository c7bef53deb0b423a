#pragma once

#include <graze/narrowphase/pair_query.hpp>
#include <optional>

namespace graze {
namespace detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::optional<Contact<N, T>> contact_within(const Separation<N, T>& separation, T margin) {
    if (!separation.is_within(margin)) return std::nullopt;
    return Contact<N, T>{{},
                         math::midpoint(separation.point_a, separation.point_b),
                         copy_of(separation.normal),
                         separation.depth(margin),
                         copy_of(separation.point_a),
                         copy_of(separation.point_b)};
}

template <int N, Scalar T>
[[nodiscard]] std::optional<Contact<N, T>> contact_of_forms(const Form<N, T>& a, const Form<N, T>& b,
                                                            const QueryOptions<N, T>& options) {
    const auto deepest = deepest_parts(a, b, options);
    if (!deepest) return {};
    auto result = contact_within(*deepest, options.margin);
    if (result) set_parts(*result, deepest->label_a, deepest->label_b);
    return result;
}

}  // namespace detail

/// For convex shapes, moving `b` by `normal * depth` is the shortest way apart. For others it is the contact of the
/// deepest part. Nothing if the shapes are further apart than the margin.
template <Shape A, Shape B>
[[nodiscard]] GRAZE_INLINE std::optional<Contact<dimension_of<A>, ScalarOf<A>>> contact(
    const A& a, const B& b, const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if (turns_away(a, b)) return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else if constexpr (ConvexPair<A, B>)
        return separate_cached(a, b, options, [&](const auto& result) GRAZE_INLINE_LAMBDA {
            return contact_within(result, options.margin);
        });
    else return contact_of_forms(FormOf<A>(form_of(a)), FormOf<A>(form_of(b)), options);
}

}  // namespace graze
