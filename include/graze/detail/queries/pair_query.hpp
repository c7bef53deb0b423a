#pragma once

// What the queries on two shapes have in common.

#include <graze/detail/composite/part_contacts.hpp>
#include <graze/detail/convex/pair_cache.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/proxy/validation.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Shape S>
using ProxyOf = ShapeProxy<dimension_of<S>, ScalarOf<S>>;

template <class A, class B>
concept ConvexPair = ConvexShape<A> && ConvexShape<B>;

/// A shape with a NaN touches nothing: the pair tests check for one before they report a contact. Under `-ffast-math`
/// they need not get that far, so there a query first checks for such shapes. Elsewhere this costs nothing.
template <Shape... S>
[[nodiscard]] GRAZE_INLINE bool has_non_finite([[maybe_unused]] const S&... shapes) {
    if constexpr (assumes_finite_math) return (!is_finite(proxy_of(shapes)) || ...);
    else return false;
}

/// The separation of the deepest parts, if any are within the margin.
template <int N, Scalar T>
[[nodiscard]] std::optional<PartSeparation<N, T>> deepest_parts(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b,
                                                                const QueryOptions<N, T>& options) {
    if (const auto twin = avx2_twin<deepest_parts<N, T>>()) return twin(a, b, options);
    if (a.is_convex() && b.is_convex()) {
        const Separation<N, T> result = cached_closest_features(a.convex, b.convex, options);
        return result.is_within(options.margin) ? std::optional(PartSeparation<N, T>{result}) : std::nullopt;
    }
    return deepest_part_contact(a, b, options.margin);
}
GRAZE_ENTRY_POINT(deepest_parts);

}  // namespace GRAZE_NAMESPACE::detail
