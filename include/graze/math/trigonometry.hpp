#pragma once

// Deterministic sine, cosine and arc tangent. The standard library's differ between platforms in their last bits, which
// would break lockstep simulation. These reduce the argument to a small range and sum a Taylor series, using only
// operations that IEEE 754 defines exactly.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <graze/math/scalar.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {

/// An angle as whole quarter turns, modulo 4, and a remainder of at most an eighth of a turn in size.
template <Scalar T>
struct ReducedAngle {
    unsigned quarter_turns = 0;
    T remainder{};
};

inline ReducedAngle<double> reduce_angle(double angle) {
    // Cody and Waite: the leading part of pi / 2 has 33 bits, so its product with a small count is exact.
    constexpr double leading = 0x1.921fb544p+0;
    constexpr double trailing = 0x1.0b4611a626331p-34;
    // Up to here the count has at most 20 bits, which with those 33 make the 53 of a double.
    constexpr double max_exact_angle = 1e6;
    if (!math::is_within(angle, max_exact_angle)) {
        if (!math::is_finite(angle)) return {.remainder = assumes_finite_math ? angle : angle * 0};
        angle = std::fmod(angle, 2 * math::pi<double>);
    }
    const auto count = static_cast<int>(angle * (2 / math::pi<double>)+math::copysign(0.5, angle));
    return {.quarter_turns = static_cast<unsigned>(count) % 4,
            .remainder = (angle - count * leading) - count * trailing};
}

constexpr ReducedAngle<Fixed> reduce_angle(Fixed angle) {
    constexpr std::uint64_t quarter_turn = 0x6487ED5110B4611AU;  // pi / 2, with 62 fraction bits
    constexpr unsigned extra_bits = 62 - Fixed::fraction_bits;
    const Uint128 size = Uint128(static_cast<std::uint64_t>(math::abs(angle).raw())) << extra_bits;
    const std::uint64_t count = low_half((size + quarter_turn / 2) / quarter_turn);
    const Fixed remainder = fixed_from_wide((size - Uint128(count) * quarter_turn) << 2U);
    const auto turns = static_cast<unsigned>(count % 4);
    if (angle < Fixed(0)) return {.quarter_turns = (4 - turns) % 4, .remainder = -remainder};
    return {.quarter_turns = turns, .remainder = remainder};
}

/// 1 / n! for every other n from `First` on.
template <Scalar T, int First, std::size_t Count>
inline constexpr std::array<T, Count> taylor_coefficients = [] {
    std::array<T, Count> result{};
    double factorial = 1;
    int n = First;
    for (T& coefficient : result) {
        coefficient = static_cast<T>(1 / factorial);
        factorial *= (n + 1) * (n + 2);
        n += 2;
    }
    return result;
}();

/// The sum of `coefficients[i] * (-square)^i`.
template <Scalar T, std::size_t Count>
GRAZE_OWN_COPY constexpr T alternating_series(const std::array<T, Count>& coefficients, T square) {
    T sum = coefficients.back();
    GRAZE_UNROLL
    for (std::size_t i = 2; i <= Count; ++i) sum = coefficients[Count - i] - sum * square;
    return sum;
}

/// The arc tangent of a slope between 0 and 1.
template <Scalar T>
GRAZE_OWN_COPY constexpr T arc_tangent(T slope) {
    // Halving the angle twice makes the series short.
    for (int i = 0; i < 2; ++i) slope = slope / (T(1) + math::sqrt(T(1) + slope * slope));
    // The slope is now at most tan(pi / 16), about 0.2, so later terms are below the precision of a double.
    constexpr int last_power = 23;
    T sum(0);
    for (int n = last_power; n > 0; n -= 2) sum = T(1) / T(n) - sum * slope * slope;
    return T(4) * slope * sum;
}

/// Floats are worked out in double and rounded once.
template <Scalar T>
using TrigonometryScalar = std::conditional_t<std::same_as<T, float>, double, T>;

}  // namespace detail

namespace math {

template <Scalar T>
struct SinCos {
    T sin{};
    T cos{};
};

template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY constexpr SinCos<T> sin_cos(T radians) {
    using Work = detail::TrigonometryScalar<T>;
    // At pi / 4, the first term left out is about 2e-18 after nine terms, and 1e-10 after six.
    constexpr std::size_t terms = std::same_as<T, double> ? 9 : 6;
    // The angle of a step is small, and needs neither reducing nor the table below.
    const bool is_small = is_within(radians, detail::constant<T>(0.125));
    const auto angle = is_small ? detail::ReducedAngle<Work>{.remainder = static_cast<Work>(radians)}
                                : detail::reduce_angle(static_cast<Work>(radians));
    const Work square = angle.remainder * angle.remainder;
    const auto sine = static_cast<T>(angle.remainder *
                                     detail::alternating_series(detail::taylor_coefficients<Work, 1, terms>, square));
    const auto cosine = static_cast<T>(detail::alternating_series(detail::taylor_coefficients<Work, 0, terms>, square));
    if (is_small) return {sine, cosine};
    // The cosine is the sine a quarter turn later, so one table serves both without a branch.
    const std::array<T, 5> by_quarter{sine, cosine, -sine, -cosine, sine};
    return {.sin = by_quarter[angle.quarter_turns], .cos = by_quarter[angle.quarter_turns + 1]};
}

template <Scalar T>
[[nodiscard]] constexpr T sin(T radians) {
    return sin_cos(radians).sin;
}

template <Scalar T>
[[nodiscard]] constexpr T cos(T radians) {
    return sin_cos(radians).cos;
}

/// The angle of (x, y) from the x axis, between -pi and pi; 0 for the origin.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY constexpr T atan2(T y, T x) {
    using Work = detail::TrigonometryScalar<T>;
    const auto rise = static_cast<Work>(abs(y));
    const auto run = static_cast<Work>(abs(x));
    if (rise == Work(0) && run == Work(0)) return T(0);
    // The first octant gives the other seven by symmetry.
    Work angle = detail::arc_tangent(min(rise, run) / max(rise, run));
    if (rise > run) angle = pi<Work> / Work(2) - angle;
    if (x < T(0)) angle = pi<Work> - angle;
    return static_cast<T>(y < T(0) ? -angle : angle);
}

}  // namespace math
}  // namespace GRAZE_NAMESPACE
