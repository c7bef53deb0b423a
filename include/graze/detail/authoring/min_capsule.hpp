#pragma once

// Fits a small capsule around a convex hull.
//
// For a given axis, the thinnest capsule comes from the minimum sphere of the points projected along it. The axis is
// found by local search: it starts from the longest chord and the axes of the fitted box, and tilts the best of them by
// ever smaller steps. The minimum sphere wins if it is smaller still.

#include <graze/detail/authoring/min_obb.hpp>
#include <graze/detail/authoring/min_sphere.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The hull is in a work frame.
template <int N, Scalar W>
class MinCapsule {
public:
    using V = Vec<N, W>;

    [[nodiscard]] static std::array<V, 2> ends_for(const Polytope<N, W>& hull) {
        const V center = MinSphere<N, W>::center_of(hull.vertices);
        const V tip = MinSphere<N, W>::furthest_from(center, hull.vertices);
        if (hull.rank == 0) return {center, center};

        MinCapsule search(hull);
        search.try_axis(tip - MinSphere<N, W>::furthest_from(tip, hull.vertices));
        const Mat<N, W> axes = min_obb_axes(hull);
        for (int axis = 0; axis < N; ++axis) search.try_axis(at(axes, axis));
        search.tilt();
        if (size_of(math::distance(center, tip), W(0)) <= search.size_) return {center, center};
        return search.ends_;
    }

private:
    explicit MinCapsule(const Polytope<N, W>& hull) : points_(hull.vertices), across_(hull.vertices) {}

    /// The area or volume, up to a factor.
    static W size_of(W radius, W length) {
        if constexpr (N == 2) return radius * (length + radius * constant<W>(1.5707963267948966));
        else return radius * (radius * (length + radius * constant<W>(4.0 / 3)));
    }

    void tilt() {
        constexpr int max_iterations = 40;
        // In radians. A tilt under the last step moves the ends by an eight-thousandth of the length.
        constexpr W first_step = constant<W>(0.25);
        constexpr W last_step = constant<W>(0x1p-12);
        W step = first_step;
        for (int iteration = 0; iteration < max_iterations && step > last_step; ++iteration) {
            const V axis = axis_;
            const V first = math::normalize(math::perpendicular(axis)) * step;
            const auto try_both = [&](const V& delta) { return try_axis(axis + delta) || try_axis(axis - delta); };
            bool better = try_both(first);
            if constexpr (N == 3) {
                const V second = math::cross(axis, first);
                better = better || try_both(second) || try_both(first + second) || try_both(first - second);
            }
            if (!better) step *= half<W>;
        }
    }

    /// True if a capsule along `direction` is the best so far.
    bool try_axis(const V& direction) {
        const V axis = math::normalize(direction);
        for (std::size_t i = 0; i < points_.size(); ++i) across_[i] = points_[i] - axis * math::dot(points_[i], axis);
        const V center = MinSphere<N, W>::center_of(across_);
        const W thinnest = math::distance(center, MinSphere<N, W>::furthest_from(center, across_));

        // Around blunt ends, a thicker capsule can be so much shorter that it is smaller.
        bool better = false;
        constexpr int extra_scale = 256;  // So the radius grows by up to a quarter, in finer steps near the thinnest.
        for (const int extra : {0, 1, 4, 9, 16, 36, 64}) {
            const W radius = thinnest + thinnest * (W(extra) / W(extra_scale));
            const AxisInterval<W> span = core_along(axis, center, radius);
            const W size = size_of(radius + work_slack<W>, span.width());
            if (!(size < size_)) continue;
            size_ = size;
            axis_ = axis;
            ends_ = {center + axis * span.low, center + axis * span.high};
            better = true;
        }
        return better;
    }

    /// The shortest segment of the line through `center` that has every point within `radius`.
    [[nodiscard]] AxisInterval<W> core_along(const V& axis, const V& center, W radius) const {
        AxisInterval<W> span;
        for (std::size_t i = 0; i < points_.size(); ++i) {
            const V offset = across_[i] - center;
            const W half_chord = math::sqrt(math::max(radius * radius - math::dot(offset, offset), W(0)));
            const W along = math::dot(points_[i], axis);
            span = {math::min(span.low, along + half_chord), math::max(span.high, along - half_chord)};
        }
        // If the limits have crossed, any one point between them will do, and the capsule is a sphere.
        return span.low <= span.high ? span : AxisInterval<W>{span.center(), span.center()};
    }

    std::span<const V> points_;
    Array<V> across_;  ///< The points without their component along the axis that is being tried.
    W size_ = unbounded<W>;
    V axis_{};
    std::array<V, 2> ends_{};
};

}  // namespace GRAZE_NAMESPACE::detail
