#pragma once

// Chooses how to separate two convex forms: at compile time where the shapes' types tell, and else by their kinds.

#include <algorithm>
#include <graze/narrowphase/convex/box_pairs.hpp>
#include <graze/narrowphase/convex/general_pair.hpp>
#include <graze/narrowphase/convex/half_space_pairs.hpp>
#include <graze/narrowphase/convex/polygon_pairs.hpp>
#include <graze/narrowphase/convex/round_pairs.hpp>
#include <graze/narrowphase/convex/triangle_pairs.hpp>
#include <graze/shapes/shape.hpp>

namespace graze::detail {

/// The kind of a shape's core, if its type fixes that, and else `Curved`.
template <Shape S>
inline constexpr CoreKind static_kind = [] {
    if constexpr (requires { ShapeTraits<S>::kind; }) return ShapeTraits<S>::kind;
    else return CoreKind::Curved;
}();

/// Large closed forms are compiled out of line, once for forms and once for each pair of shape types. Lowering the
/// shapes in there keeps their forms in registers.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE const ConvexForm<N, T>& as_form(const ConvexForm<N, T>& form) {
    return form;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the caller's own expression
}

template <ConvexShape S>
[[nodiscard]] GRAZE_INLINE auto as_form(const S& shape) {
    return form_of(shape);
}

/// A convex shape, or its form.
template <class S>
concept Lowerable = requires(const S& shape) { detail::as_form(shape); };

constexpr unsigned pair_code(CoreKind a, CoreKind b) { return static_cast<unsigned>(a) * 8 + static_cast<unsigned>(b); }

/// Whether a pair of kinds has a closed form that is short enough to inline.
constexpr bool is_round_pair(CoreKind a, CoreKind b) {
    using enum CoreKind;
    return (a <= Segment && b <= Segment) || (a == Point && b == Box) || (a == Box && b == Point);
}

/// The closed form for kinds with `A >= B`. False if there is none, or it cannot vouch for its answer. In 2D, `Hull`
/// stands for any polygon. `Fixed` has no vector instructions, so GJK serves it better than lanes would.
template <CoreKind A, CoreKind B, int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool closed_form(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin,
                                            Separation<N, T>& result) {
    using enum CoreKind;
    if constexpr (A == Point) return separate_points(a, b, margin, result);
    else if constexpr (A == Segment && B == Point) return separate_segment_point(a, b, margin, result);
    else if constexpr (A == Segment) return separate_segments(a, b, margin, result);
    else if constexpr (A == Box && B == Point) return separate_box_point(a, b, margin, result);
    else if constexpr (!std::floating_point<T> || (N == 3 && A != Box && !(A == Triangle && B <= Segment)))
        return false;
    else if constexpr (N == 2 && B == Point) return separate_polygon_point(a, b, margin, result);
    else if constexpr (N == 2) return separate_polygons(a, b, margin, result);
    else if constexpr (A == Triangle) return separate_triangle_round < B == Segment > (a, b, result);
    else if constexpr (B == Segment) return a.rigid && separate_box_segment(a, b, result);
    else if constexpr (B == Triangle) return a.rigid && separate_from_box<LocalTriangle<T>>(a, b, margin, result);
    else return a.rigid && b.rigid && separate_from_box<LocalBox<T>>(a, b, margin, result);
}

template <CoreKind A, CoreKind B, int N, Scalar T>
[[nodiscard]] GRAZE_KERNEL bool call_closed_form(const Lowerable auto& a, const Lowerable auto& b, T margin,
                                                 Separation<N, T>& result) {
    return closed_form<A, B>(as_form(a), as_form(b), margin, result);
}

/// For `a.kind >= b.kind`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool separate_ordered(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin,
                                                 Separation<N, T>& result) {
    using enum CoreKind;
    // Callers with forms need the normal of shapes that are apart, too.
    constexpr T no_cutoff = unbounded<T>;
    switch (pair_code(a.kind, b.kind)) {
        case pair_code(Point, Point): return closed_form<Point, Point>(a, b, no_cutoff, result);
        case pair_code(Segment, Point): return closed_form<Segment, Point>(a, b, no_cutoff, result);
        case pair_code(Segment, Segment): return closed_form<Segment, Segment>(a, b, no_cutoff, result);
        case pair_code(Box, Point): return closed_form<Box, Point>(a, b, no_cutoff, result);
        default: break;
    }
    if (a.kind == HalfSpace) {
        result = separate_half_space(a, b);
        return true;
    }
    if constexpr (N == 2) {
        return b.kind == Point ? call_closed_form<Hull, Point>(a, b, margin, result)
                               : call_closed_form<Hull, Hull>(a, b, margin, result);
    } else {
        switch (pair_code(a.kind, b.kind)) {
            case pair_code(Triangle, Point): return call_closed_form<Triangle, Point>(a, b, margin, result);
            case pair_code(Triangle, Segment): return call_closed_form<Triangle, Segment>(a, b, margin, result);
            case pair_code(Box, Segment): return call_closed_form<Box, Segment>(a, b, margin, result);
            case pair_code(Box, Triangle): return call_closed_form<Box, Triangle>(a, b, margin, result);
            case pair_code(Box, Box): return call_closed_form<Box, Box>(a, b, margin, result);
            default: return false;
        }
    }
}

/// Any closed form, in either order. On failure, `result.normal` may still be a good hint.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool separate_directly(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin,
                                                    Separation<N, T>& result) {
    const bool swapped = a.kind < b.kind;
    const bool found = separate_ordered(swapped ? b : a, swapped ? a : b, margin, result);
    if (swapped) result = result.flipped();
    return found;
}

/// The separation of two forms, in full if they are within `margin`. `hint` is a guess at the normal, or zero.
template <int N, Scalar T>
[[nodiscard]] Separation<N, T> separate(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin,
                                        const VecArg<N, T>& hint = {}) {
    Separation<N, T> result;
    if (!separate_directly(a, b, margin, result))
        result = separate_by_search(a, b, margin, hint == Vec<N, T>{} ? result.normal : hint);
    return result;
}

/// Whether a pair has no closed form.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool suits_search(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b) {
    const CoreKind greater = a.kind < b.kind ? b.kind : a.kind;
    if (is_round_pair(a.kind, b.kind) || greater == CoreKind::HalfSpace) return false;
    if (!std::floating_point<T> || !a.rigid || !b.rigid || greater == CoreKind::Curved) return true;
    const auto is_large = [](const ConvexForm<N, T>& form) GRAZE_INLINE_LAMBDA {
        return form.kind == CoreKind::Hull && (N == 3 || form.hull().face_count > lane_count);
    };
    return is_large(a) || is_large(b) || (N == 3 && a.kind == CoreKind::Triangle && b.kind == CoreKind::Triangle);
}

template <Shape A, Shape B>
inline constexpr bool has_static_kinds = std::max(static_kind<A>, static_kind<B>) <= CoreKind::Box;

/// Whether the types of two shapes settle which closed form is theirs. In 2D every other kind that has one is a
/// polygon.
template <ConvexShape A, ConvexShape B>
inline constexpr bool has_typed_form =
    has_static_kinds<A, B> || (dimension_of<A> == 2 && std::floating_point<ScalarOf<A>>);

template <ConvexShape A, ConvexShape B, int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool separate_typed(const A& a, const B& b, T margin, Separation<N, T>& result) {
    constexpr CoreKind first = static_kind<A>;
    constexpr CoreKind second = static_kind<B>;
    if constexpr (first < second) {
        const bool found = separate_typed(b, a, margin, result);
        result = result.flipped();
        return found;
    } else if constexpr (is_round_pair(first, second) || (N == 2 && second == CoreKind::Point)) {
        return closed_form<first, second>(form_of(a), form_of(b), margin, result);
    } else {
        return call_closed_form<first, second>(a, b, margin, result);
    }
}

/// For the pairs that `separate_typed` does not take, or gives up on.
template <ConvexShape A, ConvexShape B, int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Separation<N, T> separate_leftover(const A& a, const B& b, T margin, Vec<N, T> hint) {
    if constexpr (!has_static_kinds<A, B>) {
        if (!suits_search(form_of(a), form_of(b))) return separate(form_of(a), form_of(b), margin, hint);
    }
    Difference<N, T> difference(form_of(a), form_of(b));
    return search_difference(difference, margin, hint);
}

/// Returns `finish(separation)`, which lets a closed form hand over its answer in registers. For shapes further apart
/// than `margin`, that may be just an unbounded distance.
template <ConvexShape A, ConvexShape B, class Finish, int N = dimension_of<A>, Scalar T = ScalarOf<A>>
    requires std::invocable<Finish, Separation<N, T>>
GRAZE_INLINE auto separate_shapes(const A& a, const B& b, T margin, const VecArg<N, T>& hint, const Finish& finish) {
    Separation<N, T> result;
    if constexpr (has_typed_form<A, B>) {
        if (separate_typed(a, b, margin, result)) [[likely]]
            return finish(result);
    }
    return finish(separate_leftover<A, B, N, T>(a, b, margin, hint == Vec<N, T>{} ? copy_of(result.normal) : hint));
}

/// A quick answer for two true boxes in 3D.
template <Scalar T>
[[nodiscard]] GRAZE_KERNEL Nearness box_nearness(const Lowerable auto& a, const Lowerable auto& b, T margin) {
    return boxes_touch(as_form(a), as_form(b), margin);
}

/// The planes of a solid hull settle most points.
template <int N, Scalar T>
[[nodiscard]] Nearness hull_nearness(const ConvexForm<N, T>& form, const ConvexForm<N, T>& ball, T margin) {
    const Polytope<N, T>& hull = form.hull();
    if (!form.rigid || hull.rank != N) return Nearness::Unsure;
    const Vec<N, T> local = math::multiply_transposed(form.axes, ball.origin - form.origin);
    Lanes<T> heights = -unbounded<T>;
    for (std::size_t i = 0; i < hull.normal_blocks.size(); ++i)
        heights = max(heights, dot(VecLanes<N, T>(hull.normal_blocks[i]), VecLanes<N, T>(local)) -
                                   Lanes<T>::load(&hull.offsets[i * lane_count]));
    const T height = spread_max(heights).first();
    const T radius = form.radius + ball.radius;
    const T doubt =
        T(16) * tolerance::placement(math::max_abs(hull.bounds.min) + math::max_abs(hull.bounds.max) + radius,
                                     math::max_abs(ball.origin));
    if (height > margin + radius + doubt) return Nearness::Apart;
    // Near a sharp corner, the planes' slack reaches far past the hull.
    return height < -doubt * T(16) && math::is_finite(local) ? Nearness::Touching : Nearness::Unsure;
}

/// Whether two forms are within `margin`. `axis` is a guess at the normal or zero, and then one that is no worse.
template <int N, Scalar T>
[[nodiscard]] bool touch(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, T margin, VecArg<N, T>& axis) {
    if constexpr (N == 3 && std::floating_point<T>) {
        Nearness nearness = Nearness::Unsure;
        if (b.kind == CoreKind::Box && has_box_frame(a, b)) nearness = box_nearness(a, b, margin);
        else if (a.kind == CoreKind::Hull && b.kind == CoreKind::Point) nearness = hull_nearness(a, b, margin);
        else if (b.kind == CoreKind::Hull && a.kind == CoreKind::Point) nearness = hull_nearness(b, a, margin);
        if (nearness != Nearness::Unsure) return nearness == Nearness::Touching;
    }
    if (suits_search(a, b)) return touch_by_search(a, b, margin, axis);
    const Separation<N, T> result = separate(a, b, margin, axis);
    axis = result.normal;
    return result.is_within(margin);
}

}  // namespace graze::detail
