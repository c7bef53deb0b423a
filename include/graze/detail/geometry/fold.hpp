#pragma once

// Whether two facets that meet are flat, or fold one way or the other.
//
// Seen along their edge, two triangles are two segments, so 3D and 2D share the test. Rounding a corner by d tilts a
// facet that is h wide by about d / h. A fold within the tilts of both facets may be rounding alone.
//
//     o-----------o - - - - - -
//        first     \  ) the fold
//                   \ second
//                    o

#include <graze/detail/geometry/adjacency.hpp>
#include <graze/detail/simd/lane_tools.hpp>
#include <graze/math/tolerance.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The kind of the same edge, seen from the back.
[[nodiscard]] GRAZE_INLINE constexpr EdgeKind from_behind(EdgeKind kind) {
    // The two folds differ in their low bit, and only they have the high one.
    const auto bits = static_cast<unsigned>(kind);
    return static_cast<EdgeKind>(bits ^ bits >> 1U);
}

/// About 8 degrees. Facets so small that rounding can tilt them further have no plane to share, and neither have two
/// that are folded back onto each other.
template <Scalar T>
inline constexpr T min_flat_cosine = constant<T>(0.99);

/// Each argument is 0 or 1: whether the angle is more than rounding, is concave, and is within `min_flat_cosine`.
[[nodiscard]] GRAZE_INLINE EdgeKind fold_of(unsigned is_clear, unsigned is_concave, unsigned is_level) {
    // Arithmetic, because the kinds of a mesh's edges follow no pattern that a branch could predict.
    const unsigned if_clear = static_cast<unsigned>(EdgeKind::ConvexFold) + is_concave;
    const unsigned if_rounding = static_cast<unsigned>(EdgeKind::Flat) * is_level;
    return static_cast<EdgeKind>(is_clear * if_clear + (1 - is_clear) * if_rounding);
}

/// `sine` and `cosine` are of the angle between the normals, positive if convex. Rounding may have changed it by
/// `tilt`.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE EdgeKind fold_of(T sine, T cosine, T tilt) {
    return fold_of(unsigned{math::abs(sine) > tilt}, unsigned{sine < T(0)}, unsigned{cosine >= min_flat_cosine<T>});
}

/// `tolerance::length`, for a scalar or for lanes.
template <Scalar T, class Value>
[[nodiscard]] GRAZE_INLINE Value own_rounding(const Value& size) {
    return size * (tolerance::length(T(1)) - tolerance::resolution<T>)+tolerance::resolution<T>;
}

/// How far rounding may have moved a corner of a facet along its normal. `reach` is the size of the corner's
/// coordinates along that normal, so a level floor is as exact far from the origin as near it.
template <Scalar T, class Value>
[[nodiscard]] GRAZE_INLINE Value corner_error(const Value& size, const Value& reach) {
    // `Fixed` has the same step everywhere.
    if constexpr (std::same_as<T, Fixed>) return own_rounding<T>(size);
    else return own_rounding<T>(size) + reach * tolerance::epsilon<T>;
}

/// The fold at `b` of a line through `a`, `b` and `c`, whose front is on the right.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY EdgeKind fold_at_corner(const Vec<2, T>& a, const Vec<2, T>& b, const Vec<2, T>& c) {
    const Vec<2, T> first = math::normalize(b - a);
    const Vec<2, T> second = math::normalize(c - b);
    if (first == Vec<2, T>{} || second == Vec<2, T>{}) return EdgeKind::Open;
    const auto tilt = [&](const Vec<2, T>& direction, const Vec<2, T>& end) {
        const T length = math::abs(math::dot(end - b, direction));
        return T(2) * corner_error<T>(length, math::dot(math::abs(math::perpendicular(direction)), math::abs(b))) /
               length;
    };
    return fold_of(math::cross(first, second), math::dot(first, second), tilt(first, a) + tilt(second, c));
}

/// Eight edges from `p` to `q`, each with the third corners of its two triangles.
template <Scalar T>
struct HingeBlock {
    VecBlock<3, T> p;
    VecBlock<3, T> q;
    VecBlock<3, T> apex;
    VecBlock<3, T> other_apex;
};

inline namespace GRAZE_ISA {

/// The folds as seen from the front of the triangles `p`, `q`, `apex`. `Open` if a triangle has no area, but for
/// rounding.
template <Scalar T>
[[nodiscard]] GRAZE_KERNEL std::array<EdgeKind, lane_count> folds_at_edges(const HingeBlock<T>& hinges) {
    using V = VecLanes<3, T>;
    const auto divisor = [](const Lanes<T>& value) GRAZE_INLINE_LAMBDA { return max(value, tolerance::resolution<T>); };
    const auto unit = [&](const V& v) GRAZE_INLINE_LAMBDA {
        // Dividing by the largest component first keeps the square in range.
        const Lanes<T> size = divisor(max_component(abs_of(v)));
        const V scaled(v.x / size, v.y / size, v.z / size);
        return scaled * (T(1) / sqrt(max(dot(scaled, scaled), T(1))));
    };
    const V p = hinges.p;
    const V edge = V(hinges.q) - p;
    const V axis = unit(edge);
    const Lanes<T> length = divisor(dot(edge, axis));
    Lanes<T> tilt = T(0);
    Lanes<T> spare_width = unbounded<T>;
    const auto normal_towards = [&](const V& offset) GRAZE_INLINE_LAMBDA {
        const V across = cross(axis, offset);
        const V normal = unit(across);
        const Lanes<T> width = divisor(dot(across, normal));
        const Lanes<T> along = dot(offset, axis);
        const Lanes<T> size = max(length, max_component(abs_of(offset)));
        const Lanes<T> least_width = width * (length / size);
        spare_width = min(spare_width, least_width - own_rounding<T>(size));
        // An apex beyond an end of the edge levers the errors of the two ends.
        const Lanes<T> lever = T(1) + (abs(along) + abs(length - along)) / max(length, own_rounding<T>(size));
        tilt = tilt + corner_error<T>(size, dot(abs_of(normal), abs_of(p))) * lever / max(width, own_rounding<T>(size));
        return normal;
    };
    const V first = normal_towards(V(hinges.apex) - p);
    const V reversed_second = normal_towards(V(hinges.other_apex) - p);

    const auto has_area = spare_width > T(0);
    const Lanes<T> sine = dot(cross(reversed_second, first), axis);
    const unsigned clear = (has_area & (abs(sine) > tilt)).bits();
    const unsigned concave = (sine < T(0)).bits();
    const unsigned level = (has_area & (-dot(first, reversed_second) >= min_flat_cosine<T>)).bits();
    std::array<EdgeKind, lane_count> kinds;
    for (unsigned i = 0; i < lane_count; ++i) kinds[i] = fold_of(clear >> i & 1U, concave >> i & 1U, level >> i & 1U);
    return kinds;
}

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
