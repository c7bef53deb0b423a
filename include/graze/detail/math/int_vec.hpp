#pragma once

// Exact geometry on integers. Coordinates must be under 2^62 in size, so that their differences fit.

#include <array>
#include <bit>
#include <cstdint>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

using IntVec2 = Vec<2, std::int64_t>;
using IntVec3 = Vec<3, std::int64_t>;

constexpr int sign_of(Uint128 twos_complement) {
    return is_negative(twos_complement) ? -1 : int{twos_complement != Uint128(0)};
}

constexpr Uint128 magnitude_of(Uint128 twos_complement) {
    // A branch on the sign could not be predicted.
    const std::uint64_t flip = 0 - (high_half(twos_complement) >> 63U);
    return (Uint128(high_half(twos_complement) ^ flip) << 64U) + (low_half(twos_complement) ^ flip) + (flip & 1U);
}

constexpr std::int64_t magnitude_of(std::int64_t value) { return value < 0 ? -value : value; }

/// In two's complement.
GRAZE_INLINE Uint128 wide_cross(const IntVec2& a, const IntVec2& b) {
    return signed_product(a.x, b.y) - signed_product(a.y, b.x);
}

GRAZE_INLINE std::array<Uint128, 3> wide_cross(const IntVec3& a, const IntVec3& b) {
    return {signed_product(a.y, b.z) - signed_product(a.z, b.y), signed_product(a.z, b.x) - signed_product(a.x, b.z),
            signed_product(a.x, b.y) - signed_product(a.y, b.x)};
}

/// The sign of `cross(b - a, c - a)`.
GRAZE_INLINE int orientation(const IntVec2& a, const IntVec2& b, const IntVec2& c) {
    return sign_of(wide_cross(b - a, c - a));
}

/// The sign of `dot(cross(b - a, c - a), d - a)`.
inline int orientation(const IntVec3& a, const IntVec3& b, const IntVec3& c, const IntVec3& d) {
    const std::array<Uint128, 3> normal = wide_cross(b - a, c - a);
    const IntVec3 offset = d - a;
    // The sum has 192 bits: `upper * 2^64 + lower`, where `lower` is not negative.
    Uint128 upper = 0;
    Uint128 lower = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t factor = at(offset, axis);
        // The sign moves to the wide factor, so that its low half can be multiplied as unsigned.
        const Uint128 wide = factor < 0 ? Uint128(0) - normal[axis] : normal[axis];
        const Uint128 low_product = Uint128(low_half(wide)) * static_cast<std::uint64_t>(magnitude_of(factor));
        upper = upper + signed_product(static_cast<std::int64_t>(high_half(wide)), magnitude_of(factor)) +
                high_half(low_product);
        lower = lower + low_half(low_product);
    }
    upper = upper + high_half(lower);
    return upper != Uint128(0) ? sign_of(upper) : int{low_half(lower) != 0};
}

}  // namespace GRAZE_NAMESPACE::detail
