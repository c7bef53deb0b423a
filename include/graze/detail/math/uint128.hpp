#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <graze/core/config.hpp>
#include <initializer_list>

namespace GRAZE_NAMESPACE::detail {

/// The part of `unsigned __int128` that `Fixed` needs, for compilers without it.
class PortableUint128 {
public:
    constexpr PortableUint128(std::uint64_t low = 0) : low_(low) {}
    constexpr explicit operator std::uint64_t() const { return low_; }

    friend constexpr auto operator<=>(const PortableUint128&, const PortableUint128&) = default;

    friend constexpr PortableUint128 operator+(PortableUint128 a, PortableUint128 b) {
        const std::uint64_t low = a.low_ + b.low_;
        return {a.high_ + b.high_ + (low < a.low_ ? 1U : 0U), low};
    }

    friend constexpr PortableUint128 operator-(PortableUint128 a, PortableUint128 b) {
        return {a.high_ - b.high_ - (a.low_ < b.low_ ? 1U : 0U), a.low_ - b.low_};
    }

    friend constexpr PortableUint128 operator*(PortableUint128 a, PortableUint128 b) {
        // Whatever lies above bit 127 is dropped.
#if defined(__SIZEOF_INT128__) && !defined(GRAZE_NO_INT128)
        const auto low = __extension__ static_cast<unsigned __int128>(a.low_) * b.low_;
        return {static_cast<std::uint64_t>(low >> 64U) + a.high_ * b.low_ + a.low_ * b.high_,
                static_cast<std::uint64_t>(low)};
#else
        // Long multiplication in 32-bit digits.
        constexpr std::uint64_t half = UINT32_MAX;
        const PortableUint128 outer{(a.low_ >> 32U) * (b.low_ >> 32U) + a.high_ * b.low_ + a.low_ * b.high_,
                                    (a.low_ & half) * (b.low_ & half)};
        const PortableUint128 inner =
            PortableUint128((a.low_ >> 32U) * (b.low_ & half)) + (a.low_ & half) * (b.low_ >> 32U);
        return outer + (inner << 32U);
#endif
    }

    /// Long division in 32-bit digits (Knuth, "The Art of Computer Programming", section 4.3.1). `divisor` must not be
    /// 0.
    friend constexpr PortableUint128 operator/(PortableUint128 dividend, std::uint64_t divisor) {
        PortableUint128 quotient{dividend.high_ / divisor, 0};
        // With the divisor's top bit set, its first digit gives each digit of the quotient to within 2.
        const auto shift = static_cast<unsigned>(std::countl_zero(divisor));
        PortableUint128 rest = PortableUint128{dividend.high_ % divisor, dividend.low_} << shift;
        divisor <<= shift;
        for (const unsigned place : {32U, 0U}) {
            const std::uint64_t estimate = (rest >> (place + 32)).low_ / (divisor >> 32U);
            std::uint64_t digit = estimate < UINT32_MAX ? estimate : UINT32_MAX;
            while (((PortableUint128(divisor) * digit) << place) > rest) --digit;
            rest = rest - ((PortableUint128(divisor) * digit) << place);
            quotient.low_ |= digit << place;
        }
        return quotient;
    }

    friend constexpr PortableUint128 operator<<(PortableUint128 a, unsigned count) {
        if (count == 0) return a;
        if (count >= 64) return {a.low_ << (count - 64), 0};
        return {a.high_ << count | a.low_ >> (64 - count), a.low_ << count};
    }

    friend constexpr PortableUint128 operator>>(PortableUint128 a, unsigned count) {
        if (count == 0) return a;
        if (count >= 64) return {0, a.high_ >> (count - 64)};
        return {a.high_ >> count, a.low_ >> count | a.high_ << (64 - count)};
    }

private:
    constexpr PortableUint128(std::uint64_t high, std::uint64_t low) : high_(high), low_(low) {}

    // The high half comes first, because the defaulted comparison goes by the order of the members.
    std::uint64_t high_ = 0;
    std::uint64_t low_ = 0;
};

// clang-cl has the type, but divides it by a function that Microsoft's runtime lacks.
#if defined(__SIZEOF_INT128__) && !defined(GRAZE_NO_INT128) && !defined(_MSC_VER)

__extension__ using Uint128 = unsigned __int128;

/// The exact product, in two's complement.
constexpr Uint128 signed_product(std::int64_t a, std::int64_t b) {
    return static_cast<Uint128>(__extension__ static_cast<__int128>(a) * b);
}

#else

using Uint128 = PortableUint128;

constexpr Uint128 signed_product(std::int64_t a, std::int64_t b) {
    const auto extended = [](std::int64_t value) {
        return Uint128(static_cast<std::uint64_t>(value)) - (Uint128(value < 0 ? 1U : 0U) << 64U);
    };
    return extended(a) * extended(b);
}

#endif

constexpr std::uint64_t low_half(Uint128 value) { return static_cast<std::uint64_t>(value); }
constexpr std::uint64_t high_half(Uint128 value) { return static_cast<std::uint64_t>(value >> 64U); }
constexpr bool is_negative(Uint128 twos_complement) { return high_half(twos_complement) >> 63U != 0; }

/// Of the 128-bit number with these halves.
constexpr int leading_zeros(std::uint64_t high, std::uint64_t low) {
    return high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(low);
}

}  // namespace GRAZE_NAMESPACE::detail
