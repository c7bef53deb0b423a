#pragma once

// The algorithms by name, for convex shapes. The plain queries choose among these and the analytic tests by themselves.

#include <graze/detail/queries/algorithms.hpp>
#include <graze/queries/contact.hpp>
#include <graze/queries/distance.hpp>
#include <graze/queries/overlaps.hpp>

namespace GRAZE_NAMESPACE {

/// Gilbert, Johnson and Keerthi's distance algorithm.
namespace gjk {

template <ConvexShape A, ConvexShape B>
[[nodiscard]] bool overlaps(const A& a, const B& b, const QueryOptionsOf<A>& options = {}) {
    if (detail::has_non_finite(a, b)) return false;
    if constexpr (!detail::require_same_space<A, B>()) return false;
    else return detail::gjk_intersects_by_name(detail::proxy_of(a), detail::proxy_of(b), options);
}

template <ConvexShape A, ConvexShape B>
[[nodiscard]] Distance<dimension_of<A>, ScalarOf<A>> distance(const A& a, const B& b,
                                                              const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if (has_non_finite(a, b)) return {{}, unbounded<ScalarOf<A>>};
    const QueryOptionsOf<A> at_any_gap{.margin = unbounded<ScalarOf<A>>, .cache = options.cache};
    if constexpr (!require_same_space<A, B>()) return {};
    else return distance_of(gjk_epa_by_name(proxy_of(a), proxy_of(b), at_any_gap), false);
}

}  // namespace gjk

/// The expanding polytope algorithm, started by GJK.
namespace epa {

template <ConvexShape A, ConvexShape B>
[[nodiscard]] std::optional<Contact<dimension_of<A>, ScalarOf<A>>> contact(const A& a, const B& b,
                                                                           const QueryOptionsOf<A>& options = {}) {
    using namespace detail;
    if (has_non_finite(a, b)) return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else return contact_within(gjk_epa_by_name(proxy_of(a), proxy_of(b), options), options.margin);
}

}  // namespace epa

/// The separating axis test, as the plain queries run it: for a box against a box or triangle in 3D, and for most
/// polygons in 2D. Other pairs have a faster method, and get that.
namespace sat {

template <ConvexShape A, ConvexShape B>
[[nodiscard]] std::optional<Contact<dimension_of<A>, ScalarOf<A>>> contact(const A& a, const B& b) {
    return graze::contact(a, b);
}

template <ConvexShape A, ConvexShape B>
[[nodiscard]] bool overlaps(const A& a, const B& b) {
    return graze::overlaps(a, b);
}

}  // namespace sat
}  // namespace GRAZE_NAMESPACE
