#pragma once

// Exact orientation tests. Floats try `double` under an error bound (Shewchuk, "Adaptive Precision Floating-Point
// Arithmetic and Fast Robust Geometric Predicates", 1997); fusing a multiply and an add only removes a rounding, so the
// bounds hold with contraction too. What they leave open, and all of `Fixed`, is decided in integers.

#include <array>
#include <graze/detail/math/exact_sum.hpp>
#include <graze/detail/math/int_vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Exceeds what a few products lose by underflow, where a relative error bound does not hold.
inline constexpr double underflow_error = 0x1p-1000;

/// Adds `cross(a, b)` to `sum`.
template <Vector2 V>
GRAZE_OWN_COPY void add_cross(ExactSum<2>& sum, const V& a, const V& b) {
    sum.add({a.x, b.y});
    sum.add({-a.y, b.x});
}

/// Adds `dot(a, cross(b, c))` to `sum`.
GRAZE_OWN_COPY inline void add_determinant(ExactSum<3>& sum, const Vec3d& a, const Vec3d& b, const Vec3d& c) {
    for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        sum.add({at(a, i), at(b, j), at(c, k)});
        sum.add({-at(a, i), at(b, k), at(c, j)});
    }
}

GRAZE_OWN_COPY GRAZE_NOINLINE inline int unfiltered_orientation(const Vec2d& a, const Vec2d& b, const Vec2d& c) {
    // Shared corners and edges along an axis are by far the commonest reasons to be here.
    if (b == c || ((a.x == b.x || a.y == c.y) && (a.y == b.y || a.x == c.x))) return 0;
    // Differences of coordinates would round, so the determinant is expanded into products of the inputs.
    ExactSum<2> sum;
    add_cross(sum, a, b);
    add_cross(sum, b, c);
    add_cross(sum, c, a);
    return sum.sign();
}

GRAZE_OWN_COPY GRAZE_NOINLINE inline int unfiltered_orientation(const Vec3d& a, const Vec3d& b, const Vec3d& c,
                                                                const Vec3d& d) {
    if (d == a || d == b || d == c) return 0;
    ExactSum<3> sum;
    add_determinant(sum, b, c, d);
    add_determinant(sum, c, a, d);
    add_determinant(sum, a, b, d);
    add_determinant(sum, b, a, c);
    return sum.sign();
}

/// 1 if `c` lies to the left of the line from `a` to `b`, -1 if to the right, 0 if on it or if `a` equals `b`.
/// Exact for all finite floats, and for `Fixed` coordinates under 2^30.
template <Vector2 V>
[[nodiscard]] GRAZE_INLINE int orientation(const V& a, const V& b, const V& c) {
    if constexpr (FixedVector<V>) {
        const auto raw = [](const V& v) { return IntVec2(v.x.raw(), v.y.raw()); };
        return orientation(raw(a), raw(b), raw(c));
    } else {
        // Shewchuk's bound for this expression is just over 3 * 2^-53.
        constexpr double relative_error = 0x1p-51;
        const Vec2d u = Vec2d(b) - Vec2d(a);
        const Vec2d v = Vec2d(c) - Vec2d(a);
        const double left = u.x * v.y;
        const double right = u.y * v.x;
        const double area = left - right;
        // Overflow fails the comparison.
        if (math::abs(area) > relative_error * (math::abs(left) + math::abs(right)) + underflow_error)
            return area > 0 ? 1 : -1;
        return unfiltered_orientation(Vec2d(a), Vec2d(b), Vec2d(c));
    }
}

/// 1 if `d` lies on the side from which `a`, `b`, `c` run counterclockwise, -1 if on the other, 0 if all four lie in
/// one plane. Exact for all finite floats, and for `Fixed` coordinates under 2^30.
template <Vector3 V>
[[nodiscard]] GRAZE_OWN_COPY int orientation(const V& a, const V& b, const V& c, const V& d) {
    if constexpr (FixedVector<V>) {
        const auto raw = [](const V& v) { return IntVec3(v.x.raw(), v.y.raw(), v.z.raw()); };
        return orientation(raw(a), raw(b), raw(c), raw(d));
    } else {
        // Shewchuk's bound for this expression is just over 7 * 2^-53.
        constexpr double relative_error = 0x1p-50;
        const Vec3d u = Vec3d(b) - Vec3d(a);
        const Vec3d v = Vec3d(c) - Vec3d(a);
        const Vec3d w = Vec3d(d) - Vec3d(a);
        const Vec3d left(u.y * v.z, u.z * v.x, u.x * v.y);
        const Vec3d right(u.z * v.y, u.x * v.z, u.y * v.x);
        const double volume = math::dot(left - right, w);
        // The first products may underflow too. Their error is then multiplied by `w`.
        constexpr double min_product = underflow_error / relative_error;
        const double permanent = math::dot(math::abs(left) + math::abs(right) + min_product, math::abs(w));
        if (math::abs(volume) > relative_error * permanent + underflow_error) return volume > 0 ? 1 : -1;
        return unfiltered_orientation(Vec3d(a), Vec3d(b), Vec3d(c), Vec3d(d));
    }
}

}  // namespace GRAZE_NAMESPACE::detail
