#pragma once

// Numbers, vectors and poses as C++.

#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <graze/math/pose.hpp>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace GRAZE_NAMESPACE::detail::code {

[[nodiscard]] inline std::string join(std::initializer_list<std::string_view> pieces) {
    std::string text;
    for (const std::string_view piece : pieces) text += piece;
    return text;
}

/// Items between braces, in lines of moderate length. Empty ones are left out.
[[nodiscard]] inline std::string braced(const std::vector<std::string>& items) {
    // Leaves some of 120 columns for the code around the list.
    constexpr std::size_t max_line_length = 100;
    std::string text = "{";
    std::size_t line_start = 0;
    for (const std::string& item : items) {
        if (item.empty()) continue;
        if (text.size() > 1) {
            const bool is_full = text.size() - line_start + item.size() > max_line_length;
            if (is_full) line_start = text.size();
            text += is_full ? ",\n    " : ", ";
        }
        text += item;
    }
    return text += '}';
}

/// With the fewest digits that give the same bits. `std::to_chars` would shut out older systems of Apple's.
template <std::floating_point T>
[[nodiscard]] std::string finite_literal(T value) {
    std::array<char, 64> buffer{};
    for (int digits = std::numeric_limits<T>::digits10; digits <= std::numeric_limits<T>::max_digits10; ++digits) {
        static_cast<void>(std::snprintf(buffer.data(), buffer.size(), "%.*g", digits, static_cast<double>(value)));
        if constexpr (std::same_as<T, float>) {
            if (std::strtof(buffer.data(), nullptr) == value) break;
        } else {
            if (std::strtod(buffer.data(), nullptr) == value) break;
        }
    }
    std::string text = buffer.data();
    // Whatever else there is, is the locale's decimal point.
    constexpr const char* usual = "0123456789+-e";
    const std::size_t point = text.find_first_not_of(usual);
    if (point != std::string::npos) text.replace(point, text.find_last_not_of(usual) + 1 - point, 1, '.');
    else if (text.find('e') == std::string::npos) text += ".0";
    return std::same_as<T, float> ? text + 'f' : text;
}

[[nodiscard]] inline std::string of(bool value) { return value ? "true" : "false"; }

template <std::integral I>
[[nodiscard]] std::string of(I value) {
    return std::to_string(value).append(static_cast<std::uint64_t>(value) > INT32_MAX && value > 0 ? "U" : "");
}

template <Scalar T>
[[nodiscard]] std::string of(T value) {
    const std::string_view type = std::same_as<T, float> ? "float" : std::same_as<T, double> ? "double" : "Fixed";
    if constexpr (std::floating_point<T>) {
        if (!math::is_finite(value)) {
            using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
            // Shifting out the sign and the exponent leaves the significand, which is zero for an infinity.
            const bool is_nan = size_bits<Bits>(value) << 1U << (sizeof(T) == 4 ? 8U : 11U) != 0;
            return join({"std::bit_cast<", type, ">(", std::to_string(std::bit_cast<Bits>(value)),
                         sizeof(T) == 4 ? "U" : "ULL", is_nan ? " /* NaN */)" : " /* infinity */)"});
        }
    }
    if (math::abs(value) == unbounded<T>) return join({value < T(0) ? "-" : "", "unbounded<", type, ">"});
    if constexpr (std::floating_point<T>) return finite_literal(value);
    else return to_string(value).append("_fx");
}

/// Without its type.
template <glm::length_t L, class T, glm::qualifier Q>
[[nodiscard]] std::string of(const glm::vec<L, T, Q>& vector) {
    std::string text = "{";
    for (glm::length_t i = 0; i < L; ++i) text.append(i > 0 ? ", " : "").append(code::of(vector[i]));
    return text += '}';
}

template <Matrix M>
[[nodiscard]] std::string of(const M& matrix) {
    if constexpr (Vector2<Column<M>>) return braced({code::of(matrix[0]), code::of(matrix[1])});
    else return braced({code::of(matrix[0]), code::of(matrix[1]), code::of(matrix[2])});
}

/// Such as `Sphere3f`.
template <int N, Scalar T>
[[nodiscard]] std::string alias(std::string_view name) {
    return join({name, N == 2 ? "2" : "3", std::same_as<T, float> ? "f" : std::same_as<T, double> ? "d" : "x"});
}

/// An angle or a quaternion would round.
template <int N, Scalar T>
[[nodiscard]] std::string of(const Rotation<N, T>& rotation) {
    const std::string axes = code::of(rotation.matrix());
    if (axes == code::of(Mat<N, T>(T(1)))) return alias<N, T>("Rotation").append("{}");
    return join({alias<N, T>("Rotation"), "::from_matrix(", axes, ")"});
}

template <int N, Scalar T>
[[nodiscard]] std::string of(const Pose<N, T>& pose);

[[nodiscard]] inline std::string field(std::string_view name, std::string_view text) {
    return join({".", name, " = ", text});
}

template <class Value>
[[nodiscard]] std::string member(std::string_view name, const Value& value) {
    return field(name, code::of(value));
}

/// Nothing, if it has its default.
template <class Value>
[[nodiscard]] std::string member(std::string_view name, const Value& value, const std::type_identity_t<Value>& usual) {
    return code::of(value) == code::of(usual) ? std::string() : member(name, value);
}

template <int N, Scalar T>
[[nodiscard]] std::string aggregate(std::string_view name, const std::vector<std::string>& members) {
    return alias<N, T>(name).append(braced(members));
}

template <int N, Scalar T>
[[nodiscard]] std::string of(const Pose<N, T>& pose) {
    return aggregate<N, T>("Pose", {member("position", pose.position), member("rotation", pose.rotation, {})});
}

template <class Range>
[[nodiscard]] std::string list(const Range& range) {
    std::vector<std::string> items;
    items.reserve(range.size());
    for (const auto& item : range) items.push_back(code::of(item));
    return braced(items);
}

}  // namespace GRAZE_NAMESPACE::detail::code
