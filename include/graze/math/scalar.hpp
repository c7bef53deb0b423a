#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <graze/core/config.hpp>
#include <graze/math/fixed.hpp>
#include <graze/math/instruction_set.hpp>
#include <limits>
#include <type_traits>

#ifdef GRAZE_HAS_SSE2
#include <emmintrin.h>
#endif

namespace GRAZE_NAMESPACE {

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, Fixed>;

/// The largest finite value. It stands for "no limit", since `Fixed` has no infinity.
template <Scalar T>
inline constexpr T unbounded = std::numeric_limits<T>::max();

namespace detail {

/// `value` as a `T`, converted at compile time, so that no floating point runs on the fixed-point path.
template <Scalar T>
consteval T constant(double value) {
    return static_cast<T>(value);
}

template <Scalar T>
inline constexpr T half = constant<T>(0.5);

/// Whether the compiler was told that there are no NaNs, so that a comparison with one may come out either way.
#if (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
inline constexpr bool assumes_finite_math = true;
#else
inline constexpr bool assumes_finite_math = false;
#endif

/// The bits of a float without its sign, hidden from a compiler that would take them for a finite number's.
template <std::unsigned_integral Bits>
GRAZE_INLINE constexpr Bits size_bits(std::floating_point auto value) {
    const auto hidden = [](Bits bits) {
        const volatile Bits copy = bits;
        return +copy;
    };
    Bits bits = std::bit_cast<Bits>(value);
    if constexpr (assumes_finite_math) bits = std::is_constant_evaluated() ? bits : hidden(bits);
    return bits & ~Bits{0} >> 1U;
}

}  // namespace detail

namespace math {

template <Scalar T>
inline constexpr T pi = detail::constant<T>(0x1.921fb54442d18p+1);

/// `b` if the two are equal or unordered, as the SIMD instructions have it.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE constexpr T min(T a, T b) {
    return a < b ? a : b;
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE constexpr T max(T a, T b) {
    return a > b ? a : b;
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE constexpr T clamp(T value, T low, T high) {
    return min(max(value, low), high);
}

[[nodiscard]] GRAZE_INLINE float abs(float value) { return std::fabs(value); }
[[nodiscard]] GRAZE_INLINE double abs(double value) { return std::fabs(value); }
[[nodiscard]] GRAZE_OWN_COPY constexpr Fixed abs(Fixed value) { return value.raw() < 0 ? -value : value; }

/// The size of `magnitude` with the sign of `sign`.
[[nodiscard]] GRAZE_INLINE float copysign(float magnitude, float sign) { return std::copysign(magnitude, sign); }
[[nodiscard]] GRAZE_INLINE double copysign(double magnitude, double sign) { return std::copysign(magnitude, sign); }
[[nodiscard]] constexpr Fixed copysign(Fixed magnitude, Fixed sign) {
    const std::int64_t flip = (magnitude.raw() ^ sign.raw()) >> 63U;
    return Fixed::from_raw((magnitude.raw() ^ flip) - flip);
}

[[nodiscard]] GRAZE_INLINE float floor(float value) { return std::floor(value); }
[[nodiscard]] GRAZE_INLINE double floor(double value) { return std::floor(value); }
[[nodiscard]] constexpr Fixed floor(Fixed value) { return Fixed::from_raw(value.raw() & ~std::int64_t{UINT32_MAX}); }

/// Correctly rounded. For `Fixed`, the root of a negative number is 0.
#ifdef GRAZE_HAS_SSE2
// `std::sqrt` may set `errno`, which costs a branch and keeps an unused root from being dropped.
[[nodiscard]] GRAZE_INLINE float sqrt(float value) { return _mm_cvtss_f32(_mm_sqrt_ss(_mm_set1_ps(value))); }
[[nodiscard]] GRAZE_INLINE double sqrt(double value) { return _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set1_pd(value))); }
#else
[[nodiscard]] GRAZE_INLINE float sqrt(float value) { return std::sqrt(value); }
[[nodiscard]] GRAZE_INLINE double sqrt(double value) { return std::sqrt(value); }
#endif
[[nodiscard]] GRAZE_OWN_COPY constexpr Fixed sqrt(Fixed value) {
    if (value.raw() <= 0) return Fixed(0);
    return detail::root_of_wide(detail::Uint128(static_cast<std::uint64_t>(value.raw())) << Fixed::fraction_bits);
}

/// Whether the size of `value` is at most `limit`. It reads the bits, so a NaN fails even under `-ffast-math`.
[[nodiscard]] GRAZE_INLINE constexpr bool is_within(float value, float limit) {
    return detail::size_bits<std::uint32_t>(value) <= std::bit_cast<std::uint32_t>(limit);
}
[[nodiscard]] GRAZE_INLINE constexpr bool is_within(double value, double limit) {
    return detail::size_bits<std::uint64_t>(value) <= std::bit_cast<std::uint64_t>(limit);
}
[[nodiscard]] constexpr bool is_within(Fixed value, Fixed limit) { return abs(value) <= limit; }

template <Scalar T>
[[nodiscard]] GRAZE_INLINE constexpr bool is_finite(T value) {
    return is_within(value, unbounded<T>);
}

}  // namespace math
}  // namespace GRAZE_NAMESPACE
