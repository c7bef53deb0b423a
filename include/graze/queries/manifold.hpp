#pragma once

#include <graze/detail/queries/manifold.hpp>

namespace GRAZE_NAMESPACE {

/// The manifold where two convex shapes meet, empty if they are further apart than the margin. For other shapes it is
/// the deepest of their manifolds; `for_each_manifold` gives them all.
template <Shape A, Shape B>
[[nodiscard]] GRAZE_INLINE Manifold<dimension_of<A>, ScalarOf<A>> manifold(const A& a, const B& b,
                                                                           const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    Manifold<dimension_of<A>, ScalarOf<A>> result;
    if (has_non_finite(a, b)) return result;
    if constexpr (!require_same_space<A, B>()) {
    } else if constexpr (ConvexPair<A, B> && (static_kind<A> == CoreKind::Point || static_kind<B> == CoreKind::Point)) {
        cached_closest_features(a, b, options, [&](const auto& separation) GRAZE_INLINE_LAMBDA {
            if (!separation.is_within(options.margin)) return;
            result.normal = copy_of(separation.normal);
            add_single_point(separation, options.margin, result);
        });
    } else if constexpr (ConvexPair<A, B>) {
        if constexpr (is_compiled) convex_proxy_manifold(proxy_of(a), proxy_of(b), options, result);
        else convex_manifold(a, b, options, result);
    } else {
        for_each_proxy_manifold(ProxyOf<A>(proxy_of(a)), ProxyOf<A>(proxy_of(b)), options, [&](const auto& clipped) {
            if (result.empty() || clipped.deepest().depth > result.deepest().depth) result = clipped;
            return true;
        });
    }
    return result;
}

/// Calls `visit(manifold)` for each manifold where the shapes meet; it may return false to stop. Contacts with the
/// internal edges between parts are left out, so a shape that slides over a surface meets only that surface's normal.
template <Shape A, Shape B, std::invocable<const Manifold<dimension_of<A>, ScalarOf<A>>&> Visitor>
void for_each_manifold(const A& a, const B& b, Visitor&& visit, const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if (has_non_finite(a, b)) return;
    if constexpr (!require_same_space<A, B>()) {
    } else if constexpr (ConvexPair<A, B>) {
        if (const auto only = manifold(a, b, options); !only.empty()) visit_and_continue(visit, only);
    } else {
        for_each_proxy_manifold(ProxyOf<A>(proxy_of(a)), ProxyOf<A>(proxy_of(b)), options,
                                [&](const auto& clipped) { return visit_and_continue(visit, clipped); });
    }
}

}  // namespace GRAZE_NAMESPACE
