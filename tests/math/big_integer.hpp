#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace test {

/// A two's complement integer of 384 bits, by schoolbook methods that share nothing with the library's.
class BigInteger {
public:
    BigInteger(std::int64_t value = 0) {
        digits_.fill(value < 0 ? UINT32_MAX : 0);
        digits_[0] = static_cast<std::uint32_t>(value);
        digits_[1] = static_cast<std::uint32_t>(value >> 32U);
    }

    static BigInteger power_of_two(unsigned exponent) {
        BigInteger result;
        result.digits_.at(exponent / 32) = 1U << (exponent % 32);
        return result;
    }

    [[nodiscard]] int sign() const { return digits_.back() >> 31U != 0 ? -1 : int{*this != BigInteger()}; }
    [[nodiscard]] BigInteger magnitude() const { return *this * sign(); }

    friend BigInteger operator+(BigInteger a, const BigInteger& b) {
        a.add_multiple(b, 1, 0);
        return a;
    }

    friend BigInteger operator*(const BigInteger& a, const BigInteger& b) {
        BigInteger product;
        for (std::size_t i = 0; i < length; ++i) product.add_multiple(a, b.digits_[i], i);
        return product;
    }

    friend BigInteger operator-(const BigInteger& a, BigInteger b) {
        for (std::uint32_t& digit : b.digits_) digit = ~digit;
        return a + b + 1;
    }

    friend bool operator==(const BigInteger&, const BigInteger&) = default;
    friend std::strong_ordering operator<=>(const BigInteger& a, const BigInteger& b) { return (a - b).sign() <=> 0; }

private:
    static constexpr std::size_t length = 12;

    void add_multiple(const BigInteger& other, std::uint64_t factor, std::size_t shift) {
        std::uint64_t carry = 0;
        for (std::size_t i = shift; i < length && factor != 0; ++i) {
            carry += digits_[i] + other.digits_[i - shift] * factor;
            digits_[i] = static_cast<std::uint32_t>(carry);
            carry >>= 32U;
        }
    }

    std::array<std::uint32_t, length> digits_{};
};

}  // namespace test
