#pragma once

// The last resort of the exact predicates. Every finite double is an integer times a power of two, so a sum of products
// of doubles is exact in a fixed-point number that spans the whole range of exponents.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <graze/math/scalar.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A scalar as `significand * 2^exponent`, up to a factor that all values of its type share.
struct Dyadic {
    std::uint64_t significand = 0;
    unsigned exponent = 0;
    bool negative = false;

    Dyadic(Fixed value) : significand(static_cast<std::uint64_t>(math::abs(value).raw())), negative(value.raw() < 0) {}

    Dyadic(double value) {
        constexpr std::uint64_t implicit_one = std::uint64_t{1} << 52U;
        const auto bits = std::bit_cast<std::uint64_t>(value);
        const auto biased = static_cast<unsigned>(bits >> 52U & 0x7FFU);
        // A denormal has no implicit one, and the same exponent as the smallest normal number.
        significand = (bits & (implicit_one - 1)) | (biased > 0 ? implicit_one : 0);
        exponent = biased > 0 ? biased - 1 : 0;
        negative = bits >> 63U != 0;
    }
};

/// The exact sign of a sum of up to 2^28 products, each of `Factors` scalars of one type: Kulisch's long accumulator.
/// It computes with integers alone, so contraction, underflow and fast-math flags cannot touch it.
template <std::size_t Factors>
    requires(Factors == 2 || Factors == 3)
class GRAZE_OWN_COPY ExactSum {
public:
    void add(const std::array<Dyadic, Factors>& factors) {
        const Uint128 pair = Uint128(factors[0].significand) * factors[1].significand;
        unsigned position = 0;
        bool negative = false;
        for (const Dyadic& factor : factors) {
            position += factor.exponent;
            negative = negative != factor.negative;
        }
        if constexpr (Factors == 2) {
            add_bits(pair, position, negative);
        } else {
            add_bits(Uint128(low_half(pair)) * factors[2].significand, position, negative);
            add_bits(Uint128(high_half(pair)) * factors[2].significand, position + 64, negative);
        }
    }

    /// -1, 0 or 1.
    [[nodiscard]] int sign() const {
        // Propagating the carries leaves every digit non-negative, so the last carry has the sign of the sum.
        std::int64_t carry = 0;
        bool remainder = false;
        for (std::size_t i = begin_; i < end_; ++i) {
            carry += digits_[i];
            remainder = remainder || (carry & UINT32_MAX) != 0;
            carry >>= digit_bits;
        }
        if (carry < 0) return -1;
        return carry > 0 || remainder ? 1 : 0;
    }

private:
    // Half of each word is left free, so that carries can wait until the end.
    static constexpr unsigned digit_bits = 32;
    // Each factor has an exponent below 2048, and eight more digits hold the product of the significands.
    static constexpr std::size_t digit_count = Factors * 2048 / digit_bits + 8;

    void add_bits(Uint128 value, unsigned position, bool negative) {
        if (value == Uint128(0)) return;
        std::size_t digit = position / digit_bits;
        if (digit < begin_) begin_ = digit;
        for (std::uint64_t rest = 0; rest != 0 || value != Uint128(0); value = value >> digit_bits) {
            rest += (low_half(value) & UINT32_MAX) << (position % digit_bits);
            const auto part = static_cast<std::int64_t>(rest & UINT32_MAX);
            digits_[digit++] += negative ? -part : part;
            rest >>= digit_bits;
        }
        if (digit > end_) end_ = digit;
    }

    std::array<std::int64_t, digit_count> digits_{};
    std::size_t begin_ = digit_count;
    std::size_t end_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
