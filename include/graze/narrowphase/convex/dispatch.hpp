#pragma once

// Chooses how to separate two convex forms: at compile time where the shapes' types tell, and else by their kinds.

#include <graze/narrowphase/convex/general_pair.hpp>
#include <graze/narrowphase/convex/half_space_pairs.hpp>
#include <graze/narrowphase/convex/round_pairs.hpp>
#include <graze/shapes/shape.hpp>

namespace graze::detail {

constexpr unsigned pair_code(CoreKind a, CoreKind b) { return static_cast<unsigned>(a) * 8 + static_cast<unsigned>(b); }

/// For `a.kind >= b.kind`. False if there is no closed form, or it cannot vouch for its answer.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool separate_ordered(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T /*margin*/,
                                                 Separation<N, T>& result) {
    using enum CoreKind;
    switch (pair_code(a.kind, b.kind)) {
        case pair_code(Point, Point): return separate_points(a, b, result);
        case pair_code(Segment, Point): return separate_segment_point(a, b, result);
        case pair_code(Segment, Segment): return separate_segments(a, b, result);
        case pair_code(Box, Point): return separate_box_point(a, b, result);
        default: return false;
    }
}

/// The separation of two forms, in full if they are within `margin`. `hint` is a guess at the normal, or zero.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Separation<N, T> separate(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin,
                                                       const VecArg<N, T>& hint = {}) {
    const bool swapped = a.kind < b.kind;
    const ConvexForm<N, T>& first = swapped ? b : a;
    const ConvexForm<N, T>& second = swapped ? a : b;
    Separation<N, T> result;
    if (first.kind == CoreKind::HalfSpace) result = separate_half_space(first, second);
    else if (!separate_ordered(first, second, margin, result)) return separate_by_search(a, b, margin, hint);
    return swapped ? result.flipped() : result;
}

/// Whether a pair of kinds has a closed form that is short enough to inline.
constexpr bool is_round_pair(CoreKind a, CoreKind b) {
    using enum CoreKind;
    return (a <= Segment && b <= Segment) || (a == Point && b == Box) || (a == Box && b == Point);
}

/// Whether two forms are within `margin`. `axis` is a guess at the normal or zero, and then a better one.
template <int N, Scalar T>
[[nodiscard]] bool touch(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin, VecArg<N, T>& axis) {
    if (!is_round_pair(a.kind, b.kind) && a.kind != CoreKind::HalfSpace && b.kind != CoreKind::HalfSpace) {
        return touch_by_search(a, b, margin, axis);
    }
    const Separation<N, T> result = separate(a, b, margin, axis);
    axis = result.normal;
    return result.is_within(margin);
}

/// The kind of a shape's core, if its type fixes that.
template <Shape S>
inline constexpr CoreKind static_kind = [] {
    if constexpr (requires { ShapeTraits<S>::kind; }) return ShapeTraits<S>::kind;
    else return CoreKind::Curved;
}();

template <ConvexShape A, ConvexShape B, int N = dimension_of<A>, Scalar T = ScalarOf<A>>
[[nodiscard]] GRAZE_INLINE Separation<N, T> separate_shapes(const A& a, const B& b, T margin,
                                                            const VecArg<N, T>& hint) {
    if constexpr (is_round_pair(static_kind<A>, static_kind<B>)) {
        Separation<N, T> result;
        if constexpr (static_kind<A> < static_kind<B>) {
            if (separate_ordered(form_of(b), form_of(a), margin, result)) [[likely]]
                return result.flipped();
        } else {
            if (separate_ordered(form_of(a), form_of(b), margin, result)) [[likely]]
                return result;
        }
    }
    return separate(form_of(a), form_of(b), margin, hint);
}

}  // namespace graze::detail
