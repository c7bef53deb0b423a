#pragma once

// Authoring compares areas and volumes. It does so on a copy of the input that is about 256 units wide, where `Fixed`
// neither overflows nor runs out of digits, and where one set of thresholds serves every unit of length.

#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/builders/working_scale.hpp>

namespace GRAZE_NAMESPACE::detail {

inline constexpr int work_bits = 8;

/// No side of the copy's bounds is longer than this, and the longest is at least half of it.
template <Scalar W>
inline constexpr W work_width = W(1 << work_bits);

/// A length in the copy that is too short to matter, though longer than the rounding of `float` input.
template <Scalar W>
inline constexpr W work_slack = constant<W>(0x1p-10);

/// The transform between some points and their working copy.
template <int N, Scalar T>
class WorkFrame {
public:
    using W = Working<T>;

    explicit WorkFrame(std::span<const Vec<N, T>> points) {
        const Aabb<N, T> bounds = bounds_of_points<N, T>(points);
        const Vec<N, W> extents = Vec<N, W>(bounds.max) - Vec<N, W>(bounds.min);
        center_ = Vec<N, W>(bounds.min) + extents * half<W>;
        exponent_ = exponent_above(math::max_component(extents)) - work_bits;
    }

    [[nodiscard]] Array<Vec<N, W>> to_work(std::span<const Vec<N, T>> points, std::pmr::memory_resource* memory) const {
        Array<Vec<N, W>> copy(memory);
        copy.reserve(points.size());
        for (const Vec<N, T>& point : points)
            copy.push_back(times_power_of_two(Vec<N, W>(point) - center_, -exponent_));
        return copy;
    }

    [[nodiscard]] Vec<N, T> to_world(const Vec<N, W>& point) const {
        return Vec<N, T>(center_ + times_power_of_two(point, exponent_));
    }

    [[nodiscard]] T length_to_world(W length) const { return static_cast<T>(times_power_of_two(length, exponent_)); }

private:
    Vec<N, W> center_{};
    int exponent_ = 0;
};

/// The projection of some points onto an axis.
template <Scalar T>
struct AxisInterval {
    T low = unbounded<T>;
    T high = -unbounded<T>;

    [[nodiscard]] T width() const { return high - low; }
    [[nodiscard]] T center() const { return (low + high) * half<T>; }
};

template <int N, Scalar T>
[[nodiscard]] AxisInterval<T> project_onto(std::span<const Vec<N, T>> points, const Vec<N, T>& direction) {
    AxisInterval<T> interval;
    for (const Vec<N, T>& point : points) {
        const T along = math::dot(point, direction);
        interval = {math::min(interval.low, along), math::max(interval.high, along)};
    }
    return interval;
}

}  // namespace GRAZE_NAMESPACE::detail
