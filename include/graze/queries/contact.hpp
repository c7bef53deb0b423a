#pragma once

#include <graze/detail/queries/contact.hpp>
#include <optional>

namespace GRAZE_NAMESPACE {

/// For convex shapes, moving `b` by `normal * depth` is the shortest translation that separates them. For others it is
/// the deepest point of their manifolds. Nothing if the shapes are further apart than the margin.
template <Shape A, Shape B>
[[nodiscard]] GRAZE_INLINE std::optional<Contact<dimension_of<A>, ScalarOf<A>>> contact(
    const A& a, const B& b, const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if (has_non_finite(a, b)) return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else if constexpr (ConvexPair<A, B>)
        return cached_closest_features(a, b, options, [&](const auto& result) GRAZE_INLINE_LAMBDA {
            return contact_within(result, options.margin);
        });
    else return proxy_contact(ProxyOf<A>(proxy_of(a)), ProxyOf<A>(proxy_of(b)), options);
}

}  // namespace GRAZE_NAMESPACE
