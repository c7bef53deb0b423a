#pragma once

// A struct of named numbers that serves both as one record in memory and as many records in lanes, and the arithmetic
// of vectors whose components are lanes.

#include <cstring>
#include <graze/detail/simd/products.hpp>
#include <graze/detail/simd/transpose.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Pads a record of scalars so that it loads in fours.
template <class Number>
inline constexpr std::size_t fields_alignment = Scalar<Number> ? 4 * sizeof(Number) : alignof(Number);

template <Vector V>
[[nodiscard]] GRAZE_INLINE auto array_of(const V& v) {
    if constexpr (vector_size<V> == 2) return std::array{v.x, v.y};
    else return std::array{v.x, v.y, v.z};
}

template <Scalar T, std::size_t Count>
[[nodiscard]] GRAZE_INLINE Vec<int{Count}, T> vector_of(const std::array<T, Count>& values) {
    if constexpr (Count == 2) return {values[0], values[1]};
    else return {values[0], values[1], values[2]};
}

inline namespace GRAZE_ISA {

/// One after another: GCC makes a string instruction of one long copy, which takes dozens of cycles to start.
template <class L, std::size_t Size>
GRAZE_INLINE void copy_lanes(void* to, const void* from) {
    [&]<std::size_t... I>(std::index_sequence<I...>) GRAZE_INLINE_LAMBDA {
        (std::memcpy(static_cast<std::byte*>(to) + I * sizeof(L), static_cast<const std::byte*>(from) + I * sizeof(L),
                     sizeof(L)),
         ...);
    }(std::make_index_sequence<Size / sizeof(L)>{});
}

/// Lane i of each field is that field of `records[i]`. The fields must all be numbers, or arrays of them.
template <template <int, class> class Fields, int N, Scalar T, std::size_t W>
[[nodiscard]] GRAZE_INLINE Fields<N, Lanes<T, int{W}>> load_fields(const std::array<const Fields<N, T>*, W>& records) {
    Fields<N, Lanes<T, int{W}>> result;
    if constexpr (W == 1) {
        std::memcpy(static_cast<void*>(&result), records[0], sizeof(result));
    } else {
        std::array<const T*, W> rows;
        for (std::size_t i = 0; i < W; ++i) rows[i] = reinterpret_cast<const T*>(records[i]);
        const auto columns = load_rows<sizeof(Fields<N, T>) / sizeof(T)>(rows);
        copy_lanes<Lanes<T, int{W}>, sizeof(result)>(&result, columns.data());
    }
    return result;
}

template <template <int, class> class Fields, int N, Scalar T, std::size_t W>
GRAZE_INLINE void store_fields(const std::array<Fields<N, T>*, W>& records, const Fields<N, Lanes<T, int{W}>>& fields) {
    if constexpr (W == 1) {
        std::memcpy(static_cast<void*>(records[0]), &fields, sizeof(fields));
    } else {
        std::array<T*, W> rows;
        for (std::size_t i = 0; i < W; ++i) rows[i] = reinterpret_cast<T*>(records[i]);
        std::array<Lanes<T, int{W}>, sizeof(Fields<N, T>) / sizeof(T)> columns;
        for (std::size_t k = sizeof(fields) / sizeof(columns[0]); k < columns.size(); ++k) columns[k] = T(0);
        copy_lanes<Lanes<T, int{W}>, sizeof(fields)>(columns.data(), &fields);
        store_rows<columns.size()>(rows, columns);
    }
}

/// The array of `make(0)`, `make(1)` and so on.
template <std::size_t Count>
[[nodiscard]] GRAZE_INLINE auto each_of(const std::invocable<std::size_t> auto& make) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) GRAZE_INLINE_LAMBDA {
        return std::array<decltype(make(0)), Count>{make(I)...};
    }(std::make_index_sequence<Count>{});
}

template <std::size_t Count>
[[nodiscard]] GRAZE_INLINE auto sum_of(const std::invocable<std::size_t> auto& term) {
    return [&]<std::size_t... I>(std::index_sequence<I...>)
               GRAZE_INLINE_LAMBDA { return (... + term(I)); }(std::make_index_sequence<Count>{});
}

template <Scalar T, int W, std::size_t Count>
[[nodiscard]] GRAZE_INLINE auto operator+(const std::array<Lanes<T, W>, Count>& a,
                                          const std::array<Lanes<T, W>, Count>& b) {
    return each_of<Count>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return a[i] + b[i]; });
}

template <Scalar T, int W, std::size_t Count>
[[nodiscard]] GRAZE_INLINE auto operator-(const std::array<Lanes<T, W>, Count>& a,
                                          const std::array<Lanes<T, W>, Count>& b) {
    return each_of<Count>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return a[i] - b[i]; });
}

template <Scalar T, int W, std::size_t Count>
[[nodiscard]] GRAZE_INLINE auto operator*(const std::array<Lanes<T, W>, Count>& a,
                                          const std::type_identity_t<Lanes<T, W>>& factor) {
    return each_of<Count>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return a[i] * factor; });
}

template <Scalar T, int W, std::size_t Count>
[[nodiscard]] GRAZE_INLINE Lanes<T, W> inner_product(const std::array<Lanes<T, W>, Count>& a,
                                                     const std::array<Lanes<T, W>, Count>& b) {
    return rounded_sum(sum_of<Count>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return product(a[i], b[i]); }));
}

template <Scalar T, int W, std::size_t Count>
[[nodiscard]] GRAZE_INLINE Lanes<T, W> largest_magnitude(const std::array<Lanes<T, W>, Count>& a) {
    Lanes<T, W> result = abs(a[0]);
    GRAZE_UNROLL
    for (std::size_t i = 1; i < Count; ++i) result = max(result, abs(a[i]));
    return result;
}

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
