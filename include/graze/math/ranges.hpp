#pragma once

// The ranges that the builders of shapes take. They are read in place, in the host's own types.

#include <array>
#include <concepts>
#include <graze/math/vec.hpp>
#include <iterator>
#include <type_traits>
#include <utility>

namespace GRAZE_NAMESPACE {
namespace detail {

template <class R>
using ElementOf = std::remove_cvref_t<decltype(*std::begin(std::declval<R&>()))>;

template <class X>
concept Coordinate = Scalar<std::remove_cvref_t<X>> || std::is_arithmetic_v<std::remove_cvref_t<X>>;

// One overload for each way of naming coordinates, each of which gives them as an array.
#define GRAZE_COORDINATES_FROM(first, second, third)                    \
    template <class P>                                                  \
        requires requires(const P& point) {                             \
            { point.first } -> Coordinate;                              \
            { point.second } -> Coordinate;                             \
        }                                                               \
    [[nodiscard]] GRAZE_INLINE auto named_coordinates(const P& point) { \
        if constexpr (requires {                                        \
                          { point.third } -> Coordinate;                \
                      })                                                \
            return std::array{point.first, point.second, point.third};  \
        else return std::array{point.first, point.second};              \
    }                                                                   \
    static_assert(true)

GRAZE_COORDINATES_FROM(x, y, z);                 // raylib, Godot, DirectXMath and PhysX
GRAZE_COORDINATES_FROM(X, Y, Z);                 // Unreal
GRAZE_COORDINATES_FROM(x(), y(), z());           // Eigen, Qt and Bullet
GRAZE_COORDINATES_FROM(GetX(), GetY(), GetZ());  // Jolt

#undef GRAZE_COORDINATES_FROM

/// The coordinates of any type of point, as an array or a GLM vector.
template <class P>
    requires(vector_size<P> != 0)
[[nodiscard]] GRAZE_INLINE const P& coordinates_of(const P& point) {
    return point;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the caller's own expression
}

template <class P>
    requires(vector_size<P> == 0 && requires(const P& point) { detail::named_coordinates(point); })
[[nodiscard]] GRAZE_INLINE auto coordinates_of(const P& point) {
    return detail::named_coordinates(point);
}

template <Coordinate X, std::size_t Count>
[[nodiscard]] GRAZE_INLINE std::array<X, Count> coordinates_of(const std::array<X, Count>& point) {
    return point;
}

template <Coordinate X, std::size_t Count>
[[nodiscard]] GRAZE_INLINE std::array<X, Count> coordinates_of(
    const X (&point)[Count]) {  // NOLINT(modernize-avoid-c-arrays)
    return std::to_array(point);
}

template <class P>
using CoordinatesOf = std::remove_cvref_t<decltype(detail::coordinates_of(std::declval<const P&>()))>;

/// The number of coordinates of a point, and 0 for any other type.
template <class P>
inline constexpr int point_size = [] {
    if constexpr (vector_size<P> != 0) return vector_size<P>;
    else if constexpr (requires { typename CoordinatesOf<P>; })
        return static_cast<int>(std::tuple_size_v<CoordinatesOf<P>>);
    else return 0;
}();

/// Calls `take(point)` for each point of a `PointRange`, until that returns false. Returns how many numbers of a flat
/// range were left over at its end.
template <int N, Scalar T>
int read_points(auto& range, const std::predicate<const Vec<N, T>&> auto& take) {
    using Element = ElementOf<decltype(range)>;
    Vec<N, T> point{};
    int filled = 0;
    for (const auto& element : range) {
        if constexpr (vector_size<Element> != 0) {
            point = Vec<N, T>(element);
        } else if constexpr (Scalar<Element>) {
            at(point, filled) = static_cast<T>(element);
            filled = (filled + 1) % N;
        } else {
            const auto coordinates = detail::coordinates_of(element);
            for (int axis = 0; axis < N; ++axis)
                at(point, axis) = static_cast<T>(coordinates[static_cast<std::size_t>(axis)]);
        }
        if (filled == 0 && !take(point)) break;
    }
    return filled;
}

}  // namespace detail

/// Any range of points with `N` coordinates, which are converted if they are of another scalar. A point is a GLM
/// vector, an array of numbers, or a type with `x`, `X`, `x()` or `GetX()` and so on. A range of plain `float`,
/// `double` or `Fixed` is read `N` at a time.
template <class R, int N>
concept PointRange = detail::point_size<detail::ElementOf<R>> == N || Scalar<detail::ElementOf<R>>;

/// Any range of integers.
template <class R>
concept IndexRange = std::integral<detail::ElementOf<R>>;

}  // namespace GRAZE_NAMESPACE
