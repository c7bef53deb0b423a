#pragma once

// Sums of products of lanes. In `Fixed`, rounding a product and checking its range cost more than the product does, so
// a single lane of it keeps the sum exact and rounds once.

#include <graze/detail/simd/lanes.hpp>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

/// In Q64.64.
struct WideSum {
    Uint128 bits;

    GRAZE_INLINE explicit WideSum(Uint128 wide) : bits(wide) {}
    GRAZE_INLINE WideSum(const Lanes<Fixed, 1>& value) : bits(signed_product(value.first().raw(), Fixed(1).raw())) {}

    friend GRAZE_INLINE WideSum operator+(const WideSum& a, const WideSum& b) { return WideSum(a.bits + b.bits); }
    friend GRAZE_INLINE WideSum operator-(const WideSum& a, const WideSum& b) { return WideSum(a.bits - b.bits); }
};

/// Add these to each other and to lanes, and pass the sum to `rounded_sum`.
template <Scalar T, int W>
[[nodiscard]] GRAZE_INLINE auto product(const Lanes<T, W>& a, const std::type_identity_t<Lanes<T, W>>& b) {
    if constexpr (std::same_as<T, Fixed> && W == 1) return WideSum(signed_product(a.first().raw(), b.first().raw()));
    else return a * b;
}

template <Scalar T, int W>
[[nodiscard]] GRAZE_INLINE Lanes<T, W> rounded_sum(const Lanes<T, W>& sum) {
    return sum;
}

[[nodiscard]] GRAZE_INLINE Lanes<Fixed, 1> rounded_sum(const WideSum& sum) { return fixed_from_wide(sum.bits); }

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
