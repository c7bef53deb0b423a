#pragma once

// GLM supplies storage and + - * /. Its functions refuse `Fixed`, so graze has its own; call them qualified.

#include <array>
#include <bit>
#include <cstddef>
#include <glm/glm.hpp>
#include <graze/math/fixed_text.hpp>
#include <graze/math/scalar.hpp>
#include <type_traits>

namespace GRAZE_NAMESPACE {

template <int N, class T>
using Vec = glm::vec<N, T>;

/// A vector parameter from which nothing is deduced: it takes braces, and works under `GLM_FORCE_SIZE_T_LENGTH`.
template <int N, class T>
using VecArg = std::type_identity_t<Vec<N, T>>;

using Vec2f = Vec<2, float>;
using Vec3f = Vec<3, float>;
using Vec2d = Vec<2, double>;
using Vec3d = Vec<3, double>;
using Vec2x = Vec<2, Fixed>;
using Vec3x = Vec<3, Fixed>;

// Newer GLM negates these by subtracting from zero, which loses the sign of a zero. No result may depend on its
// version.
[[nodiscard]] GRAZE_INLINE GLM_CONSTEXPR Vec3f operator-(const Vec3f& v) { return {-v.x, -v.y, -v.z}; }
[[nodiscard]] GRAZE_INLINE GLM_CONSTEXPR Vec3d operator-(const Vec3d& v) { return {-v.x, -v.y, -v.z}; }

namespace detail {

template <class V>
inline constexpr int vector_size = 0;

template <glm::length_t L, Scalar T, glm::qualifier Q>
inline constexpr int vector_size<glm::vec<L, T, Q>> = static_cast<int>(L);

template <class V>
concept Vector2 = (vector_size<V> == 2);

template <class V>
concept Vector3 = (vector_size<V> == 3);

}  // namespace detail

/// A GLM vector of 2 or 3 scalars.
template <class V>
concept Vector = detail::Vector2<V> || detail::Vector3<V>;

namespace detail {

template <class V>
concept FixedVector = Vector<V> && std::same_as<typename V::value_type, Fixed>;

/// A vector or matrix indexed by any integer type, whichever GLM was set to expect.
template <class V>
GRAZE_INLINE auto& at(V& indexed, std::integral auto index) {
    return indexed[static_cast<glm::length_t>(index)];
}

/// The vector of `function(0)`, `function(1)` and so on.
template <Vector V, class F>
GRAZE_INLINE V generate(const F& function) {
    if constexpr (Vector2<V>) return V(function(0), function(1));
    else return V(function(0), function(1), function(2));
}

template <FixedVector V>
GRAZE_INLINE Uint128 wide_dot(const V& a, const V& b) {
    const Uint128 sum = signed_product(a.x.raw(), b.x.raw()) + signed_product(a.y.raw(), b.y.raw());
    if constexpr (Vector2<V>) return sum;
    else return sum + signed_product(a.z.raw(), b.z.raw());
}

template <FixedVector V>
GRAZE_OWN_COPY Fixed fixed_dot(const V& a, const V& b) {
    return fixed_from_wide(wide_dot(a, b));
}

template <FixedVector V>
GRAZE_OWN_COPY V shifted_to_unit_range(const V& v) {
    const auto bits = static_cast<std::uint64_t>(math::abs(v.x).raw() | math::abs(v.y).raw() |
                                                 math::abs(at(v, vector_size<V> - 1)).raw());
    // A value from 1 to 2 has 33 bits. The OR has the leading bit of the largest component.
    const int excess = static_cast<int>(std::bit_width(bits)) - 33;
    const int up = excess < 0 ? -excess : 0;
    const int down = excess < 0 ? 0 : excess;
    // Rounds towards zero, so that negating `v` negates the result.
    const std::int64_t dropped = (std::int64_t{1} << down) - 1;
    return generate<V>([&](int axis) {
        const std::int64_t raw = at(v, axis).raw();
        return Fixed::from_raw((raw + (raw >> 63U & dropped)) >> down << up);
    });
}

template <FixedVector V>
GRAZE_INLINE V fixed_unit_or(const V& v, const V& fallback) {
    const Uint128 square = wide_dot(v, v);
    if (square == Uint128(0)) return fallback;
    const WideRoot length = WideRoot::of(square);
    return generate<V>([&](int axis)
                           GRAZE_INLINE_LAMBDA { return Fixed::from_raw(length.fraction(at(v, axis).raw())); });
}

template <std::floating_point T>
GRAZE_INLINE T difference_of_products(T a, T b, T c, T d) {
    return a * b - c * d;
}

/// Rounded once.
GRAZE_OWN_COPY inline Fixed difference_of_products(Fixed a, Fixed b, Fixed c, Fixed d) {
    return fixed_from_wide(signed_product(a.raw(), b.raw()) - signed_product(c.raw(), d.raw()));
}

}  // namespace detail

namespace math {

template <Vector V>
[[nodiscard]] GRAZE_INLINE V min(const V& a, const V& b) {
    if constexpr (detail::Vector2<V>) return {min(a.x, b.x), min(a.y, b.y)};
    else return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE V max(const V& a, const V& b) {
    if constexpr (detail::Vector2<V>) return {max(a.x, b.x), max(a.y, b.y)};
    else return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE V clamp(const V& v, const V& low, const V& high) {
    return math::min(math::max(v, low), high);
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE V abs(const V& v) {
    if constexpr (detail::Vector2<V>) return {abs(v.x), abs(v.y)};
    else return {abs(v.x), abs(v.y), abs(v.z)};
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE V copysign(const V& magnitude, const V& sign) {
    if constexpr (detail::Vector2<V>) return {copysign(magnitude.x, sign.x), copysign(magnitude.y, sign.y)};
    else return {copysign(magnitude.x, sign.x), copysign(magnitude.y, sign.y), copysign(magnitude.z, sign.z)};
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE auto min_component(const V& v) {
    if constexpr (detail::Vector2<V>) return min(v.x, v.y);
    else return min(min(v.x, v.y), v.z);
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE auto max_component(const V& v) {
    if constexpr (detail::Vector2<V>) return max(v.x, v.y);
    else return max(max(v.x, v.y), v.z);
}

/// The largest component in size: a cheap length, at most sqrt(3) times too short.
template <Vector V>
[[nodiscard]] GRAZE_INLINE auto max_abs(const V& v) {
    return max_component(math::abs(v));
}

/// The axis of the largest component; the first one on a tie.
template <Vector V>
[[nodiscard]] GRAZE_INLINE int largest_axis(const V& v) {
    const int first_two = v.y > v.x ? 1 : 0;
    if constexpr (detail::Vector2<V>) return first_two;
    else return v.z > max(v.x, v.y) ? 2 : first_two;
}

/// The vector that is 1 on `axis` and 0 elsewhere.
template <Vector V>
[[nodiscard]] GRAZE_INLINE V unit_axis(int axis) {
    return detail::generate<V>([axis](int i) { return typename V::value_type(i == axis ? 1 : 0); });
}

/// Whether every component is at most `limit` in size; false for NaN.
template <Vector V>
[[nodiscard]] GRAZE_INLINE bool is_within(const V& v, typename V::value_type limit) {
    if constexpr (detail::Vector2<V>) return is_within(v.x, limit) && is_within(v.y, limit);
    else return is_within(v.x, limit) && is_within(v.y, limit) && is_within(v.z, limit);
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE bool is_finite(const V& v) {
    return is_within(v, unbounded<typename V::value_type>);
}

/// For `Fixed`, the exact sum is rounded once; components must stay under 2^30.
template <Vector V>
[[nodiscard]] GRAZE_INLINE auto dot(const V& a, const V& b) {
    if constexpr (detail::FixedVector<V>) return detail::fixed_dot(a, b);
    else if constexpr (detail::Vector2<V>) return a.x * b.x + a.y * b.y;
    else return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// Positive when `b` lies counterclockwise of `a`.
template <detail::Vector2 V>
[[nodiscard]] GRAZE_INLINE auto cross(const V& a, const V& b) {
    return detail::difference_of_products(a.x, b.y, a.y, b.x);
}

template <detail::Vector3 V>
[[nodiscard]] GRAZE_INLINE V cross(const V& a, const V& b) {
    using detail::difference_of_products;
    return {difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
            difference_of_products(a.x, b.y, a.y, b.x)};
}

/// For `Fixed` it comes from the wide sum of squares, so it neither overflows nor loses short vectors.
template <Vector V>
[[nodiscard]] GRAZE_INLINE auto length(const V& v) {
    if constexpr (detail::FixedVector<V>) return detail::root_of_wide(detail::wide_dot(v, v));
    else return sqrt(math::dot(v, v));
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE auto distance(const V& a, const V& b) {
    return math::length(b - a);
}

/// The same direction, at a length that is safe to multiply by. For `Fixed` that is a shift which puts the largest
/// component between 1 and 2; floats need nothing.
template <Vector V>
[[nodiscard]] GRAZE_INLINE V rescaled(const V& v) {
    if constexpr (detail::FixedVector<V>) return detail::shifted_to_unit_range(v);
    else return v;
}

/// `v` at unit length, or `fallback` if `v` is too short to have a direction.
template <Vector V>
[[nodiscard]] GRAZE_INLINE V normalize_or(const V& v, const V& fallback) {
    using T = typename V::value_type;
    if constexpr (detail::FixedVector<V>) {
        return detail::fixed_unit_or(v, fallback);
    } else {
        const T square = math::dot(v, v);
        // A denormal square has lost its precision. The negated test also catches NaN.
        if (!(square > std::numeric_limits<T>::min())) return fallback;
        return v * (T(1) / sqrt(square));
    }
}

/// `v` at unit length. The zero vector stays zero.
template <Vector V>
[[nodiscard]] GRAZE_INLINE V normalize(const V& v) {
    return normalize_or(v, V(typename V::value_type(0)));
}

/// `v` without its component along `axis`, which need not have unit length. All of `v` if `axis` is zero.
template <Vector V>
[[nodiscard]] GRAZE_INLINE V reject(const V& v, const V& axis) {
    using T = typename V::value_type;
    const V direction = rescaled(axis);
    const T square = math::dot(direction, direction);
    return square > T(0) ? v - direction * (math::dot(v, direction) / square) : v;
}

/// `v` rotated 90 degrees counterclockwise.
template <detail::Vector2 V>
[[nodiscard]] GRAZE_INLINE V perpendicular(const V& v) {
    return {-v.y, v.x};
}

/// Some vector at a right angle to `v`, of about its length.
template <detail::Vector3 V>
[[nodiscard]] GRAZE_INLINE V perpendicular(const V& v) {
    const typename V::value_type zero(0);
    // Dropping the smaller of x and z keeps the result from vanishing.
    return abs(v.x) > abs(v.z) ? V(-v.y, v.x, zero) : V(zero, -v.z, v.y);
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE V lerp(const V& a, const V& b, typename V::value_type t) {
    return a + (b - a) * t;
}

template <Vector V>
[[nodiscard]] GRAZE_INLINE V midpoint(const V& a, const V& b) {
    return (a + b) * detail::half<typename V::value_type>;
}

}  // namespace math

namespace detail {

/// Whether no component of `a` exceeds that of `b`; false for NaN.
template <Vector V>
[[nodiscard]] GRAZE_INLINE bool all_at_most(const V& a, const V& b) {
    // Counting, unlike `&&`, compiles to no branch.
    const int count = int{a.x <= b.x} + int{a.y <= b.y};
    if constexpr (Vector2<V>) return count == 2;
    else return count + int{a.z <= b.z} == 3;
}

/// The squared length, in a type that holds it at any scale. Only for comparing with other results of this function.
template <Vector V>
[[nodiscard]] GRAZE_INLINE auto length_key(const V& v) {
    if constexpr (FixedVector<V>) return wide_dot(v, v);
    else return math::dot(v, v);
}

/// The key of a vector that is `length` long.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE auto length_key(T length) {
    if constexpr (std::same_as<T, Fixed>) return signed_product(length.raw(), length.raw());
    else return length * length;
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
