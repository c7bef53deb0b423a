#pragma once

#include <cstddef>
#include <graze/core/error.hpp>
#include <graze/detail/core/array.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/ranges.hpp>
#include <graze/math/tolerance.hpp>
#include <iterator>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Calls `take(point)` for each point, until that returns an error. Fails too if a flat range ends within a point.
template <int N, Scalar T, PointRange<N> R>
[[nodiscard]] std::optional<Error> for_each_point(R& range, const std::invocable<const Vec<N, T>&> auto& take) {
    std::optional<Error> error;
    std::size_t count = 0;
    const int left_over = read_points<N, T>(range, [&](const Vec<N, T>& point) {
        ++count;
        error = take(point);
        return !error;
    });
    if (left_over == 0) return error;
    return Error(ErrorCode::BadCount, "point {} is unfinished: the count of numbers is no multiple of {}", count,
                 std::size_t{N});
}

/// Appends `range` to `points`. Fails with `too_many`, without reading on, if that would make them more than `limit`.
template <int N, Scalar T, PointRange<N> R>
[[nodiscard]] std::optional<Error> append_points(Array<Vec<N, T>>& points, R& range, std::size_t limit,
                                                 const Error& too_many) {
    if constexpr (requires { std::size(range); }) {
        const std::size_t count = static_cast<std::size_t>(std::size(range)) / (Scalar<ElementOf<R>> ? N : 1);
        if (count > limit - points.size()) return too_many;
        points.reserve_more(count);
    }
    return for_each_point<N, T>(range, [&](const Vec<N, T>& point) -> std::optional<Error> {
        // A range without a size can only be checked as it is read.
        if (points.size() == limit) return too_many;
        points.push_back(point);
        return {};
    });
}

/// What is wrong with the first point that no shape can be built from, if there is one.
template <int N, Scalar T>
[[nodiscard]] std::optional<Error> find_bad_point(std::span<const Vec<N, T>> points) {
    for (std::size_t index = 0; index < points.size(); ++index) {
        if (math::is_within(points[index], max_coordinate<T>)) continue;
        if (!math::is_finite(points[index])) return Error(ErrorCode::NotFinite, "point {} is NaN or infinite", index);
        return Error(ErrorCode::OutOfRange, "point {} has a coordinate beyond max_coordinate", index);
    }
    return std::nullopt;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> bounds_of_points(std::span<const Vec<N, T>> points) {
    Aabb<N, T> bounds = Aabb<N, T>::nothing();
    for (const Vec<N, T>& point : points) bounds = bounds.merged(point);
    return bounds;
}

}  // namespace GRAZE_NAMESPACE::detail
