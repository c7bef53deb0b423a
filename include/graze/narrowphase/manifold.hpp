#pragma once

#include <graze/narrowphase/pair_query.hpp>

namespace graze {
namespace detail {

/// For the pairs that reach their manifold without first looking for a single point of contact.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool collide_directly(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin,
                                                 Manifold<N, T>& result, T& clearance) {
    if constexpr (!std::floating_point<T>) return false;
    else if constexpr (N == 2)
        return a.kind != CoreKind::Point && b.kind != CoreKind::Point &&
               collide_polygons(a, b, margin, result, clearance);
    else return b.kind == CoreKind::Box && has_box_frame(a, b) && collide_boxes(a, b, margin, result, clearance);
}

template <int N, Scalar T>
GRAZE_NOINLINE T separate_and_clip(const Lowerable auto& a, const Lowerable auto& b, const QueryOptions<N, T>& options,
                                   Manifold<N, T>& result) {
    const ConvexForm<N, T>& form_a = as_form(a);
    const ConvexForm<N, T>& form_b = as_form(b);
    const Separation<N, T> separation = separate_cached(form_a, form_b, options);
    if (separation.is_within(options.margin)) build_manifold(form_a, form_b, separation, options.margin, result);
    return separation.clearance(options.margin);
}

/// Fills an empty manifold, or leaves it empty and returns how far beyond the margin the shapes surely are.
template <int N, Scalar T>
GRAZE_KERNEL T convex_manifold(const Lowerable auto& a, const Lowerable auto& b, const QueryOptions<N, T>& options,
                               Manifold<N, T>& result) {
    T clearance(0);
    if (!collide_directly(as_form(a), as_form(b), options.margin, result, clearance))
        return separate_and_clip(a, b, options, result);
    remember(options, result.normal);
    return clearance;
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
    if (turns_away(a, b)) return result;
    if constexpr (!require_same_space<A, B>()) {
    } else if constexpr (ConvexPair<A, B> && (static_kind<A> == CoreKind::Point || static_kind<B> == CoreKind::Point)) {
        separate_cached(a, b, options, [&](const auto& separation) GRAZE_INLINE_LAMBDA {
            if (!separation.is_within(options.margin)) return;
            result.normal = copy_of(separation.normal);
            add_single_point(separation, options.margin, result);
        });
    } else if constexpr (ConvexPair<A, B>) {
        convex_manifold(a, b, options, result);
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
    if (turns_away(a, b)) return;
    if constexpr (!require_same_space<A, B>()) {
    } else if constexpr (ConvexPair<A, B>) {
        if (const auto only = manifold(a, b, options); !only.empty()) visit_and_continue(visit, only);
    } else {
        for_each_form_manifold(FormOf<A>(form_of(a)), FormOf<A>(form_of(b)), options,
                               [&](const auto& patch) { return visit_and_continue(visit, patch); });
    }
}

}  // namespace graze
