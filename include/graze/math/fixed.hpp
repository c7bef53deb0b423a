#pragma once

#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>
#include <graze/core/config.hpp>
#include <graze/detail/math/wide_root.hpp>
#include <limits>
#include <type_traits>

namespace GRAZE_NAMESPACE {

class Fixed;

namespace detail {
/// Rounds a two's complement Q64.64 value, such as a sum of exact products.
GRAZE_INLINE constexpr Fixed fixed_from_wide(Uint128 wide);
}  // namespace detail

/// A Q32.32 number: steps of 2^-32, up to about 2.1e9 in magnitude, and the same bits on every platform.
///
/// Results round to the nearest step, ties away from zero, so negating an operand negates the result. Whatever does not
/// fit saturates at the largest value of its sign, and so does division by zero; 0 / 0 is 0.
class Fixed {
public:
    static constexpr unsigned fraction_bits = 32;

    /// Trivial, because GLM keeps scalars in unions. `Fixed{}` is zero.
    Fixed() = default;

    template <std::integral I>
    constexpr explicit Fixed(I value) : raw_(raw_of_integer(value)) {}

    /// NaN becomes the largest value, so that whatever refuses huge input refuses it too.
    template <std::floating_point F>
    constexpr explicit Fixed(F value) : raw_(raw_of_real(static_cast<double>(value))) {}

    /// The number `raw` / 2^32.
    [[nodiscard]] static constexpr Fixed from_raw(std::int64_t raw) {
        return {RawTag{}, raw < -raw_limit ? -raw_limit : raw};
    }

    [[nodiscard]] constexpr std::int64_t raw() const { return raw_; }

    /// Towards zero, as for floats, and clamped to the integer's range.
    template <std::integral I>
        requires(!std::same_as<I, bool>)
    constexpr explicit operator I() const {
        using Limits = std::numeric_limits<I>;
        const std::int64_t whole = raw_ / raw_one;
        if (whole < static_cast<std::int64_t>(Limits::lowest())) return Limits::lowest();
        if (Limits::digits < 32 && whole > static_cast<std::int64_t>(Limits::max())) return Limits::max();
        return static_cast<I>(whole);
    }

    template <std::floating_point F>
    constexpr explicit operator F() const {
        return static_cast<F>(raw_) / static_cast<F>(raw_one);
    }

    friend constexpr auto operator<=>(const Fixed&, const Fixed&) = default;

    constexpr Fixed operator+() const { return *this; }
    constexpr Fixed operator-() const { return {RawTag{}, -raw_}; }

    friend GRAZE_OWN_COPY constexpr Fixed operator+(Fixed a, Fixed b) {
        std::int64_t sum = 0;
        // INT64_MIN is outside the symmetric range.
        if (add_overflows(a.raw_, b.raw_, sum) || sum == INT64_MIN) [[unlikely]] {
            return saturated(a.raw_ < 0);
        }
        return {RawTag{}, sum};
    }

    friend GRAZE_OWN_COPY constexpr Fixed operator-(Fixed a, Fixed b) { return a + -b; }
    friend GRAZE_OWN_COPY constexpr Fixed operator*(Fixed a, Fixed b) {
        return detail::fixed_from_wide(detail::signed_product(a.raw_, b.raw_));
    }

    friend GRAZE_OWN_COPY constexpr Fixed operator/(Fixed a, Fixed b) {
        if (a.raw_ == 0) return a;
        const bool negative = (a.raw_ < 0) != (b.raw_ < 0);
        const std::uint64_t divisor = b.magnitude();
        // The quotient would not fit 63 bits. This also catches a divisor of zero.
        if (a.magnitude() >> (63U - fraction_bits) >= divisor) return saturated(negative);
        const detail::Uint128 dividend = (detail::Uint128(a.magnitude()) << fraction_bits) + divisor / 2;
        const auto quotient = static_cast<std::int64_t>(detail::low_half(dividend / divisor));
        if (quotient < 0) return saturated(negative);  // Rounded up past the limit.
        return {RawTag{}, negative ? -quotient : quotient};
    }

    constexpr Fixed& operator+=(Fixed other) { return *this = *this + other; }
    constexpr Fixed& operator-=(Fixed other) { return *this = *this - other; }
    constexpr Fixed& operator*=(Fixed other) { return *this = *this * other; }
    constexpr Fixed& operator/=(Fixed other) { return *this = *this / other; }

private:
    friend constexpr Fixed detail::fixed_from_wide(detail::Uint128 wide);

    struct RawTag {};

    static constexpr std::int64_t raw_one = std::int64_t{1} << fraction_bits;
    static constexpr std::uint64_t raw_half = std::uint64_t{1} << (fraction_bits - 1);
    static constexpr std::int64_t raw_limit = INT64_MAX;  // The range is symmetric, so negation never overflows.

    constexpr Fixed(RawTag /*unused*/, std::int64_t raw) : raw_(raw) {}

    static constexpr Fixed saturated(bool negative) { return {RawTag{}, negative ? -raw_limit : raw_limit}; }

    /// `raw` is the middle 64 bits of a rounded wide value, and `high` its upper half.
    GRAZE_OWN_COPY GRAZE_NOINLINE static constexpr Fixed from_large(std::int64_t raw, std::int64_t high) {
        return high >> fraction_bits == raw >> 63U ? from_raw(raw) : saturated(high < 0);
    }

    static constexpr bool add_overflows(std::int64_t a, std::int64_t b, std::int64_t& sum) {
#if defined(__GNUC__) && !defined(GRAZE_NO_INT128)
        return __builtin_add_overflow(a, b, &sum);
#else
        sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
        // A sum has overflowed if its sign differs from that of both operands.
        return ((a ^ sum) & (b ^ sum)) < 0;
#endif
    }

    template <std::integral I>
    static constexpr std::int64_t raw_of_integer(I value) {
        if constexpr (std::is_signed_v<I>) {
            if (static_cast<std::int64_t>(value) < -INT32_MAX) return -raw_limit;
        }
        if (value > I{} && static_cast<std::uint64_t>(value) > INT32_MAX) return raw_limit;
        return static_cast<std::int64_t>(value) * raw_one;
    }

    // Works on the bits, so that neither the rounding mode nor fast-math flags can change it.
    static constexpr std::int64_t raw_of_real(double value) {
        constexpr std::uint64_t implicit_one = std::uint64_t{1} << 52U;
        const auto bits = std::bit_cast<std::uint64_t>(value);
        const std::uint64_t significand = (bits & (implicit_one - 1)) | implicit_one;
        const int exponent = static_cast<int>(bits >> 52U & 0x7FFU) - 1023;
        // NaN, whatever its sign bit.
        if (exponent == 1024 && significand != implicit_one) return raw_limit;
        // Less than half a step.
        if (exponent < -33) return 0;

        // The raw value is significand * 2^(exponent - 20). A shift to the right keeps one more bit, to round with.
        auto raw = static_cast<std::uint64_t>(raw_limit);
        if (exponent < 20) raw = ((significand >> (19 - exponent)) + 1) >> 1U;
        else if (exponent < 31) raw = significand << (exponent - 20);
        return bits >> 63U != 0 ? -static_cast<std::int64_t>(raw) : static_cast<std::int64_t>(raw);
    }

    [[nodiscard]] constexpr std::uint64_t magnitude() const {
        return static_cast<std::uint64_t>(raw_ < 0 ? -raw_ : raw_);
    }

    std::int64_t raw_;
};

GRAZE_INLINE constexpr Fixed detail::fixed_from_wide(Uint128 wide) {
    // One less than a half for a negative value, so that ties go away from zero on both sides.
    const Uint128 rounded = wide + (Fixed::raw_half - (high_half(wide) >> 63U));
    const auto raw = static_cast<std::int64_t>(low_half(rounded >> Fixed::fraction_bits));
    // One unsigned comparison accepts all results under 2^30 in size. Only larger ones need the exact range check.
    const bool is_small = high_half(rounded) + Fixed::raw_half / 2 < Fixed::raw_half;
    if (is_small) [[likely]]
        return {Fixed::RawTag{}, raw};
    return Fixed::from_large(raw, static_cast<std::int64_t>(high_half(rounded)));
}

namespace detail {

/// The square root of a Q64.64 value, to the nearest step.
GRAZE_OWN_COPY constexpr Fixed root_of_wide(Uint128 square) {
    if (square == Uint128(0)) return Fixed(0);
    if (high_half(square) >> 62U != 0) return Fixed::from_raw(INT64_MAX);
    const std::uint64_t root = WideRoot::of(square).nearest(square);
    return Fixed::from_raw(root < INT64_MAX ? static_cast<std::int64_t>(root) : INT64_MAX);
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE

namespace std {

/// As for floats, `min()` is the least positive value and `lowest()` the most negative.
template <>
class numeric_limits<graze::Fixed> : public numeric_limits<std::int64_t> {
    using Fixed = graze::Fixed;

public:
    static constexpr bool is_integer = false;
    static constexpr bool is_modulo = false;
    static constexpr bool traps = false;
    static constexpr int max_digits10 = 20;
    static constexpr std::float_round_style round_style = std::round_to_nearest;

    static constexpr Fixed min() noexcept { return Fixed::from_raw(1); }
    static constexpr Fixed max() noexcept { return Fixed::from_raw(INT64_MAX); }
    static constexpr Fixed lowest() noexcept { return -max(); }
    static constexpr Fixed epsilon() noexcept { return min(); }
    static constexpr Fixed denorm_min() noexcept { return min(); }
    static constexpr Fixed round_error() noexcept { return Fixed(0.5); }
    static constexpr Fixed infinity() noexcept { return Fixed(0); }
    static constexpr Fixed quiet_NaN() noexcept { return Fixed(0); }
    static constexpr Fixed signaling_NaN() noexcept { return Fixed(0); }
};

}  // namespace std
