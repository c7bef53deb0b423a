#pragma once

// `Fixed` to and from decimal text, exactly and without floating point.

#include <cstddef>
#include <cstdint>
#include <graze/math/fixed.hpp>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace GRAZE_NAMESPACE {
namespace detail {

/// A whole number with an optional sign. Its size is capped where no power of ten makes a difference any more.
constexpr std::optional<int> parse_exponent(std::string_view text) {
    const int sign = text.starts_with('-') ? -1 : 1;
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return {};
    constexpr int exponent_cap = 1000;
    int size = 0;
    for (const char digit : text) size = size < exponent_cap ? size * 10 + (digit - '0') : size;
    return sign * size;
}

/// The step nearest to a decimal number as C++ writes it, without a sign. It saturates.
constexpr std::optional<Fixed> parse_fixed(std::string_view text) {
    const std::size_t marker = text.find_first_of("eE");
    const std::string_view digits = text.substr(0, marker);
    const std::optional<int> exponent = marker == std::string_view::npos ? 0 : parse_exponent(text.substr(marker + 1));
    if (!exponent || digits.find_first_not_of("0123456789.'") != std::string_view::npos) return {};

    int power = *exponent;
    for (std::size_t i = digits.find('.'); i < digits.size(); ++i) power -= digits[i] >= '0' ? 1 : 0;

    // From the last digit up, dividing as it goes: nested floors give the exact count of half steps.
    constexpr unsigned half_step_bits = Fixed::fraction_bits + 1;
    std::uint64_t half_steps = 0;
    std::uint64_t whole = 0;
    for (std::size_t i = digits.size(); i-- > 0;) {
        // The point, or a digit separator.
        if (digits[i] < '0') continue;
        auto value = static_cast<std::uint64_t>(digits[i] - '0');
        if (power < 0) {
            half_steps = (half_steps + (value << half_step_bits)) / 10;
        } else {
            for (int times = 0; times < power && value != 0 && value <= INT32_MAX; ++times) value *= 10;
            whole += value;
        }
        ++power;
    }
    for (; power < 0; ++power) half_steps /= 10;
    return Fixed(whole) + Fixed::from_raw(static_cast<std::int64_t>((half_steps + 1) / 2));
}

}  // namespace detail

inline namespace literals {

/// `1.5_fx` or `25e-3_fx`: the step nearest to the digits, which never pass through floating point.
consteval Fixed operator""_fx(const char* digits) {
    const std::optional<Fixed> value = detail::parse_fixed(digits);
    if (!value) detail::fail("a Fixed literal must be decimal");
    return *value;
}

}  // namespace literals

/// With so many digits after the point, rounded to nearest. With 32 it is exact.
[[nodiscard]] inline std::string to_string(Fixed value, std::size_t decimals) {
    const auto size = static_cast<std::uint64_t>(value.raw() < 0 ? -value.raw() : value.raw());
    std::uint64_t fraction = size & UINT32_MAX;
    std::string digits(decimals, '0');
    for (char& digit : digits) {
        digit = static_cast<char>('0' + (fraction * 10 >> Fixed::fraction_bits));
        fraction = fraction * 10 & UINT32_MAX;
    }
    // What is left is at least half of the last digit.
    bool carries = fraction > INT32_MAX;
    for (std::size_t i = decimals; carries && i-- > 0;) {
        carries = digits[i] == '9';
        digits[i] = carries ? '0' : static_cast<char>(digits[i] + 1);
    }
    std::string text = value.raw() < 0 ? "-" : "";
    text += std::to_string((size >> Fixed::fraction_bits) + (carries ? 1U : 0U));
    return decimals == 0 ? text : text.append(".").append(digits);
}

/// The fewest digits that, as a literal, give the same value.
[[nodiscard]] inline std::string to_string(Fixed value) {
    // 10^-10 is less than half of a step of 2^-32.
    constexpr std::size_t always_enough = 10;
    const Fixed size = value.raw() < 0 ? -value : value;
    std::size_t decimals = 0;
    while (decimals < always_enough && detail::parse_fixed(to_string(size, decimals)) != size) ++decimals;
    return to_string(value, decimals);
}

/// As `to_string`. Under `std::fixed`, the stream's precision is the number of decimals.
template <class Char, class Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, Fixed value) {
    using Stream = std::basic_ostream<Char, Traits>;
    const bool has_decimals = (out.flags() & Stream::floatfield) == Stream::fixed && out.precision() >= 0;
    return out
           << (has_decimals ? to_string(value, static_cast<std::size_t>(out.precision())) : to_string(value)).c_str();
}

}  // namespace GRAZE_NAMESPACE
