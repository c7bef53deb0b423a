#pragma once

// For algorithms that scale their input to a size that suits them. A power of two changes only a float's exponent, so
// the scaling itself does not round.

#include <bit>
#include <cmath>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The finest scalar of the same kind as `T`.
template <Scalar T>
using Working = std::conditional_t<std::same_as<T, Fixed>, Fixed, double>;

inline double times_power_of_two(double value, int exponent) { return std::ldexp(value, exponent); }

inline Fixed times_power_of_two(Fixed value, int exponent) {
    if (exponent >= 0) return Fixed::from_raw(value.raw() * (std::int64_t{1} << exponent));
    // Adding half of the last place first rounds to nearest.
    return Fixed::from_raw((value.raw() + (std::int64_t{1} << (-exponent - 1))) >> -exponent);
}

template <Vector V>
[[nodiscard]] V times_power_of_two(const V& v, int exponent) {
    return generate<V>([&](int axis) { return times_power_of_two(at(v, axis), exponent); });
}

/// The least power of two above `value`, as its exponent.
inline int exponent_above(double value) {
    int exponent = 0;
    static_cast<void>(std::frexp(value, &exponent));
    return exponent;
}

inline int exponent_above(Fixed value) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value.raw()))) - int{Fixed::fraction_bits};
}

}  // namespace GRAZE_NAMESPACE::detail
