#pragma once

// What the analytic tests need to try eight candidates at once, and then go on with one.

#include <graze/detail/math/branchless.hpp>
#include <graze/detail/simd/vec_lanes.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Lanes of integer constants.
template <Scalar T, int... Values>
    requires(sizeof...(Values) == lane_count)
[[nodiscard]] GRAZE_INLINE Lanes<T> pattern() {
    static constexpr std::array<T, lane_count> values{T(Values)...};
    return Lanes<T>::load(values.data());
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE T lane_of(const Lanes<T>& lanes, std::size_t index) {
    std::array<T, lane_count> values;
    lanes.store(values.data());
    return values[index];
}

/// The first lane that is set; lane 0 if none is.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE std::size_t first_lane(const LaneMask<T>& mask) {
    return static_cast<std::size_t>(std::countr_zero(mask.bits())) % lane_count;
}

/// The same over two blocks.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE std::size_t first_lane(const LaneMask<T>& low, const LaneMask<T>& high) {
    return static_cast<std::size_t>(std::countr_zero(low.bits() | high.bits() << lane_count)) % (2 * lane_count);
}

/// The mask of the low eight bits.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE LaneMask<T> mask_of(unsigned bits) {
    // One row for each value of each nibble takes 32 rows, where a row for each byte would take 256.
    static constexpr auto table = [] {
        std::array<std::array<T, lane_count>, 32> rows{};
        for (std::size_t nibble = 0; nibble < 16; ++nibble) {
            for (std::size_t bit = 0; bit < 4; ++bit) {
                rows[nibble][bit] = rows[16 + nibble][4 + bit] = T(static_cast<int>(nibble >> bit & 1U));
            }
        }
        return rows;
    }();
    return Lanes<T>::load(table[bits & 15U].data()) + Lanes<T>::load(table[16 + (bits >> 4U & 15U)].data()) > T(0);
}

/// `part / whole` clamped to [0, 1], for a `whole` that is not negative but may be zero.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE Lanes<T> clamped_ratio(const Lanes<T>& part, const Lanes<T>& whole) {
    // Clamping before the division makes 0 / 0 come out as 0, and keeps the quotient from overflowing.
    return min(max(part, T(0)), whole) / max(whole, std::numeric_limits<T>::min());
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE T clamped_ratio(T part, T whole) {
    return branchless::clamp(part, T(0), whole) / branchless::max(whole, std::numeric_limits<T>::min());
}

// These work on each component of eight vectors.

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE VecLanes<N, T> abs_of(const VecLanes<N, T>& v) {
    return {abs(v.x), abs(v.y), abs(v.z)};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Lanes<T> max_component(const VecLanes<N, T>& v) {
    if constexpr (N == 2) return max(v.x, v.y);
    else return max(max(v.x, v.y), v.z);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE VecLanes<N, T> clamped_to(const VecLanes<N, T>& v, const VecLanes<N, T>& extents) {
    return {min(max(v.x, -extents.x), extents.x), min(max(v.y, -extents.y), extents.y),
            min(max(v.z, -extents.z), extents.z)};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE VecLanes<N, T> with_signs(const VecLanes<N, T>& v, const VecLanes<N, T>& signs) {
    return {copysign(v.x, signs.x), copysign(v.y, signs.y), copysign(v.z, signs.z)};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE VecLanes<N, T> select(const LaneMask<T>& mask, const VecLanes<N, T>& a,
                                                 const VecLanes<N, T>& b) {
    return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}

}  // namespace GRAZE_NAMESPACE::detail
