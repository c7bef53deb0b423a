#pragma once

// The algorithms by name, for convex shapes. The plain queries choose among these and the closed forms by themselves.

#include <graze/narrowphase/contact.hpp>
#include <graze/narrowphase/convex/axis_search.hpp>
#include <graze/narrowphase/distance.hpp>

namespace graze {
namespace detail {

/// A half-space has no support points, so it keeps its closed form.
template <int N, Scalar T>
[[nodiscard]] Separation<N, T> separate_by_support(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b,
                                                   const QueryOptions<N, T>& options) {
    if (a.kind == CoreKind::HalfSpace || b.kind == CoreKind::HalfSpace) return separate(a, b, options.margin);
    const Separation<N, T> result = separate_by_search(a, b, options.margin, hint_of(options));
    remember(options, result.normal);
    return result;
}

}  // namespace detail

/// Gilbert, Johnson and Keerthi's distance algorithm.
namespace gjk {

template <ConvexShape A, ConvexShape B>
[[nodiscard]] bool overlaps(const A& a, const B& b, const QueryOptionsOf<A>& options = {}) {
    static_assert(detail::require_same_space<A, B>());
    if (detail::turns_away(a, b)) return false;
    const auto form_a = detail::form_of(a);
    const auto form_b = detail::form_of(b);
    VecOf<A> axis = detail::hint_of(options);
    const bool has_plane = form_a.kind == detail::CoreKind::HalfSpace || form_b.kind == detail::CoreKind::HalfSpace;
    const bool result = has_plane ? detail::touch(form_a, form_b, options.margin, axis)
                                  : detail::touch_by_search(form_a, form_b, options.margin, axis);
    detail::remember(options, axis);
    return result;
}

template <ConvexShape A, ConvexShape B>
[[nodiscard]] Distance<dimension_of<A>, ScalarOf<A>> distance(const A& a, const B& b,
                                                              const QueryOptionsOf<A>& options = {}) {
    static_assert(detail::require_same_space<A, B>());
    if (detail::turns_away(a, b)) return {{}, unbounded<ScalarOf<A>>};
    const QueryOptionsOf<A> at_any_gap{.margin = unbounded<ScalarOf<A>>, .cache = options.cache};
    return detail::distance_of(detail::separate_by_support(detail::form_of(a), detail::form_of(b), at_any_gap), false);
}

}  // namespace gjk

/// The expanding polytope algorithm, started by GJK.
namespace epa {

template <ConvexShape A, ConvexShape B>
[[nodiscard]] std::optional<Contact<dimension_of<A>, ScalarOf<A>>> contact(const A& a, const B& b,
                                                                           const QueryOptionsOf<A>& options = {}) {
    static_assert(detail::require_same_space<A, B>());
    if (detail::turns_away(a, b)) return {};
    return detail::contact_within(detail::separate_by_support(detail::form_of(a), detail::form_of(b), options),
                                  options.margin);
}

}  // namespace epa

/// The separating axis test, for boxes, triangles and hulls. Shapes without faces go to GJK and EPA.
namespace sat {

template <ConvexShape A, ConvexShape B>
[[nodiscard]] std::optional<Contact<dimension_of<A>, ScalarOf<A>>> contact(const A& a, const B& b) {
    static_assert(detail::require_same_space<A, B>());
    if (detail::turns_away(a, b)) return {};
    const auto form_a = detail::form_of(a);
    const auto form_b = detail::form_of(b);
    if (!detail::suits_axis_search(form_a, form_b)) return epa::contact(a, b);
    return detail::contact_within(detail::separate_by_axes(form_a, form_b), ScalarOf<A>(0));
}

template <ConvexShape A, ConvexShape B>
[[nodiscard]] bool overlaps(const A& a, const B& b) {
    return sat::contact(a, b).has_value();
}

}  // namespace sat
}  // namespace graze
