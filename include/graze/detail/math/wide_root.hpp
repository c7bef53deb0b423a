#pragma once

// Square roots of 128-bit integers, by multiplication alone: a table gives the first 9 bits of the root's reciprocal,
// and two steps of Newton's method make that 34. Dividing instead takes several times as long, and far longer on older
// processors or without 128-bit integers.

#include <array>
#include <graze/detail/math/uint128.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The root of a number other than zero, and quotients by that root.
class GRAZE_OWN_COPY WideRoot {
public:
    [[nodiscard]] GRAZE_KERNEL static constexpr WideRoot of(Uint128 square) {
        const unsigned shift = static_cast<unsigned>(leading_zeros(high_half(square), low_half(square))) / 2;
        // As a fraction of 2^64, x is at least a quarter and under 1. Each step is y * (3 - x * y * y) / 2.
        const std::uint64_t x = high_half(square << 2 * shift);
        constexpr std::uint64_t three = std::uint64_t{3} << 62U;
        const std::uint64_t seed = seeds[(x >> 55U) - first_seed];
        // The seed has 15 bits after its point, and the bracket 62, of which 30 are kept. Halved, their product has 46.
        // `rough` keeps 31, so that its square has 62 again.
        const std::uint64_t rough = seed * ((three - (x >> 32U) * (seed * seed)) >> 32U) >> 15U;
        // Newton's method comes from below. Rounding may lift it by a unit or two, which are taken off again.
        return {shift, upper_product(rough << 32U, three - upper_product(x, rough * rough)) - 4};
    }

    /// To the nearest whole number. `square` is the one that this is the root of, and must be under 2^126.
    [[nodiscard]] GRAZE_INLINE constexpr std::uint64_t nearest(Uint128 square) const {
        const Uint128 scaled = square << 2 * shift_;
        // The root is the square times the reciprocal. Half of the remainder, times that again, doubles its right bits.
        std::uint64_t estimate = upper_product(high_half(scaled), reciprocal_) << 2U;
        estimate += upper_product(low_half((scaled - Uint128(estimate) * estimate) >> 32U), reciprocal_) >> 31U;
        std::uint64_t root = (estimate >> shift_) + (estimate >> (shift_ - 1) & 1U);
        // The estimate is never over, and seldom under.
        while (Uint128(root) * root + root < square) ++root;
        return root;
    }

    /// `value` over the root, in steps of 2^-32, to within one of them. `value` must be no larger than the root.
    [[nodiscard]] GRAZE_INLINE constexpr std::int64_t fraction(std::int64_t value) const {
        // The product has 62 bits after its point. It is cut to 33, and then rounded.
        const auto size = static_cast<std::uint64_t>(value < 0 ? -value : value);
        const auto quotient =
            static_cast<std::int64_t>(((upper_product(size << shift_, reciprocal_) >> 29U) + 1) >> 1U);
        return value < 0 ? -quotient : quotient;
    }

private:
    static constexpr std::uint64_t first_seed = 128;

    /// For the middle of each 512th from a quarter to 1, in steps of 2^-15.
    static constexpr auto seeds = [] {
        std::array<std::uint16_t, 3 * first_seed> table{};
        std::uint64_t seed = 1U << 16U;
        for (std::size_t i = 0; i < table.size(); ++i) {
            const std::uint64_t square = (std::uint64_t{1} << 40U) / (2 * (first_seed + i) + 1);
            seed = (seed + square / seed) / 2;  // From the entry before, one of Heron's steps is enough.
            table[i] = static_cast<std::uint16_t>(seed);
        }
        return table;
    }();

    constexpr WideRoot(unsigned shift, std::uint64_t reciprocal) : shift_(shift), reciprocal_(reciprocal) {}

    GRAZE_INLINE static constexpr std::uint64_t upper_product(std::uint64_t a, std::uint64_t b) {
        return high_half(Uint128(a) * b);
    }

    unsigned shift_;            ///< What takes the root's leading bit to the top of 64.
    std::uint64_t reciprocal_;  ///< 2^64 over the shifted root, with 62 bits after its point.
};

}  // namespace GRAZE_NAMESPACE::detail
