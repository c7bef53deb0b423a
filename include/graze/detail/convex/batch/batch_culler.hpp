#pragma once

// Culling for batches of points or rays against one shape. Eight at a time are tested against a box round the shape, or
// against its planes; rays by the slab test (Kay and Kajiya, "Ray Tracing Complex Scenes", 1986). Only what is clear
// beyond rounding is settled here, so a batch gives the same answers as single calls.

#include <graze/detail/convex/batch/proxy_block.hpp>
#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/proxy/validation.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A bit for each lane. A point that is in neither needs the single call.
struct Verdicts {
    unsigned inside = 0;
    unsigned outside = 0;
};

/// Wraps a shape in a box grown by a radius, which is the shape itself for spheres and boxes.
template <int N, std::floating_point T>
class BatchCuller {
public:
    explicit BatchCuller(const ShapeProxy<N, T>& proxy) : proxy_(proxy.convex) {
        const bool is_own_box =
            proxy.is_convex() && proxy_.rigid &&
            (proxy_.kind == CoreKind::Point || proxy_.kind == CoreKind::Box || proxy_.kind == CoreKind::Hull);
        if (!is_own_box) {
            const Aabb<N, T> box = bounds_of(proxy);
            is_usable_ = is_bounded(box);
            if (is_usable_) wrap_ = ConvexProxy<N, T>::box(box);
        } else if (proxy_.kind == CoreKind::Hull) {
            const Aabb<N, T>& box = proxy_.hull().bounds;
            wrap_ = ConvexProxy<N, T>::box(proxy_.origin + math::multiply(proxy_.axes, box.center()), proxy_.axes,
                                           box.half_extents());
            wrap_.radius = proxy_.radius;
        } else {
            wrap_ = proxy_;
            if (proxy_.kind == CoreKind::Point) wrap_.axes = Mat<N, T>(T(1));
        }
        is_usable_ = is_usable_ && math::is_finite(proxy_.origin) && is_finite(proxy_.axes);
        is_exact_ = is_own_box && proxy_.kind != CoreKind::Hull;
        has_planes_ = is_own_box && proxy_.kind == CoreKind::Hull && proxy_.hull().rank == N;
        to_local_ = math::transpose(wrap_.axes);
        error_bound_ = clear_tolerances<T> * tolerance::length(math::max_component(wrap_.half_extents) + wrap_.radius) +
                       T(4) * tolerance::length(math::max_abs(wrap_.origin) + math::max_abs(proxy_.origin));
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
        // A far origin is rounded coarsely, both here and in the single call that this must not contradict.
        const T rounding_per_length = tolerance::length(T(8));
        const Lanes<T> padding = (max_component(abs_of(origins)) + max_component(abs_of(start))) * rounding_per_length +
                                 (wrap_.radius + error_bound_);
        const Lanes<T> slowest = max(max_component(abs_of(step)) * tolerance::epsilon<T>, tolerance::resolution<T>);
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
        if (proxy_.kind == CoreKind::Segment) {
            const VecLanes<N, T> edge = proxy_.axes[0];
            const VecLanes<N, T> offset = points - proxy_.origin;
            const VecLanes<N, T> across = offset - edge * clamped_ratio(dot(offset, edge), dot(edge, edge));
            return by_gap(sqrt(dot(across, across)), proxy_.radius);
        }
        const VecLanes<N, T> excess = abs_of((points - wrap_.origin).mapped(to_local_)) - wrap_.half_extents;
        const VecLanes<N, T> beyond(max(excess.x, T(0)), max(excess.y, T(0)), max(excess.z, T(0)));
        const Verdicts of_wrap = by_gap(sqrt(dot(beyond, beyond)) + min(max_component(excess), T(0)), wrap_.radius);
        if (is_exact_) return of_wrap;
        if (!has_planes_ || of_wrap.outside == 0xFF) return {.outside = of_wrap.outside};

        const Polytope<N, T>& hull = proxy_.hull();
        const VecLanes<N, T> local = (points - proxy_.origin).mapped(to_local_);
        Lanes<T> height = -unbounded<T>;
        for (std::size_t face = 0; face < hull.face_count; ++face)
            height = max(height, dot(local, VecLanes<N, T>(hull.normal(face))) - hull.offsets[face]);
        return {(height < -error_bound_ * sharp_corner_factor<T>).bits() & ~of_wrap.outside,
                by_gap(height, proxy_.radius).outside | of_wrap.outside};
    }

    [[nodiscard]] GRAZE_INLINE Verdicts by_gap(const Lanes<T>& gap, T radius) const {
        return {(gap < radius - error_bound_).bits(), (gap > radius + error_bound_).bits()};
    }

    ConvexProxy<N, T> proxy_;  // A point, for a composite.
    ConvexProxy<N, T> wrap_;
    Mat<N, T> to_local_{T(1)};
    T error_bound_{};
    bool is_usable_ = true;
    bool is_exact_ = false;
    bool has_planes_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
