#pragma once

// Settles eight points or rays against one shape at once, where the answer is clear beyond rounding.

#include <graze/narrowphase/convex/pair_lanes.hpp>
#include <graze/shapes/forms/validation.hpp>

namespace graze::detail {

/// A bit for each lane. A point that is in neither needs the single call.
struct Verdicts {
    unsigned inside = 0;
    unsigned outside = 0;
};

/// Wraps a shape in a box grown by a radius, which is the shape itself for balls and boxes.
template <int N, std::floating_point T>
class LaneSieve {
public:
    explicit LaneSieve(const Form<N, T>& form) : form_(form.convex) {
        const bool is_own_box =
            form.is_convex() && form_.rigid &&
            (form_.kind == CoreKind::Point || form_.kind == CoreKind::Box || form_.kind == CoreKind::Hull);
        if (!is_own_box) {
            const Aabb<N, T> box = bounds_of(form);
            is_usable_ = is_bounded(box);
            if (is_usable_) wrap_ = ConvexForm<N, T>::box(box);
        } else if (form_.kind == CoreKind::Hull) {
            const Aabb<N, T>& box = form_.hull().bounds;
            wrap_ = ConvexForm<N, T>::box(form_.origin + math::multiply(form_.axes, box.center()), form_.axes,
                                          box.half_extents());
            wrap_.radius = form_.radius;
        } else {
            wrap_ = form_;
            if (form_.kind == CoreKind::Point) wrap_.axes = Mat<N, T>(T(1));
        }
        is_usable_ = is_usable_ && math::is_finite(form_.origin) && is_finite(form_.axes);
        is_exact_ = is_own_box && form_.kind != CoreKind::Hull;
        has_planes_ = is_own_box && form_.kind == CoreKind::Hull && form_.hull().rank == N;
        to_local_ = math::transpose(wrap_.axes);
        doubt_ = T(16) * tolerance::length(math::max_component(wrap_.half_extents) + wrap_.radius) +
                 T(4) * tolerance::length(math::max_abs(wrap_.origin) + math::max_abs(form_.origin));
    }

    [[nodiscard]] GRAZE_INLINE Verdicts judge(const VecLanes<N, T>& points) const {
        if (!is_usable_) return {};
        const Verdicts verdicts = judge_finite(points);
        const unsigned finite = (abs(points.x) + abs(points.y) + abs(points.z) <= unbounded<T>).bits();
        return {verdicts.inside & finite, verdicts.outside};
    }

    /// The lanes whose rays may hit.
    [[nodiscard]] GRAZE_INLINE unsigned may_hit(const VecLanes<N, T>& origins, const VecLanes<N, T>& directions,
                                                const Lanes<T>& limits) const {
        if (!is_usable_) return 0xFF;
        const VecLanes<N, T> start = (origins - wrap_.origin).mapped(to_local_);
        const VecLanes<N, T> step = directions.mapped(to_local_);
        const Lanes<T> padding = (greatest_of(abs_of(origins)) + greatest_of(abs_of(start))) * tolerance::length(T(8)) +
                                 (wrap_.radius + doubt_);
        const Lanes<T> slowest = max(greatest_of(abs_of(step)) * tolerance::epsilon<T>, tolerance::resolution<T>);
        Lanes<T> entry = T(0);
        Lanes<T> exit = limits;
        const auto cross_slab = [&](const Lanes<T>& from, const Lanes<T>& speed, T extent) GRAZE_INLINE_LAMBDA {
            const Lanes<T> rate = Lanes<T>(T(1)) / max(abs(speed), slowest);
            const Lanes<T> ahead = from * copysign(Lanes<T>(T(1)), -speed);
            entry = max(entry, (ahead - (padding + extent)) * rate);
            exit = min(exit, (ahead + (padding + extent)) * rate);
        };
        cross_slab(start.x, step.x, wrap_.half_extents.x);
        cross_slab(start.y, step.y, wrap_.half_extents.y);
        if constexpr (N == 3) cross_slab(start.z, step.z, wrap_.half_extents.z);
        // A ray that all but stands still is a point, whose times mean nothing.
        return ~((entry > exit) & (slowest > tolerance::resolution<T>)).bits() & 0xFFU;
    }

private:
    [[nodiscard]] GRAZE_INLINE Verdicts judge_finite(const VecLanes<N, T>& points) const {
        if (form_.kind == CoreKind::Segment) {
            const VecLanes<N, T> edge = form_.axes[0];
            const VecLanes<N, T> offset = points - form_.origin;
            const VecLanes<N, T> across = offset - edge * clamped_ratio(dot(offset, edge), dot(edge, edge));
            return by_gap(sqrt(dot(across, across)), form_.radius);
        }
        const VecLanes<N, T> excess = abs_of((points - wrap_.origin).mapped(to_local_)) - wrap_.half_extents;
        const VecLanes<N, T> beyond(max(excess.x, T(0)), max(excess.y, T(0)), max(excess.z, T(0)));
        const Verdicts of_wrap = by_gap(sqrt(dot(beyond, beyond)) + min(greatest_of(excess), T(0)), wrap_.radius);
        if (is_exact_) return of_wrap;
        if (!has_planes_ || of_wrap.outside == 0xFF) return {.outside = of_wrap.outside};

        const Polytope<N, T>& hull = form_.hull();
        const VecLanes<N, T> local = (points - form_.origin).mapped(to_local_);
        Lanes<T> height = -unbounded<T>;
        for (std::size_t face = 0; face < hull.face_count; ++face)
            height = max(height, dot(local, VecLanes<N, T>(hull.normal(face))) - hull.offsets[face]);
        // Near a sharp corner, the planes' slack reaches far past the hull.
        return {(height < -doubt_ * T(16)).bits() & ~of_wrap.outside,
                by_gap(height, form_.radius).outside | of_wrap.outside};
    }

    [[nodiscard]] GRAZE_INLINE Verdicts by_gap(const Lanes<T>& gap, T radius) const {
        return {(gap < radius - doubt_).bits(), (gap > radius + doubt_).bits()};
    }

    ConvexForm<N, T> form_;  // A point, for a composite.
    ConvexForm<N, T> wrap_;
    Mat<N, T> to_local_{T(1)};
    T doubt_{};
    bool is_usable_ = true;
    bool is_exact_ = false;
    bool has_planes_ = false;
};

}  // namespace graze::detail
