#pragma once

// Moves records that lie anywhere in memory into lanes, and back.

#include <array>
#include <graze/detail/simd/lanes.hpp>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

/// Lane i of result k is scalar k of row i.
template <std::size_t Size, Scalar T, std::size_t W>
    requires(Size % 4 == 0)
[[nodiscard]] GRAZE_INLINE std::array<Lanes<T, int{W}>, Size> load_rows(const std::array<const T*, W>& rows) {
    using L = Lanes<T, int{W}>;
    std::array<L, Size> result;
    if constexpr (requires { &L::Ops::load_rows; }) {
        GRAZE_UNROLL
        for (std::size_t k = 0; k < Size * L::count; k += 4) {
            const std::size_t part = k / Size;
            L* const four = &result[k % Size];
            L::Ops::load_rows(&rows[part * L::Ops::width], k % Size, four[0].parts[part], four[1].parts[part],
                              four[2].parts[part], four[3].parts[part]);
        }
    } else {
        GRAZE_UNROLL
        for (std::size_t k = 0; k < Size; ++k) {
            std::array<T, W> column;
            for (std::size_t i = 0; i < W; ++i) column[i] = rows[i][k];
            result[k] = L::load(column.data());
        }
    }
    return result;
}

template <std::size_t Size, Scalar T, std::size_t W>
    requires(Size % 4 == 0)
GRAZE_INLINE void store_rows(const std::array<T*, W>& rows, const std::array<Lanes<T, int{W}>, Size>& values) {
    using L = Lanes<T, int{W}>;
    if constexpr (requires { &L::Ops::store_rows; }) {
        GRAZE_UNROLL
        for (std::size_t k = 0; k < Size * L::count; k += 4) {
            const std::size_t part = k / Size;
            const L* const four = &values[k % Size];
            L::Ops::store_rows(&rows[part * L::Ops::width], k % Size, four[0].parts[part], four[1].parts[part],
                               four[2].parts[part], four[3].parts[part]);
        }
    } else {
        GRAZE_UNROLL
        for (std::size_t k = 0; k < Size; ++k) {
            std::array<T, W> column;
            values[k].store(column.data());
            for (std::size_t i = 0; i < W; ++i) rows[i][k] = column[i];
        }
    }
}

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
