#pragma once

// The hyperbolic functions, with the same bits on every platform.

#include <graze/math/trigonometry.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The hyperbolic cosine that goes with a hyperbolic sine.
template <Scalar T>
[[nodiscard]] T cosh_of_sinh(T sine) {
    return math::length(Vec<2, T>(T(1), sine));
}

/// For arguments up to 32 in size, or as far as the result fits.
template <Scalar T>
[[nodiscard]] math::SinCos<T> sinh_cosh(T x) {
    // The series converges fast up to 1, and five halvings bring 32 down to that. The double-angle formula undoes them.
    constexpr int max_halvings = 5;
    constexpr std::size_t terms = 10;  // The next, 1 / 21!, is below the precision of a double.
    int halvings = 0;
    for (; halvings < max_halvings && math::abs(x) > T(1); ++halvings) x *= half<T>;
    T sine = x * alternating_series(taylor_coefficients<T, 1, terms>, -x * x);
    for (; halvings > 0; --halvings) sine *= T(2) * cosh_of_sinh(sine);
    return {.sin = sine, .cos = cosh_of_sinh(sine)};
}

/// For results up to 64 in size.
template <Scalar T>
[[nodiscard]] T arc_sinh(T sine) {
    // Halving the result makes the series of the hyperbolic arc tangent short.
    constexpr int max_halvings = 8;
    constexpr T small_sine = constant<T>(0.26);  // Just above sinh(64 / 2^8).
    constexpr int last_power = 17;  // The slope is then under 0.13, so later terms are below the precision of a double.
    T scale(2);
    for (int i = 0; i < max_halvings && math::abs(sine) > small_sine; ++i) {
        sine /= math::sqrt(T(2) + T(2) * cosh_of_sinh(sine));
        scale *= T(2);
    }
    const T slope = sine / (T(1) + cosh_of_sinh(sine));
    T sum(0);
    for (int n = last_power; n > 0; n -= 2) sum = T(1) / T(n) + sum * slope * slope;
    return scale * slope * sum;
}

}  // namespace GRAZE_NAMESPACE::detail
