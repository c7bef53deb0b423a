#pragma once

#include <graze/narrowphase/pair_query.hpp>

namespace graze {
namespace detail {

/// Fills an empty manifold, or leaves it empty.
template <int N, Scalar T>
GRAZE_INLINE void convex_manifold(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b,
                                  const QueryOptions<N, T>& options, Manifold<N, T>& result) {
    const Separation<N, T> separation = separate_cached(a, b, options);
    if (separation.is_within(options.margin)) build_manifold(a, b, separation, options.margin, result);
}

template <int N, Scalar T>
void for_each_form_manifold(const Form<N, T>& a, const Form<N, T>& b, const QueryOptions<N, T>& options,
                            std::type_identity_t<FunctionRef<bool(const Manifold<N, T>&)>> visit) {
    if (a.is_convex() && b.is_convex()) {
        Manifold<N, T> only;
        convex_manifold(a.convex, b.convex, options, only);
        if (!only.empty()) visit(only);
    } else {
        for_each_part_contact(a, b, options.margin,
                              [&](const PartContact<N, T>& contact) { return visit(contact.manifold); });
    }
}

}  // namespace detail

/// The patch where two convex shapes meet, empty if they are further apart than the margin. For other shapes it is
/// the deepest of their patches; `for_each_manifold` gives them all.
template <Shape A, Shape B>
[[nodiscard]] GRAZE_INLINE Manifold<dimension_of<A>, ScalarOf<A>> manifold(const A& a, const B& b,
                                                                           const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    Manifold<dimension_of<A>, ScalarOf<A>> result;
    if constexpr (!require_same_space<A, B>()) {
    } else if constexpr (is_round_pair(static_kind<A>, static_kind<B>)) {
        const auto separation = separate_cached(a, b, options);
        if (separation.is_within(options.margin))
            build_manifold(form_of(a), form_of(b), separation, options.margin, result);
    } else if constexpr (ConvexPair<A, B>) {
        convex_manifold(form_of(a), form_of(b), options, result);
    } else {
        for_each_form_manifold(FormOf<A>(form_of(a)), FormOf<A>(form_of(b)), options, [&](const auto& patch) {
            if (result.empty() || patch.deepest().depth > result.deepest().depth) result = patch;
            return true;
        });
    }
    return result;
}

/// Calls `visit(manifold)` for each patch where the shapes meet; it may return false to stop. Contacts with the seams
/// between parts are left out, so a shape that slides over a surface meets only that surface's normal.
template <Shape A, Shape B, std::invocable<const Manifold<dimension_of<A>, ScalarOf<A>>&> Visitor>
void for_each_manifold(const A& a, const B& b, Visitor&& visit, const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if constexpr (!require_same_space<A, B>()) {
    } else if constexpr (ConvexPair<A, B>) {
        if (const auto only = manifold(a, b, options); !only.empty()) visit_and_continue(visit, only);
    } else {
        for_each_form_manifold(FormOf<A>(form_of(a)), FormOf<A>(form_of(b)), options,
                               [&](const auto& patch) { return visit_and_continue(visit, patch); });
    }
}

}  // namespace graze
