#pragma once

// The base tolerances of the library. Lengths scale with their operands, so any unit of length works without tuning.
// See Ericson, "Real-Time Collision Detection", section 11.3, on relative and absolute tolerances.

#include <graze/math/scalar.hpp>

namespace GRAZE_NAMESPACE {

/// The largest coordinate or extent that builders and worlds accept. Products of four such lengths stay finite in
/// floating point, and sums of a few stay far inside the range of `Fixed`.
template <Scalar T>
inline constexpr T max_coordinate = detail::constant<T>(std::same_as<T, float>    ? 1e9
                                                        : std::same_as<T, double> ? 1e30
                                                                                  : 1e6);

namespace detail::tolerance {

/// The relative error of a few operations.
template <Scalar T>
inline constexpr T epsilon = constant<T>(std::same_as<T, float>    ? 0x1p-23
                                         : std::same_as<T, double> ? 0x1p-48
                                                                   : 0x1p-30);

/// The absolute error of a few operations: a few steps of `Fixed`, and for floats a length whose square is normal.
template <Scalar T>
inline constexpr T resolution = constant<T>(std::same_as<T, float>    ? 0x1p-60
                                            : std::same_as<T, double> ? 0x1p-480
                                                                      : 0x1p-28);

/// How far rounding may have moved a point that was computed from lengths up to `size`.
/// Shapes that are no further apart than this touch.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T length(T size) {
    // A point is the result of several steps, such as a rotation, a translation and a projection.
    return size * (T(8) * epsilon<T>)+resolution<T>;
}

/// The same for shapes of `size` whose positions were rounded at `reach` from the world's origin.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T placement(T size, T reach) {
    // `Fixed` has the same step everywhere. A float position is off by an ulp or so for each of the two shapes.
    if constexpr (std::same_as<T, Fixed>) return length(size);
    else return length(size) + reach * (T(2) * epsilon<T>);
}

}  // namespace detail::tolerance
}  // namespace GRAZE_NAMESPACE
