#pragma once

// The integer grid of snap rounding, and exact geometry on it. A pixel is the unit square about a point of the grid,
// with its lower and left sides and without the other two.

#include <bit>
#include <cmath>
#include <cstdint>
#include <graze/detail/builders/working_scale.hpp>
#include <graze/detail/math/int_vec.hpp>
#include <graze/math/aabb.hpp>
#include <limits>

namespace GRAZE_NAMESPACE::detail {

/// Maps points to pixels and back. A pixel's side is a power of two.
template <Scalar T>
class SnapGrid {
public:
    /// The finest grid whose points within `focus` are all values of `T`, and on which `whole` fits.
    SnapGrid([[maybe_unused]] const Aabb<2, T>& focus, [[maybe_unused]] const Aabb<2, T>& whole) {
        if constexpr (std::floating_point<T>) {
            // Three times a cross product of differences of such coordinates fits in 128 bits.
            constexpr int coordinate_bits = 60;
            const auto exponent_of = [](const Aabb<2, T>& box) {
                const T reach = math::max(math::max_abs(box.min), math::max_abs(box.max));
                return exponent_above(double{math::max(reach, std::numeric_limits<T>::min())});
            };
            const int representable = exponent_of(focus) - std::numeric_limits<T>::digits;
            const int fitting = exponent_of(whole) - coordinate_bits;
            exponent_ = representable > fitting ? representable : fitting;
        }
    }

    /// The nearest whole number of pixels.
    [[nodiscard]] std::int64_t to_pixels(T length) const {
        if constexpr (std::same_as<T, Fixed>) return length.raw();
        else return std::llround(times_power_of_two(double{length}, -exponent_));
    }

    [[nodiscard]] IntVec2 pixel_of(const Vec<2, T>& point) const { return {to_pixels(point.x), to_pixels(point.y)}; }

    [[nodiscard]] Vec<2, T> center_of(const IntVec2& pixel) const { return {to_length(pixel.x), to_length(pixel.y)}; }

private:
    [[nodiscard]] T to_length(std::int64_t pixels) const {
        if constexpr (std::same_as<T, Fixed>) return Fixed::from_raw(pixels);
        else return static_cast<T>(times_power_of_two(static_cast<double>(pixels), exponent_));
    }

    int exponent_ = 0;  ///< `Fixed` is its own grid, and needs none.
};

/// A closed box of grid points.
struct GridBox {
    IntVec2 low{};
    IntVec2 high{};

    [[nodiscard]] static GridBox of(const IntVec2& a, const IntVec2& b) { return {(glm::min)(a, b), (glm::max)(a, b)}; }

    [[nodiscard]] GridBox padded(std::int64_t padding) const { return {low - padding, high + padding}; }

    [[nodiscard]] GridBox merged(const GridBox& other) const {
        return {(glm::min)(low, other.low), (glm::max)(high, other.high)};
    }

    [[nodiscard]] bool intersects(const GridBox& other) const {
        return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y;
    }

    [[nodiscard]] bool holds(const IntVec2& point) const { return intersects({point, point}); }
};

/// Whether the segment from `a` to `b` has a point in `pixel`.
[[nodiscard]] inline bool passes_through(const IntVec2& a, const IntVec2& b, const IntVec2& pixel) {
    if (!GridBox::of(a, b).holds(pixel)) return false;
    const IntVec2 along = b - a;
    const IntVec2 doubled = (pixel - a) * std::int64_t{2};
    const Uint128 corner_reach = static_cast<std::uint64_t>(magnitude_of(along.x) + magnitude_of(along.y));
    // Of the four corners, only the lower left one belongs to the pixel.
    return magnitude_of(wide_cross(along, doubled)) < corner_reach ||
           sign_of(wide_cross(along, doubled - std::int64_t{1})) == 0;
}

/// The integer nearest to `length * part / whole`, with halves rounded up. `part` must not exceed `whole`.
[[nodiscard]] inline std::int64_t rounded_fraction(std::int64_t length, Uint128 part, Uint128 whole) {
    // The product would need 192 bits, so it is built a bit at a time, and reduced as it grows.
    const auto size = static_cast<std::uint64_t>(magnitude_of(length));
    std::int64_t quotient = 0;
    Uint128 remainder = 0;
    for (auto bit = static_cast<unsigned>(std::bit_width(size)); bit-- > 0;) {
        quotient *= 2;
        remainder = (remainder << 1U) + ((size >> bit & 1U) != 0 ? part : Uint128(0));
        for (; remainder >= whole; remainder = remainder - whole) ++quotient;
    }
    if (length >= 0) return quotient + ((remainder << 1U) >= whole ? 1 : 0);
    return -quotient - ((remainder << 1U) > whole ? 1 : 0);
}

/// The pixel in which the segment from `a` to `b` crosses that from `c` to `d`. They must cross.
[[nodiscard]] inline IntVec2 crossing_pixel(const IntVec2& a, const IntVec2& b, const IntVec2& c, const IntVec2& d) {
    const Uint128 part = magnitude_of(wide_cross(c - a, d - c));
    const Uint128 whole = magnitude_of(wide_cross(b - a, d - c));
    return a + IntVec2(rounded_fraction(b.x - a.x, part, whole), rounded_fraction(b.y - a.y, part, whole));
}

}  // namespace GRAZE_NAMESPACE::detail
