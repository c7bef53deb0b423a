#pragma once

// Spins and inertias are numbers in 2D, and vectors and matrices in 3D. These let one algorithm serve both.

#include <graze/math/rotation.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail::angular {

/// The velocity that a spin gives the end of `arm`.
template <Vector2 V>
[[nodiscard]] GRAZE_INLINE V velocity_at(typename V::value_type spin, const V& arm) {
    return math::perpendicular(arm) * spin;
}

template <Vector3 V>
[[nodiscard]] GRAZE_INLINE V velocity_at(const V& spin, const V& arm) {
    return math::cross(spin, arm);
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE T dot(T a, T b) {
    return a * b;
}

template <Vector3 V>
[[nodiscard]] GRAZE_INLINE auto dot(const V& a, const V& b) {
    return math::dot(a, b);
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE T length(T spin) {
    return math::abs(spin);
}

template <Vector3 V>
[[nodiscard]] GRAZE_INLINE auto length(const V& spin) {
    return math::length(spin);
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE T multiply(T inertia, T spin) {
    return inertia * spin;
}

template <Matrix M>
[[nodiscard]] GRAZE_INLINE Column<M> multiply(const M& inertia, const Column<M>& spin) {
    return math::multiply_transposed(inertia, spin);
}

/// An inertia, or its inverse, from a body's frame to the world's.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY T to_world(T inertia, const Rotation<2, T>& /*rotation*/) {
    return inertia;
}

template <Matrix M, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY M to_world(const M& inertia, const Rotation<3, T>& rotation) {
    return math::multiply(math::multiply(rotation.matrix(), inertia), math::transpose(rotation.matrix()));
}

/// Zero if there is no inverse.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY T inverse(T inertia) {
    return inertia > std::numeric_limits<T>::min() ? T(1) / inertia : T(0);
}

template <Matrix M>
[[nodiscard]] GRAZE_OWN_COPY M inverse(const M& inertia) {
    using T = typename M::value_type;
    // The determinant of the inertia itself would leave the range of `Fixed`.
    const T scale = math::trace(inertia);
    if (!(scale > std::numeric_limits<T>::min())) return M(T(0));
    const M unit = inertia / scale;
    const T determinant = math::determinant(unit);
    if (!(determinant > tolerance::epsilon<T>)) return M(T(0));
    return M(math::cross(unit[1], unit[2]), math::cross(unit[2], unit[0]), math::cross(unit[0], unit[1])) /
           determinant / scale;
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE T trace(T inertia) {
    return inertia;
}

template <Matrix M>
[[nodiscard]] GRAZE_INLINE auto trace(const M& inertia) {
    return math::trace(inertia);
}

/// A wire has next to no inertia about its length, and rounding would lose the rest of its inverse beside that. So it
/// gets as much as a rod that is 80 times as long as thick.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T with_least_moment(T inertia) {
    return inertia;
}

template <Matrix M>
[[nodiscard]] GRAZE_OWN_COPY M with_least_moment(const M& inertia) {
    using T = typename M::value_type;
    constexpr T min_share = constant<T>(1.0 / 8192);
    const T scale = math::trace(inertia);
    if (!(scale > T(0))) return inertia;
    // The other two moments are about half the trace each.
    const T share = math::max(math::determinant(inertia / scale) * T(4), T(0));
    return share < min_share ? inertia + M(scale * (min_share - share)) : inertia;
}

/// Finite, and not negative about any axis of its frame.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool is_inertia(T inertia) {
    return math::is_finite(inertia) && inertia >= T(0);
}

template <Matrix M>
[[nodiscard]] GRAZE_OWN_COPY bool is_inertia(const M& inertia) {
    return math::is_finite(inertia[0] + inertia[1] + inertia[2]) && is_inertia(inertia[0].x) &&
           is_inertia(inertia[1].y) && is_inertia(inertia[2].z);
}

}  // namespace GRAZE_NAMESPACE::detail::angular
